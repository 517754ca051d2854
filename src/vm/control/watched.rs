//! Captures and jumps that observers hear of.
//!
//! While the VM is watched, `call/cc` calls its receiver under a frame of `%receive`, which sees
//! the normal return. It hands out the continuation inside a `case-lambda` of no clauses, so that
//! calling it takes a slow path that still knows the caller, even from tail position.

use crate::compile::{Flag, Proto, Site};
use crate::expand::ExprKind;
use crate::heap::{Closure, Frames, Kind, Pair, Ref, Value};
use crate::source::Span;
use crate::vm::{At, Event, Vm, waiting_site};

/// A loop through `call/cc` keeps no more frames of `%receive` than this in a row.
const MOST_MARKERS: usize = 16;
/// A continuation with this many free variables is jumped to in silence.
const SILENT: usize = 4;

fn is_marker(site: &Site) -> bool {
    site.proto.flag == Flag::SeesReturn
}

/// The call of `call/cc` that `frames` wait for. A tail call leaves only its receiver to point at.
fn capture_site<'a>(frames: Frames, receiver: Option<Ref<Proto>>) -> Option<&'a Span> {
    let lambda = receiver.map(|proto| &proto.get().lambda.source).filter(|it| it.span.is_some());
    let is_the_call = |site: &&Site| match (&site.expr.kind, lambda) {
        (ExprKind::Call(parts), Some(lambda)) => parts.iter().any(|part| part.source.is(lambda)),
        _ => true,
    };
    let call = { frames }.next().map(|(_, point)| Site::of(point)).filter(is_the_call);
    call.and_then(Site::user_form)
        .or(lambda.and_then(|it| it.span.as_ref()))
        .or_else(|| waiting_site(frames))
}

/// The continuation inside a watched one, and whether that has had a value.
pub(super) fn watched_parts(value: Value) -> Option<Pair> {
    value.as_object(Kind::Cases)?.as_slice().first()?.as_pair()
}

impl Vm {
    /// A copy of `continuation` that returns to `frames`, and whose jumps no observer hears of.
    fn silenced(&mut self, continuation: Value, frames: Frames) -> Value {
        let closure = continuation.as_closure().expect("a plain continuation is a closure");
        let parts: [_; SILENT] = [frames.segment, frames.top, closure.free(2), Value::FALSE];
        self.heap.closure(Proto::of(closure), SILENT, |index| parts[index]).into()
    }

    #[cold]
    #[inline(never)]
    pub(super) fn capture_watched(&mut self, at: At, receiver: Value, continuation: Value) -> At {
        let (frames, code) = (self.stack.below, receiver.as_closure().map(Proto::of));
        let is_the_librarys = code.is_some_and(|it| it.name().is_none() && it.unit().is_library);
        if is_the_librarys || !self.is_procedure(receiver) {
            let continuation = self.silenced(continuation, frames);
            return self.tail_call(at, receiver, &[continuation]);
        }
        // A marker holds its continuation, so the one that goes must go from the new one too.
        let markers =
            frames.take(MOST_MARKERS).take_while(|&(_, point)| is_marker(Site::of(point)));
        if markers.count() == MOST_MARKERS {
            self.stack.below.next();
        }
        let continuation = self.silenced(continuation, self.stack.below);
        let id = self.heap.identity(continuation);
        self.tell(Event::Capture { id }, capture_site(frames, code), frames);
        let parts = self.heap.cons(continuation, Value::FALSE);
        let watched = self.heap.tuple(Kind::Cases, [parts]);
        self.tail_call_library(at, "%receive", &[receiver, watched.into()])
    }

    /// Notes that a watched continuation has had a value. Gives its id, and whether it had before.
    fn receive(&mut self, parts: Pair) -> (u64, bool) {
        let again = parts.cdr().is_true();
        parts.set_cdr(&mut self.heap, Value::TRUE);
        (self.heap.identity(parts.car()), again)
    }

    /// `(%received continuation value)`.
    pub fn received(&mut self, at: At) -> At {
        let (parts, value) = (watched_parts(at.fp.get(1)), at.fp.get(2));
        let (id, again) = self.receive(parts.expect("`%receive` is given a watched continuation"));
        let frames = self.stack.capture(&mut self.heap, at.fp);
        self.tell_within(Event::Return { id, value, again }, frames);
        self.pause_on_return(frames, value)
    }

    /// The call of a watched continuation, or of one from before the watch began.
    #[cold]
    #[inline(never)]
    pub fn jump_watched(&mut self, at: At, callee: Value, value: Value) -> At {
        let (target, dynamic) = self.continuation(callee).expect("the caller has checked");
        let (silent, (id, again)) = match watched_parts(callee) {
            Some(parts) => (parts.car(), self.receive(parts)),
            None => (self.silenced(callee, target), (self.heap.identity(callee), true)),
        };
        if self.is_watched() {
            let procedure =
                Site::at(at.ip).and_then(|site| site.proto.get().lambda.source.span.as_ref());
            self.tell_at(Event::Jump { id, value, again, target, dynamic, procedure }, at);
        }
        self.tail_call(at, silent, &[value])
    }

    /// Whether the plain `continuation` is one whose jumps observers should hear of.
    pub(super) fn is_audible(continuation: Closure) -> bool {
        continuation.free_count() < SILENT
    }
}
