//! Code for the call of a primitive.

use super::assemble::Label;
use super::emit::{Emitter, Target};
use super::op::{Dst, Op, Parts, Src};
use super::primitive::{Binary, CONS, MUL, Primitive};
use super::{Builtin, Operand, Outcome};
use crate::expand::{Expr, ExprKind};
use crate::fault::Result;
use crate::heap::{Ref, Value};

impl Emitter<'_> {
    pub fn primitive(
        &mut self,
        expr: &Expr,
        primitive: Primitive,
        native: Value,
        args: &[Expr],
        target: Target,
    ) -> Result<()> {
        if primitive.is_test() {
            return self.with_branch(target, |this, label, when| {
                this.test(expr, primitive, native, args, label, when)
            });
        }
        let dst = self.destination(target);
        if let Primitive::Require | Primitive::Fail = primitive {
            self.require(expr, args.first())?;
            return self.deliver(Operand::Immediate(Value::UNSPECIFIED), target);
        }
        if let (Primitive::List, []) = (primitive, args) {
            return self.deliver(Operand::Immediate(Value::NIL), target);
        }
        let operands = args.iter().enumerate().map(|(index, arg)| match (primitive, &arg.kind) {
            (Primitive::RecordRef | Primitive::RecordSet, ExprKind::Global(global))
                if index == 1 =>
            {
                self.linker.value(global).map(|_| Operand::Slot(Ref::to(&global.slot)))
            }
            _ => self.operand(arg),
        });
        let call = Builtin {
            native,
            operands: operands.collect::<Result<_>>()?,
            outcome: Outcome::Ignore,
        };
        self.compute(expr, primitive, &call, dst)?;
        let stores = matches!(
            primitive,
            Primitive::Store2(_) | Primitive::Store3(..) | Primitive::RecordSet
        );
        self.deliver(
            if stores { Operand::Immediate(Value::UNSPECIFIED) } else { Operand::Register(dst.0) },
            target,
        )
    }

    /// Fails, unless there is a `test` and it is true.
    fn require(&mut self, expr: &Expr, test: Option<&Expr>) -> Result<()> {
        let Some(test) = test else {
            self.op_at(Op::Fail {}, expr);
            return Ok(());
        };
        let (passed, off) = (self.out.label(), self.out.label());
        self.probe_switch(expr, off);
        self.expr(test, Target::Branch(passed, true))?;
        self.probe_verdict(expr, false, Target::Ignore);
        self.op_at(Op::Fail {}, expr);
        self.out.place(passed);
        self.probe_verdict(expr, true, Target::Ignore);
        self.out.place(off);
        Ok(())
    }

    fn op_for(&mut self, op: Op, expr: &Expr, call: &Builtin) {
        let mut origin = self.origin(expr);
        let outcome = op.destination().map_or(call.outcome, Outcome::Write);
        origin.builtin = Some(Builtin { outcome, ..call.clone() });
        self.out.push(op, Some(origin));
    }

    fn binary(
        &mut self,
        Binary(registers, constant): Binary,
        dst: Dst,
        a: Operand,
        b: Operand,
    ) -> Result<Op> {
        let a = self.in_register(a)?;
        if let Operand::Immediate(b) = b
            && let Some(op) = constant(dst, a, b)
        {
            return Ok(op);
        }
        Ok(registers(dst, a, self.in_register(b)?))
    }

    /// Emits the instructions of a primitive that is no test. They leave its operands unharmed
    /// until the last, so that any of them can fall back on the builtin.
    fn compute(
        &mut self,
        expr: &Expr,
        primitive: Primitive,
        call: &Builtin,
        dst: Dst,
    ) -> Result<()> {
        let (operands, spare) = (&call.operands[..], self.claim(1)?);
        let index = |at: usize| match operands[at] {
            Operand::Immediate(index) => index.assume_fixnum() as u16,
            _ => unreachable!("a field's index is a constant"),
        };
        let op = match (primitive, operands) {
            (Primitive::Path([first, then]), &[a]) => {
                let a = self.in_register(a)?;
                self.op_for(first(Dst(spare), a), expr, call);
                then(dst, Src(spare))
            }
            (Primitive::Path([only]), &[a]) => only(dst, self.in_register(a)?),
            (Primitive::With(op, b), &[a]) => self.binary(op, dst, a, Operand::Immediate(b))?,
            (Primitive::Square, &[a]) => self.binary(MUL, dst, a, a)?,
            (Primitive::Fold(op, commutes), &[mut a, ref middle @ .., last]) => {
                let ordered = |a, b| {
                    if commutes && matches!(a, Operand::Immediate(_)) { (b, a) } else { (a, b) }
                };
                for &b in middle {
                    let (left, right) = ordered(a, b);
                    let step = self.binary(op, Dst(spare), left, right)?;
                    self.op_for(step, expr, &Builtin { operands: [a, b].into(), ..call.clone() });
                    a = Operand::Register(spare);
                }
                let (left, right) = ordered(a, last);
                let step = self.binary(op, dst, left, right)?;
                self.op_for(step, expr, &Builtin { operands: [a, last].into(), ..call.clone() });
                return Ok(());
            }
            (Primitive::List, &[first, ref others @ ..]) => {
                let mut rest = Operand::Immediate(Value::NIL);
                for &item in others.iter().rev() {
                    let step = self.binary(CONS, Dst(spare), item, rest)?;
                    self.op(step);
                    rest = Operand::Register(spare);
                }
                self.binary(CONS, dst, first, rest)?
            }
            (Primitive::Make(kind), _) => {
                let sources = operands
                    .iter()
                    .map(|&part| Ok(i32::from(self.in_register(part)?.0)))
                    .collect::<Result<_>>()?;
                Op::Make { dst, kind, parts: self.out.keep(Parts { sources, proto: Ref::unset() }) }
            }
            (Primitive::Store2(op), &[a, b]) => op(self.in_register(a)?, self.in_register(b)?),
            (Primitive::Store3(_, Some(op)), &[a, b, Operand::Immediate(c)]) => {
                op(self.in_register(a)?, self.in_register(b)?, c)
            }
            (Primitive::Store3(op, _), &[a, b, c]) => {
                op(self.in_register(a)?, self.in_register(b)?, self.in_register(c)?)
            }
            (Primitive::Field, &[a, _]) => {
                Op::Field { dst, a: self.in_register(a)?, index: index(1) }
            }
            (Primitive::RecordRef, &[a, Operand::Slot(slot), _]) => {
                Op::RecordRef { dst, a: self.in_register(a)?, index: index(2) + 1, slot }
            }
            (Primitive::RecordSet, &[a, Operand::Slot(slot), _, b]) => Op::RecordSet {
                a: self.in_register(a)?,
                index: index(2) + 1,
                b: self.in_register(b)?,
                slot,
            },
            _ => unreachable!("the builtin accepts these operands"),
        };
        self.op_for(op, expr, call);
        Ok(())
    }

    /// Has `branch` emit a jump, and makes a boolean of it if `target` wants a value.
    fn with_branch(
        &mut self,
        target: Target,
        branch: impl FnOnce(&mut Self, Label, bool) -> Result<()>,
    ) -> Result<()> {
        if let Target::Branch(label, when) = target {
            return branch(self, label, when);
        }
        let (no, end) = (self.out.label(), self.out.label());
        branch(self, no, false)?;
        self.deliver(Operand::Immediate(Value::TRUE), target)?;
        self.out.jump(end);
        self.out.place(no);
        self.deliver(Operand::Immediate(Value::FALSE), target)?;
        self.out.place(end);
        Ok(())
    }

    fn test(
        &mut self,
        expr: &Expr,
        primitive: Primitive,
        native: Value,
        args: &[Expr],
        label: Label,
        when: bool,
    ) -> Result<()> {
        if let Primitive::Not = primitive {
            return self.expr(&args[0], Target::Branch(label, !when));
        }
        let call = Builtin {
            native,
            operands: args.iter().map(|arg| self.operand(arg)).collect::<Result<_>>()?,
            outcome: Outcome::Jump(when),
        };
        let (comparison, a, b) = match (primitive, &call.operands[..]) {
            (Primitive::Test(jump), &[a]) => {
                let op = jump(self.in_register(a)?, (), when, label.to());
                self.op_for(op, expr, &call);
                return Ok(());
            }
            (Primitive::CompareWith(comparison, b), &[a]) => (comparison, a, Operand::Immediate(b)),
            (Primitive::Compare(_, swapped), &[a @ Operand::Immediate(_), b])
                if swapped.constant.is_some() =>
            {
                (swapped, b, a)
            }
            (Primitive::Compare(comparison, _), &[a, b]) => (comparison, a, b),
            _ => unreachable!("the builtin accepts these operands"),
        };
        let a = self.in_register(a)?;
        let op = match (comparison.constant, b) {
            (Some(constant), Operand::Immediate(b)) => constant(a, b, when, label.to()),
            _ => (comparison.registers)(a, self.in_register(b)?, when, label.to()),
        };
        self.op_for(op, expr, &call);
        Ok(())
    }
}
