//! The plainest cases of a capture, a jump, an underflow, a choice and a failure, which need no call.
//!
//! `control` and `search` say what these mean. Each gives `None`, having changed nothing, where
//! that takes more: an observer, a wind, a change to undo, or a full nursery.

use super::step::{Flow, Step};
use crate::heap::{Frames, Value};
use crate::vm::control::CONTINUATION_WORDS;
use crate::vm::search::choice::{Choice, take};
use crate::vm::{At, Vm};

/// Does `quick` if that was possible, and leaves it to `general` if not.
#[inline(always)]
pub fn or_else(quick: Step, general: fn(&mut Vm, At) -> At) -> Step {
    if quick.is_none() {
        std::hint::cold_path();
    }
    quick.or(Some(Flow::Apart(general)))
}

impl Vm {
    #[inline(always)]
    fn return_quickly(&mut self, frames: Frames, value: Value) -> Step {
        let bottom = self.stack.bottom;
        Some(Flow::Go(Vm::resume(bottom, self.stack.reinstate(frames)?, value)))
    }

    #[inline(always)]
    pub fn underflow_quickly(&mut self, value: Value) -> Step {
        if self.stack.is_deep_below() { None } else { self.return_quickly(self.stack.below, value) }
    }

    #[inline(always)]
    pub fn capture_quickly(&mut self, at: At) -> Step {
        let proto = self.links.throw.filter(|_| !self.is_watched())?;
        let receiver = at.fp.get(1);
        let frames = self.stack.capture_in_nursery(&mut self.heap, at.fp, CONTINUATION_WORDS)?;
        let continuation = self.continuation_of(proto, frames, self.dynamic);
        let at = At { fp: self.stack.bottom, ..at };
        at.fp.set(1, continuation);
        self.step_into_any(receiver, 1, at, false)
    }

    #[inline(always)]
    pub fn throw_quickly(&mut self, at: At) -> Step {
        if self.is_watched() || self.is_collecting() || at.free(2) != self.dynamic.into() {
            return None;
        }
        let frames = Frames { segment: at.free(0), top: at.free(1) };
        let flow = self.return_quickly(frames, at.fp.get(1))?;
        self.statistics.jumps += 1;
        Some(flow)
    }

    /// Chooses among the values from `first` to `last`, of which there is one at least.
    #[inline(always)]
    pub fn choose_quickly(&mut self, at: At, first: Value, last: Value) -> Step {
        if self.is_watched() || self.search.breadth_first || at.fp == self.stack.bottom {
            return None;
        }
        let (value, next) = take(first, last);
        let next = next?;
        let frames = self.stack.capture_in_nursery(&mut self.heap, at.fp, Choice::WORDS)?;
        let choice = self.choice_of(frames, next, last);
        (self.search.choice, self.search.threshold) = (Some(choice), self.search.clock);
        self.return_quickly(frames, value)
    }

    #[inline(always)]
    pub fn backtrack_quickly(&mut self, failures: u64) -> Step {
        let choice = self.search.choice?;
        let frames = choice.frames();
        if self.is_watched()
            || choice.dynamic() != self.dynamic
            || choice.trail() != self.search.trail
            || frames.segment.is_nil()
            || self.heap.meter.is_low()
        {
            return None;
        }
        let (value, next) = take(choice.next(), choice.last());
        if next.is_some_and(|next| !self.heap.replaces_plainly(choice.next(), next)) {
            return None;
        }
        self.count_off(choice, next);
        self.statistics.failures += failures;
        self.heap.meter.spend(1);
        self.return_quickly(frames, value)
    }
}
