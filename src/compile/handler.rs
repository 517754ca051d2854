//! What an instruction keeps for the VM, in bytes that none of its fields use.
//!
//! ```text
//! opcode  is wide  fields …  handler
//! 0       1        2         16       24
//! ```
//!
//! To set an instruction loses both, so `install` follows that.

use super::{Code, Op, Unit};
use crate::heap::Ref;
use std::cell::Cell;

const IS_WIDE: usize = 1;
const HANDLER: usize = 16;
const _: () = assert!(size_of::<Op>() == HANDLER + 8);

/// Tells the VM how to run an instruction. Code is made with the one that finds a better one.
#[derive(Clone, Copy)]
pub struct Handler(pub *const ());

#[inline(always)]
fn spare<T>(op: Ref<Op>, offset: usize) -> *mut T {
    op.as_ptr().cast_mut().wrapping_byte_add(offset).cast()
}

impl Handler {
    /// Makes `ops` ready to run, with this handler.
    pub fn install(self, ops: &[Cell<Op>]) {
        for op in ops.iter().map(|op| Ref::to(op).cast()) {
            // SAFETY: the byte is padding, as no instruction starts with a one-byte field.
            unsafe { spare::<bool>(op, IS_WIDE).write(false) };
            self.give(op);
        }
    }

    pub fn give(self, op: Ref<Op>) {
        // SAFETY: the word is padding, and each instruction is in a `Cell`.
        unsafe { spare::<Handler>(op, HANDLER).write(self) }
    }

    #[inline(always)]
    pub fn at(op: Ref<Op>) -> Handler {
        // SAFETY: `install` wrote it, after the instruction was last set.
        unsafe { spare::<Handler>(op, HANDLER).read() }
    }

    /// Gives every instruction of `code` this handler.
    pub fn give_all(self, code: &Code) {
        code.ops.iter().for_each(|op| self.give(Ref::to(op).cast()));
    }
}

impl Ref<Op> {
    #[inline(always)]
    pub fn opcode(self) -> u8 {
        // SAFETY: `Op` is `repr(u8)`, so its first byte is its opcode.
        unsafe { spare::<u8>(self, 0).read() }
    }

    /// Whether it has met a number that is no fixnum.
    pub fn is_wide(self) -> bool {
        // SAFETY: as for `Handler::at`.
        unsafe { spare::<bool>(self, IS_WIDE).read() }
    }

    pub fn widen(self) {
        // SAFETY: as for `Handler::give`.
        unsafe { spare::<bool>(self, IS_WIDE).write(true) }
    }
}

impl Unit {
    /// Has the VM choose again the handlers of all its code.
    pub fn forget_handlers(&self) {
        for proto in &self.protos {
            let versions = proto.versions.borrow();
            versions.iter().chain(proto.stepped.get()).for_each(|it| self.unchosen.give_all(it));
        }
    }
}
