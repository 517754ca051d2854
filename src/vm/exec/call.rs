//! Calls of everything but a closure that takes its arguments as they are.
//!
//! On entry to each of these, the frame's return address is set, its register 0 holds the callee,
//! and `ip` is still the caller's instruction, for the sake of errors.

use crate::compile::{Op, Proto};
use crate::fault::{Cause, Fault};
use crate::heap::{
    Frame, FrameInfo, Kind, Limit, MAX_REGISTERS, Ref, ReturnPoint, SHORT_LIST, Value,
};
use crate::vm::{At, HostFunction, Native, ParameterObject, Vm};

impl Vm {
    #[inline(always)]
    pub fn resume(fp: Frame, point: Ref<ReturnPoint>, value: Value) -> At {
        fp.set(point.dst.into(), value);
        At { ip: point.cast::<Op>().next(), fp }
    }

    /// Returns `value` from the frame `fp`.
    #[inline(always)]
    pub fn give_back(fp: Frame, value: Value) -> At {
        Vm::resume(fp.caller(), fp.return_point(), value)
    }

    #[inline(always)]
    fn enter(&mut self, proto: Ref<Proto>, fp: Frame) -> At {
        if self.heap.meter.burn() || fp > self.stack.limit {
            return self.pause_on_entry(proto, fp);
        }
        At { ip: proto.entry.get(), fp }
    }

    /// Calls `callee` in place of the frame `at`.
    #[inline(always)]
    pub fn tail_call(&mut self, at: At, callee: Value, args: &[Value]) -> At {
        at.fp.set(0, callee);
        args.iter().zip(1..).for_each(|(&arg, register)| at.fp.set(register, arg));
        match callee.as_closure().map(Proto::of) {
            Some(proto) if proto.arity == args.len() => self.enter(proto, at.fp),
            _ => self.call_any(at, args.len()),
        }
    }

    /// The same for a procedure of the library.
    pub fn tail_call_library(&mut self, at: At, name: &'static str, args: &[Value]) -> At {
        match self.library(name) {
            Ok(callee) => self.tail_call(at, callee, args),
            Err(fault) => self.halt(Err(fault)),
        }
    }

    #[inline(never)]
    fn call_any(&mut self, at: At, count: usize) -> At {
        self.invoke(at, count, None)
    }

