//! Recursion over source code, which may nest deeper than the host's stack allows.

use std::cell::Cell;

/// The stack that any thread is taken to have, past the place where it first comes here. Asking
/// the system for more is slow enough to show at start-up.
const TAKEN_FOR_GRANTED: usize = 32 << 10;

thread_local!(static FIRST_SEEN: Cell<usize> = const { Cell::new(0) });

/// Runs `work`, on a fresh stack segment if this one is nearly used up.
#[inline]
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    let marker = 0_u8;
    let here = &raw const marker as usize;
    if FIRST_SEEN.get() == 0 {
        FIRST_SEEN.set(here);
    }
    if FIRST_SEEN.get().abs_diff(here) < TAKEN_FOR_GRANTED {
        return work();
    }
    elsewhere(work)
}

#[inline(never)]
fn elsewhere<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
