//! Reading a run's frames: which of the user's code they wait in, and what they hold.
//!
//! The user's code is that which has spans. Only live registers are read, since the others may hold
//! stale pointers.

use super::{At, Vm};
use crate::compile::{Code, Place, Proto, Site};
use crate::expand::{Expr, Var};
use crate::heap::{Frame, Frames, Ref, ReturnPoint, Value};
use crate::source::Span;

/// An expression of the user's that is under way, and the procedure whose code it is in.
pub type Call<'a> = (&'a Expr, &'a Proto);

impl Site {
    /// Its expression, and then the calls that are inlined around that, innermost first.
    pub(super) fn exprs(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.expr).chain(self.inlined.iter().rev()).map(|expr| expr.get())
    }

    pub(super) fn user_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.exprs().filter(|expr| expr.source.span.is_some())
    }

    /// The same, each with the name of the procedure that it is written in.
    pub(super) fn named_user_exprs(&self) -> impl Iterator<Item = (&Expr, Option<&str>)> {
        let inlined =
            self.exprs().skip(1).map(|call| Some(call.operator()?.source.ident()?.name()));
        let named = self.exprs().zip(inlined.chain([self.proto.get().name()]));
        named.filter(|(expr, _)| expr.source.span.is_some())
    }

    /// The innermost of the user's forms that it is in.
    pub(super) fn user_form(&self) -> Option<&Span> {
        self.exprs().find_map(|expr| expr.source.span.as_ref())
    }

    /// What `place` holds in a `frame` that waits here, unless nothing will read it.
    pub fn read(&self, frame: Frame, place: Place) -> Option<Value> {
        let register = |register| self.info.is_live(register).then(|| frame.get(register));
        match place {
            Place::Register(index) => register(index.into()),
            Place::Immediate(value) => Some(value),
            Place::Free(index) => Some(register(0)?.as_closure()?.free(index.into())),
        }
    }

    /// The variable of `frame` that holds `value`, among those that are `wanted`. Variables of
    /// disjoint scopes may share a register, and then it is in doubt.
    pub fn holder(
        &self,
        frame: Frame,
        value: Value,
        wanted: impl Fn(&Var, Place) -> bool,
    ) -> Option<&Var> {
        let places = Code::around(self.op).places.iter().map(|(var, place)| (var.get(), *place));
        let mut holders = places
            .filter(|&(var, place)| wanted(var, place) && self.read(frame, place) == Some(value));
        holders.next().filter(|_| holders.next().is_none()).map(|(var, _)| var)
    }
}

/// The innermost of the user's forms that `frames` are waiting in.
pub fn waiting_site<'a>(mut frames: Frames) -> Option<&'a Span> {
    frames.find_map(|(_, point)| Site::of(point).user_form())
}

/// The user's expressions that the innermost `count` of `frames` are waiting in.
pub fn waiting_calls<'a>(frames: Frames, count: usize) -> Vec<Call<'a>> {
    calls_at(frames.take(count).map(|(_, point)| Site::of(point)))
}

/// The user's expressions that `sites` are in, in order. A watched run asks this at each test.
pub(super) fn calls_at<'a>(sites: impl Iterator<Item = &'a Site>) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    sites.for_each(|site| site.user_exprs().for_each(|expr| calls.push((expr, site.proto.get()))));
    calls
}

impl Vm {
    /// The sites of the instruction `at` and of the frames that it returns to, innermost first.
    pub(super) fn sites(&self, at: At) -> impl Iterator<Item = &'static Site> + use<> {
        Site::at(at.ip).into_iter().chain(self.callers(at).map(|(_, point)| Site::of(point)))
    }

    pub(super) fn callers(
        &self,
        at: At,
    ) -> impl Iterator<Item = (Frame, Ref<ReturnPoint>)> + use<> {
        self.stack.callers(at.fp).chain(self.dynamic.prompts().flat_map(|prompt| prompt.frames()))
    }

    /// The innermost of the user's expressions that are under way.
    pub(super) fn user_call(&self, at: At) -> Option<&'static Expr> {
        self.sites(at).find_map(|site| site.user_exprs().next())
    }
}
