//! What the user would call the things that a search handles: alternatives and variables.

use crate::compile::{Code, Flag, Proto, Site};
use crate::expand::{Binding, Expr, ExprKind, Syntax, Var};
use crate::heap::{Frame, Frames, Ref, Value};
use crate::vm::{Variable, Vm};

/// A variable is looked for in so many frames.
const SEARCHED_FRAMES: usize = 16;

/// What a value that a choice gives stands for. An `amb` chooses an index, for one.
#[derive(Clone, Copy)]
pub enum Alternative<'a> {
    Value(Value),
    /// An expression whose value is not known until it has run.
    Source(&'a Syntax),
}

impl<'a> Alternative<'a> {
    /// `frames` are the continuation of the choice.
    pub fn of(frames: Frames, mut value: Value) -> Alternative<'a> {
        for (frame, point) in frames.take(2) {
            let site = Site::of(point);
            let ExprKind::Call(parts) = &site.expr.kind else { break };
            let ExprKind::Global(chooser) = &parts[0].kind else { break };
            if chooser
                .slot
                .get()
                .as_closure()
                .is_some_and(|it| Proto::of(it).flag == Flag::ChoosesElement)
            {
                let items = known_value(&parts[2], |var| held(var, frame, site));
                value = items.and_then(|it| it.items().nth(value.as_index())).unwrap_or(value);
            } else if chooser.builtin.get().is_some()
                && site.expr.written.is_none()
                && let Some(chosen) = alternatives(&site.proto.get().lambda.body, site.expr)
                    .and_then(|all| all.get(value.as_index()))
            {
                return Alternative::new(chosen, |var| held(var, frame, site));
            } else {
                break;
            }
        }
        Alternative::Value(value)
    }

    /// A home-made `amb` delays its alternatives, so a nameless thunk stands for its body.
    pub fn of_thunk(value: Value) -> Alternative<'a> {
        let Some(closure) = value.as_closure() else { return Alternative::Value(value) };
        let proto = Proto::of(closure).get();
        if proto.arity > 0 || proto.name().is_some() || proto.lambda.source.span.is_none() {
            return Alternative::Value(value);
        }
        let position = |var| proto.free.iter().position(|free| Ref::to(&**free) == var);
        Alternative::new(&proto.lambda.body, |var| Some(closure.free(position(var)?)))
    }

    fn new(expr: &'a Expr, held: impl Fn(Ref<Var>) -> Option<Value>) -> Alternative<'a> {
        let written = expr.written.as_ref().filter(|form| form.made_by.is_none());
        known_value(expr, held)
            .map_or(Alternative::Source(written.unwrap_or(&expr.source)), Alternative::Value)
    }
}

/// The alternatives of the `amb` inside `expr` that `call` chooses for.
fn alternatives(expr: &Expr, call: Ref<Expr>) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Choose(index, all) if Ref::to(&**index) == call => Some(all),
        _ => {
            let mut found = None;
            expr.each_child(|child| found = found.or_else(|| alternatives(child, call)));
            found
        }
    }
}

/// What a frame holds for `var`, which it has yet to read.
fn held(var: Ref<Var>, frame: Frame, site: &Site) -> Option<Value> {
    site.read(frame, *Code::around(site.op).places.get(&var)?)
}

/// The value of a constant or a variable. `held` gives a local's value, or its cell.
fn known_value(expr: &Expr, held: impl Fn(Ref<Var>) -> Option<Value>) -> Option<Value> {
    let value = match &expr.kind {
        ExprKind::Constant(constant) => constant.get(),
        ExprKind::Global(global) => global.slot.get(),
        ExprKind::Local(var) => {
            let held = held(Ref::to(var))?;
            if var.assigned.get() { Variable::of(held)?.value() } else { held }
        }
        _ => return None,
    };
    (value != Value::ABSENT).then_some(value)
}

/// The name of a place on the trail, if it is a global or a variable that `frames` can see.
pub fn variable_name(vm: &Vm, place: Value, frames: Frames) -> Option<String> {
    if place.is_fixnum() {
        let is_it = |binding: &Binding| matches!(binding, Binding::Global(it) if it.slot.address() == place);
        let mut bindings = vm.names.interaction.bindings().into_iter();
        return bindings.find(|(_, binding)| is_it(binding)).map(|(name, _)| name.name().into());
    }
    frames.take(SEARCHED_FRAMES).find_map(|(frame, point)| {
        let var = Site::of(point).holder(frame, place, |var, _| var.assigned.get())?;
        Some(var.name.name().into())
    })
}
