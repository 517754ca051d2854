//! Looking ahead from a test that the domains do not settle, to see if it needs a choice at all.
//!
//! Both ways are followed through the bytecode, on copies of the frames, for as long as they have
//! no effect. A way that meets another such test forks, one that fails is dropped, and two that
//! come to the same state are joined. If one way is left, the program goes on from there, and what
//! led there is stated as a constraint. So `and`, `or`, `not`, helpers and a user's own `require`
//! need no special case. To give up is always right: the test is then a choice.

use super::claim::Claim;
use super::natives::{Reply, Treatment};
use super::sum::is_unknown;
use crate::compile::{
    Args, Code, Control, Op, Operand, Outcome, Proto, Site, Src, Traced, Verdict,
};
use crate::expand::ExprKind;
use crate::fault::{Cause, Result};
use crate::heap::{Frame, Kind, Ref, ReturnPoint, Slot, Value};
use crate::vm::{At, Vm};

/// The most frames, ways at once, and tests that are looked through.
const FRAMES: usize = 32;
const WAYS: usize = 16;
const TESTS: usize = 1000;
/// The most instructions from one test to the next.
const STEPS: usize = 400;
/// The same for the first look down a new way, which drops it if it plainly fails.
const GLANCE: usize = 40;

#[derive(Clone)]
struct Activation {
    proto: Ref<Proto>,
    code: Ref<Code>,
    ip: Ref<Op>,
    registers: Vec<Value>,
}

impl Activation {
    fn get(&self, Src(register): Src) -> Value {
        self.registers.get(usize::from(register)).copied().unwrap_or(Value::FALSE)
    }

    fn set(&mut self, register: u16, value: Value) {
        let register = usize::from(register);
        self.registers.resize(self.registers.len().max(register + 1), Value::FALSE);
        self.registers[register] = value;
    }

    fn live(&self) -> impl Iterator<Item = Src> {
        self.code.get().live_at(self.ip).registers().map(|it| Src(it as u16))
    }

    /// The registers that a backtrace reads, live or not.
    fn parameters(&self) -> std::ops::Range<usize> {
        1..(1 + self.proto.lambda.parameters.len()).min(64)
    }

    /// Gives the instruction at `ip` the `value` of its call, and moves on.
    fn deliver(&mut self, value: Value) {
        let outcome = match *self.ip {
            Op::ReturnPoint { dst, .. } => Outcome::Write(dst),
            _ => self
                .code
                .site(self.ip)
                .and_then(|it| it.builtin.as_ref())
                .map_or(Outcome::Ignore, |it| it.outcome),
        };
        self.ip = outcome.follow(self.ip, value, |register| self.set(register, value));
    }
}

#[derive(Clone)]
struct Way {
    /// The last is running. The first stands for the newest real frame that has not returned.
    frames: Vec<Activation>,
    /// How many real frames it has returned into.
    returns: usize,
    /// What holds on this way, and on no other.
    given: Claim,
    is_stuck: bool,
    /// The probe that last said that a test had failed.
    verdict: Option<Ref<Op>>,
}

impl Way {
    fn top(&mut self) -> &mut Activation {
        self.frames.last_mut().expect("a way always has a frame")
    }

    /// The least of these goes first, so that it can catch up with the others.
    fn progress(&self) -> (usize, Option<(*const Code, i32)>) {
        let place = |it: &Activation| (it.code.as_ptr(), it.code.written_place(it.ip));
        (FRAMES + self.returns - self.frames.len(), self.frames.last().map(place))
    }

    /// Innermost first.
    fn sites(&self, real: &[(Frame, Ref<ReturnPoint>)]) -> Vec<Ref<Site>> {
        let own = self.frames.iter().rev().filter_map(|frame| {
            let verdict = self.verdict.and_then(|it| frame.code.get().site(it));
            verdict.or(frame.code.get().site(frame.ip))
        });
        own.chain(real[self.returns..].iter().map(|it| Site::of(it.1))).map(Ref::to).collect()
    }

    /// The live registers in which the two differ, if they are at the same place.
    fn differences(&self, other: &Way) -> Option<Vec<(Value, Value)>> {
        let frames = || self.frames.iter().zip(&other.frames);
        let is_level = self.progress() == other.progress() && self.returns == other.returns;
        (is_level && frames().all(|(a, b)| a.ip == b.ip)).then(|| {
            let pairs = frames().flat_map(|(a, b)| a.live().map(|it| (a.get(it), b.get(it))));
            pairs.filter(|(a, b)| a != b).collect()
        })
    }
}

