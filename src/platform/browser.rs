//! WebAssembly with no operating system. `src/web/engine/machine.ts` gives the imports.
//!
//! An import that "suspends" looks like any other call from here: the page unwinds the stack into
//! memory, does its part, and winds it back.

use std::cell::Cell;
use std::ffi::{OsString, c_void};
use std::io::{self, Read, Write};
use std::ops::{Add, Sub};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

pub const FAMILY: &str = "wasm";
pub const OS: &str = "browser";

#[link(wasm_import_module = "platform")]
unsafe extern "C" {
    /// Since 1970. It never goes back.
    safe fn milliseconds() -> f64;
    /// Suspends now and then, so that the page can ask for a stop.
    pub safe fn wants_stop() -> bool;
    /// Suspends, and calls `ambit_run_job` on an empty stack.
    fn run_on_empty_stack(job: *mut c_void);
    /// Gives the number of bytes moved, or -1 if there is no such file.
    fn file(job: FileJob, path: *const u8, len: usize, at: usize, bytes: *mut u8, n: usize) -> i32;
}

#[repr(u32)]
enum FileJob {
    Read,
    Create,
    Append,
    Remove,
}

pub struct File {
    path: String,
    position: usize,
}

impl File {
    fn after(job: FileJob, path: &Path) -> io::Result<File> {
        let mut file = File { path: path.to_string_lossy().into(), position: 0 };
        file.ask(job, &mut []).map(|_| file)
    }

    pub fn create(path: impl AsRef<Path>) -> io::Result<File> {
        File::after(FileJob::Create, path.as_ref())
    }

    fn ask(&mut self, job: FileJob, bytes: &mut [u8]) -> io::Result<usize> {
        let (path, len) = (self.path.as_ptr(), self.path.len());
        // SAFETY: the page touches only these two slices.
        let moved = unsafe { file(job, path, len, self.position, bytes.as_mut_ptr(), bytes.len()) };
        match moved {
            -1 => Err(io::Error::new(io::ErrorKind::NotFound, "No such file or directory")),
            ..0 => Err(io::Error::new(io::ErrorKind::StorageFull, "No space left for files")),
            _ => Ok(moved as usize),
        }
    }
}

impl Read for File {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.ask(FileJob::Read, bytes).inspect(|moved| self.position += moved)
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.ask(FileJob::Append, &mut bytes.to_vec())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
    File::after(FileJob::Read, path.as_ref())
}

pub fn is_file(path: impl AsRef<Path>) -> bool {
    open(path).is_ok()
}

/// The page reads a path in the same way: there are no links, and every path starts at the top.
pub fn identity(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut so_far, step| {
        match step {
            Component::Normal(name) => so_far.push(name),
            Component::ParentDir => _ = so_far.pop(),
            _ => {}
        }
        so_far
    })
}

pub fn exists(path: impl AsRef<Path>) -> io::Result<bool> {
    Ok(is_file(path))
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    File::after(FileJob::Remove, path.as_ref()).map(drop)
}

pub fn vars_os() -> impl Iterator<Item = (OsString, OsString)> {
    std::iter::empty()
}

pub fn since_1970() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Instant {
        Instant(since_1970())
    }

    pub fn elapsed(&self) -> Duration {
        Instant::now() - *self
    }

    pub fn checked_add(&self, time: Duration) -> Option<Instant> {
        self.0.checked_add(time).map(Instant)
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    fn add(self, time: Duration) -> Instant {
        Instant(self.0 + time)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// A browser's stack cannot be measured, but holds this many levels several times over.
const LEVELS_ON_A_STACK: usize = 48;

thread_local!(static LEVELS: Cell<usize> = const { Cell::new(0) });

/// Runs `work`, on an empty stack if this one has had its share.
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    descend(&mut || result = work.take().map(|work| work()));
    result.expect("the job has run")
}

#[inline(never)]
fn descend(mut job: &mut dyn FnMut()) {
    let level = LEVELS.replace(LEVELS.get() + 1);
    match level % LEVELS_ON_A_STACK == LEVELS_ON_A_STACK - 1 {
        // SAFETY: `job` stays in memory while this call is suspended.
        true => unsafe { run_on_empty_stack((&raw mut job).cast()) },
        false => job(),
    }
    LEVELS.set(level);
}

#[unsafe(no_mangle)]
extern "C" fn ambit_run_job(job: &mut &mut dyn FnMut()) {
    job();
}

pub fn prefer_large_pages(_: *mut u8, _: usize) {}
