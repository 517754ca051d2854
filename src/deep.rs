//! Recursion over source code, which may nest deeper than the host's stack allows.

/// Runs `work`, on a fresh stack segment if this one is nearly used up.
#[inline]
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
