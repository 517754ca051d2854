//! Observers, which the VM tells of each capture, jump, choice and failure.
//!
//! With none, each of those events costs one test. With some, it takes a path in
//! `control/watched.rs` or `search/watched.rs`.

use super::frames::{Call, waiting_site};
use super::probe::Operands;
use super::{At, Dynamic, Vm};
use crate::compile::{Op, Proto, Site, Verdict};
use crate::expand::Syntax;
use crate::heap::{Frames, Limit, Ref, Value};
use crate::source::Span;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::atomic::Ordering;

/// Only so many different `set!`s are told of with their source.
const MOST_ASSIGNMENTS: usize = 4096;

/// The `id` of a capture, a choice or a collector is the same in all of its events. One that was
/// made before the watch began may be heard of without having been announced.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Capture {
        id: u64,
    },
    /// The receiver of a capture returned. `again` if the capture has had a value before.
    Return {
        id: u64,
        value: Value,
        again: bool,
    },
    /// The moment's frames are those that are abandoned for `target`.
    Jump {
        id: u64,
        value: Value,
        again: bool,
        target: Frames,
        dynamic: Dynamic,
        /// The source of the user's procedure that makes the jump.
        procedure: Option<&'a Span>,
    },
    Choice {
        id: u64,
    },
    /// A choice gives a value, its first too. `Alternative::of` says what that stands for.
    Alternative {
        id: u64,
        value: Value,
        is_last: bool,
    },
    /// The first of `calls` is a test, and the rest wait for it. `operands` are the call that
    /// decided it, and a list of values.
    Test {
        calls: &'a [Call<'a>],
        verdict: Verdict,
        operands: Option<(&'a Span, Value)>,
    },
    /// The moment's frames are those below the procedure that failed.
    Failure,
    /// A decision or a test left some unknowns fewer values, as in `x to 1..3, y to 7`.
    Narrowed {
        domains: &'a str,
    },
    /// Backtracking undid an assignment, or made it again for a branch that was set aside.
    Undo {
        /// The variable or object, as the trail has it.
        place: Value,
        from: Value,
        to: Value,
        is_redo: bool,
    },
    /// A collector got a value, or a search at top level came to its end.
    Solution {
        value: Value,
    },
    /// The program called `mark-solution`.
    Mark {
        value: Value,
    },
    /// The form at `index` in `script` is about to run, as the body of `code`.
    Form {
        code: &'a Proto,
        script: &'a [Syntax],
        index: usize,
    },
    /// A lazy collector is entered and left once for each solution.
    Enter {
        id: u64,
    },
    Leave {
        id: u64,
    },
}

/// An event and its place. Its values and frames are good only until `notice` returns.
pub struct Moment<'a> {
    pub event: Event<'a>,
    /// The user's own form.
    pub site: Option<&'a Span>,
    /// The continuation, which for an undo is the choice's. A solution and a leaving have none.
    pub frames: Frames,
}

pub trait Observer {
    /// `Break` stops the run, as an interrupt does.
    fn notice(&mut self, vm: &Vm, moment: &Moment) -> ControlFlow<()>;

    /// Whether to skip the test that is the first of `calls`. Only a rehearsal asks.
    fn turns_off(&mut self, _calls: &[Call]) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Watch {
    pub observers: Vec<Rc<RefCell<dyn Observer>>>,
    stopped: bool,
    pub(super) operands: Operands,
    /// When a choice outside any collector first gave a value, since the last solution there.
    pub(super) searching_since: Option<Value>,
    /// The branch that last left a queue, the choice that it is of, and whether it is the last.
    pub(super) dequeued: (u64, u64, bool),
    /// Each `set!` that was trailed while watched. An entry on the trail may outlive its code.
    assignments: Vec<Span>,
}

impl Vm {
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        !self.watch.observers.is_empty()
    }

    #[cold]
    pub fn tell(&mut self, event: Event, site: Option<&Span>, frames: Frames) {
        let moment = Moment { event, site, frames };
        let mut observers = self.watch.observers.iter();
        if !self.watch.stopped
            && observers.any(|it| it.borrow_mut().notice(self, &moment).is_break())
        {
            self.watch.stopped = true;
            self.heap.meter.interrupt.store(true, Ordering::Relaxed);
            self.heap.meter.stop_soon();
        }
    }

    /// Tells of an event whose site is the form that `frames` wait in.
    pub(super) fn tell_within(&mut self, event: Event, frames: Frames) {
        self.tell(event, waiting_site(frames), frames);
    }

    /// Tells of an event at the instruction `at`, and leaves the stack as it is.
    pub(super) fn tell_at(&mut self, event: Event, at: At) {
        self.forget_operands();
        let calls = || self.sites(at).flat_map(Site::named_user_exprs);
        let call = match self.sites(at).find_map(|site| site.named_user_exprs().next()) {
            // A program that defines its own `require` means the call of it.
            first @ Some((_, Some("require" | "assert"))) => calls().nth(1).or(first),
            first => first,
        };
        let below = self.stack.below;
        let frames = self.stack.capture(&mut self.heap, at.fp);
        self.stack.below = below;
        self.tell(event, call.and_then(|(it, _)| it.source.span.as_ref()), frames);
    }

    /// What stands on the trail for the `set!` whose instruction is `ip`.
    #[cold]
    pub(super) fn mark_assignment(&mut self, ip: Ref<Op>) -> Option<Value> {
        let (form, known) = (Site::at(ip)?.user_form()?, &mut self.watch.assignments);
        let index = known.iter().rposition(|it| it == form).or_else(|| {
            (known.len() < MOST_ASSIGNMENTS).then(|| known.push(form.clone()))?;
            Some(known.len() - 1)
        });
        index.map(Value::from)
    }

    pub(super) fn marked_assignment(&self, mark: Value) -> Option<Span> {
        self.watch.assignments.get(mark.as_index()).cloned()
    }

    pub fn tell_solution(&mut self, value: Value) {
        if self.is_watched() {
            self.tell(Event::Solution { value }, None, Frames::NONE);
        }
    }

    /// Tells of `value` as a solution, if a search at top level that began after `time` led to it.
    pub fn tell_top_level_value(&mut self, value: Value, time: Value) {
        if self.watch.searching_since.take_if(|began| time.is_before(*began)).is_some() {
            self.tell_solution(value);
        }
    }

    /// Ends the watch of a run. It is an error if an observer stopped it, however late.
    pub(super) fn end_watch(&mut self, value: Option<Value>) -> Result<(), Limit> {
        value.into_iter().for_each(|value| self.tell_top_level_value(value, Value::fixnum(0)));
        self.watch.searching_since = None;
        if !std::mem::take(&mut self.watch.stopped) {
            return Ok(());
        }
        self.heap.meter.interrupt.store(false, Ordering::Relaxed);
        Err(Limit::Interrupt)
    }
}
