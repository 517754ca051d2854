//! Which procedure an error inside the library is to name: the one that the user called wrongly.
//!
//! As a rule that is the operator of the user's innermost call. But `apply`, `guard`, `load` or `map`
//! may only have passed control on, and the frame of the user's own call may have been a tail call.
//! So a library frame that the operator could not have come to by itself takes the blame from it.

use super::{At, Vm};
use crate::compile::{Site, Unit};
use crate::expand::{Expr, ExprKind};
use crate::heap::Value;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// A name, and the procedure whose usage would help.
pub(super) type Culprit = (String, Value);

/// The expression of the user's that `site` is in. Code from `eval` has no spans, and there it is
/// the call of a global that any inlining began with.
fn user_call(site: &Site) -> Option<&Expr> {
    let outermost = site.exprs().last().filter(|it| it.operator().and_then(Expr::global).is_some());
    site.user_exprs().next().or(outermost.filter(|_| !site.proto.unit().is_library))
}

fn named_global(expr: &Expr) -> Option<Culprit> {
    expr.global().map(|global| (global.name.name().into(), global.slot.get()))
}

/// The public procedure of the library that `unit` defines.
fn defined_by(unit: &Unit) -> Option<Culprit> {
    let ExprKind::SetGlobal(global, ..) = &unit.protos[0].lambda.body.kind else { return None };
    let name = global.name.name();
    (!name.starts_with('%')).then(|| (name.into(), global.slot.get()))
}

/// Whether `procedure` is the library's, and it or what it names, at any remove, is in `wanted`.
fn leads_to(procedure: Value, wanted: &Rc<Unit>) -> bool {
    let (mut pending, mut seen) = (vec![procedure], FxHashSet::default());
    while let Some(next) = pending.pop() {
        let unit = Vm::clauses(next).first().map(|clause| clause.unit());
        match unit.filter(|unit| unit.is_library && seen.insert(next)) {
            Some(unit) if Rc::ptr_eq(&unit, wanted) => return true,
            Some(unit) => unit.protos[0].lambda.body.add_globals(&mut pending),
            None => {}
        }
    }
    false
}

impl Vm {
    /// A host's library has no spans either, and what it calls is no business of the user's.
    fn hosted_callee(&self, at: At) -> Option<Culprit> {
        let (name, procedure) = named_global(self.user_call(at)?.operator()?)?;
        let own_name = self.procedure_name(procedure)?;
        self.names.host_library(|it| it.members.iter().any(|member| member.name == own_name))?;
        Some((name, procedure))
    }

    pub(super) fn culprit(&self, at: At) -> Option<Culprit> {
        if let Some(culprit) = self.hosted_callee(at).filter(|(name, _)| !name.starts_with('%')) {
            return Some(culprit);
        }
        let mut units = Vec::<Rc<Unit>>::new();
        let call = self.sites(at).find_map(|site| {
            let unit = site.proto.unit();
            if unit.is_library && !units.iter().any(|it| Rc::ptr_eq(it, &unit)) {
                units.push(unit);
            }
            user_call(site)
        });
        let parts = match call.map(|call| &call.kind) {
            Some(ExprKind::Call(parts)) => &parts[..],
            _ => &[],
        };
        let operator = parts.first().and_then(named_global);
        let mut entered = operator.as_ref().map(|(_, procedure)| *procedure);
        let mut culprit = operator.filter(|(name, _)| !name.starts_with('%')).or_else(|| {
            let source = &call?.source;
            let form = source.made_by.as_ref().or(source.head().map(|it| it.symbol()))?;
            Some((form.name().into(), Value::FALSE))
        });
        for unit in units.iter().rev() {
            if !entered.is_some_and(|procedure| leads_to(procedure, unit)) {
                let mut passed = parts.iter().filter_map(named_global);
                culprit = passed.find(|it| leads_to(it.1, unit)).or_else(|| defined_by(unit));
                entered = culprit.as_ref().map(|(_, procedure)| *procedure);
            }
        }
        culprit
    }
}
