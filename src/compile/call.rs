//! Code for calls: ordinary ones, tail calls, and the jumps that loops make.

use super::analyze::Form;
use super::emit::{Emitter, Target};
use super::inline::Plan;
use super::op::{Args, Op, Own, Src};
use super::{Builtin, Operand, Outcome, Place, Proto, Traced};
use crate::expand::{Expr, ExprKind, Global};
use crate::fault::Result;
use crate::heap::{Kind, Ref, Slot, Value};
use rustc_hash::FxHashMap;

/// How a call's operands are laid out, where that depends on the value of a global.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Wherever they happen to be, as for an instruction.
    Scattered,
    /// In a new frame, although the call is in tail position.
    Framed,
}

#[derive(Clone, Copy)]
enum Callee {
    Value(Src),
    Global(Ref<Slot>),
    Known(Ref<Proto>),
    Closure(Src, Ref<Proto>),
    Native(Value),
}

/// The library procedures that must not keep their caller's frame, since they end in a tail call.
const TAIL_CALLERS: &[&str] = &[
    "any",
    "apply",
    "call-with-current-continuation",
    "call-with-values",
    "call/cc",
    "call/ec",
    "eval",
    "every",
];

/// Only so many operands, each of so many nodes, are searched for the registers that they read.
const SEARCHED_OPERANDS: usize = 32;
const SEARCHED_NODES: usize = 200;

