//! What to find out about some runs, and what was found.

use super::stats::{Counter, Statistics};
use super::trace::{Event, Narrator};
use super::tree::{Recorder, Tree};
use crate::platform::Instant;
use crate::vm::{Moment, Observer, Vm};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

type Listener = Box<dyn FnMut(&Vm, &Event) -> ControlFlow<()>>;

/// What to find out: see [`Engine::watch`](crate::Engine::watch).
#[derive(Default)]
#[must_use]
pub struct Watch {
    counter: Option<Counter>,
    recorder: Option<Recorder>,
    listener: Option<(Narrator, Listener)>,
}

/// What a [`Watch`] asked for.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// The totals, and the table of tests.
    pub statistics: Option<Statistics>,
    /// The tree that was searched.
    pub tree: Option<Tree>,
}

impl Watch {
    /// One that asks for nothing yet.
    pub fn new() -> Watch {
        Watch::default()
    }

    /// Asks for [`Statistics`].
    pub fn statistics(self) -> Watch {
        Watch { counter: Some(Counter::default()), ..self }
    }

    /// Asks for a [`Tree`].
    pub fn tree(self) -> Watch {
        Watch { recorder: Some(Recorder::default()), ..self }
    }

    /// Has `listener` called at each event. `Break` stops the run, as an interrupt does.
    pub fn events(
        self,
        mut listener: impl FnMut(&Event) -> ControlFlow<()> + Send + 'static,
    ) -> Watch {
        self.events_in_vm(move |_, event| listener(event))
    }

    /// The same for a front end, which writes to the VM's ports and stays on its thread.
    pub(crate) fn events_in_vm(
        self,
        listener: impl FnMut(&Vm, &Event) -> ControlFlow<()> + 'static,
    ) -> Watch {
        Watch { listener: Some((Narrator::default(), Box::new(listener))), ..self }
    }

    pub(crate) fn start(self, vm: &mut Vm) -> Watching {
        let is_idle = self.counter.is_none() && self.recorder.is_none() && self.listener.is_none();
        let watch = Rc::new(RefCell::new(self));
        vm.watch.observers.extend((!is_idle).then(|| watch.clone() as _));
        Watching { watch, start: Instant::now() }
    }
}

impl Observer for Watch {
    fn notice(&mut self, vm: &Vm, moment: &Moment) -> ControlFlow<()> {
        let Watch { counter, recorder, listener } = self;
        counter.iter_mut().for_each(|it| it.notice(vm, moment));
        recorder.iter_mut().for_each(|it| it.notice(vm, moment));
        let Some((narrator, listener)) = listener else { return ControlFlow::Continue(()) };
        narrator.follow(vm, moment).try_for_each(|event| listener(vm, &event))
    }
}

/// A watch that has started.
pub struct Watching {
    watch: Rc<RefCell<Watch>>,
    start: Instant,
}

impl Watching {
    /// `error` is the message that ended the last run, unless it ended well.
    pub fn finish(self, vm: &mut Vm, error: Option<String>) -> Report {
        vm.watch.observers.retain(|it| !std::ptr::addr_eq(Rc::as_ptr(it), Rc::as_ptr(&self.watch)));
        let Watch { counter, recorder, .. } = self.watch.take();
        let time = self.start.elapsed();
        Report {
            statistics: counter.map(|it| Statistics { time, ..it.finish(error.is_none()).0 }),
            tree: recorder.map(|it| it.finish(error)),
        }
    }
}
