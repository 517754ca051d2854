//! An `amb-let` keeps its shape, as in `(amb-let ((a 1) (b □)) (require (< 1 b)) (list a b))`.
//!
//! Each of its names is really a *getter*, a procedure that chooses at its first call. What a
//! getter's frame has yet to do goes into that name's binding, and the name stays where it is used.

use super::frame::{Step, Waiting};
use super::term::{GAP, Term, form};
use crate::expand::{Expr, ExprKind, Lambda, Var};
use crate::heap::{Ref, Value};
use crate::vm::Variable;

/// The parts of a getter, whose body is `(if chosen value (begin (set! value init) …))`.
pub struct Getter<'a> {
    chosen: &'a Var,
    value: &'a Var,
    pub init: &'a Expr,
}

impl<'a> Getter<'a> {
    pub fn of(lambda: &'a Lambda) -> Option<Getter<'a>> {
        let ExprKind::If(parts) = &lambda.body.kind else { return None };
        let ExprKind::Sequence(steps) = &parts[2].kind else { return None };
        let ExprKind::SetLocal(value, init, _) = &steps[0].kind else { return None };
        let chosen = parts[0].var().filter(|_| parts[0].source.is(&lambda.source))?;
        Some(Getter { chosen, value, init })
    }
}

impl<'a> Waiting<'a, '_> {
    /// The getter that `expr` calls.
    pub fn getter_called(&self, expr: &'a Expr) -> Option<&'a Var> {
        let var = expr.operator()?.var()?;
        Getter::of(self.unit.procedure(var)?).map(|_| &**var)
    }

    /// Whether the getter `var` is bound in this frame's code, and not in a frame further out.
    pub fn binds(&self, var: &Var) -> bool {
        let outer = self.proto.free.iter().any(|free| std::ptr::eq(&**free, var));
        !(outer && Getter::of(&self.proto.lambda).is_some())
    }

    /// The layer for `step`, if it is the `amb-let`'s own: it runs the body, and then it chooses
    /// the names that are left, and gives the body's value.
    pub fn amb_let_step(&mut self, step: &Step<'a>) -> Option<Term<'a>> {
        let (last, rest) = step.parts.split_last().filter(|_| step.expr.is_plumbing)?;
        match (&step.expr.kind, last.var()) {
            (ExprKind::Let(bindings, _), _) => {
                self.survey(bindings.iter().map(|(var, _)| var), [*last]);
                Some(Term::Hole)
            }
            (ExprKind::Sequence(_), Some(result)) => {
                self.survey([result], rest[step.index..].iter().copied());
                Some(self.expression(self.value_of(result)))
            }
            _ => None,
        }
    }

    /// The binding of the getter `var`. A `distinct-from` has one only while its items are made.
    pub fn lazy_binding(&mut self, var: &'a Var, lambda: &'a Lambda) -> Option<Term<'a>> {
        let Getter { chosen, value, init } = Getter::of(lambda)?;
        let mut started = self.shared.getters.remove(&Ref::to(lambda));
        if started.is_some() && init.written.is_some() {
            self.survey([], [init]);
        }
        if lambda.source.ident().is_none() {
            let items = form("distinct-from", [started.take_if(|it| it.holds_hole(0))?]);
            return Some(Term::List(vec![Term::Word(GAP), items]));
        }
        let started = started.filter(|it| init.written.is_some() || it.holds_hole(0));
        let stays = |flag: &Variable| {
            self.shared.undone_from.is_none_or(|time| flag.stamp().is_before(Value::fixnum(time)))
        };
        let chosen = self.held(chosen).and_then(Variable::of).filter(stays).map(Variable::value);
        let init = started.unwrap_or_else(|| match chosen {
            Some(Value::TRUE) => self.expression(self.value_of(value)),
            _ if init.written.is_some() => self.pending(init),
            _ => Term::Word(GAP),
        });
        Some(Term::List(vec![self.names.claim(var), init]))
    }
}
