//! Counts what a check's run did, for the bounds that an exercise sets.

use super::lesson::{Bound, Measure};
use crate::explain::words::{counted, number};
use crate::vm::{Event, Moment, Observer, Vm};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

/// A count for each `Measure`.
#[derive(Default)]
pub struct Tally([u64; 6]);

impl Observer for Tally {
    fn notice(&mut self, _: &Vm, moment: &Moment) -> ControlFlow<()> {
        match moment.event {
            Event::Capture { .. } => self.0[Measure::Captures as usize] += 1,
            Event::Jump { .. } => self.0[Measure::Jumps as usize] += 1,
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Tally {
    /// Does `work`. Watching adds steps, so it is watched only if `bounds` need that.
    pub fn of<T>(vm: &mut Vm, bounds: &[Bound], work: impl FnOnce(&mut Vm) -> T) -> (T, Tally) {
        let tally = Rc::new(RefCell::new(Tally::default()));
        let bound_on = |measure| bounds.iter().find(|bound| bound.measure == measure);
        let (observers, hook) = (vm.watch.observers.len(), vm.on_safe_point.take());
        if bound_on(Measure::Captures).or(bound_on(Measure::Jumps)).is_some() {
            vm.watch.observers.push(tally.clone());
        }
        if let Some(&Bound { limit, .. }) = bound_on(Measure::Depth) {
            let tally = tally.clone();
            vm.on_safe_point = Some(Box::new(move |vm| {
                let depth = &mut tally.borrow_mut().0[Measure::Depth as usize];
                *depth =
                    (*depth)
                        .max(vm.frames_in_heap().take((limit as usize).saturating_add(1)).count()
                            as u64);
            }));
        }
        let (before, steps) = (vm.statistics, vm.heap.meter.steps());
        let outcome = work(vm);
        vm.watch.observers.truncate(observers);
        vm.on_safe_point = hook;
        let mut tally = tally.take();
        tally.0[Measure::Choices as usize] = vm.statistics.choices - before.choices;
        tally.0[Measure::Failures as usize] = vm.statistics.failures - before.failures;
        tally.0[Measure::Steps as usize] = vm.heap.meter.steps() - steps;
        (outcome, tally)
    }

    /// What to tell the learner, if the run was not within `bound`.
    pub fn complaint(&self, &Bound { measure, is_upper, limit }: &Bound) -> Option<String> {
        let count = self.0[measure as usize];
        if if is_upper { count < limit } else { count > limit } {
            return None;
        }
        let deed = match measure {
            Measure::Captures => {
                format!("captures {}", counted(count, "continuation", "continuations"))
            }
            Measure::Jumps => format!("calls a continuation {}", counted(count, "time", "times")),
            Measure::Choices => format!("makes {}", counted(count, "choice", "choices")),
            Measure::Failures => format!("fails {}", counted(count, "time", "times")),
            Measure::Steps => format!("takes {}", counted(count, "step", "steps")),
            Measure::Depth if is_upper => return Some("leaves too many calls waiting".into()),
            Measure::Depth => {
                return Some("should leave calls waiting, as a recursion does".into());
            }
        };
        Some(match is_upper {
            true => format!("{deed}, but that should be under {}", number(limit)),
            false => {
                format!("{deed}, but that should be at least {}", number(limit.saturating_add(1)))
            }
        })
    }
}
