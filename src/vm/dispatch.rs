//! The dispatch loop: one `match`, with an arm for each instruction and for each fused run.

use super::step::{self, Flow};
use super::{At, Vm};
use crate::compile::{Handler, each_handler};

impl Vm {
    /// Runs from `at` until a slow path ends the run.
    pub(super) fn dispatch(&mut self, mut at: At) {
        macro_rules! arms {
            ($($handler:ident = $($instruction:ident)+;)*) => {
                match Handler::at(at.ip) {
                    $(Handler::$handler => {$(
                        match step::$instruction::run(self, at) {
                            Some(Flow::Next) => at.ip = at.ip.next(),
                            Some(Flow::Go(there)) => {
                                at = there;
                                continue;
                            }
                            Some(Flow::Halt) => return,
                            None => {
                                std::hint::cold_path();
                                at = self.slow_instruction(at);
                                continue;
                            }
                        }
                    )+})*
                }
            };
        }
        loop {
            each_handler!(arms)
        }
    }
}
