//! Output ports.

use super::{CHUNK, Content, Status, failure, grow};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{External, Heap, Limit};
use std::cell::RefCell;
use std::io::{ErrorKind, Write};
use std::rc::Rc;

pub type OutputPort = RefCell<Output>;

enum Role {
    Plain,
    /// A terminal gets each line as it ends.
    Stdout {
        is_terminal: bool,
    },
    /// It keeps nothing back, and stays in order with this port.
    Stderr(Rc<OutputPort>),
}

pub struct Output {
    pub status: Status,
    /// What has not gone to the sink yet. A string or bytevector port has no sink, and keeps it all.
    buffer: Vec<u8>,
    sink: Option<Box<dyn Write + Send>>,
    role: Role,
    pub at_line_start: bool,
}

impl Output {
    pub(super) fn new(status: Status, sink: Option<Box<dyn Write + Send>>) -> Output {
        Output { status, buffer: Vec::new(), sink, role: Role::Plain, at_line_start: true }
    }

    pub fn in_memory(content: Content) -> Output {
        let name = if content == Content::Text { "<string>" } else { "<bytevector>" };
        Output::new(Status::new(name, content), None)
    }

    pub(super) fn stdout(sink: Box<dyn Write + Send>, is_terminal: bool) -> Output {
        let role = Role::Stdout { is_terminal };
        Output { role, ..Output::new(Status::new("<stdout>", Content::Either), Some(sink)) }
    }

    pub(super) fn stderr(sink: Box<dyn Write + Send>, stdout: Rc<OutputPort>) -> Output {
        let role = Role::Stderr(stdout);
        Output { role, ..Output::new(Status::new("<stderr>", Content::Either), Some(sink)) }
    }

    /// Writes on to `sink`, which is another way to the same stream.
    pub fn replace_sink(&mut self, sink: Box<dyn Write + Send>) {
        self.sink = Some(sink);
    }

    /// All that a string or bytevector port was given.
    pub fn contents(&self) -> Option<&[u8]> {
        self.sink.is_none().then_some(&self.buffer)
    }

    #[inline(always)]
    pub fn write(&mut self, heap: &mut Heap, bytes: &[u8]) -> Result<()> {
        let has_room = self.buffer.len() < self.buffer.capacity().min(CHUNK);
        if let (&[byte], Role::Plain | Role::Stdout { is_terminal: false }) = (bytes, &self.role)
            && has_room
        {
            self.at_line_start = byte == b'\n';
            self.buffer.push(byte);
            return Ok(());
        }
        self.write_any(heap, bytes)
    }

    fn write_any(&mut self, heap: &mut Heap, bytes: &[u8]) -> Result<()> {
        let Some(&last) = bytes.last() else { return Ok(()) };
        self.at_line_start = last == b'\n';
        let needed = self.buffer.len() + bytes.len();
        if self.sink.is_none() {
            let capacity = grow(heap, self.buffer.capacity(), needed)?;
            self.buffer.try_reserve_exact(capacity - self.buffer.len()).or(Err(Limit::Memory))?;
        } else if let Role::Stderr(stdout) = &self.role {
            stdout.borrow_mut().flush()?;
            return self.send(bytes);
        } else if needed > CHUNK {
            return self.send(bytes);
        }
        self.buffer.extend_from_slice(bytes);
        match self.role {
            Role::Stdout { is_terminal: true } if bytes.contains(&b'\n') => self.flush(),
            _ => Ok(()),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.buffer.is_empty() { Ok(()) } else { self.send(&[]) }
    }

    /// Gives the sink the buffer, then `more`. What it refuses is reported once, and dropped.
    fn send(&mut self, more: &[u8]) -> Result<()> {
        let Some(sink) = &mut self.sink else { return Ok(()) };
        let sent = sink.write_all(&self.buffer).and_then(|()| sink.write_all(more));
        self.buffer.clear();
        sent.and_then(|()| sink.flush()).map_err(|error| match (&self.role, error.kind()) {
            (Role::Stdout { .. }, ErrorKind::BrokenPipe) => {
                Fault::of(Cause::Exit(0), "nothing reads the output any more")
            }
            _ => failure("write to", &self.status.name, &error),
        })
    }

    pub fn close(&mut self) -> Result<()> {
        self.status.is_open = false;
        let flushed = self.flush();
        if let Some(sink) = &mut self.sink {
            *sink = Box::new(std::io::sink());
            self.buffer = Vec::new();
        }
        flushed
    }
}

impl External for OutputPort {
    fn describe(&self) -> String {
        self.borrow().status.describe("output")
    }

    fn bytes(&self) -> usize {
        let port = self.borrow();
        let is_buffering = port.sink.is_some() && port.status.is_open;
        size_of::<Output>() + if is_buffering { CHUNK } else { port.buffer.capacity() }
    }
}
