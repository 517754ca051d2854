//! Choices, and backtracking to them.
//!
//! A choice keeps a continuation, a place on the trail, and the values that it has yet to give.
//! Unlike a continuation, it is used up: it counts off its values, and closes when it gives its last.
//!
//! The search has a clock, which ticks whenever a choice starts a branch. Comparing times is how
//! `set!` knows that no choice could come back to the old value, so that it need not be saved.

use super::collector::Barrier;
use super::trail::TrailEntry;
use crate::fault::{Cause, Fault};
use crate::heap::{Frames, Tracer, Value, record};
use crate::vm::control::{Dynamic, Errand};
use crate::vm::{At, Vm};

record! {
    Choice(Choice) from NewChoice {
        /// The choice to go back to once this one has closed, if its collector has another.
        older: Option<Choice>,
        /// The frames of its continuation.
        segment: Value,
        top: Value,
        dynamic: Dynamic,
        /// The trail as it was when the choice was made.
        trail: Option<TrailEntry>,
        /// The time when its current branch started.
        started/set_started: i64,
        /// It has yet to give the fixnums from `next` to `last`; or if `last` is nil, the elements
        /// of the list `next`.
        next/set_next: Value,
        last: Value,
    }
}

impl Choice {
    #[inline(always)]
    pub fn frames(self) -> Frames {
        Frames { segment: self.segment(), top: self.top() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub choices: u64,
    pub failures: u64,
    pub solutions: u64,
    /// The calls of continuations, which is all that is known of a home-made search.
    pub jumps: u64,
}

/// The registers of the search. Times are fixnums from `clock`.
#[derive(Clone, Copy)]
pub struct Search {
    /// The newest open choice of the innermost collector, or of the run if none is open.
    pub choice: Option<Choice>,
    pub trail: Option<TrailEntry>,
    /// The innermost open collector.
    pub barrier: Option<Barrier>,
    pub clock: Value,
    /// When the running branch started. A variable that was made or saved since then need not be
    /// saved by a `set!`. It is never earlier than `floor`.
    pub threshold: Value,
    /// When the search last took up a branch that had been waiting. Other code ran meanwhile, so
    /// the times in that branch's choices are too early to go by.
    pub floor: Value,
    /// The time of the last choice, not counting those of inner collectors that have finished.
    /// A promise compares it before and after its body, to see if its value depends on a choice.
    pub last_choice: Value,
    /// The oldest choice on which a promise that was read in this collector depends.
    pub oldest_read: Value,
    pub breadth_first: bool,
}

impl Default for Search {
    fn default() -> Search {
        let zero = Value::fixnum(0);
        Search {
            choice: None,
            trail: None,
            barrier: None,
            clock: zero,
            threshold: zero,
            floor: zero,
            last_choice: zero,
            oldest_read: Value::fixnum(Value::FIXNUM_MAX),
            breadth_first: false,
        }
    }
}

impl Search {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        tracer.field(&mut self.choice);
        tracer.field(&mut self.trail);
        tracer.field(&mut self.barrier);
    }

    #[inline(always)]
    pub fn set_choice(&mut self, choice: Option<Choice>) {
        let started = Value::fixnum(choice.map_or(0, Choice::started));
        self.choice = choice;
        self.threshold = if started.is_before(self.floor) { self.floor } else { started };
    }

    /// What a failure would go back to: a choice, or else a collector, or else `#f`.
    pub fn newest(&self) -> Value {
        self.choice.map(Value::from).or(self.barrier.map(Value::from)).unwrap_or(Value::FALSE)
    }
}

/// The first of the values from `next` to `last`, and the new `next` unless that was the last.
#[inline(always)]
pub fn take(next: Value, last: Value) -> (Value, Option<Value>) {
    match next.as_pair() {
        Some(pair) => (pair.car(), Some(pair.cdr()).filter(|rest| rest.is_pair())),
        None => (next, (next != last).then(|| next.successor())),
    }
}

impl Vm {
    /// A time later than any before.
    #[inline(always)]
    pub fn tick_clock(&mut self) -> Value {
        self.search.clock = self.search.clock.successor();
        self.search.clock
    }

