//! Ports: buffers over strings, bytevectors, files and the standard streams.
//!
//! An operation that fails on the memory limit has taken nothing from its port and added nothing
//! to it, so the VM may collect and call it again.

mod input;
mod output;
#[cfg(test)]
mod tests;

pub use input::{Input, InputPort};
pub use output::{Output, OutputPort};

use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Limit};
use crate::platform::{self, File};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::rc::Rc;

/// The bytes that go to or come from the system at a time.
const CHUNK: usize = 1 << 15;

/// What a port carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Text,
    Binary,
    /// As the standard ports do.
    Either,
}

impl Content {
    pub fn admits(self, wanted: Content) -> bool {
        self == wanted || self == Content::Either || wanted == Content::Either
    }
}

/// What all ports have.
#[derive(Clone)]
pub struct Status {
    /// What messages call it: a path, or a name such as `<stdin>`.
    pub name: Cow<'static, str>,
    pub content: Content,
    pub is_open: bool,
}

impl Status {
    fn new(name: impl Into<Cow<'static, str>>, content: Content) -> Status {
        Status { name: name.into(), content, is_open: true }
    }

    fn describe(&self, direction: &str) -> String {
        let closed = if self.is_open { "" } else { "closed " };
        let binary = if self.content == Content::Binary { "binary " } else { "" };
        format!("{closed}{binary}{direction} port {}", self.name.trim_matches(['<', '>']))
    }
}

/// An error of the system's, as in `cannot open "notes.txt": permission denied`.
pub fn failure(verb: &str, name: &str, error: &io::Error) -> Fault {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    let (initial, rest) = reason.split_at_checked(1).unwrap_or(("", reason));
    Fault::of(Cause::File, format!("cannot {verb} {name:?}: {}{rest}", initial.to_lowercase()))
}

/// Counts the growth of a buffer that is to hold `needed` bytes, and returns its new capacity.
fn grow(heap: &mut Heap, capacity: usize, needed: usize) -> Result<usize> {
    if needed <= capacity {
        return Ok(capacity);
    }
    let grown = needed.max(capacity + capacity / 2).max(64);
    heap.fit(grown - capacity)?;
    heap.charge(grown - capacity);
    Ok(grown)
}

/// An engine's standard ports, each made at its first use, and the files that it writes.
#[derive(Default)]
pub struct Ports {
    stdin: OnceCell<Rc<InputPort>>,
    stdout: OnceCell<Rc<OutputPort>>,
    stderr: OnceCell<Rc<OutputPort>>,
    /// These outlive their values, so that what a script forgot to close is still written.
    files: Vec<Rc<OutputPort>>,
    /// The first failure to write a file that the script had let go of.
    unreported: Option<Fault>,
    /// Whether the last `open` asked for a collection, to get descriptors back.
    starved: bool,
    /// Room to print in, kept from one call to the next.
    pub scratch: String,
    pub rehearsal: Option<Rehearsal>,
}

/// What stands in for the world while a program is run again just to be watched.
pub struct Rehearsal {
    /// It takes all that is written to any stream or file.
    pub sink: Rc<OutputPort>,
    pub stdin: Rc<InputPort>,
}

impl Rehearsal {
    /// With no `input` to read again, stdin is closed.
    pub fn new(input: Option<Vec<u8>>) -> Rehearsal {
        let status = || Status::new("<rehearsal>", Content::Either);
        let is_open = input.is_some();
        let source = Box::new(io::Cursor::new(input.unwrap_or_default()));
        Rehearsal {
            sink: Rc::new(Output::new(status(), Some(Box::new(io::sink()))).into()),
            stdin: Rc::new(Input::new(Status { is_open, ..status() }, Some(source)).into()),
        }
    }
}

impl Ports {
    pub fn stdin(&self) -> &Rc<InputPort> {
        self.stdin.get_or_init(|| {
            Rc::new(self.input_from(Box::new(io::stdin()), io::stdin().is_terminal()).into())
        })
    }

    pub fn stdout(&self) -> &Rc<OutputPort> {
        self.stdout.get_or_init(|| {
            Rc::new(Output::stdout(Box::new(io::stdout()), io::stdout().is_terminal()).into())
        })
    }

    pub fn stderr(&self) -> &Rc<OutputPort> {
        self.stderr.get_or_init(|| {
            Rc::new(Output::stderr(Box::new(io::stderr()), self.stdout().clone()).into())
        })
    }

    fn input_from(&self, source: Box<dyn Read + Send>, is_terminal: bool) -> Input {
        Input::stdin(source, is_terminal, self.stdout().clone())
    }

    pub fn redirect_stdin(&mut self, source: Box<dyn Read + Send>) {
        self.stdin().replace(self.input_from(source, false));
    }

    /// Fails if what was waiting for the old stream cannot be written to it.
    pub fn redirect_stdout(&mut self, sink: Box<dyn Write + Send>) -> Result<()> {
        self.stdout().replace(Output::stdout(sink, false)).flush()
    }

    pub fn redirect_stderr(&mut self, sink: Box<dyn Write + Send>) {
        self.stderr().replace(Output::stderr(sink, self.stdout().clone()));
    }

    /// Whether nothing has been written to stdout since its last newline.
    pub fn at_line_start(&self) -> bool {
        self.stdout.get().is_none_or(|port| port.borrow().at_line_start)
    }

    /// Writes out all that waits in any port, and reports the first write that has failed.
    pub fn flush_all(&mut self) -> Result<()> {
        self.release_files();
        let mut outcome = self.unreported.take().map_or(Ok(()), Err);
        for port in self.files.iter().chain(self.stdout.get()) {
            outcome = outcome.and(port.borrow_mut().flush());
        }
        outcome
    }

    /// As `flush_all`, where nobody could take its error, which is kept for the next.
    pub fn flush_unasked(&mut self) {
        self.unreported = self.flush_all().err();
    }

    pub fn open_input(&mut self, path: &str, content: Content) -> Result<Rc<InputPort>> {
        let file = self.open(path, platform::open)?;
        Ok(Rc::new(Input::new(Status::new(path.to_string(), content), Some(Box::new(file))).into()))
    }

    pub fn open_output(&mut self, path: &str, content: Content) -> Result<Rc<OutputPort>> {
        let status = Status::new(path.to_string(), content);
        if self.rehearsal.is_some() {
            return Ok(Rc::new(Output::new(status, Some(Box::new(io::sink()))).into()));
        }
        let file = self.open(path, File::create)?;
        let port = Rc::new(OutputPort::from(Output::new(status, Some(Box::new(file)))));
        self.files.push(port.clone());
        Ok(port)
    }

    fn open(&mut self, path: &str, open: fn(PathBuf) -> io::Result<File>) -> Result<File> {
        const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];
        self.release_files();
        let has_collected = std::mem::take(&mut self.starved);
        open(platform::path_of(path)).map_err(|error| {
            let code = error.raw_os_error().unwrap_or_default();
            // The VM answers this limit with a full collection, which closes forgotten ports.
            self.starved = OUT_OF_DESCRIPTORS.contains(&code) && !has_collected;
            if self.starved { Limit::Memory.into() } else { failure("open", path, &error) }
        })
    }

    /// Closes and forgets the files that the script can no longer write to.
    fn release_files(&mut self) {
        let is_done = |port: &mut Rc<OutputPort>| {
            Rc::strong_count(port) == 1 || !port.borrow().status.is_open
        };
        for port in self.files.extract_if(.., is_done) {
            self.unreported = self.unreported.take().or(port.borrow_mut().close().err());
        }
    }
}
