//! Collectors: searches of their own, inside the search around them.
//!
//! A collector is *open* from its start until it closes, or is *set aside* with a piece of a
//! generator or a stream. The open ones are a stack, and a new choice belongs to the innermost.
//!
//! Being open is not the same as control being inside. A jump out of a collector closes it only if
//! it is an *escape*: a jump to a continuation that the collector would have returned through. After
//! any other jump it stays open, for control may come back, and a failure certainly will.

use super::choice::{Choice, Search};
use super::fair::Queue;
use super::trail::TrailEntry;
use crate::fault::{Fault, Result};
use crate::heap::{Frames, Value, record};
use crate::vm::control::{Dynamic, Prompt};
use crate::vm::{At, Event, Vm, waiting_site};

record! {
    /// A collector. It is called a barrier since a failure inside cannot reach the choices outside.
    Barrier(Barrier) from NewBarrier {
        /// Its continuation, which gets `#f` when it has no choice left.
        segment: Value,
        top: Value,
        dynamic/set_dynamic: Dynamic,
        /// When it was last opened, as a serial: see `Prompt`.
        opened/set_opened: i64,
        /// While it is open, the search around it.
        outer/set_outer: Option<Stored>,
        /// While it is set aside, its own search.
        aside/set_aside: Option<Aside>,
        /// The branches that wait, unless it searches depth-first.
        queue: Option<Queue>,
        /// See `Vm::count_crossings`.
        crossings_left/set_crossings_left: i64,
        /// The table of `require-new`, or `#f`.
        seen/set_seen: Value,
        /// What observers point at: the thunk that it searches, or `#f`.
        thunk: Value,
    }
}

record! {
    /// The registers of a `Search`.
    Stored(StoredSearch) from NewStored {
        choice: Option<Choice>,
        trail: Option<TrailEntry>,
        barrier: Option<Barrier>,
        clock: Value,
        floor: Value,
        last_choice: Value,
        oldest_read: Value,
    }
}

record! {
    /// A search that has been set aside.
    Aside(Aside) from NewAside {
        choice: Option<Choice>,
        trail: Option<TrailEntry>,
        /// What `Vm::first_changes` gave for that trail.
        first_changes: Value,
        /// The collector that was open inside it, on an excursion, and was set aside with it.
        inner: Option<Barrier>,
        /// False once the collector has been opened again.
        is_waiting/set_is_waiting: bool,
    }
}

impl Barrier {
    pub fn frames(self) -> Frames {
        Frames { segment: self.segment(), top: self.top() }
    }

    /// Whether its continuation returns through `frames`, which are above `prompt`.
    fn returns_through(self, frames: Frames, prompt: Option<Prompt>) -> bool {
        let callers = self.dynamic().prompts().map(|it| (it.frames(), it.outer()));
        let mut levels = std::iter::once((self.frames(), self.dynamic().prompt())).chain(callers);
        let level = levels.find(|&(_, it)| Prompt::depth_of(it) <= Prompt::depth_of(prompt));
        level.is_some_and(|(own, it)| Prompt::is_same(it, prompt) && own.has_tail(frames))
    }
}

impl Vm {
    /// The open collectors, innermost first.
    pub fn collectors(&self) -> impl Iterator<Item = Barrier> + use<> {
        std::iter::successors(self.search.barrier, |it| it.outer()?.barrier())
    }

    pub fn is_open(&self, collector: Barrier) -> bool {
        self.collectors().find(|it| it.opened() <= collector.opened()) == Some(collector)
    }

    /// `(%open-collector order thunk)`: returns a new collector now, and `#f` when that has no
    /// choice left and has closed. `order` is `#f` for depth-first, or else the queue's first cost.
    pub fn open_collector(&mut self, at: At) -> At {
        let Frames { segment, top } = self.stack.capture(&mut self.heap, at.fp);
        let collector = NewBarrier {
            segment,
            top,
            dynamic: self.dynamic,
            opened: 0,
            outer: None,
            aside: None,
            crossings_left: 0,
            queue: at.fp.get(1).is_true().then(|| Queue::new(&mut self.heap, at.fp.get(1))),
            seen: Value::FALSE,
            thunk: if self.is_watched() { at.fp.get(2) } else { Value::FALSE },
        };
        let collector = collector.make(&mut self.heap);
        self.push_collector(collector);
        self.enter_wind(Value::FALSE, Value::FALSE, Some(collector));
        self.return_to(collector.frames(), collector.into())
    }

    /// Puts the search away in `collector`, and starts one with no choices and nothing to undo.
    fn push_collector(&mut self, collector: Barrier) {
        if self.is_watched() {
            let (id, frames) = (self.heap.identity(collector.into()), collector.frames());
            // A collector in tail position leaves no frame, but its thunk has its span.
            let thunk = Vm::clauses(collector.thunk()).pop().map(|code| &code.get().lambda.source);
            let site = thunk.and_then(|form| form.span.as_ref()).or_else(|| waiting_site(frames));
            self.tell(Event::Enter { id }, site, frames);
        }
        let clock = self.tick_clock();
        let Search { choice, trail, barrier, floor, last_choice, oldest_read, .. } = self.search;
        let outer = NewStored { choice, trail, barrier, clock, floor, last_choice, oldest_read };
        let outer = outer.make(&mut self.heap);
        collector.set_outer(&mut self.heap, Some(outer));
        collector.set_opened(&mut self.heap, self.stack.next_serial());
        self.search = Search {
            barrier: Some(collector),
            clock,
            threshold: clock,
            floor: clock,
            last_choice: clock,
            breadth_first: collector.queue().is_some(),
            ..Search::default()
        };
    }