    /// The builtin `callee`, if it takes `count` arguments and no unknown can be among them.
    #[inline(always)]
    pub fn plain_native(&self, callee: Value, count: usize) -> Option<&'static Native> {
        let native = self.natives.get(callee.native_index()?)?;
        (native.accepts(count) && !self.is_wary()).then_some(native)
    }

    #[inline(always)]
    pub fn call_native(&mut self, at: At, native: &Native, count: usize) -> At {
        match (native.call)(self, at.fp.arguments(count)) {
            Ok(value) => Vm::give_back(at.fp, value),
            Err(fault) => self.retry_native(at, fault, Some(count)),
        }
    }

    /// The `count` arguments are in the frame, unless they are too many and are `spilled`.
    #[inline(always)]
    pub fn invoke(&mut self, at: At, count: usize, spilled: Option<&[Value]>) -> At {
        let (fp, callee) = (at.fp, at.fp.get(0));
        let args = spilled.unwrap_or_else(|| fp.arguments(count));
        if let Some(native) = self.native(callee)
            && native.accepts(count)
        {
            if self.is_wary() {
                return self.call_warily(at, args);
            }
            return match (native.call)(self, args) {
                Ok(value) => Vm::give_back(fp, value),
                Err(fault) => self.retry_native(at, fault, spilled.is_none().then_some(count)),
            };
        }
        match callee.as_closure().map(Proto::of) {
            Some(proto) if spilled.is_none() && proto.accepts(count) => {
                self.gather_rest(proto, fp, args);
                self.enter(proto, fp)
            }
            _ => self.invoke_other(at, count, spilled),
        }
    }

    /// Gives a procedure that takes a rest list that list.
    #[inline(always)]
    fn gather_rest(&mut self, proto: Ref<Proto>, fp: Frame, args: &[Value]) {
        if proto.arity != args.len() {
            let rest = self.heap.list(&args[proto.required..]);
            fp.set(proto.required + 1, rest);
        }
    }

    #[inline(never)]
    fn invoke_other(&mut self, at: At, count: usize, spilled: Option<&[Value]>) -> At {
        let (fp, callee) = (at.fp, at.fp.get(0));
        let args = spilled.unwrap_or_else(|| fp.arguments(count));
        let clauses =
            callee.as_object(Kind::Cases).map_or(std::slice::from_ref(&callee), |it| it.as_slice());
        let mut closures = clauses.iter().filter_map(|clause| clause.as_closure());
        let Some(closure) = closures.find(|&closure| Proto::of(closure).accepts(count)) else {
            return self.call_unusual(at, args);
        };
        let proto = Proto::of(closure);
        fp.set(0, closure.into());
        if spilled.is_some() {
            args[..proto.required]
                .iter()
                .zip(1..)
                .for_each(|(&arg, register)| fp.set(register, arg));
        }
        self.gather_rest(proto, fp, args);
        self.enter(proto, fp)
    }

    #[inline(never)]
    fn call_unusual(&mut self, at: At, args: &[Value]) -> At {
        let callee = at.fp.get(0);
        match (ParameterObject::of(callee), args) {
            (Some(parameter), []) => return Vm::give_back(at.fp, self.parameter_value(parameter)),
            (Some(_), &[value]) => {
                return self.tail_call_library(at, "%assign-parameter", &[callee, value]);
            }
            _ => {}
        }
        if self.continuation(callee).is_some() {
            return match self.heap.values(args) {
                Ok(values) if callee.as_closure().is_none() => {
                    self.jump_watched(at, callee, values)
                }
                Ok(values) => self.tail_call(at, callee, &[values]),
                Err(limit) => self.raise(limit.into(), at),
            };
        }
        match self.heap.as_external::<HostFunction>(callee) {
            Some(host) if (host.least..=host.most).contains(&args.len()) => {
                let taken_over = self.is_wary().then(|| self.call_host_warily(at, args)).flatten();
                taken_over.unwrap_or_else(|| self.call_host(at, &host, args))
            }
            _ => self.refuse_call(at, args.len()),
        }
    }

    #[cold]
    #[inline(never)]
    pub fn native_faulted(&mut self, At { ip, fp }: At, fault: Fault) -> At {
        let Op::CallNative { args, native } = *ip else { unreachable!("its handler matched it") };
        let fp = fp.above(args.base.into());
        fp.set_return_point(ip.next().cast());
        fp.set(0, Value::native(native));
        self.retry_native(At { ip, fp }, fault, Some(args.count.into()))
    }

    /// A native that found no room may find some after a full collection, so it gets another try
    /// if its `count` arguments are in the frame. So does one whose steps have yet to be paid.
    #[cold]
    pub fn retry_native(&mut self, at: At, mut fault: Fault, count: Option<usize>) -> At {
        let callee = at.fp.get(0);
        if let (Cause::Limit(Limit::Memory), Some(count), Some(native)) =
            (&fault.cause, count, self.native(callee))
            && self.collect_for_retry(at, count)
        {
            match (native.call)(self, at.fp.arguments(count)) {
                Ok(value) => return Vm::give_back(at.fp, value),
                Err(again) => fault = again,
            }
        }
        if let (Cause::Limit(Limit::Steps), Some(count)) = (&fault.cause, count) {
            return self.pay_for_builtin(at, count, self.heap.meter.price);
        }
        match *at.ip {
            Op::CallNative { .. } => self.raise_from_instruction(fault, at),
            _ => self.raise_from(callee, fault, at),
        }
    }

    /// Collects in full around the call `at` of `count` arguments, and says whether that left room.
    pub fn collect_for_retry(&mut self, at: At, count: usize) -> bool {
        // The caller's own code is kept for the error, though it may have no frame left.
        let mark = crate::compile::Site::at(at.ip)
            .map_or(self.runtime.returning.mark, |site| site.info.mark);
        self.collect(true, at.fp, &FrameInfo::with_registers(mark, 0..count + 1)).is_ok()
    }

    /// `(apply procedure list)`.
    #[inline]
    pub(super) fn apply(&mut self, at: At) -> At {
        let (callee, list) = (at.fp.get(1), at.fp.get(2));
        let (mut rest, mut count) = (list, 0);
        while let Some(pair) = rest.as_pair().filter(|_| count < SHORT_LIST) {
            count += 1;
            at.fp.set(count, pair.car());
            rest = pair.cdr();
        }
        if !rest.is_nil() {
            return self.apply_to_long(at, callee, list);
        }
        at.fp.set(0, callee);
        self.invoke(at, count, None)
    }

    #[cold]
    fn apply_to_long(&mut self, at: At, callee: Value, list: Value) -> At {
        match list.list_len() {
            Some(count) => self.call_on_all(at, callee, count, list.items()),
            None => self
                .raise_from_instruction(Fault::wrong_type("a list as the last argument", list), at),
        }
    }

    /// `(%apply-values procedure values)`.
    #[inline]
    pub fn apply_values(&mut self, at: At) -> At {
        let (callee, value) = (at.fp.get(1), at.fp.get(2));
        let values =
            value.as_object(Kind::Values).map_or(std::slice::from_ref(&value), |it| it.as_slice());
        self.call_on_all(at, callee, values.len(), values.iter().copied())
    }

    #[inline(always)]
    pub fn call_on_all(
        &mut self,
        at: At,
        callee: Value,
        count: usize,
        args: impl Iterator<Item = Value>,
    ) -> At {
        at.fp.set(0, callee);
        if count >= MAX_REGISTERS {
            return match self.heap.reserve(count * 16).and_then(|()| self.heap.tick(count)) {
                Ok(()) => self.call_spilled(at, &args.collect::<Vec<_>>()),
                Err(limit) => self.raise(limit.into(), at),
            };
        }
        args.zip(1..).for_each(|(arg, register)| at.fp.set(register, arg));
        self.invoke(at, count, None)
    }

    #[cold]
    fn call_spilled(&mut self, at: At, args: &[Value]) -> At {
        // These arguments are in no frame, so the call cannot wait for its steps.
        let budget = self.heap.meter.set_budget_aside();
        let at = self.invoke(at, args.len(), Some(args));
        self.heap.meter.restore_budget(budget);
        at
    }
}
