//! The stops of stepped code, and who is told of them: see `compile/stepped.rs`.

use super::{At, Vm, frame_above};
use crate::heap::{Frames, Limit, Value};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

pub enum Pace {
    Stop,
    Pass,
    /// No later stop is wanted either.
    Free,
}

pub trait Stops {
    /// What to do at the stop that the run has come to.
    fn pace(&mut self) -> Pace;

    /// The first of `frames` waits at the part that has just got its value. `Break` ends the run.
    fn stop(&mut self, vm: &Vm, frames: Frames) -> ControlFlow<()>;
}

pub type Stepper = Rc<RefCell<dyn Stops>>;

impl Vm {
    /// Lets another thread take a turn at the stop `at`: see `scheme/lib/extra/threads.scm`.
    pub(super) fn offer_switch(&mut self, at: At) -> At {
        if !self.links.switches_threads || self.is_nested() {
            return at.next().next();
        }
        let fp = frame_above(at.fp, at.ip.next().cast());
        self.tail_call_library(At { fp, ip: at.ip.next() }, "%switch-point", &[])
    }

    /// Says whether threads may be switched from now on. No stepper is told of a stop meanwhile.
    pub fn switch_threads(&mut self, wanted: bool) {
        self.links.switches_threads = wanted;
        self.set_stepper(self.stepper.clone());
    }

    /// A stop is laid out as a call that has no callee.
    pub(super) fn stop(&mut self, at: At) -> At {
        if self.links.switches_threads {
            return self.offer_switch(at);
        }
        let onward = at.next().next();
        // The body of a macro or a library is no part of the run that is stepped.
        let Some(stepper) = self.stepper.clone().filter(|_| !self.is_nested()) else {
            return onward;
        };
        let pace = stepper.borrow_mut().pace();
        match pace {
            Pace::Stop => {}
            Pace::Pass => return onward,
            Pace::Free => {
                self.set_stepper(None);
                return onward;
            }
        }
        let callee = frame_above(at.fp, at.ip.next().cast());
        let frames = self.stack.capture(&mut self.heap, callee);
        if stepper.borrow_mut().stop(self, frames).is_break() {
            return self.raise(Limit::Interrupt.into(), self.underflow());
        }
        self.pause_on_return(frames, Value::UNSPECIFIED)
    }
}
