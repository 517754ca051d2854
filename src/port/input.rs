//! Input ports. Each operation waits for no more input than it needs.
//!
//! Bytes arrive in one buffer, and move to another as text when an operation on text wants them.

use super::{CHUNK, Content, OutputPort, Status, failure, grow};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{External, Heap, Limit, Value};
use crate::reader::{Datum, Decoder, Reader, Scanner, Text};
use crate::source::{Source, Span};
use memchr::{memchr_iter, memchr2};
use std::cell::{LazyCell, RefCell};
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// An unfinished token longer than this is not scanned again until it has grown by half.
const LONG_TOKEN: usize = 1 << 20;

pub type InputPort = RefCell<Input>;

pub struct Input {
    pub status: Status,
    /// A string or bytevector port has none: it holds all its input from the start.
    source: Option<Box<dyn Read + Send>>,
    /// The port that is flushed before this one waits, so that a prompt shows.
    prompts: Option<Rc<OutputPort>>,
    is_terminal: bool,
    /// If there is one, all that arrives is copied to it.
    pub transcript: Option<Vec<u8>>,
    bytes: Vec<u8>,
    bytes_taken: usize,
    decoder: Decoder,
    text: String,
    text_taken: usize,
    /// The lines that were dropped from the front of `text`.
    lines_dropped: usize,
    /// A copy of the end of `text`, for the forms in it to share until more arrives.
    as_source: Option<Arc<Source>>,
    /// Whether `#!fold-case` holds.
    pub folded: bool,
}

impl Input {
    pub(super) fn new(status: Status, source: Option<Box<dyn Read + Send>>) -> Input {
        Input {
            status,
            source,
            prompts: None,
            is_terminal: false,
            transcript: None,
            bytes: Vec::new(),
            bytes_taken: 0,
            decoder: Decoder::default(),
            text: String::new(),
            text_taken: 0,
            lines_dropped: 0,
            as_source: None,
            folded: false,
        }
    }