/// That one of two claims holds, of which at most one can. It undoes what short-circuits did:
/// `a`, or else `(not a)` and `b`, is just `a` or `b`.
fn either(a: &Claim, b: &Claim) -> Claim {
    let all = |claims: &[Claim]| Claim::all(claims.iter().cloned());
    let (a, b) = (a.conjuncts(), b.conjuncts());
    let shared = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (left, right) = (&a[shared..], &b[shared..]);
    let shorten = |first, second: &[Claim]| {
        let rest = second.strip_prefix(all(first).not().conjuncts())?;
        Some([all(first), all(rest)])
    };
    let ways = shorten(left, right).or_else(|| shorten(right, left));
    Claim::all([all(&a[..shared]), Claim::any(ways.unwrap_or_else(|| [all(left), all(right)]))])
}

enum Step {
    Went,
    /// It is about to do what cannot be taken back, and has not changed.
    Stuck,
    Failed,
    /// It waits for the answer to this, which `Foresight::answer` gives it.
    Asks(Claim),
}

struct Foresight<'vm> {
    vm: &'vm mut Vm,
    real: Vec<(Frame, Ref<ReturnPoint>)>,
    ways: Vec<Way>,
    /// The first way to fail.
    failed: Option<Way>,
    is_glancing: bool,
}

/// The one way on from a test.
pub struct Foreseen {
    pub given: Claim,
    /// The test that fails unless `given` holds, if any does, and the calls that wait for it.
    pub test: Vec<Ref<Site>>,
    pub proto: Ref<Proto>,
    pub at: At,
}

impl Vm {
    /// Looks ahead from the call `at`, whose answer is whether `claim` holds. If there is just one
    /// way on, it puts the stack in that way's state.
    pub(super) fn foresee(&mut self, at: At, claim: Claim) -> Result<Option<Foreseen>> {
        // Outdated code is compiled again when it is returned to, which is no job for a look.
        let is_current = |(_, point): &(Frame, _)| Site::of(*point).is_current();
        let real = Vec::from_iter(self.stack.callers(at.fp).take(FRAMES).take_while(is_current));
        if real.is_empty() {
            return Ok(None);
        }
        let mut it =
            Foresight { vm: self, real, ways: Vec::new(), failed: None, is_glancing: false };
        it.fork(
            Way {
                frames: Vec::new(),
                returns: 0,
                given: true.into(),
                is_stuck: false,
                verdict: None,
            },
            claim,
        );
        let Some(mut way) = it.follow()? else { return Ok(None) };
        let test = it.failed.map_or(Vec::new(), |failed| failed.sites(&it.real));

        let mut fp = at.fp;
        for _ in 0..way.returns {
            fp = match fp == self.stack.bottom {
                true => self.stack.underflow().expect("it was among the callers").0,
                false => fp.caller(),
            };
        }
        let frame = way.top();
        let kept = frame.live().chain(frame.parameters().map(|it| Src(it as u16)));
        kept.for_each(|register| fp.set(register.0.into(), frame.get(register)));
        let (proto, at) = (frame.proto, At { ip: frame.ip, fp });
        Ok(Some(Foreseen { given: way.given, test, proto, at }))
    }
}