impl Emitter<'_> {
    pub fn call(&mut self, expr: &Expr, parts: &[Expr], target: Target) -> Result<()> {
        let (operator, args) = (&parts[0], &parts[1..]);
        let callee = match &operator.kind {
            ExprKind::Global(global) => return self.call_global(expr, global, args, target),
            ExprKind::Local(var) if self.unit.facts.form(var) == Some(Form::Loop) => {
                let looping = &self.loops[&Ref::to(&**var)];
                let (head, first) = (looping.head, looping.first);
                self.rebind(first, args)?;
                match self.out.is_placed(head) {
                    true => self.op_at(Op::Loop { to: head.to(), site: Ref::unset() }, expr),
                    false => self.out.jump(head),
                }
                return Ok(());
            }
            _ => {
                let known = operator
                    .var()
                    .and_then(|var| self.unit.procedure(var))
                    .map(|lambda| self.unit.proto(lambda));
                match known.filter(|proto| proto.arity == args.len()).map(Ref::to) {
                    Some(proto) => return self.call_local(expr, parts, proto, target),
                    None => Callee::Value(self.operator(operator, args.len(), target)?),
                }
            }
        };
        self.call_with(expr, callee, args, target)
    }

    /// The value of `global`, if code may rely on it.
    pub fn steady_value(&mut self, global: &Global) -> Result<Option<Value>> {
        let value = self.linker.value(global)?;
        let may_rely = !self.is_stepped || global.name.name().starts_with('%');
        Ok((may_rely && value != Value::ABSENT && !global.changeable.get()).then_some(value))
    }

    /// The shape that the first compilation gave `expr`, which is `wanted` if this is the first.
    pub fn shape(&self, expr: &Expr, wanted: Option<Shape>) -> Option<Shape> {
        if !self.inlining.is_empty() || self.is_stepped {
            return wanted;
        }
        let mut shapes = self.proto.shapes.borrow_mut();
        if self.is_first_compilation {
            shapes.extend(wanted.map(|shape| (Ref::to(expr), shape)));
        }
        shapes.get(&Ref::to(expr)).copied()
    }

    fn call_global(
        &mut self,
        expr: &Expr,
        global: &Global,
        args: &[Expr],
        target: Target,
    ) -> Result<()> {
        let (inline, anonymous) =
            (self.inline_plan(global, args)?, Callee::Global(Ref::to(&global.slot)));
        let direct =
            self.steady_value(global)?.and_then(|value| self.direct_callee(value, args.len()));
        // The caller of a library procedure keeps its frame, so that an error can point at the call.
        let applied = (args.first().and_then(Expr::global))
            .filter(|it| global.builtin.get() == Some("apply") && !it.changeable.get());
        let keeps_frame = match direct {
            Some(Callee::Native(_)) => true,
            _ if global.changeable.get() => false,
            Some(_) if target == Target::Return && self.calls_helper(expr) => true,
            _ if self.unit.is_library => false,
            _ => applied
                .unwrap_or(global)
                .builtin
                .get()
                .is_some_and(|name| !name.starts_with('%') && !TAIL_CALLERS.contains(&name)),
        };
        let framed = (keeps_frame && target == Target::Return).then_some(Shape::Framed);
        let shape = self.shape(expr, inline.as_ref().map(|_| Shape::Scattered).or(framed));
        if direct.is_some() || inline.is_some() || keeps_frame {
            self.linker.rely(global, self.proto);
        }
        if let Some(applied) = applied.filter(|_| keeps_frame) {
            self.linker.rely(applied, self.proto);
        }
        match (shape, inline, direct) {
            (Some(Shape::Scattered), plan, _) => {
                self.call_scattered(expr, plan, anonymous, args, target)
            }
            (Some(Shape::Framed), _, direct) => {
                let args = self.push_frame(args)?;
                if keeps_frame {
                    return self.finish_call(expr, direct.unwrap_or(anonymous), args, target);
                }
                let operands: Vec<_> =
                    (1..=args.count).map(|index| Operand::Register(args.base + index)).collect();
                self.call_on(expr, anonymous, &operands, target)
            }
            (None, _, Some(Callee::Native(_))) if target == Target::Return => {
                self.call_with(expr, anonymous, args, target)
            }
            (None, _, direct) => self.call_with(expr, direct.unwrap_or(anonymous), args, target),
        }
    }

    /// A call of the local procedure `proto`, which takes the operands as they are.
    fn call_local(
        &mut self,
        expr: &Expr,
        parts: &[Expr],
        proto: Ref<Proto>,
        target: Target,
    ) -> Result<()> {
        let (operator, args) = (&parts[0], &parts[1..]);
        let closure =
            proto.has_closure().then(|| self.operator(operator, args.len(), target)).transpose()?;
        let callee =
            closure.map_or(Callee::Known(proto), |closure| Callee::Closure(closure, proto));
        let plan = self.local_inline_plan(proto, closure)?;
        match self.shape(expr, plan.as_ref().map(|_| Shape::Scattered)) {
            Some(Shape::Scattered) => self.call_scattered(expr, plan, callee, args, target),
            _ => self.call_with(expr, callee, args, target),
        }
    }

    /// Inlines a call, or if that is no longer possible calls `callee` from the same layout.
    fn call_scattered(
        &mut self,
        expr: &Expr,
        plan: Option<Plan>,
        callee: Callee,
        args: &[Expr],
        target: Target,
    ) -> Result<()> {
        if let Some(plan) = plan {
            return self.inline(expr, plan, args, target);
        }
        let operands = args.iter().map(|arg| self.operand(arg)).collect::<Result<Vec<_>>>()?;
        self.call_on(expr, callee, &operands, target)
    }

    fn direct_callee(&self, value: Value, count: usize) -> Option<Callee> {
        if self.linker.native_name(value, count).is_some() {
            return Some(Callee::Native(value));
        }
        known_proto(value, count).map(Callee::Known)
    }

    fn call_with(
        &mut self,
        expr: &Expr,
        callee: Callee,
        args: &[Expr],
        target: Target,
    ) -> Result<()> {
        // `call_global` has settled this for a global helper.
        let is_local = expr.operator().is_some_and(|it| it.var().is_some());
        if target != Target::Return || (is_local && self.keeps_frame_for_helper(expr)) {
            let args = self.push_frame(args)?;
            return self.finish_call(expr, callee, args, target);
        }
        self.rebind(1, args)?;
        self.finish_tail_call(expr, callee, args.len());
        Ok(())
    }

    fn keeps_frame_for_helper(&self, call: &Expr) -> bool {
        self.shape(call, self.calls_helper(call).then_some(Shape::Framed)).is_some()
    }

    /// Evaluates `operator` into a register that its `count` operands will not be put in.
    fn operator(&mut self, operator: &Expr, count: usize, target: Target) -> Result<Src> {
        let overwritten = if target == Target::Return { count } else { 0 };
        self.claim((overwritten + 1).saturating_sub(usize::from(self.top)))?;
        let value = match self.at_hand(operator) {
            Some(Operand::Register(it)) if (1..=overwritten).contains(&it.into()) => {
                self.push(operator)?
            }
            _ => self.operand(operator)?,
        };
        self.in_register(value)
    }

    /// A call whose operands have been evaluated already.
    fn call_on(
        &mut self,
        expr: &Expr,
        callee: Callee,
        operands: &[Operand],
        target: Target,
    ) -> Result<()> {
        let base = self.claim(operands.len() + 2)? + 1;
        let first = if target == Target::Return { 1 } else { base + 1 };
        self.shuffle((first..).zip(operands.iter().copied()).collect());
        if target != Target::Return {
            return self.finish_call(
                expr,
                callee,
                Args { base, count: operands.len() as u16 },
                target,
            );
        }
        self.finish_tail_call(expr, callee, operands.len());
        Ok(())
    }

    /// Whether `callee` is the procedure being compiled, with the same closure, and can be called
    /// without going by its entry.
    fn is_self(&self, callee: Callee) -> bool {
        !self.is_stepped
            && self.proto.traced.get() != Traced::Now
            && matches!(callee, Callee::Known(proto) | Callee::Closure(Src(0), proto) if proto == Ref::to(self.proto))
    }

    fn push_frame(&mut self, args: &[Expr]) -> Result<Args> {
        let base = self.claim(2)? + 1;
        args.iter().try_for_each(|arg| self.push(arg).map(drop))?;
        Ok(Args { base, count: args.len() as u16 })
    }

    fn finish_call(
        &mut self,
        expr: &Expr,
        callee: Callee,
        args: Args,
        target: Target,
    ) -> Result<()> {
        let mut origin = self.origin(expr);
        self.op(match callee {
            Callee::Value(callee) => Op::Call { args, callee },
            Callee::Global(slot) => Op::CallGlobal { args, slot },
            Callee::Known(_) if self.is_self(callee) => Op::CallSelf { args, entry: Ref::unset() },
            Callee::Closure(..) if self.is_self(callee) => {
                Op::CallOwn { args, own: Own, entry: Ref::unset() }
            }
            Callee::Known(proto) => Op::CallKnown { args, proto },
            Callee::Closure(callee, proto) => Op::CallClosure { args, callee, proto },
            Callee::Native(native) => {
                origin.builtin =
                    Some(Builtin { native, operands: [].into(), outcome: Outcome::Ignore });
                Op::CallNative { args, native: native.native_index().unwrap_or_default() }
            }
        });
        self.top = args.base - 1;
        let dst = self.destination(target);
        self.out.push(Op::ReturnPoint { dst, size: args.base, site: Ref::unset() }, Some(origin));
        self.deliver(Operand::Register(dst.0), target)
    }

    fn finish_tail_call(&mut self, expr: &Expr, callee: Callee, count: usize) {
        let args = Args { base: 0, count: count as u16 };
        let op = match callee {
            _ if self.is_self(callee) => Op::Loop { to: self.start.to(), site: Ref::unset() },
            Callee::Value(callee) => Op::TailCall { args, callee },
            Callee::Global(slot) => Op::TailCallGlobal { args, slot },
            Callee::Known(proto) => Op::TailCallKnown { args, proto },
            Callee::Closure(callee, proto) => Op::TailCallClosure { args, callee, proto },
            Callee::Native(_) => unreachable!("a native is given a frame"),
        };
        self.op_at(op, expr);
    }

    /// Evaluates `args` into the registers from `first` on, which may hold what they read. An
    /// operand goes straight to its register once nothing else needs what is there.
    fn rebind(&mut self, first: u16, args: &[Expr]) -> Result<()> {
        self.claim((usize::from(first) + args.len()).saturating_sub(usize::from(self.top)))?;
        let registers = first..first + args.len() as u16;
        let bit = |register: u16| {
            if registers.contains(&register) { 1_u64 << (register - first).min(63) } else { 0 }
        };
        let reads: Vec<u64> = match args.len() <= SEARCHED_OPERANDS {
            true => args
                .iter()
                .map(|arg| self.registers_read(arg, &bit, &mut { SEARCHED_NODES }))
                .collect(),
            false => Vec::new(),
        };
        let (mut moves, mut held) = (Vec::new(), 0);
        for ((index, arg), register) in args.iter().enumerate().zip(registers.clone()) {
            let needed = reads
                .get(index + 1..)
                .map_or(u64::MAX, |later| later.iter().fold(held, |all, bits| all | bits));
            if needed & bit(register) == 0 {
                self.expr(arg, Target::Register(register))?;
                if self.at_hand(arg) != Some(Operand::Register(register)) {
                    self.arguments.overwritten |= 1_u64.unbounded_shl(register.into());
                }
                self.finished(arg, Operand::Register(register))?;
            } else {
                let value = self.operand(arg)?;
                if let Operand::Register(source) = value {
                    held |= bit(source);
                }
                moves.push((register, value));
            }
        }
        self.shuffle(moves);
        Ok(())
    }

    /// The `bit`s of the registers that `expr` reads, or all bits if it is too large to search.
    fn registers_read(&self, expr: &Expr, bit: &impl Fn(u16) -> u64, budget: &mut usize) -> u64 {
        let Some(left) = budget.checked_sub(1) else { return u64::MAX };
        *budget = left;
        let mut bits = match expr.var().and_then(|var| self.places.get(&Ref::to(var))) {
            Some(&Place::Register(register)) => bit(register),
            _ => 0,
        };
        expr.each_child(|child| bits |= self.registers_read(child, bit, budget));
        bits
    }

    /// Makes all of `moves` as if at once.
    fn shuffle(&mut self, mut moves: Vec<(u16, Operand)>) {
        moves.retain(|&(register, value)| value != Operand::Register(register));
        let mut readers = FxHashMap::<u16, usize>::default();
        for (_, value) in &moves {
            if let Operand::Register(source) = value {
                *readers.entry(*source).or_default() += 1;
            }
        }
        while let Some(&(blocked, _)) = moves.first() {
            let waiting = moves.len();
            moves.retain(|&(register, value)| {
                let free = readers.get(&register).is_none_or(|&count| count == 0);
                if free {
                    self.copy(register, value);
                    if let Operand::Register(source) = value {
                        readers.entry(source).and_modify(|count| *count -= 1);
                    }
                }
                !free
            });
            // What is left is cycles, and one of them is broken by a spare register.
            if moves.len() == waiting {
                self.copy(self.top, Operand::Register(blocked));
                readers.remove(&blocked);
                let reading =
                    moves.iter_mut().filter(|(_, value)| *value == Operand::Register(blocked));
                reading.for_each(|(_, value)| *value = Operand::Register(self.top));
            }
        }
    }
}

/// The code that calling `procedure` with `count` arguments runs, if that needs no closure.
pub fn known_proto(procedure: Value, count: usize) -> Option<Ref<Proto>> {
    let clauses = procedure
        .as_object(Kind::Cases)
        .map_or(std::slice::from_ref(&procedure), |it| it.as_slice());
    let mut protos = clauses.iter().filter_map(|clause| clause.as_closure()).map(Proto::of);
    protos
        .find(|proto| proto.lambda.accepts(count))
        .filter(|proto| proto.arity == count && !proto.has_closure())
}
