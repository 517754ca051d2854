//! `call/cc`, and the call of a continuation.
//!
//! A continuation is a closure that holds captured frames and a dynamic state. It holds no
//! choices and no place on the trail, so a jump leaves the search as it is, unless it escapes from
//! a collector.

use super::watched::watched_parts;
use super::{Dynamic, Errand};
use crate::compile::Proto;
use crate::fault::Result;
use crate::heap::{Closure, Frames, Ref, Value};

use crate::vm::{At, Vm};

/// A header, the code, and three parts.
pub const CONTINUATION_WORDS: usize = 5;

#[inline(always)]
fn frames_of(continuation: Closure) -> Frames {
    Frames { segment: continuation.free(0), top: continuation.free(1) }
}

impl Vm {
    /// The frames and the dynamic state of `value`, if it is a continuation.
    pub fn continuation(&self, value: Value) -> Option<(Frames, Dynamic)> {
        let value = watched_parts(value).map_or(value, |parts| parts.car());
        let closure = value.as_closure().filter(|&it| Some(Proto::of(it)) == self.links.throw)?;
        Some((frames_of(closure), Dynamic::of(closure.free(2))?))
    }

    pub fn new_continuation(&mut self, frames: Frames, dynamic: Dynamic) -> Result<Value> {
        let proto = match self.links.throw {
            Some(proto) => proto,
            None => self.load_throw()?,
        };
        Ok(self.continuation_of(proto, frames, dynamic))
    }

    #[inline(always)]
    pub fn continuation_of(&mut self, code: Ref<Proto>, frames: Frames, dynamic: Dynamic) -> Value {
        let parts = [frames.segment, frames.top, dynamic.into()];
        self.heap.closure(code, parts.len(), move |index| parts[index]).into()
    }

    #[cold]
    fn load_throw(&mut self) -> Result<Ref<Proto>> {
        let closure = self.library("%continuation")?.as_closure().expect("it is a procedure");
        Ok(*self.links.throw.insert(Proto::of(closure)))
    }

    /// `(call/cc receiver)`.
    pub fn capture(&mut self, at: At) -> At {
        let receiver = at.fp.get(1);
        let frames = self.stack.capture(&mut self.heap, at.fp);
        let at = At { fp: self.stack.bottom, ..at };
        match self.new_continuation(frames, self.dynamic) {
            Ok(continuation) if self.is_watched() => {
                self.capture_watched(at, receiver, continuation)
            }
            Ok(continuation) => self.tail_call(at, receiver, &[continuation]),
            Err(fault) => self.raise(fault, at),
        }
    }

    /// The call of a continuation on one value.
    pub fn throw(&mut self, at: At) -> At {
        let continuation = at.fp.get(0).as_closure().expect("a continuation is a closure");
        let value = at.fp.get(1);
        self.statistics.jumps += 1;
        if self.is_watched() && Vm::is_audible(continuation) {
            return self.jump_watched(at, continuation.into(), value);
        }
        if continuation.free(2) != self.dynamic.into() || self.is_collecting() {
            let target = Dynamic::of(continuation.free(2)).expect("a continuation holds one");
            if self.is_wary()
                && let Some(at) = self.escape_warily(at, frames_of(continuation), target)
            {
                return at;
            }
            return self.set_out(at, Errand::Jump, frames_of(continuation), target, value);
        }
        self.return_to(frames_of(continuation), value)
    }

    /// Abandons the stack, and returns `value` to `frames`.
    #[inline]
    pub fn return_to(&mut self, frames: Frames, value: Value) -> At {
        match self.stack.reinstate(frames) {
            Some(point) => Vm::resume(self.stack.bottom, point, value),
            None => self.return_from_prompt(value),
        }
    }
}
