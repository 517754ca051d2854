//! The one counter behind step budgets, time-outs, interrupts and requests to collect.
//!
//! Fuel is handed out in slices. The VM burns one unit at each safe point and stops to look round
//! when none is left, so anything that wants its attention just empties the slice.

use crate::platform::{self, Instant};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const SLICE: i64 = 1 << 14;

/// A reason to stop that no script can catch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Limit {
    Memory,
    Steps,
    Time,
    Interrupt,
}

/// The steps spent, the step limit and the end of the slice.
type Budget = (u64, Option<u64>, Option<u64>);

#[derive(Default)]
pub struct Meter {
    fuel: i64,
    /// The steps that will have been spent when `fuel` reaches zero.
    granted: u64,
    /// `tick` next looks at the clock when `fuel` falls below this.
    next_poll: i64,
    /// The count of `steps` at which the run stops.
    pub step_limit: Option<u64>,
    /// The count at which a task pauses, as soon as it can.
    pub slice_end: Option<u64>,
    /// What `afford` last refused.
    pub price: u64,
    pub deadline: Option<Instant>,
    /// The steps and the time that `allow` was last given.
    pub allowance: (Option<u64>, Option<Duration>),
    pub interrupt: Arc<AtomicBool>,
}

impl Meter {
    /// Spends one step, and says whether the slice is used up.
    #[inline(always)]
    pub fn burn(&mut self) -> bool {
        self.fuel -= 1;
        self.fuel < 0
    }

    /// Whether `burn` would say so.
    #[inline(always)]
    pub fn is_low(&self) -> bool {
        self.fuel <= 0
    }

    /// Counts a little work that is done, and leaves the limits to the next safe point.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) {
        self.fuel -= work as i64;
    }

    /// Accounts for `work` inside a builtin, where one unit is about one list element. A spent
    /// budget is left to the next safe point, where the run can be resumed.
    #[inline(always)]
    pub fn tick(&mut self, work: usize) -> Result<(), Limit> {
        self.fuel -= (work as u64).min(1 << 40) as i64;
        if self.fuel < self.next_poll { self.poll() } else { Ok(()) }
    }

    /// `tick`, but much work that the steps left do not cover is refused. Only a builtin calls this,
    /// before it has any effect: the VM calls the builtin again once the price has been paid.
    #[inline(always)]
    pub fn prepay(&mut self, work: usize) -> Result<(), Limit> {
        if work > SLICE as usize {
            self.afford(work)?;
        }
        self.tick(work)
    }

    /// As `prepay`, for work that will count itself.
    #[cold]
    pub fn afford(&mut self, work: usize) -> Result<(), Limit> {
        if self.steps_left().is_none_or(|left| work as u64 > left) {
            self.price = work as u64;
            return Err(Limit::Steps);
        }
        Ok(())
    }

    /// Spends `price`. If that is more than is left, it spends all, and gives what is still owed.
    pub fn pay(&mut self, price: u64) -> Option<u64> {
        self.stop_soon();
        let most = self.steps_left().map_or(0, |left| left.saturating_add(1));
        self.granted += price.min(most);
        price.checked_sub(most)
    }

    /// `None` once the limit or the end of the slice has been passed.
    fn steps_left(&self) -> Option<u64> {
        let end = self.step_limit.into_iter().chain(self.slice_end).min();
        end.unwrap_or(u64::MAX).checked_sub(self.steps())
    }

    /// Whether the step limit has been passed, and not just the end of a slice.
    pub fn is_spent(&self) -> bool {
        self.step_limit.is_some_and(|limit| self.steps() > limit)
    }

    /// Makes the run a task, which pauses after so many more `steps`.
    pub fn start_slice(&mut self, steps: u64) {
        self.stop_soon();
        self.slice_end = Some(self.steps().saturating_add(steps));
    }

    /// Checks for an interrupt, and for the deadline.
    #[cold]
    pub fn poll(&mut self) -> Result<(), Limit> {
        self.next_poll = self.fuel.min(0) - SLICE;
        // A swap costs far more than a look, and each run starts with a poll.
        let flag = &self.interrupt;
        if (flag.load(Ordering::Relaxed) && flag.swap(false, Ordering::Relaxed))
            || platform::wants_stop()
        {
            Err(Limit::Interrupt)
        } else if self.is_late() {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    /// Whether the next poll will stop the run.
    pub fn is_overdue(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed) || self.is_late()
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The steps spent since the heap was made.
    pub fn steps(&self) -> u64 {
        self.granted.wrapping_add_signed(-self.fuel)
    }

    /// Makes the work up to `restore_budget` free: loading a library costs a script no steps.
    pub fn set_budget_aside(&mut self) -> Budget {
        (self.steps(), self.step_limit.take(), self.slice_end.take())
    }

    pub fn restore_budget(&mut self, budget: Budget) {
        self.stop_soon();
        (self.granted, self.step_limit, self.slice_end) = budget;
    }

    /// Limits the steps and the time from now on.
    pub fn allow(&mut self, steps: Option<u64>, time: Option<Duration>) {
        self.stop_soon();
        (self.allowance, self.slice_end) = ((steps, time), None);
        self.step_limit = steps.map(|steps| self.steps().saturating_add(steps));
        self.deadline = time.and_then(|time| Instant::now().checked_add(time));
    }

    /// Makes the VM stop at its next safe point.
    pub fn stop_soon(&mut self) {
        self.granted = self.steps();
        self.next_poll -= self.fuel;
        self.fuel = 0;
    }

    /// Checks every limit, and grants a slice of at most `most` steps.
    pub fn refuel(&mut self, most: i64) -> Result<(), Limit> {
        self.stop_soon();
        self.poll()?;
        let left = self.steps_left().ok_or(Limit::Steps)?;
        self.fuel = left.min(SLICE.min(most) as u64) as i64;
        self.granted += self.fuel as u64;
        Ok(())
    }
}
