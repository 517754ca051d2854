//! Which calls need no call: those of primitives, and of small procedures that are
//! made of primitives and `set!` alone, such as a record's accessors or a local closure.

use super::analyze::Form;
use super::call::known_proto;
use super::emit::{Emitter, Target};
use super::op::{Dst, Op, Src};
use super::primitive::Primitive;
use super::{Operand, Place, Proto, Traced};
use crate::expand::{Expr, ExprKind, Global, Var};
use crate::fault::Result;
use crate::heap::{Ref, Value};

/// The most nodes that an inlined body may have, with all that is inlined into it.
const INLINED_NODES: usize = 40;

pub enum Plan {
    Primitive(Primitive, Value),
    /// With the register of its closure, if it has one.
    Procedure(Ref<Proto>, Option<Src>),
}

impl Emitter<'_> {
    pub fn inline_plan(&mut self, global: &Global, args: &[Expr]) -> Result<Option<Plan>> {
        self.plan(global, args, &mut { INLINED_NODES })
    }

    fn plan(&mut self, global: &Global, args: &[Expr], budget: &mut usize) -> Result<Option<Plan>> {
        let Some(value) = self.steady_value(global)? else { return Ok(None) };
        if let Some(name) = self.linker.native_name(value, args.len()) {
            return Ok(
                Primitive::find(name, args).map(|primitive| Plan::Primitive(primitive, value))
            );
        }
        let Some(proto) = known_proto(value, args.len()) else { return Ok(None) };
        Ok(self.fits(proto, budget)?.then_some(Plan::Procedure(proto, None)))
    }

    /// The same for a local procedure.
    pub fn local_inline_plan(
        &mut self,
        proto: Ref<Proto>,
        closure: Option<Src>,
    ) -> Result<Option<Plan>> {
        Ok(self.fits(proto, &mut { INLINED_NODES })?.then_some(Plan::Procedure(proto, closure)))
    }

    fn fits(&mut self, proto: Ref<Proto>, budget: &mut usize) -> Result<bool> {
        Ok(!self.is_stepped
            && proto.own_name.is_none()
            && proto.traced.get() == Traced::Never
            && (self.unit.is_library || !proto.unit().is_library)
            && self.is_primitive(&proto.lambda.body, budget)?)
    }

    /// Whether `var` names a procedure that can be inlined, and takes `count` operands.
    fn local_fits(&mut self, var: &Var, count: usize, budget: &mut usize) -> Result<bool> {
        let is_loop = self.unit.facts.form(var) == Some(Form::Loop);
        match self.unit.procedure(var).filter(|_| !is_loop).map(|it| self.unit.proto(it)) {
            Some(proto) if proto.arity == count => self.fits(Ref::to(proto), budget),
            _ => Ok(false),
        }
    }

    /// Whether `expr` is small, and makes no call that would not be inlined too.
    fn is_primitive(&mut self, expr: &Expr, budget: &mut usize) -> Result<bool> {
        let Some(left) = budget.checked_sub(1) else { return Ok(false) };
        *budget = left;
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Global(_) | ExprKind::Local(_) => Vec::new(),
            ExprKind::SetLocal(_, value, _) => vec![value],
            ExprKind::If(parts) => parts.iter().collect(),
            ExprKind::Or(parts) | ExprKind::Sequence(parts) => parts.iter().collect(),
            ExprKind::Let(bindings, body) => {
                bindings.iter().map(|(_, init)| init).chain([&**body]).collect()
            }
            ExprKind::Call(parts) => match &parts[0].kind {
                ExprKind::Global(global) if self.plan(global, &parts[1..], budget)?.is_some() => {
                    parts[1..].iter().collect()
                }
                ExprKind::Local(var) if self.local_fits(var, parts.len() - 1, budget)? => {
                    parts[1..].iter().collect()
                }
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        parts.into_iter().try_fold(true, |all, part| Ok(all && self.is_primitive(part, budget)?))
    }

    pub fn inline(&mut self, expr: &Expr, plan: Plan, args: &[Expr], target: Target) -> Result<()> {
        let (proto, closure) = match plan {
            Plan::Primitive(primitive, native) => {
                return self.primitive(expr, primitive, native, args, target);
            }
            Plan::Procedure(proto, closure) => (proto.get(), closure),
        };
        let lambda = &proto.lambda;
        self.out.inlined.push(lambda.clone());
        let waits = self.out.return_points;
        let operands = args.iter().map(|arg| self.operand(arg)).collect::<Result<Vec<_>>>()?;
        // A frame that waits for one operand may go on in a real call, which needs the others alive
        // even if this body does not.
        if self.out.return_points > waits && operands.len() > 1 {
            for operand in &operands {
                if let Operand::Register(register) = *operand {
                    self.op(Op::Move { dst: Dst(register), src: Src(register) });
                }
            }
        }
        self.arguments.inlined.push(operands[..].into());
        // The procedure may be this very one, or in use further out.
        let vars = || lambda.parameters.iter().chain(&proto.free);
        let outer: Vec<_> = vars().map(|var| self.places.get(&Ref::to(var)).copied()).collect();
        for ((var, index), closure) in proto.free.iter().zip(0..).zip(closure.iter().cycle()) {
            let register = self.claim(1)?;
            self.op(Op::FreeOf { dst: Dst(register), closure: *closure, index });
            self.places.insert(Ref::to(var), Place::Register(register));
        }
        lambda
            .parameters
            .iter()
            .zip(operands)
            .try_for_each(|(var, value)| self.bind(var, value))?;
        self.inlining.push(Ref::to(expr));
        self.expr(&lambda.body, target)?;
        self.inlining.pop();
        self.arguments.inlined.pop();
        for (var, place) in vars().zip(outer) {
            self.places.remove(&Ref::to(var));
            self.places.extend(place.map(|place| (Ref::to(&**var), place)));
        }
        Ok(())
    }
}
