//! The words for a call that cannot be made, and for a variable that has no value.

use super::{HostFunction, Vm};
use crate::compile::Site;
use crate::expand::{Expr, ExprKind, Lambda, blame};
use crate::fault::{Cause, Fault};
use crate::heap::{Kind, Value};
use std::rc::Rc;

fn count_of(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

/// What is wrong with `count` arguments, where from `least` to `most` are taken.
fn expected((least, most): (usize, usize), count: usize) -> String {
    match most {
        usize::MAX => format!("expected at least {}, but got {count}", count_of(least)),
        _ if least == most => format!("expected {}, but got {count}", count_of(least)),
        _ => format!("expected {least} to {}, but got {count}", count_of(most)),
    }
}

/// The error for calling the procedure of `clauses` on `count` arguments, unless it takes them.
pub fn miscounted(clauses: &[Rc<Lambda>], count: usize) -> Option<Fault> {
    let first = clauses.first().filter(|_| !clauses.iter().any(|it| it.accepts(count)))?;
    let most = if first.variadic { usize::MAX } else { first.required() };
    let wrong = match clauses {
        [_] => expected((first.required(), most), count),
        _ => format!("has no clause for {}", count_of(count)),
    };
    let mut fault = match first.name.get().map(|name| name.name()) {
        Some(name) => {
            let signatures: Vec<_> = clauses.iter().map(|it| it.signature(name)).collect();
            Fault::of(Cause::Argument, format!("{name}: {wrong}"))
                .help(format!("it is called as {}", signatures.join(" or ")))
        }
        None => Fault::of(Cause::Argument, format!("the procedure {wrong}")),
    };
    let header = first.source.parts().0.get(1).filter(|_| clauses.len() == 1);
    if let Some(span) = header.unwrap_or(&first.source).span.clone() {
        fault = fault.note(span, "the procedure is defined here");
    }
    Some(fault)
}

fn has_no_value(expr: &Expr) -> bool {
    expr.global().is_some_and(|it| it.slot.get() == Value::ABSENT && it.builtin.get().is_none())
}

impl Vm {
    /// The error for calling the procedure `callee` on `count` arguments, unless it takes them.
    pub fn miscounted(&self, callee: Value, count: usize) -> Option<Fault> {
        let host = self.heap.as_external::<HostFunction>(callee).map(|it| (it.least, it.most));
        let parameter = (callee.kind() == Some(Kind::Parameter)).then_some((0, 1));
        let Some(range) = self.native(callee).map(|it| (it.least, it.most)).or(host).or(parameter)
        else {
            let clauses: Vec<_> = Vm::clauses(callee).iter().map(|it| it.lambda.clone()).collect();
            return miscounted(&clauses, count);
        };
        (!(range.0..=range.1).contains(&count)).then(|| {
            let name = self.procedure_name(callee).unwrap_or_else(|| "parameter".into());
            self.attribute(Fault::of(Cause::Argument, expected(range, count)), Some(name), callee)
        })
    }

    /// The error for the first global with no value that is `expr`, which is at `site`, or is called
    /// by a form around it. So in `(lamda (x) x)`, whose operands go first, it is not for `x`.
    pub(super) fn unbound_at(&self, site: &Site, expr: &Expr) -> Option<Fault> {
        let inlined = site.inlined.last().and_then(|call| call.get().operator()?.global());
        let owner = inlined.and_then(|global| Vm::clauses(global.slot.get()).first().copied());
        let unit = owner.unwrap_or(site.proto).unit();
        let mut path = unit.protos[0].lambda.body.path_to(expr);
        if let Some(outer) = path.iter().position(|it| it.operator().is_some_and(has_no_value)) {
            path.truncate(outer + 1);
            path.extend(path[outer].operator());
        }
        let global = path.last().filter(|it| has_no_value(it))?.global()?;
        Some(self.names.unbound(global, &path))
    }

    /// The error for reading the variable at `site` while it has no value.
    pub(super) fn undefined(&self, site: &Site) -> Fault {
        self.unbound_at(site, &site.expr).unwrap_or_else(|| {
            let name = site.expr.var().map_or("", |var| var.name.name());
            let fault = Fault::new(format!("`{name}` is used before its definition has run"));
            blame(fault.help("move the definition above this use"), &site.expr.source)
        })
    }

    /// Advice on the user's `call`, whose operator turned out to be no procedure.
    pub(super) fn why_not_callable(&self, call: &Expr) -> Option<String> {
        let (ExprKind::Call(parts), Some(span)) = (&call.kind, &call.source.span) else {
            return None;
        };
        let second = parts.get(1).and_then(Expr::global).map(|global| global.name.name());
        let infix = second.filter(|name| name.chars().all(|c| "+-*/<=>".contains(c)));
        let follows_name = span.source.text[..span.range().start].ends_with(char::is_alphanumeric);
        Some(match (infix, parts[0].source.ident().map(|ident| ident.name())) {
            (Some(operator), _) => format!("the operator comes first, as in ({operator} a b)"),
            _ if follows_name => "the name goes inside the parentheses: (f x), not f(x)".into(),
            (_, Some(name)) if self.names.catalog.get(name).is_some() => {
                format!("your variable `{name}` hides the built-in of that name: rename it")
            }
            (_, Some(name)) => format!("parentheses make a call: for its value, write just {name}"),
            _ if matches!(parts[0].kind, ExprKind::Constant(_)) => {
                "parentheses make a call: for a list, write '(...) or (list ...)".into()
            }
            _ => "the outer parentheses call the first form's value: remove them, or use `begin`"
                .into(),
        })
    }
}
