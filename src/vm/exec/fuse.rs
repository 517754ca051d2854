//! Choosing handlers: a common run of instructions is dispatched once.
//!
//! An instruction gets its handler when it first runs: that of the longest run in `runs` that
//! starts with it. Fusing changes no instruction, so a jump or a slow path may enter a run anywhere.

use super::dispatch::UNCHOSEN;
use super::runs::each_run;
use super::step::Instruction;
use crate::compile::{Code, Op, Role, with_instructions};
use crate::heap::{Ref, Value};
use crate::vm::{At, Vm};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A browser would take too long to compile the longer ones.
pub const LONGEST_RUN: usize = if cfg!(target_family = "wasm") { 2 } else { 5 };
/// Longer code is widened all at once, since each widening has its handlers chosen again.
const WIDENED_SINGLY: usize = 500;

macro_rules! opcodes {
    ([$($name:ident)*] {}) => {
        /// Those of the instructions that have a step.
        #[derive(Clone, Copy)]
        pub enum Opcode { $($name),* }
    };
}

with_instructions!(opcodes {});

/// Names a step: an opcode, and above it a bit that says whether the step is wide.
#[derive(Clone, Copy, PartialEq)]
pub struct Part(pub u8);

impl Part {
    const WIDE: u8 = 1 << 7;

    pub const fn is_wide(self) -> bool {
        self.0 & Part::WIDE != 0
    }

    pub const fn widened(self) -> Part {
        Part(self.0 | Part::WIDE)
    }

    /// The key of the run that is the run `key`, or `0` for none, and then this.
    const fn after(self, key: u64) -> u64 {
        key << 8 | (self.0 as u64 + 1)
    }

    fn is_among(self, opcodes: &[Opcode]) -> bool {
        opcodes.iter().any(|&opcode| opcode as u8 == self.0)
    }
}

const _: () = assert!((Opcode::Reenter as u8) < Part::WIDE - 1);

macro_rules! keys {
    ($($($part:ident)+;)*) => {
        [$({ let key = 0; $(let key = <super::runs::$part>::PART.after(key);)+ key }),*]
    };
}

/// The number of each run. That of a single step which is not wide is its opcode.
static NUMBERS: LazyLock<FxHashMap<u64, usize>> = LazyLock::new(|| {
    static KEYS: &[u64] = &each_run!(keys);
    KEYS.iter().copied().zip(0..).collect()
});

fn constant(mut op: Op) -> Option<Value> {
    let mut constant = None;
    op.roles(|role| {
        if let Role::Constant(value) = role {
            constant = Some(value)
        }
    });
    constant
}

fn part_at(ip: Ref<Op>) -> Part {
    let part = Part(ip.opcode().min(Opcode::Reenter as u8));
    let is_wide = (ip.is_wide() || constant(*ip).is_some_and(|it| !it.is_fixnum()))
        && NUMBERS.contains_key(&part.widened().after(0));
    if is_wide { part.widened() } else { part }
}

/// Where a run goes on after the instruction `ip`, if one can.
fn successor(ip: Ref<Op>) -> Option<Ref<Op>> {
    match *ip {
        Op::Jump { to } | Op::Loop { to, .. } => Some(ip.offset(to.0 as isize)),
        Op::CallSelf { entry, .. } | Op::CallOwn { entry, .. } => Some(entry),
        op => (op.falls_through() && ip.opcode() <= Opcode::Fail as u8).then(|| ip.next()),
    }
}

impl Vm {
    /// Whether the instruction `ip` must ask `might_mistake` each time, and so be in no run.
    pub fn must_look(&self, ip: Ref<Op>) -> bool {
        use Opcode::*;
        let part = Part(ip.opcode());
        self.is_wary()
            && (part.is_among(&[IfSame, UnlessSame, TestAlike, TestNumber, Memq, Assq])
                || part.is_among(&[CallNative, Make, VectorSet, VectorSetK, RecordSet])
                || part.is_among(&[StringSet, ByteSet])
                || (part.is_among(&[IfSameK, UnlessSameK])
                    && constant(*ip).is_some_and(Value::is_fixnum)))
    }

    /// The number of the longest run that starts at `ip`.
    pub fn longest_run(&self, ip: Ref<Op>) -> usize {
        let others = std::iter::successors(successor(ip), |&ip| successor(ip));
        let run = [ip].into_iter().chain(others.take_while(|&ip| !self.must_look(ip)));
        let keys = run.take(LONGEST_RUN).scan(0, |key, ip| {
            *key = part_at(ip).after(*key);
            Some(*key)
        });
        *keys.filter_map(|key| NUMBERS.get(&key)).last().expect("each step is a run")
    }

    /// The instruction `at` has met a number that is no fixnum, and is to run again.
    #[cold]
    pub fn widen(&mut self, at: At) -> At {
        let code = Code::around(at.ip);
        at.ip.widen();
        if code.ops.len() > WIDENED_SINGLY {
            code.ops.iter().for_each(|op| Ref::to(op).cast::<Op>().widen());
        }
        UNCHOSEN.give_all(code);
        at
    }
}
