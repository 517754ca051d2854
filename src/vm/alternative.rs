//! What the user would call the things that a search handles: alternatives and variables.

use super::Vm;
use crate::compile::{Code, Place, Site};
use crate::expand::{Binding, Expr, ExprKind, Syntax, Var};
use crate::heap::{Frame, Frames, Ref, Value};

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
            if chooser.name.name() == "%choose-in" {
                let items = known_value(&parts[2], frame, site);
                value = items.and_then(|it| it.items().nth(value.as_index())).unwrap_or(value);
            } else if chooser.name.name().starts_with("%choose")
                && let Some(chosen) = alternatives(&site.proto.get().lambda.body, site.expr)
                    .and_then(|all| all.get(value.as_index()))
            {
                let written = chosen.written.as_ref().unwrap_or(&chosen.source);
                return known_value(chosen, frame, site)
                    .map_or(Alternative::Source(written), Alternative::Value);
            } else {
                break;
            }
        }
        Alternative::Value(value)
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

/// What `place` holds, in a frame that waits at `site`.
fn read(place: Place, frame: Frame, site: &Site) -> Option<Value> {
    let register = |register| site.info.is_live(register).then(|| frame.get(register));
    match place {
        Place::Register(index) => register(index.into()),
        Place::Immediate(value) => Some(value),
        Place::Free(index) => Some(register(0)?.as_closure()?.free(index.into())),
    }
}

/// The value of a constant, or of a variable that the frame will read.
fn known_value(expr: &Expr, frame: Frame, site: &Site) -> Option<Value> {
    let value = match &expr.kind {
        ExprKind::Constant(constant) => constant.get(),
        ExprKind::Global(global) => global.slot.get(),
        ExprKind::Local(var) => {
            let held = read(*Code::around(site.op).places.get(&Ref::to(var))?, frame, site)?;
            if var.assigned.get() { held.assume_object().field(0) } else { held }
        }
        _ => return None,
    };
    (value != Value::ABSENT).then_some(value)
}

impl Vm {
    /// The name of a place on the trail, if it is a global or a variable that `frames` can see.
    pub(super) fn variable_name(&self, place: Value, frames: Frames) -> Option<String> {
        if place.is_fixnum() {
            let is_it = |binding: &Binding| matches!(binding, Binding::Global(it) if it.slot.address() == place);
            let mut bindings = self.names.interaction.bindings().into_iter();
            return bindings
                .find(|(_, binding)| is_it(binding))
                .map(|(name, _)| name.name().into());
        }
        frames.take(SEARCHED_FRAMES).find_map(|(frame, point)| {
            let site = Site::of(point);
            let holds_it = |(var, held): &(&Ref<Var>, &Place)| {
                var.assigned.get() && read(**held, frame, site) == Some(place)
            };
            // Variables of disjoint scopes may share a register, and then the name is in doubt.
            let mut holders = Code::around(site.op).places.iter().filter(holds_it);
            let (var, _) = holders.next().filter(|_| holders.next().is_none())?;
            Some(var.name.name().into())
        })
    }
}
