//! Dispatch: a function for each step and for each fused run, which ends by calling the next. Each
//! instruction holds the address of its own.
//!
//! An optimised build makes those calls jumps. In case it has not, a chain of them comes back to
//! `dispatch` after `LINKS` calls, so it needs little stack either way.

use super::runs::{self, each_run};
use super::step::{Flow, Instruction};
use crate::compile::{Handler, Op, Proto};
use crate::heap::{Frame, Ref};
use crate::vm::{At, Vm};

/// Without optimisation, each call takes a large frame.
#[cfg(not(uncounted))]
const LINKS: u32 = if matches!(env!("OPT_LEVEL").as_bytes(), b"0") { 8 } else { 256 };

pub const UNCHOSEN: Handler = Handler(choose as Function as *const ());

type Function = fn(Chain, At);

/// The VM, as one handler passes it to the next. Two plain fields at most go in registers.
struct Chain<'vm> {
    vm: &'vm mut Vm,
    /// Counting costs 4%, so it is left out of the one build in which `.ci/release` sees that every
    /// call is a jump. `grammar/build.rs` tells that build from all others.
    #[cfg(not(uncounted))]
    links_left: u32,
}

impl Vm {
    /// Runs from `at` until a slow path ends the run.
    pub fn dispatch(&mut self, mut at: At) {
        while !matches!(*at.ip, Op::Halt {}) {
            Chain {
                vm: self,
                #[cfg(not(uncounted))]
                links_left: LINKS,
            }
            .go(at);
            at = self.reached;
        }
    }
}

impl Chain<'_> {
    #[inline(always)]
    #[cfg_attr(uncounted, allow(unused_mut))]
    fn go(mut self, at: At) {
        #[cfg(not(uncounted))]
        {
            self.links_left -= 1;
            if self.links_left == 0 {
                return self.stop(at);
            }
        }
        // SAFETY: every handler is made in this file, from such a function.
        unsafe { std::mem::transmute::<*const (), Function>(Handler::at(at.ip).0)(self, at) }
    }

    #[cold]
    #[inline(never)]
    fn stop(self, at: At) {
        self.vm.reached = at;
    }

    /// Goes on where `work` leads. A handler that leaves its calls to this saves no registers.
    #[inline(never)]
    fn detour(self, at: At, work: impl FnOnce(&mut Vm, At) -> At) {
        let there = work(self.vm, at);
        self.go(there)
    }

    /// The same, in a way that keeps it off the straight path of a handler.
    #[cold]
    #[inline(never)]
    fn seldom(self, at: At, work: impl FnOnce(&mut Vm, At) -> At) {
        let there = work(self.vm, at);
        self.go(there)
    }

    #[inline(never)]
    fn call_any(self, at: At, count: usize) {
        let there = match self.vm.plain_native(at.fp.get(0), count) {
            Some(native) => self.vm.call_native(at, native, count),
            None => return self.detour(at, move |vm, at| vm.invoke(at, count, None)),
        };
        self.go(there)
    }

    #[cold]
    #[inline(never)]
    fn pause_on_entry(self, proto: Ref<Proto>, fp: Frame) {
        let there = self.vm.pause_on_entry(proto, fp);
        self.stop(there)
    }

    #[cold]
    #[inline(never)]
    fn pause_in_loop(self, at: At) {
        let there = self.vm.pause_at_back_edge(at);
        self.stop(there)
    }

    /// Goes on after the step at `at`: with `rest`, if that is what comes next.
    #[inline(always)]
    fn follow(self, flow: Option<Flow>, at: At, rest: impl FnOnce(Self, At)) {
        let there = match flow {
            Some(Flow::Next) => at.next(),
            Some(Flow::Then(there)) => there,
            Some(Flow::Go(there)) => return self.go(there),
            Some(Flow::CallAny(at, count)) => {
                return self.call_any(at, count);
            }
            Some(Flow::Apart(work)) => return self.detour(at, work),
            Some(Flow::PauseOnEntry(proto, fp)) => return self.pause_on_entry(proto, fp),
            Some(Flow::PauseInLoop) => return self.pause_in_loop(at),
            Some(Flow::Widen) => return self.seldom(at, Vm::widen),
            Some(Flow::Halt) => return self.stop(at),
            None => return self.seldom(at, Vm::slow_instruction),
        };
        rest(self, there)
    }

    /// Runs a step that is not quick this time.
    #[cold]
    #[inline(never)]
    fn run_apart<S: Instruction>(self, at: At) {
        let flow = S::run(self.vm, at);
        self.follow(flow, at, Chain::go)
    }

    #[inline(always)]
    fn run<S: Instruction>(self, at: At, rest: impl FnOnce(Self, At)) {
        if !S::is_quick(self.vm, at) {
            return self.run_apart::<S>(at);
        }
        let flow = S::run(self.vm, at);
        self.follow(flow, at, rest)
    }
}

macro_rules! run {
    () => { Chain::go };
    ($first:ident $($rest:ident)*) => {
        #[inline(always)]
        |chain: Chain, at| chain.run::<runs::$first>(at, run!($($rest)*))
    };
}

macro_rules! handlers {
    ($($first:ident $($rest:ident)*;)*) => {
        [$({
            #[allow(non_snake_case)]
            fn $first(chain: Chain, at: At) {
                chain.run::<runs::$first>(at, run!($($rest)*))
            }
            $first
        }),*]
    };
}

static HANDLERS: &[Function] = &each_run!(handlers);

fn choose(chain: Chain, at: At) {
    let handler = match chain.vm.must_look(at.ip) {
        true => wary,
        false => HANDLERS[chain.vm.longest_run(at.ip)],
    };
    Handler(handler as *const ()).give(at.ip);
    handler(chain, at)
}

fn wary(chain: Chain, at: At) {
    if chain.vm.might_mistake(at) {
        return chain.detour(at, Vm::step_warily);
    }
    HANDLERS[usize::from(at.ip.opcode())](chain, at)
}