    /// Whether a choice or a collector is open.
    #[inline(always)]
    pub fn has_open_choice(&self) -> bool {
        self.search.choice.is_some() || self.is_collecting()
    }

    #[inline(always)]
    pub fn is_collecting(&self) -> bool {
        self.search.barrier.is_some()
    }

    /// Closes the choices whose branch started after `time`, and undoes nothing.
    pub fn drop_choices_since(&mut self, time: Value) {
        while let Some(choice) = self.search.choice.filter(|it| it.started() > time.assume_fixnum())
        {
            self.search.set_choice(choice.older());
        }
        if !self.has_open_choice() {
            self.search.trail = None;
        }
    }

    /// A time that changes whenever what is being computed comes to depend on a choice.
    pub fn last_choice(&self) -> Value {
        self.search.last_choice
    }

    /// Notes that what is being computed depends on the choice made at `time`.
    pub fn depend_on_choice(&mut self, time: Value) {
        self.search.last_choice = self.tick_clock();
        if time.is_before(self.search.oldest_read) {
            self.search.oldest_read = time;
        }
    }

    /// `(%choose count)`.
    pub fn choose_index(&mut self, at: At) -> At {
        self.choose(at, Value::fixnum(0), Value::fixnum(at.fp.get(1).assume_fixnum() - 1), false)
    }

    /// `(an-integer-between low high)`.
    pub fn choose_between(&mut self, at: At) -> At {
        let (low, high) = (at.fp.get(1), at.fp.get(2));
        match Value::scaled_fixnums(low, high) {
            Some((first, last)) if first <= last => self.choose(at, low, high, true),
            Some(_) => self.fail(at),
            None => self.tail_call_library(at, "%any-integer-between", &[low, high]),
        }
    }

    /// `(an-element-of list)`.
    pub fn choose_element(&mut self, at: At) -> At {
        match at.fp.get(1) {
            list if list.is_pair() => self.choose(at, list, Value::NIL, true),
            Value::NIL => self.fail(at),
            other => self.tail_call_library(at, "%any-element-of", &[other]),
        }
    }

    /// Returns from the frame `at` with each value from `first` to `last` in turn.
    pub fn choose(&mut self, at: At, first: Value, last: Value, is_generator: bool) -> At {
        let (value, next) = take(first, last);
        // In a fair search, even a generator's only value waits for its turn.
        let Some(next) = next.or((is_generator && self.search.breadth_first).then_some(first))
        else {
            return Vm::give_back(at.fp, value);
        };
        let choice = self.new_choice(at, next, last);
        if self.is_watched() {
            return self.choose_watched(at, choice, [first, value], is_generator);
        }
        if self.search.breadth_first {
            choice.set_next(&mut self.heap, first);
            return self.choose_fairly(At { fp: self.stack.bottom, ..at }, choice, is_generator);
        }
        (self.search.choice, self.search.threshold) = (Some(choice), self.search.clock);
        self.return_to(choice.frames(), value)
    }

    /// A choice that returns from the frame `at`, which is captured and no longer on the stack.
    pub fn new_choice(&mut self, at: At, next: Value, last: Value) -> Choice {
        let frames = self.stack.capture(&mut self.heap, at.fp);
        self.choice_of(frames, next, last)
    }

    #[inline(always)]
    pub fn choice_of(
        &mut self,
        Frames { segment, top }: Frames,
        next: Value,
        last: Value,
    ) -> Choice {
        self.statistics.choices += 1;
        self.search.last_choice = self.tick_clock();
        let Search { choice: older, trail, clock, .. } = self.search;
        let (dynamic, started) = (self.dynamic, clock.assume_fixnum());
        NewChoice { older, segment, top, dynamic, trail, started, next, last }.make(&mut self.heap)
    }

    pub fn fail(&mut self, at: At) -> At {
        self.statistics.failures += 1;
        if self.is_watched() {
            return self.fail_watched(at);
        }
        self.backtrack(at)
    }

