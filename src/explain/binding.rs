//! The variable that a choice's value is bound to.

use crate::compile::Site;
use crate::expand::{Expr, ExprKind, Ident};
use crate::heap::Frames;

/// A value is followed out through so many frames that only return it.
const SEARCHED_FRAMES: usize = 4;

/// The name of the variable that gets just what `frames` are waiting for.
pub fn bound_name<'a>(frames: Frames) -> Option<&'a str> {
    let mut is_through_library = false;
    for (_, point) in frames.take(SEARCHED_FRAMES) {
        let site = Site::of(point);
        if site.proto.unit().is_library {
            is_through_library = true;
            continue;
        }
        // The library may make something else of the value, unless it chooses for a form.
        let call = site.expr.get();
        if std::mem::take(&mut is_through_library)
            && call.written.is_some()
            && call.source.ident().is_none()
        {
            return None;
        }
        let body = &site.proto.get().lambda.body;
        if let name @ Some(_) = binder(body, call) {
            return name;
        }
        if !ends_in(body, call) {
            return None;
        }
    }
    None
}

/// The variable in `expr` whose value is that of `call`.
fn binder<'a>(expr: &'a Expr, call: &Expr) -> Option<&'a str> {
    let mut found = match &expr.kind {
        ExprKind::Let(bindings, _) => (bindings.iter())
            .find(|(var, init)| matches!(var.name, Ident::Plain(_)) && ends_in(init, call))
            .map(|(var, _)| var.name.name()),
        ExprKind::SetLocal(var, value, _) if ends_in(value, call) => Some(var.name.name()),
        ExprKind::SetGlobal(global, value, _) if ends_in(value, call) => Some(global.name.name()),
        _ => None,
    };
    expr.each_child(|child| found = found.or_else(|| binder(child, call)));
    found
}

/// Whether the value of `expr` may be that of `call`. An `amb` counts as the call that chooses.
fn ends_in(expr: &Expr, call: &Expr) -> bool {
    crate::platform::deeper(|| match &expr.kind {
        ExprKind::If(parts) => parts[1..].iter().any(|it| ends_in(it, call)),
        ExprKind::Sequence(steps) => steps.last().is_some_and(|it| ends_in(it, call)),
        ExprKind::Let(_, body) | ExprKind::Fix(_, body) => ends_in(body, call),
        ExprKind::Choose(index, all) => {
            ends_in(index, call) || all.iter().any(|it| ends_in(it, call))
        }
        _ => std::ptr::eq(expr, call),
    })
}
