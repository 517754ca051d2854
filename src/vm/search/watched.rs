//! Choices and failures that observers hear of.

use super::choice::Choice;
use crate::heap::Value;
use crate::vm::{At, Event, Vm};

impl Vm {
    /// The rest of `choose`, for a new `choice` that starts at `first` and gives `value`.
    #[cold]
    #[inline(never)]
    pub(super) fn choose_watched(
        &mut self,
        at: At,
        choice: Choice,
        [first, value]: [Value; 2],
        is_generator: bool,
    ) -> At {
        if self.search.breadth_first {
            self.tell_choice(choice, None);
            choice.set_next(&mut self.heap, first);
            return self.choose_fairly(At { fp: self.stack.bottom, ..at }, choice, is_generator);
        }
        self.search.set_choice(Some(choice));
        self.tell_choice(choice, Some(value));
        self.pause_on_return(choice.frames(), value)
    }

    /// Tells of a new choice, and of its first `value` if it gives that at once.
    pub(super) fn tell_choice(&mut self, choice: Choice, value: Option<Value>) {
        let id = self.heap.identity(choice.into());
        self.tell_within(Event::Choice { id }, choice.frames());
        value.into_iter().for_each(|value| self.tell_alternative(choice, value, false));
    }

    /// Notes that `branch`, which has left a queue, stands for `choice`.
    pub(super) fn note_dequeued(&mut self, branch: Choice, choice: Choice, is_last: bool) {
        let [branch, choice] = [branch, choice].map(|it| self.heap.identity(it.into()));
        self.watch.dequeued = (branch, choice, is_last);
    }

    pub(super) fn tell_alternative(&mut self, choice: Choice, value: Value, is_last: bool) {
        let (id, is_last) = match (self.heap.identity(choice.into()), self.watch.dequeued) {
            (id, (branch, origin, is_last)) if id == branch => (origin, is_last),
            (id, _) => (id, is_last),
        };
        if !self.is_collecting() {
            self.watch.searching_since.get_or_insert(self.search.clock);
        }
        self.tell_within(Event::Alternative { id, value, is_last }, choice.frames());
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail_watched(&mut self, at: At) -> At {
        self.tell_at(Event::Failure, at);
        self.backtrack(at)
    }
}
