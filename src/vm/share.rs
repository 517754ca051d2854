//! An estimate of how much of a depth-first search is done, from looks at its open choices.
//!
//! A choice keeps neither the values that it has given nor its place in the chain once it gives its
//! last, so the estimate remembers both from earlier looks, and the search pays nothing for it.

use super::Vm;
use super::choice::{LAST, NEXT, OLDER};
use crate::heap::{Object, Root, Value};

/// The oldest choices decide the share; those past this many are left out.
const LEVELS: usize = 32;
/// A chain longer than this is not walked.
const LONGEST_CHAIN: usize = 10_000;
/// More values than a choice could ever give.
const ENDLESS: u64 = 1 << 59;

struct Level {
    choice: Root,
    /// The values that it had yet to give when first seen, and at the last look.
    left_at_first: u64,
    left: u64,
}

#[derive(Default)]
pub struct Share {
    /// The collector that holds the oldest choice.
    collector: Option<Root>,
    levels: Vec<Level>,
}

fn values_left(choice: Object) -> u64 {
    match choice.field(LAST).as_fixnum() {
        Some(last) => last.abs_diff(choice.field(NEXT).assume_fixnum()) + 1,
        None => choice.field(NEXT).list_len().map_or(ENDLESS, |len| len as u64),
    }
}

impl Share {
    /// The share that is done, from 0 to 1, unless the search is endless or breadth-first.
    pub fn look(&mut self, vm: &mut Vm) -> Option<f64> {
        let older =
            |link: &Value| Some(link.assume_object().field(OLDER)).filter(|it| !it.is_nil());
        let mut open: Vec<Value> =
            std::iter::successors(Some(vm.search.choice), older).take(LONGEST_CHAIN).collect();
        if vm.search.breadth_first || open.len() == LONGEST_CHAIN {
            return None;
        }
        let is_barrier = |link: &Value| !link.assume_object().field(LAST).is_true();
        let collector = open.iter().rev().copied().take_while(is_barrier).last()?;
        if self.collector.as_ref().is_none_or(|known| known.get() != collector) {
            *self = Share { collector: Some(vm.heap.root(collector)), levels: Vec::new() };
        }
        open.retain(|link| !is_barrier(link));
        self.update_levels(&mut open);
        for &choice in open.iter().rev().take(LEVELS - self.levels.len()) {
            let left = values_left(choice.assume_object());
            self.levels.push(Level { choice: vm.heap.root(choice), left_at_first: left, left });
        }
        self.levels.iter().rev().try_fold(0.0, |below, level| {
            let done = level.left_at_first.checked_sub(level.left)? as f64;
            (level.left < ENDLESS).then(|| (done + below) / (level.left_at_first + 1) as f64)
        })
    }

    /// Drops the levels whose branch is over, and takes the others off the end of `open`.
    fn update_levels(&mut self, open: &mut Vec<Value>) {
        for (index, level) in self.levels.iter_mut().enumerate() {
            let choice = level.choice.get();
            let is_open = open.pop_if(|oldest| *oldest == choice).is_some();
            let left = match values_left(choice.assume_object()) {
                left if is_open => left,
                // It was closed by giving its last value.
                1 => 0,
                _ => return self.levels.truncate(index),
            };
            if std::mem::replace(&mut level.left, left) != left {
                return self.levels.truncate(index + 1);
            }
        }
    }
}
