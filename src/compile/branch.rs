//! Code for `if`, `or` and `amb`, which go one of several ways.

use super::call::Shape;
use super::emit::{Emitter, Target};
use super::inline::Plan;
use super::op::{Op, Src};
use super::{Operand, Proto};
use crate::expand::{Expr, ExprKind};
use crate::fault::Result;
use crate::heap::{Ref, Value};

/// Only so much of an arm is read to guess how often it is taken.
const WEIGHED_NODES: usize = 100;

impl Emitter<'_> {
    pub fn conditional(&mut self, [test, yes, no]: &[Expr; 3], target: Target) -> Result<()> {
        let (then, otherwise, end) = (self.out.label(), self.out.label(), self.out.label());
        // The likelier arm goes first, where a fused run can go on into it.
        let swapped = self.likelihood(yes, &mut { WEIGHED_NODES })
            < self.likelihood(no, &mut { WEIGHED_NODES });
        let (yes, no) = if swapped { (no, yes) } else { (yes, no) };
        self.expr(test, Target::Branch(otherwise, swapped))?;
        self.out.place(then);
        self.expr(yes, target)?;
        self.out.jump(end);
        self.out.place(otherwise);
        self.expr(no, target)?;
        if swapped && self.at_hand(no).is_none() {
            self.out.note_swap(then, otherwise);
        }
        self.out.place(end);
        Ok(())
    }

    /// A guess at how often an arm is taken: most if it goes round an inner loop, then if it goes
    /// round an outer one or calls this procedure, and least if it is just a value.
    fn likelihood(&self, arm: &Expr, budget: &mut usize) -> u32 {
        let Some(left) = budget.checked_sub(1) else { return 1 };
        *budget = left;
        let operator = arm.operator();
        let called = operator.and_then(Expr::var).and_then(|var| self.unit.procedure(var));
        let global = operator.and_then(Expr::global).and_then(|it| it.slot.get().as_closure());
        let mut most = match operator.and_then(|it| self.loops.get(&Ref::to(&**it.var()?))) {
            Some(looping) => 3 + u32::from(looping.first),
            None if called.is_some_and(|it| std::ptr::eq(it, &*self.proto.lambda)) => 2,
            None if global.is_some_and(|it| Proto::of(it) == Ref::to(self.proto)) => 2,
            None => u32::from(!matches!(arm.kind, ExprKind::Constant(_) | ExprKind::Local(_))),
        };
        if arm.clauses().is_empty() {
            arm.each_child(|child| most = most.max(self.likelihood(child, budget)));
        }
        most
    }

    pub fn any_of(&mut self, tests: &[Expr], target: Target) -> Result<()> {
        let (last, others) = tests.split_last().expect("an `or` has an operand");
        let (end, top, mut exits) = (self.out.label(), self.top, Vec::new());
        for test in others {
            match target {
                Target::Branch(_, true) => self.expr(test, target)?,
                Target::Branch(_, false) | Target::Ignore => {
                    self.expr(test, Target::Branch(end, true))?
                }
                Target::Register(_) | Target::Return => {
                    let found = self.out.label();
                    let value = if self.gives_boolean(test)? {
                        self.expr(test, Target::Branch(found, true))?;
                        Operand::Immediate(Value::TRUE)
                    } else {
                        let value = self.operand(test)?;
                        self.deliver(value, Target::Branch(found, true))?;
                        value
                    };
                    exits.push((found, value));
                    self.top = top;
                }
            }
        }
        self.expr(last, target)?;
        for (found, value) in exits {
            self.out.jump(end);
            self.out.place(found);
            self.deliver(value, target)?;
        }
        self.out.place(end);
        Ok(())
    }

    pub fn choose(&mut self, index: &Expr, alternatives: &[Expr], target: Target) -> Result<()> {
        let (a, end) = (Src(self.top), self.out.label());
        self.expr(index, Target::Register(a.0))?;
        for (index, alternative) in alternatives.iter().enumerate() {
            let next = self.out.label();
            if index + 1 < alternatives.len() {
                self.op(Op::UnlessSameK { a, to: next.to(), b: index.into() });
            }
            self.expr(alternative, target)?;
            self.out.jump(end);
            self.out.place(next);
        }
        self.out.place(end);
        Ok(())
    }

    /// Whether `expr` is about to be compiled as a test, whose only true value is `#t`.
    fn gives_boolean(&mut self, expr: &Expr) -> Result<bool> {
        let ExprKind::Call(parts) = &expr.kind else { return Ok(false) };
        let ExprKind::Global(global) = &parts[0].kind else { return Ok(false) };
        let is_test = matches!(self.inline_plan(global, &parts[1..])?, Some(Plan::Primitive(it, _)) if it.is_test());
        Ok(is_test && self.shape(expr, Some(Shape::Scattered)) == Some(Shape::Scattered))
    }
}