    /// Goes back to the search around `collector`, the innermost.
    fn pop_collector(&mut self, collector: Barrier) {
        if self.is_watched() {
            let id = self.heap.identity(collector.into());
            self.tell(Event::Leave { id }, None, Frames::NONE);
        }
        let outer = collector.outer().expect("it is open").fields();
        collector.set_outer(&mut self.heap, None);
        let read_inside = self.search.oldest_read;
        let NewStored { trail, barrier, floor, last_choice, oldest_read, .. } = outer;
        let breadth_first = barrier.is_some_and(|it| it.queue().is_some());
        self.search = Search {
            trail,
            barrier,
            floor,
            last_choice,
            oldest_read,
            breadth_first,
            ..self.search
        };
        self.search.set_choice(outer.choice);
        if read_inside.is_before(outer.clock) {
            self.depend_on_choice(read_inside);
        }
    }

    /// If `collector` is open, closes it and those opened since, and undoes their `set!`s.
    pub fn close_collector(&mut self, collector: Barrier) {
        if self.is_open(collector) {
            self.close_collectors_while(|it| it.opened() >= collector.opened());
        }
    }

    pub fn close_collectors_while(&mut self, is_over: impl Fn(Barrier) -> bool) {
        while let Some(innermost) = self.search.barrier.filter(|&it| is_over(it)) {
            self.move_trail_to(None);
            self.pop_collector(innermost);
        }
    }

    /// Control is back in `collector`'s own code, so those opened since were left for good.
    pub fn return_to_collector(&mut self, collector: Barrier) -> Result<()> {
        if !self.is_open(collector) {
            let message = "this continuation leads back into a search that has been closed";
            return Err(Fault::new(message).help(
                "a collector such as `all-solutions` closes when it returns or is escaped from",
            ));
        }
        self.close_collectors_while(|it| it != collector);
        Ok(())
    }

    /// At the end of a top-level form, closes the collectors that it left on an excursion: those
    /// that were opened after the serial `since`, and that control is not inside.
    pub fn close_abandoned_collectors(&mut self, since: i64) {
        if self.search.barrier.is_some_and(|it| it.opened() > since) {
            let around = self.dynamic.collectors().find(|&it| self.is_open(it));
            self.close_collectors_while(|it| it.opened() > since && Some(it) != around);
        }
    }

    /// The oldest of the collectors that a jump to `frames`, in the state `target`, escapes from.
    pub fn oldest_escaped(&self, mut frames: Frames, target: Dynamic) -> Option<Barrier> {
        let mut prompt = target.prompt();
        while let Some(returning) = prompt.filter(|_| frames == Frames::NONE) {
            (frames, prompt) = (returning.frames(), returning.outer());
        }
        // A collector cannot return through frames that were captured after it opened.
        let newer = self.collectors().take_while(|it| it.opened() > frames.serial());
        newer.collect::<Vec<_>>().into_iter().rfind(|it| it.returns_through(frames, prompt))
    }

    /// Takes the open `collector` off the stack, with its `set!`s undone but its choices kept.
    pub fn set_collector_aside(&mut self, collector: Barrier) {
        let mut inner = None;
        while inner != Some(collector) {
            let innermost = self.search.barrier.expect("`collector` is open");
            let Search { choice, trail, .. } = self.search;
            let known = innermost.aside().map(|last| (last.trail(), last.first_changes()));
            let first_changes = self.first_changes(known.unwrap_or((None, Value::NIL)));
            self.swap_changes(first_changes, false);
            let aside = NewAside { choice, trail, first_changes, inner, is_waiting: true };
            let aside = aside.make(&mut self.heap);
            innermost.set_aside(&mut self.heap, Some(aside));
            self.pop_collector(innermost);
            inner = Some(innermost);
        }
    }

    /// If `collector` is set aside, opens it again above `prompt`, and makes its `set!`s again.
    pub fn reopen_collector(&mut self, collector: Barrier, prompt: Option<Prompt>) {
        let mut next = Some(collector);
        while let Some(waiting) = next
            && let Some(aside) = waiting.aside().filter(|it| it.is_waiting())
        {
            aside.set_is_waiting(&mut self.heap, false);
            let dynamic = match waiting == collector {
                true => waiting.dynamic().under(&mut self.heap, prompt),
                false => self.moved(waiting.dynamic(), prompt),
            };
            waiting.set_dynamic(&mut self.heap, dynamic);
            self.push_collector(waiting);
            self.search.set_choice(aside.choice());
            self.search.trail = aside.trail();
            self.swap_changes(aside.first_changes(), true);
            next = aside.inner();
        }
    }
}
