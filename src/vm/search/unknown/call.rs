//! The calls that a wary engine makes of builtins, and the choices that those lead to.
//!
//! A builtin cannot make a choice. So one that needs to is replaced, in its own frame, by a
//! procedure of `scheme/lib/unknowns.scm`. An instruction has no frame, and is given one.

use super::claim::Claim;
use super::domain::Var;
use super::foresee::Foreseen;
use super::natives::{Reply, Treatment, objection};
use super::plain::{plain, unknowns_in};
use crate::compile::{Code, Op, Site};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Frames, Ref, ReturnPoint, Value};
use crate::vm::control::Dynamic;
use crate::vm::{At, Vm, frame_above};

impl Vm {
    /// Carries out an instruction of which `might_mistake` holds.
    #[inline(never)]
    pub fn step_warily(&mut self, at: At) -> At {
        if let Op::Make { dst, kind, parts } = *at.ip {
            let object = self
                .heap
                .generate(kind, parts.sources.len(), |index| at.part(parts.sources[index]))
                .into();
            self.note_made(object);
            at.set(dst, object);
            return at.next();
        }
        let Op::CallNative { args, native } = *at.ip else { return self.slow_instruction(at) };
        let fp = frame_above(at.fp, at.ip.next().cast());
        fp.set(0, Value::native(native));
        self.call_warily(At { fp, ..at }, fp.arguments(args.count.into()))
    }

    /// Makes the call of `native` that the instruction `at` stands for.
    pub fn call_for_instruction(&mut self, at: At, native: Value, args: &[Value]) -> At {
        let fp = frame_above(at.fp, Code::around(at.ip).detour_for(at.ip));
        fp.set(0, native);
        args.iter().zip(1..).for_each(|(&arg, register)| fp.set(register, arg));
        self.call_warily(At { fp, ..at }, args)
    }

    /// Calls the native in the frame `at`, which accepts `args`.
    #[inline(never)]
    pub fn call_warily(&mut self, at: At, args: &[Value]) -> At {
        let native = at.fp.get(0);
        let is_usual = self.treatment(native) == Treatment::Usual;
        // Most calls need no copy of their arguments.
        let outcome = match is_usual.then(|| self.call_directly(native, args)) {
            Some(Ok(value)) => self.finish_call(at, value),
            Some(Err(fault)) if objection(&fault).is_none() => Err(fault),
            _ => self.call_with_care(at, native, &mut args.to_vec()),
        };
        outcome.unwrap_or_else(|fault| {
            self.drop_propagation();
            // The frame that an instruction was given says where it is, and that must count once.
            let is_instruction = Site::at(at.ip).is_some_and(|site| site.builtin.is_some());
            let at = if is_instruction { At { ip: self.underflow().ip, ..at } } else { at };
            match fault.cause {
                Cause::Fail => {
                    let origin = self.unknowns.blamed.take();
                    self.fail_for(origin, at)
                }
                _ => self.retry_native(
                    at,
                    fault,
                    (is_usual && args.len() < 16).then_some(args.len()),
                ),
            }
        })
    }

    fn call_with_care(&mut self, at: At, native: Value, args: &mut [Value]) -> Result<At> {
        if self.is_watched() {
            self.name_unknowns(at, args);
        }
        match self.attempt(native, args)? {
            Reply::Value(value) => self.finish_call(at, value),
            Reply::Test(claim) => self.test(at, claim),
            Reply::Provided(claim) => {
                let (bit, args) = (claim.one_if(self)?, self.heap.list(args));
                self.hand_over(at, "%call-provided", &[bit, native, args])
            }
            Reply::Waits(open) => self.decide_and_call(at, open, native, args),
            Reply::Seek(by_key) => self.hand_over(at, "%seek", &[args[0], args[1], by_key.into()]),
            Reply::Needs(_) => unreachable!("`attempt` sees to that"),
        }
    }

    fn decide_and_call(
        &mut self,
        at: At,
        open: Vec<Var>,
        callee: Value,
        args: &[Value],
    ) -> Result<At> {
        let (agenda, args) =
            (self.agenda(open.into_iter().map(|var| (var, false))), self.heap.list(args));
        self.hand_over(at, "%decide-and-call", &[agenda, callee, args])
    }

    /// Propagates, and returns `value` from the frame `at`.
    #[inline]
    fn finish_call(&mut self, at: At, value: Value) -> Result<At> {
        match self.propagate()? {
            Value::NIL => Ok(Vm::give_back(at.fp, value)),
            parked => self.call_after(at, parked, "values", &[value]),
        }
    }

    /// Propagates, and calls the library's procedure `name` in place of the frame `at`.
    fn hand_over(&mut self, at: At, name: &'static str, args: &[Value]) -> Result<At> {
        match self.propagate()? {
            Value::NIL => Ok(self.tail_call_library(at, name, args)),
            parked => self.call_after(at, parked, name, args),
        }
    }