impl Foresight<'_> {
    fn follow(&mut self) -> Result<Option<Way>> {
        let (mut tests, mut steps) = (0, 0);
        while tests < TESTS && steps < STEPS && self.ways.len() <= WAYS {
            if matches!(&self.ways[..], [only] if only.frames.len() == 1) {
                return Ok(self.ways.pop());
            }
            let moving = (0..self.ways.len()).filter(|&index| !self.ways[index].is_stuck);
            let Some(index) = moving.min_by_key(|&index| self.ways[index].progress()) else {
                break;
            };
            let mut way = self.ways.remove(index);
            let beside = |(index, other)| Some((index, way.differences(other)?));
            if let Some((other, differences)) = self.ways.iter().enumerate().find_map(beside) {
                // Ways that differ in more than the answers to tests are unlikely to meet.
                if differences.iter().any(|(a, b)| a.as_bool().and(b.as_bool()).is_none()) {
                    break;
                } else if differences.len() == 1 && self.count_truth(&mut way, other)? {
                    self.arrive(way);
                    continue;
                }
            }
            steps += 1;
            match self.step(&mut way) {
                Step::Went => self.arrive(way),
                Step::Stuck => self.ways.push(Way { is_stuck: true, ..way }),
                Step::Failed => _ = self.failed.get_or_insert(way),
                Step::Asks(claim) => {
                    // Joins can make a claim grow much faster than the count of tests.
                    (tests, steps) = (way.given.size().max(tests + 1), 0);
                    self.vm.heap.tick(tests)?;
                    self.fork(way, claim);
                }
            }
        }
        Ok(None)
    }

    /// Joins `way` with the one at `other`, if they are about to give `one-if` opposite answers.
    fn count_truth(&mut self, way: &mut Way, other: usize) -> Result<bool> {
        let Op::CallNative { args, native } = *way.top().ip else { return Ok(false) };
        let [mine, theirs] =
            [&mut *way, &mut self.ways[other]].map(|it| it.top().get(Src(args.base + 1)));
        if self.vm.treatment(Value::native(native)) != Treatment::OneIf || mine == theirs {
            return Ok(false);
        }
        let other = self.ways.remove(other).given;
        let bit = if mine.is_true() { &way.given } else { &other }.clone().one_if(self.vm)?;
        way.given = either(&way.given, &other);
        self.answer(way, bit);
        Ok(true)
    }

    fn arrive(&mut self, way: Way) {
        match self.ways.iter_mut().find(|it| it.differences(&way).is_some_and(|it| it.is_empty())) {
            Some(twin) => twin.given = either(&twin.given, &way.given),
            None => self.ways.push(way),
        }
    }

    fn fork(&mut self, way: Way, claim: Claim) {
        let mut may_drop = true;
        for (mut way, claim, answer) in
            [(way.clone(), claim.clone().not(), false), (way, claim, true)]
        {
            self.answer(&mut way, answer.into());
            if may_drop && self.plainly_fails(way.clone()) {
                may_drop = false;
                continue;
            }
            way.given = Claim::all([way.given, claim]);
            self.arrive(way);
        }
    }

    fn plainly_fails(&mut self, mut way: Way) -> bool {
        self.is_glancing = true;
        let end = (0..GLANCE).map(|_| self.step(&mut way)).find(|step| !matches!(step, Step::Went));
        self.is_glancing = false;
        let fails = matches!(end, Some(Step::Failed));
        self.failed = self.failed.take().or(fails.then_some(way));
        fails
    }

    /// Gives `value` to the instruction that `way` is at, as what it calls or returns.
    fn answer(&mut self, way: &mut Way, value: Value) {
        match way.frames.last().map(|frame| *frame.ip) {
            Some(op) if !op.falls_through() => drop(way.frames.pop()),
            Some(Op::Call { .. } | Op::CallGlobal { .. } | Op::CallNative { .. }) => {
                way.top().ip = way.top().ip.next();
            }
            _ => {}
        }
        if way.frames.is_empty() {
            let (real, point) = self.real[way.returns];
            let site = Site::of(point);
            let code = Ref::to(Code::around(site.op));
            let mut frame =
                Activation { proto: site.proto, code, ip: site.op, registers: Vec::new() };
            site.info
                .registers()
                .chain(frame.parameters())
                .for_each(|it| frame.set(it as u16, real.get(it)));
            way.frames.push(frame);
            way.returns += 1;
        }
        way.top().deliver(value);
    }

    fn step(&mut self, way: &mut Way) -> Step {
        self.vm.heap.meter.spend(1);
        let can_return = way.frames.len() > 1 || way.returns < self.real.len();
        let (frame, heap) = (way.top(), &mut self.vm.heap);
        let builtin = frame.code.get().site(frame.ip).and_then(|site| site.builtin.as_ref());
        let free = |index: usize| {
            frame.get(Src(0)).as_closure().map_or(Value::ABSENT, |it| it.free(index))
        };
        let part = |source: i32| {
            if source < 0 { free(!source as usize) } else { frame.get(Src(source as u16)) }
        };
        let content =
            |cell: Value| cell.as_object(Kind::Cell).map_or(Value::ABSENT, |it| it.get(0));
        let (dst, value) = match *frame.ip {
            Op::Fail {} => return Step::Failed,
            Op::Control { which: Control::Stop } => {
                frame.ip = frame.ip.next();
                return jump(frame, false);
            }
            Op::Jump { .. } | Op::Loop { .. } => return jump(frame, true),
            Op::Switch { .. } if self.vm.world.ports.rehearsal.is_some() => return Step::Stuck,
            Op::Verdict { verdict } => {
                way.verdict = (verdict != Verdict::Passed).then_some(way.top().ip);
                return jump(way.top(), false);
            }
            Op::Switch { .. } | Op::Operands { .. } => {
                return jump(frame, false);
            }
            Op::IfSameK { a, b, .. } if builtin.is_none() => return jump(frame, frame.get(a) == b),
            Op::UnlessSameK { a, b, .. } if builtin.is_none() => {
                return jump(frame, frame.get(a) != b);
            }
            op if !op.falls_through() && !can_return => return Step::Stuck,
            Op::Return { src } => {
                let value = frame.get(src);
                return self.give(way, value);
            }
            Op::ReturnK { k } => return self.give(way, k),
            Op::Call { args, callee }
            | Op::CallClosure { args, callee, .. }
            | Op::TailCall { args, callee }
            | Op::TailCallClosure { args, callee, .. } => {
                let callee = frame.get(callee);
                return self.call(way, callee, args);
            }
            Op::CallGlobal { args, slot } | Op::TailCallGlobal { args, slot } => {
                return self.call(way, Slot::get(&slot), args);
            }
            Op::CallNative { args, native } => return self.call(way, Value::native(native), args),
            Op::CallKnown { args, proto } | Op::TailCallKnown { args, proto } => {
                return self.enter(way, proto, Value::FALSE, args);
            }
            Op::CallSelf { args, .. } | Op::CallOwn { args, .. } => {
                let (proto, closure) = (frame.proto, frame.get(Src(0)));
                return self.enter(way, proto, closure, args);
            }
            Op::Move { dst, src } => (dst, frame.get(src)),
            Op::Const { dst, k } => (dst, k),
            Op::Load { dst, slot } => (dst, Slot::get(&slot)),
            Op::Free { dst, index, .. } => (dst, free(index.into())),
            Op::FreeOf { dst, closure, index } => (
                dst,
                frame.get(closure).as_closure().map_or(Value::ABSENT, |it| it.free(index.into())),
            ),
            Op::Unbox { dst, cell } => (dst, content(frame.get(cell))),
            Op::UnboxFree { dst, index, .. } => (dst, content(free(index.into()))),
            Op::Cons { dst, a, b } => (dst, heap.cons(frame.get(a), frame.get(b))),
            Op::ConsK { dst, a, b } => (dst, heap.cons(frame.get(a), b)),
            Op::Closure { dst, parts } => (
                dst,
                heap.closure(parts.proto, parts.sources.len(), |at| part(parts.sources[at])).into(),
            ),
            _ => {
                let Some(builtin) = builtin.filter(|it| !matches!(it.outcome, Outcome::Ignore))
                else {
                    return Step::Stuck;
                };
                let args = builtin.operands.iter().map(|operand| match *operand {
                    Operand::Register(register) => frame.get(Src(register)),
                    Operand::Immediate(value) => value,
                    Operand::Slot(slot) => slot.get().get(),
                });
                let args = args.collect();
                return self.call_native(way, builtin.native, args);
            }
        };
        if value == Value::ABSENT {
            return Step::Stuck;
        }
        frame.set(dst.0, value);
        jump(frame, false)
    }

    fn give(&mut self, way: &mut Way, value: Value) -> Step {
        self.answer(way, value);
        Step::Went
    }

    fn call(&mut self, way: &mut Way, callee: Value, args: Args) -> Step {
        let count = usize::from(args.count);
        if let Some(native) = self.vm.native(callee) {
            let is_harmless = native.is_pure || self.vm.treatment(callee).is_harmless();
            let args = arguments(way.top(), args);
            return if is_harmless && native.accepts(count) {
                self.call_native(way, callee, args)
            } else {
                Step::Stuck
            };
        }
        let mut clauses = callee.unpack(Kind::Cases).iter().filter_map(|it| it.as_closure());
        match clauses.find(|&it| Proto::of(it).accepts(count)) {
            Some(closure) => self.enter(way, Proto::of(closure), closure.into(), args),
            None => Step::Stuck,
        }
    }

    fn call_native(&mut self, way: &mut Way, native: Value, mut args: Vec<Value>) -> Step {
        if self.is_glancing && args.iter().copied().any(is_unknown) {
            return Step::Stuck;
        }
        match self.vm.attempt(native, &mut args) {
            Ok(Reply::Value(value)) => self.give(way, value),
            Ok(Reply::Test(claim)) => Step::Asks(claim),
            Err(fault) if matches!(fault.cause, Cause::Fail) => Step::Failed,
            _ => Step::Stuck,
        }
    }

    fn enter(&mut self, way: &mut Way, proto: Ref<Proto>, closure: Value, args: Args) -> Step {
        let may_enter = way.frames.len() < FRAMES
            && !matches!(proto.lambda.body.kind, ExprKind::Instruction(_));
        let may_enter = may_enter && proto.traced.get() != Traced::Now;
        let Some(Ok(ip)) = may_enter.then(|| proto.start(self.vm)) else { return Step::Stuck };
        let mut registers = [vec![closure], arguments(way.top(), args)].concat();
        if proto.arity != usize::from(args.count) {
            let rest = self.vm.heap.list(&registers.split_off(proto.required + 1));
            registers.push(rest);
        }
        match way.top().ip.falls_through() {
            true => way.top().ip = way.top().ip.next(),
            false => drop(way.frames.pop()),
        }
        way.frames.push(Activation { proto, code: Ref::to(Code::around(ip)), ip, registers });
        Step::Went
    }
}

fn arguments(frame: &Activation, Args { base, count }: Args) -> Vec<Value> {
    (1..=count).map(|index| frame.get(Src(base + index))).collect()
}

fn jump(frame: &mut Activation, is_taken: bool) -> Step {
    let to = frame.ip.target().filter(|_| is_taken);
    frame.ip = to.map_or(frame.ip.next(), |to| frame.ip.offset(to.0 as isize));
    Step::Went
}