    /// Backtracks without counting a failure.
    #[inline]
    pub fn backtrack(&mut self, at: At) -> At {
        match self.search.choice {
            Some(choice) if choice.dynamic() == self.dynamic && !self.is_watched() => {
                let value = self.advance(choice);
                self.start_branch(choice.frames(), value)
            }
            _ => self.backtrack_across(at),
        }
    }

    /// Undoes back to `choice`, the newest, and takes its next value.
    #[inline(always)]
    fn advance(&mut self, choice: Choice) -> Value {
        if self.search.trail != choice.trail() {
            self.move_trail_to(choice.trail());
        }
        let (value, next) = take(choice.next(), choice.last());
        self.count_off(choice, next);
        value
    }

    /// Leaves `choice` with the values from `next` on, or closes it if there are none.
    #[inline(always)]
    pub fn count_off(&mut self, choice: Choice, next: Option<Value>) {
        match next {
            Some(next) => {
                choice.set_next(&mut self.heap, next);
                self.search.threshold = self.tick_clock();
                choice.set_started(&mut self.heap, self.search.threshold.assume_fixnum());
            }
            None => self.search.set_choice(choice.older()),
        }
    }

    /// A branch counts as a step, so that a search which calls nothing still meets the limits.
    #[inline(always)]
    fn start_branch(&mut self, frames: Frames, value: Value) -> At {
        if self.heap.meter.burn() {
            return self.pause_on_return(frames, value);
        }
        self.return_to(frames, value)
    }

    /// Backtracks to a collector, to a choice made in another dynamic state, or under observers.
    /// After-thunks run before the undo, and before-thunks after it.
    #[inline(never)]
    pub fn backtrack_across(&mut self, at: At) -> At {
        if self.search.choice.is_none() && self.search.breadth_first {
            self.take_from_queue();
        }
        let (choice, barrier) = (self.search.choice, self.search.barrier);
        let (frames, target) = match (choice, barrier) {
            (None, None) => return self.run_out(at),
            (None, Some(barrier)) => (barrier.frames(), barrier.dynamic()),
            (Some(choice), None) => (choice.frames(), choice.dynamic()),
            // The choices of a collector that was set aside go on where the collector does.
            (Some(choice), Some(barrier)) => {
                (choice.frames(), self.moved(choice.dynamic(), barrier.dynamic().prompt()))
            }
        };
        let (leaves, enters) = self.thunks_on_the_way(target);
        if leaves {
            return self.set_out(at, Errand::Retreat, frames, target, self.search.newest());
        }
        let value = choice.map_or(Value::FALSE, |choice| self.advance(choice));
        match (choice, barrier) {
            (Some(choice), _) if self.is_watched() => {
                self.tell_alternative(choice, value, self.search.choice != Some(choice))
            }
            (None, Some(barrier)) => self.close_collector(barrier),
            _ => {}
        }
        if enters {
            return self.set_out(at, Errand::Advance, frames, target, value);
        }
        self.dynamic = target;
        self.start_branch(frames, value)
    }

    pub fn exhausted(&self) -> Fault {
        let tries = self.statistics.failures - self.run.failures_before;
        let own_amb = self.names.interaction.bindings().into_iter().any(|(name, binding)| {
            name.name() == "amb"
                && !matches!(
                    binding,
                    crate::expand::Binding::Form(_) | crate::expand::Binding::Builtin(_)
                )
        });
        let message =
            format!("no choice is left after {tries} {}", if tries == 1 { "try" } else { "tries" });
        Fault::of(Cause::Exhausted, message).label("the last try failed here").help(match own_amb {
            true => "this program defines its own `amb`, but this is the built-in `require` or `fail`, which knows only the built-in `amb`: define `require` too",
            false => "`ambit --why FILE`, or `,why EXPR` at the REPL, names the tests that clash. To carry on when a search finds nothing, use (one-solution search default) or (all-solutions search)",
        })
    }
}