    pub fn of_text(text: String) -> Input {
        Input { text, ..Input::new(Status::new("<string>", Content::Text), None) }
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Input {
        Input { bytes, ..Input::new(Status::new("<bytevector>", Content::Binary), None) }
    }

    pub(super) fn stdin(
        source: Box<dyn Read + Send>,
        is_terminal: bool,
        stdout: Rc<OutputPort>,
    ) -> Input {
        let status = Status::new("<stdin>", Content::Either);
        Input { is_terminal, prompts: Some(stdout), ..Input::new(status, Some(source)) }
    }

    /// Reads on from `source`, which is another way to the same stream.
    pub fn replace_source(&mut self, source: Box<dyn Read + Send>) {
        self.source = Some(source);
    }

    /// Forgets the text that has arrived and has not been read.
    pub fn discard_unread(&mut self) {
        self.text_taken = self.text.len();
    }

    pub fn close(&mut self) {
        *self = Input::new(Status { is_open: false, ..self.status.clone() }, None);
    }

    /// False only when the next read would wait for a person to type.
    pub fn is_ready(&self) -> bool {
        !self.is_terminal
            || self.text_taken < self.text.len()
            || self.bytes_taken < self.bytes.len()
    }

    /// The number of the line that the next character is on, from 1.
    pub fn line_number(&self) -> usize {
        self.lines_dropped + count_lines(&self.text[..self.text_taken]) + 1
    }

    /// The next `count` bytes, or fewer at the end. They stay in the port until `skip_bytes`.
    pub fn peek_bytes(&mut self, heap: &mut Heap, count: usize) -> Result<&[u8]> {
        if self.text_taken < self.text.len() {
            self.bytes.splice(..self.bytes_taken, self.text[self.text_taken..].bytes());
            self.bytes_taken = 0;
            self.text.truncate(self.text_taken);
        }
        while self.bytes.len() - self.bytes_taken < count && self.receive(heap)? {}
        let bytes = &self.bytes[self.bytes_taken..];
        Ok(&bytes[..count.min(bytes.len())])
    }

    pub fn skip_bytes(&mut self, count: usize) {
        self.bytes_taken += count;
    }

    #[inline(always)]
    pub fn peek_char(&mut self, heap: &mut Heap) -> Result<Option<char>> {
        match self.text.as_bytes().get(self.text_taken) {
            Some(&byte) if byte.is_ascii() => Ok(Some(byte.into())),
            _ => self.peek_any_char(heap),
        }
    }

    fn peek_any_char(&mut self, heap: &mut Heap) -> Result<Option<char>> {
        if self.text_taken == self.text.len() {
            self.drop_taken_text();
            self.decode_more(heap)?;
        }
        Ok(self.text[self.text_taken..].chars().next())
    }

    #[inline(always)]
    pub fn read_char(&mut self, heap: &mut Heap) -> Result<Option<char>> {
        let next = self.peek_char(heap)?;
        self.text_taken += next.map_or(0, char::len_utf8);
        Ok(next)
    }

    /// The next `count` characters as a string, or `None` if some were wanted and none is left.
    pub fn read_string(&mut self, heap: &mut Heap, count: usize) -> Result<Option<Value>> {
        self.drop_taken_text();
        let (mut end, mut wanted) = (self.text_taken, count);
        while wanted > 0 && (end < self.text.len() || self.decode_more(heap)?) {
            for c in self.text[end..].chars().take(wanted) {
                (end, wanted) = (end + c.len_utf8(), wanted - 1);
            }
        }
        if count > 0 && wanted == count {
            return Ok(None);
        }
        let string = heap.string(&self.text[self.text_taken..end])?;
        self.text_taken = end;
        Ok(Some(string))
    }

    /// What `convert` makes of the next line, without its LF, CRLF or CR. `None` if none is left.
    pub fn read_line<T>(
        &mut self,
        heap: &mut Heap,
        convert: impl FnOnce(&mut Heap, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.drop_taken_text();
        let mut end = self.text_taken;
        loop {
            end = memchr2(b'\n', b'\r', &self.text.as_bytes()[end..])
                .map_or(self.text.len(), |it| end + it);
            // After a CR, only the next character tells how the line ends.
            if !matches!(&self.text[end..], "" | "\r") || !self.decode_more(heap)? {
                break;
            }
        }
        if self.text_taken == self.text.len() {
            return Ok(None);
        }
        let line = convert(heap, &self.text[self.text_taken..end])?;
        let ending = if self.text[end..].starts_with("\r\n") { 2 } else { 1 };
        self.text_taken = self.text.len().min(end + ending);
        Ok(Some(line))
    }

    /// The next datum, or `None` if none is left. One that is malformed is passed over.
    pub fn read_datum(&mut self, heap: &mut Heap) -> Result<Option<Value>> {
        let scanner = self.scan_datum(heap)?;
        let source =
            LazyCell::new(|| Source::after(self.lines_dropped, &*self.status.name, &*self.text));
        let place = |range: Range<usize>| Span::new(&source, range);
        let datum = scanner.datum(heap, Text { chars: &self.text, place: &place });
        if !datum.as_ref().is_err_and(|fault| matches!(fault.cause, Cause::Limit(_))) {
            (self.text_taken, self.folded) = (scanner.at, scanner.folded);
        }
        if self.source.is_some() { datum } else { datum.map_err(placed_in_words) }
    }

    /// As `read_datum`, for source code, whose spans are in a copy of its lines. Blanks up to the
    /// end of its last line go with it, so that it can read the lines that follow.
    pub fn read_form(&mut self, heap: &mut Heap) -> Result<Option<Datum>> {
        let scanner = self.scan_datum(heap)?;
        let before = &self.text[..self.text_taken];
        let source = self.as_source.get_or_insert_with(|| {
            let lines_before = self.lines_dropped + count_lines(before);
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            Source::after(lines_before, &*self.status.name, &self.text[line_start..])
        });
        let at = source.text.len() - (self.text.len() - self.text_taken);
        let mut reader = Reader::within(source.clone(), at, self.folded);
        (self.text_taken, self.folded) = (scanner.at, scanner.folded);
        let rest = self.text[self.text_taken..].trim_start_matches([' ', '\t', '\r']);
        if rest.starts_with(['\n', ';']) && rest.contains('\n') {
            self.read_line(heap, |_, _| Ok(()))?;
        }
        reader.next(heap)
    }

    fn scan_datum(&mut self, heap: &mut Heap) -> Result<Scanner> {
        self.drop_taken_text();
        let mut scanner = Scanner::new(self.text_taken, self.folded);
        let mut ended = self.source.is_none();
        while !scanner.scan(heap, &self.text, ended)? {
            let unfinished = self.text.len() - scanner.at;
            let enough = self.text.len() + if unfinished > LONG_TOKEN { unfinished / 2 } else { 1 };
            while !ended && self.text.len() < enough {
                ended = !self.decode_more(heap)?;
            }
        }
        Ok(scanner)
    }

    /// Keeps the memory of a long input constant. It moves the text, so it comes before a search.
    fn drop_taken_text(&mut self) {
        if self.source.is_some() && self.text_taken > CHUNK.max(self.text.len() / 2) {
            let taken = &self.text[..self.text_taken];
            let dropped = taken.rfind('\n').map_or(taken.len(), |newline| newline + 1);
            self.lines_dropped += count_lines(&taken[..dropped]);
            self.text.drain(..dropped);
            self.text_taken -= dropped;
        }
    }

    /// Adds at least one character to `text`, unless the input has ended.
    fn decode_more(&mut self, heap: &mut Heap) -> Result<bool> {
        self.as_source = None;
        let (start, mut ended) = (self.text.len(), false);
        loop {
            let pending = &self.bytes[self.bytes_taken..];
            if !pending.is_empty() {
                let capacity =
                    grow(heap, self.text.capacity(), start + Decoder::room_for(pending))?;
                self.text.try_reserve_exact(capacity - start).or(Err(Limit::Memory))?;
                let (used, is_bad) = self.decoder.decode(pending, ended, &mut self.text);
                self.bytes_taken += used;
                if self.text.len() > start {
                    return Ok(true);
                } else if is_bad {
                    return Err(self.undecodable());
                }
            }
            if ended {
                return Ok(false);
            }
            ended = !self.receive(heap)?;
        }
    }

    /// Reports the next bytes, and leaves U+FFFD in their place for a script that reads on.
    fn undecodable(&mut self) -> Fault {
        self.bytes_taken = self.bytes.len().min(self.bytes_taken + self.decoder.unit());
        self.text.push(char::REPLACEMENT_CHARACTER);
        let (line, name) = (self.lines_dropped + count_lines(&self.text) + 1, &self.status.name);
        let so_far = self.text.rsplit(['\n', '\r']).next().unwrap_or_default();
        let source = Source::after(line - 1, &**name, so_far);
        let end = source.text.len();
        Fault::of(
            Cause::Read,
            format!("line {line} of {name:?} is not valid {}", self.decoder.name()),
        )
        .at(Span::new(&source, end - char::REPLACEMENT_CHARACTER.len_utf8()..end))
        .help("save the file with the encoding UTF-8, or read it through a binary port")
    }

    /// Adds at least one byte to `bytes`, unless the input has ended.
    fn receive(&mut self, heap: &mut Heap) -> Result<bool> {
        let Some(source) = &mut self.source else { return Ok(false) };
        if let Some(prompts) = &self.prompts {
            prompts.borrow_mut().flush()?;
        }
        self.bytes.drain(..std::mem::take(&mut self.bytes_taken));
        let len = self.bytes.len();
        let capacity = grow(heap, self.bytes.capacity(), len + CHUNK)?;
        self.bytes.try_reserve_exact(capacity - len).or(Err(Limit::Memory))?;
        let mut chunk = [0; CHUNK];
        let count = loop {
            match source.read(&mut chunk) {
                Err(error) if error.kind() == ErrorKind::Interrupted => heap.meter.poll()?,
                read => break read.map_err(|error| failure("read", &self.status.name, &error))?,
            }
        };
        self.bytes.extend_from_slice(&chunk[..count]);
        self.transcript.iter_mut().for_each(|it| it.extend_from_slice(&chunk[..count]));
        heap.tick(count / 8)?;
        Ok(count > 0)
    }
}

/// A string is no file that the user can open, so this leaves the fault's span to the user's call.
fn placed_in_words(mut fault: Fault) -> Fault {
    if let Some((line, column)) = fault.span.take().map(|span| span.position()) {
        fault.message = format!("at line {line}, column {column} of the string, {}", fault.message);
        (fault.label, fault.notes) = (None, Vec::new());
    }
    fault
}

fn count_lines(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

impl External for InputPort {
    fn describe(&self) -> String {
        self.borrow().status.describe("input")
    }

    fn bytes(&self) -> usize {
        let port = self.borrow();
        size_of::<Input>() + port.bytes.capacity() + port.text.capacity()
    }
}
