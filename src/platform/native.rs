//! An operating system.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use std::env::consts::{FAMILY, OS};
pub use std::env::vars_os;
pub use std::fs::{File, exists, remove_file};
pub use std::time::Instant;

/// Opens a file to read. Some systems would open a folder too.
pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
    let file = File::open(path)?;
    if file.metadata()?.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(file) }
}

pub fn is_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().is_file()
}

/// The same for all paths to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

pub fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Other threads and signals set an engine's flag themselves, so there is nobody to ask.
#[inline(always)]
pub fn wants_stop() -> bool {
    false
}

/// Hints that this memory is about to be filled. To touch fresh memory a small page at a time costs
/// more than all else that a collection does.
pub fn prefer_large_pages(_start: *mut u8, _bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const LARGE_PAGE: usize = 2 << 20;
        let skipped = _start.align_offset(LARGE_PAGE);
        if let bytes @ 1.. = _bytes.saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE {
            // SAFETY: this advice changes no contents, and it is no loss if it is refused.
            unsafe {
                libc::madvise(_start.wrapping_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE)
            };
        }
    }
}

/// The stack that any thread is taken to have, past the place where it first comes here. Asking
/// the system for more is slow enough to show at start-up.
const TAKEN_FOR_GRANTED: usize = 32 << 10;

thread_local!(static FIRST_SEEN: Cell<usize> = const { Cell::new(0) });

/// Runs `work`, on a fresh stack segment if this one is nearly used up.
#[inline]
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    /// Both ways come here, so that the command holds one copy of `work`.
    #[inline(never)]
    fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[cold]
    #[inline(never)]
    fn run_elsewhere<T>(work: impl FnOnce() -> T) -> T {
        stacker::grow(2 << 20, || run(work))
    }
    if has_room() { run(work) } else { run_elsewhere(work) }
}

#[inline(never)]
fn has_room() -> bool {
    let marker = 0_u8;
    let here = &raw const marker as usize;
    if FIRST_SEEN.get() == 0 {
        FIRST_SEEN.set(here);
    }
    FIRST_SEEN.get().abs_diff(here) < TAKEN_FOR_GRANTED
        || stacker::remaining_stack().is_some_and(|bytes| bytes >= 128 << 10)
}