    fn call_after(
        &mut self,
        at: At,
        parked: Value,
        name: &'static str,
        args: &[Value],
    ) -> Result<At> {
        let (callee, args) = (self.library(name)?, self.heap.list(args));
        Ok(self.tail_call_library(at, "%after-propagation", &[parked, callee, args]))
    }

    /// Goes on from the call `at`, whose answer is whether `claim` holds.
    fn test(&mut self, at: At, claim: Claim) -> Result<At> {
        let Some(Foreseen { given, test, proto, at: there }) = self.foresee(at, claim.clone())?
        else {
            let bit = claim.one_if(self)?;
            return self.hand_over(at, "%choose-truth", &[bit]);
        };
        let ip = test.first().map_or(at.ip, |site| site.op);
        self.unknowns.origin = self.is_watched().then(|| self.new_origin(test));
        let stated = given.state(self);
        let origin = self.unknowns.origin.take().and_then(|it| self.heap.as_external(it));
        // The frame `at` is gone, so a fault must not go back to the caller of this.
        let fault = match stated.and_then(|()| self.propagate()) {
            Ok(Value::NIL) => return Ok(there),
            Ok(parked) => {
                let fp =
                    frame_above(there.fp, Code::around(there.ip).detour_before(there.ip, proto));
                match self.call_after(At { fp, ..there }, parked, "values", &[]) {
                    Ok(at) => return Ok(at),
                    Err(fault) => fault,
                }
            }
            Err(fault) => fault,
        };
        self.drop_propagation();
        self.unknowns.blamed = None;
        Ok(match fault.cause {
            Cause::Fail => self.fail_for(origin, At { ip, ..there }),
            _ => self.raise(fault, At { ip, ..there }),
        })
    }

    /// Goes on after the call that a detour made.
    pub fn end_detour(&mut self, At { ip, fp }: At) -> Result<At> {
        let point = ip.offset(-(size_of::<Op>() as isize)).cast::<ReturnPoint>();
        let (mut site, value) = (Site::of(point), fp.get(point.dst.into()));
        if site.builtin.is_some() && !site.is_current() {
            let code = Ref::to(&*site.proto.code(self)?);
            site = code.get().twin_of(site).ok_or_else(Vm::redefined)?;
        }
        let set = |register: u16| fp.set(register.into(), value);
        Ok(At {
            ip: site.builtin.as_ref().map_or(site.op, |it| it.outcome.follow(site.op, value, set)),
            fp,
        })
    }

    /// What the running search must decide before `value` leaves it. Until then, the branch may be
    /// one that has no solution, which the eager program would never have reached.
    fn open_before_leaving(&mut self, value: Value) -> Option<Vec<Var>> {
        let unknowns = unknowns_in(&mut self.heap, value).ok()?;
        let open = [self.open_variables(&unknowns).ok()?, self.open_since(0)].concat();
        (!open.is_empty() || !unknowns.is_empty()).then_some(open)
    }

    /// Takes over the jump `at`, if it escapes from a collector that has unknowns to see to.
    #[inline(never)]
    pub fn escape_warily(&mut self, at: At, frames: Frames, target: Dynamic) -> Option<At> {
        self.oldest_escaped(frames, target)?;
        let (continuation, value) = (at.fp.get(0), at.fp.get(1));
        let outcome = match self.open_before_leaving(value)? {
            open if open.is_empty() => {
                plain(self, value).map(|it| self.tail_call(at, continuation, &[it]))
            }
            open => self.decide_and_call(at, open, continuation, &[value]),
        };
        Some(outcome.unwrap_or_else(|fault| self.raise(fault, at)))
    }

    /// Whether `fault` is to be raised only once the unknowns are decided.
    pub fn must_decide_before(&mut self, fault: &Fault) -> bool {
        let is_certain =
            matches!(fault.cause, Cause::Exhausted | Cause::Unbound(_) | Cause::Syntax);
        self.is_wary() && !is_certain && !fault.cause.ends_the_run() && {
            let irritants = self.heap.list(&fault.irritants);
            self.open_before_leaving(irritants).is_some()
        }
    }

    /// Whether `value`, which has no frame to return to, ends the run and must be settled first.
    pub fn must_settle(&mut self, value: Value) -> bool {
        let is_solution = |vm: &Vm| vm.run.is_collected && !vm.open_since(0).is_empty();
        self.is_wary()
            && self.dynamic.prompt().is_none()
            && (is_solution(self) || self.holds_unknown(value).unwrap_or(false))
    }

    /// Takes over the call `at` of a host's function, if there are unknowns in `args`.
    pub fn call_host_warily(&mut self, at: At, args: &[Value]) -> Option<At> {
        let args = self.heap.list(args);
        let call = [Value::fixnum(0), at.fp.get(0), args];
        self.holds_unknown(args).ok()?.then(|| self.tail_call_library(at, "%call-provided", &call))
    }
}
