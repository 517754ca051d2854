//! Objects that a branch may take for its own.
//!
//! In the eager program, an object that is made after an unknown is made again for each of its
//! values. Here it is made once, before the decision. So a change to it must be undone when the
//! search goes back to a decision, although such changes as a rule are not. Pairs are made too often
//! to keep track of, and stay shared. So does an object once a later unknown has been made.

use super::Store;
use super::decide::Decision;
use super::domain::Var;
use crate::heap::{Kind, Value};
use crate::vm::Vm;
use crate::vm::search::trail::UNSEEN;

fn element(object: Value, index: usize) -> Option<Value> {
    let values = object.as_vector().or(object.as_object(Kind::Record));
    values
        .and_then(|it| it.as_slice().get(index).copied())
        .or_else(|| Some((*object.as_string()?.chars().get(index)?).into()))
        .or_else(|| Some((*object.as_bytes()?.bytes().get(index)?).into()))
}

impl Vm {
    /// Notes that `object` is new.
    pub(super) fn note_made(&mut self, object: Value) {
        if self.made().take_while(|var| var.owner() == self.search.barrier).any(Var::is_open) {
            self.add_to_store(Store::Own, object);
        }
    }

    /// Whether a change to `object` must be undone.
    #[inline]
    pub(super) fn is_own(&self, object: Value) -> bool {
        let next_side = self.search.choice.and_then(|choice| choice.next().as_pair());
        let is_deciding = next_side.is_some_and(|it| Decision::of(it.car()).is_some());
        (is_deciding || self.search.breadth_first)
            && self.stored(Store::Own).items().any(|it| it == object)
    }

    /// Puts on the trail what `object` has at `indices`, as far as it has them.
    pub(super) fn save_elements(
        &mut self,
        object: Value,
        indices: std::ops::RangeInclusive<usize>,
    ) {
        for (index, value) in indices.map_while(|index| Some((index, element(object, index)?))) {
            self.change(object, value, index.into(), UNSEEN);
        }
    }
}
