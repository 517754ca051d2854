//! Dispatch for WebAssembly, where an indirect call is dear: one loop around one switch. An
//! instruction's handler is the number of its run.
//!
//! A function that may be suspended pays for it at each call that it makes (see `platform`). So the
//! loop holds only quick steps, which never reach a limit's check, a stream or an observer, and
//! `src/web/build.mjs` exempts it by name. It leaves everything else to its caller.

use super::fuse::LONGEST_RUN;
use super::runs::{self, each_run};
use super::step::{Flow, Instruction, Step};
use crate::compile::Handler;
use crate::vm::{At, Vm};

const fn numbered(number: usize) -> Handler {
    Handler(std::ptr::without_provenance(number))
}

pub const UNCHOSEN: Handler = numbered(usize::MAX);

/// Why the loop stopped at a step.
enum Exit {
    Unchosen,
    NotQuick(fn(&mut Vm, At) -> Step),
    Gave(Step),
}

impl Vm {
    /// Runs from `at` until a slow path ends the run.
    pub fn dispatch(&mut self, mut at: At) {
        loop {
            let (exit, here) = run_quick_steps(self, at);
            let flow = match exit {
                Exit::Unchosen => self.choose_or_look(here),
                Exit::NotQuick(step) => step(self, here),
                Exit::Gave(flow) => flow,
            };
            at = match flow {
                Some(Flow::Next) => here.next(),
                Some(Flow::Then(there) | Flow::Go(there)) => there,
                Some(Flow::CallAny(at, count)) => self.invoke(at, count, None),
                Some(Flow::Apart(work)) => work(self, here),
                Some(Flow::PauseOnEntry(proto, fp)) => self.pause_on_entry(proto, fp),
                Some(Flow::PauseInLoop) => self.pause_at_back_edge(here),
                Some(Flow::Widen) => self.widen(here),
                Some(Flow::Halt) => return,
                None => self.slow_instruction(here),
            };
        }
    }

    /// An instruction that must look out for unknowns never gets a handler.
    fn choose_or_look(&mut self, at: At) -> Step {
        if !self.must_look(at.ip) {
            numbered(self.longest_run(at.ip)).give(at.ip);
            Some(Flow::Go(at))
        } else if self.might_mistake(at) {
            Some(Flow::Go(self.step_warily(at)))
        } else {
            SINGLE_STEPS[usize::from(at.ip.opcode())](self, at)
        }
    }
}

macro_rules! switch {
    ($($($part:ident)+;)*) => {
        #[inline(never)]
        fn run_quick_steps(vm: &mut Vm, mut at: At) -> (Exit, At) {
            loop {
                // The optimiser makes one jump table of these tests.
                let (wanted, mut number) = (Handler::at(at.ip).0.addr(), usize::MAX);
                $(
                    number = number.wrapping_add(1);
                    if const { [$(runs::$part::PART),+].len() <= LONGEST_RUN } && wanted == number {
                        $(
                            if !runs::$part::is_quick(vm, at) {
                                return (Exit::NotQuick(runs::$part::run), at);
                            }
                            match runs::$part::run(vm, at) {
                                Some(Flow::Next) => at = at.next(),
                                Some(Flow::Then(there)) => at = there,
                                Some(Flow::Go(there)) => {
                                    at = there;
                                    continue;
                                }
                                flow => {
                                    std::hint::cold_path();
                                    return (Exit::Gave(flow), at);
                                }
                            }
                        )+
                        continue;
                    }
                )*
                return (Exit::Unchosen, at);
            }
        }
    };
}

each_run!(switch);

macro_rules! first_steps {
    ($($first:ident $($rest:ident)*;)*) => { [$(runs::$first::run),*] };
}

static SINGLE_STEPS: &[fn(&mut Vm, At) -> Step] = &each_run!(first_steps);
