//! The error that a host sees, and that its functions give.

use super::Handle;
use super::excerpt::Excerpts;
use crate::fault::{Cause, Fault};
use crate::heap::Limit;
use crate::printer::one_line;
use crate::source::{Source, Span};
use crate::vm::{LONGEST_WORDS, Vm};
use std::error::Error as StdError;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// What this crate's fallible functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stopped a run or a conversion. It is `Send` and `Sync`, and a [`miette::Diagnostic`].
///
/// ```
/// use ambit::{Engine, ErrorKind};
///
/// let mut engine = Engine::new();
/// let error = engine.eval::<()>("\n(raise (list 4 2))").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Raised);
/// assert_eq!(error.location().unwrap().line, 2);
/// assert_eq!(engine.value::<Vec<u8>>(error.payload().unwrap())?, [4, 2]);
/// # Ok::<(), ambit::Error>(())
/// ```
pub struct Error(pub(super) Box<Parts>);

pub(super) struct Parts {
    /// It holds no values: those are in `irritants`.
    pub fault: Fault,
    /// Worked out while its values and its engine are at hand.
    message: String,
    /// Made at first use, since most errors that a host handles are never shown.
    pub excerpts: OnceLock<Excerpts>,
    irritants: Vec<Handle>,
    /// Whether it has ended a run.
    pub is_final: bool,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A call of `error`, a wrong argument, or any other mistake at run time.
    Runtime,
    /// Text that cannot be read, as code or as data.
    Read,
    /// A form that cannot be expanded.
    Syntax,
    /// A name with no definition.
    Unbound,
    /// A file or a stream that cannot be opened, read or written.
    File,
    /// A `raise` of something other than an error object: see [`Error::payload`].
    Raised,
    /// The host's own error: see [`Error::downcast_ref`].
    Host,
    /// A failure with no choice left.
    Exhausted,
    /// The memory cap was reached.
    MemoryLimit,
    /// The step budget was spent: see [`Engine::resume`](super::Engine::resume).
    StepLimit,
    /// The time-out passed.
    Timeout,
    /// An [`Interrupter`](super::Interrupter) stopped the run.
    Interrupted,
    /// A fixed limit was reached, such as the size of an integer.
    TooLarge,
    /// The script called `exit`: see [`Error::exit_code`]. The host's process goes on.
    Exit,
}

/// A place in source code or in data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// A path, or a name such as `<eval>`.
    pub name: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

/// A call that was waiting when an error arose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The procedure that the call is in, if it has a name.
    pub procedure: Option<String>,
    /// Where the call is.
    pub location: Location,
    /// How many such calls were waiting, in a recursion.
    pub repeats: usize,
}

impl Error {
    /// An error with this message, which starts in lower case and leaves out the function's name.
    pub fn msg(message: impl Into<String>) -> Error {
        Error::plain(Fault::new(message))
    }

    /// Wraps an error of the host's own, for [`downcast_ref`](Error::downcast_ref) to find.
    pub fn host(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Error {
        match error.into().downcast::<Error>() {
            Ok(own) => *own,
            Err(other) => {
                let message = other.to_string();
                Error::plain(Fault::of(Cause::Host(other.into()), message))
            }
        }
    }

    /// What a function returns to fail the current branch of a search, as `(fail)` does.
    ///
    /// ```
    /// use ambit::{Engine, Error};
    ///
    /// let mut engine = Engine::new();
    /// engine.register_fn("half", |n: i64| if n % 2 == 0 { Ok(n / 2) } else { Err(Error::fail()) });
    /// assert_eq!(engine.eval::<Vec<i64>>("(all-solutions (half (amb 3 4 5 6)))")?, [2, 3]);
    /// # Ok::<(), ambit::Error>(())
    /// ```
    pub fn fail() -> Error {
        Error::plain(Fault::of(Cause::Fail, "this branch failed"))
    }

    /// Makes this a read error that points into data: at the bytes `range` of `text`, which is
    /// the line numbered `line`, from 1, of the file `name`.
    ///
    /// ```
    /// let error = ambit::Error::msg("expected a count").at("stock.txt", 7, "figs: many", 6..10);
    /// assert_eq!(error.location().unwrap().to_string(), "stock.txt:7:7");
    /// ```
    #[must_use]
    pub fn at(mut self, name: &str, line: usize, text: &str, range: Range<usize>) -> Error {
        // A span counts only so many bytes.
        let text = &text[..text.floor_char_boundary(i32::MAX as usize)];
        let lines_before = line.saturating_sub(1).min(i32::MAX as usize);
        let [start, end] =
            [range.start, range.end.max(range.start)].map(|index| text.floor_char_boundary(index));
        let Parts { fault, excerpts, .. } = &mut *self.0;
        fault.span = Some(Span::new(&Source::after(lines_before, name, text), start..end));
        if let Cause::General | Cause::Argument = fault.cause {
            fault.cause = Cause::Read;
        }
        excerpts.take();
        self
    }

    /// Adds words to show at the error's place.
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Error {
        self.0.fault.label = Some(label.into());
        self
    }

    /// Adds a line of advice.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Error {
        self.0.fault.help = Some(help.into());
        self
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        match self.0.fault.cause {
            Cause::General | Cause::Argument => ErrorKind::Runtime,
            Cause::Read => ErrorKind::Read,
            Cause::Syntax => ErrorKind::Syntax,
            Cause::Unbound(_) => ErrorKind::Unbound,
            Cause::File => ErrorKind::File,
            Cause::Raised => ErrorKind::Raised,
            Cause::Host(_) => ErrorKind::Host,
            Cause::Exhausted | Cause::Fail => ErrorKind::Exhausted,
            Cause::Limit(Limit::Memory) => ErrorKind::MemoryLimit,
            Cause::Limit(Limit::Steps) => ErrorKind::StepLimit,
            Cause::Limit(Limit::Time) => ErrorKind::Timeout,
            Cause::Limit(Limit::Interrupt) => ErrorKind::Interrupted,
            Cause::TooLarge => ErrorKind::TooLarge,
            Cause::Exit(_) => ErrorKind::Exit,
        }
    }

    /// The message, with the values at fault. `Display` writes the same.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The value that the script raised, if that was not an error object.
    pub fn payload(&self) -> Option<&Handle> {
        self.irritants().first().filter(|_| self.kind() == ErrorKind::Raised)
    }

    /// The values at fault, such as the later arguments of `error`.
    pub fn irritants(&self) -> &[Handle] {
        &self.0.irritants
    }

    /// The error that a function of the host's returned, if it is an `E`.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        if let Cause::Host(error) = &self.0.fault.cause { error.downcast_ref() } else { None }
    }

    /// The status that the script gave `exit`.
    pub fn exit_code(&self) -> Option<i32> {
        if let Cause::Exit(code) = self.0.fault.cause { Some(code) } else { None }
    }

    /// Where it arose.
    pub fn location(&self) -> Option<Location> {
        self.0.fault.span.as_ref().map(locate)
    }

    /// The script's calls that were waiting, innermost first. A deep one is cut short.
    pub fn backtrace(&self) -> Vec<Frame> {
        let frames = self.0.fault.backtrace.iter().map(|call| Frame {
            procedure: call.procedure.clone(),
            location: locate(&call.span),
            repeats: call.repeats,
        });
        frames.collect()
    }

    /// `fault`, to be shown.
    pub(crate) fn new(vm: &Vm, fault: &Fault) -> Error {
        let (message, mut fault) = (vm.message(fault), fault.clone());
        fault.irritants.clear();
        Error::assemble(fault, message)
    }

    /// This error, with `prefix` before its message.
    #[cfg(feature = "serde")]
    pub(super) fn prefixed(mut self, prefix: &str) -> Error {
        self.0.fault.message.insert_str(0, prefix);
        self.0.message.insert_str(0, &one_line(prefix, LONGEST_WORDS));
        self
    }

    fn assemble(fault: Fault, message: String) -> Error {
        let (excerpts, irritants) = Default::default();
        Error(Box::new(Parts { fault, message, excerpts, irritants, is_final: false }))
    }

    /// `fault`, with handles on its values.
    #[cold]
    pub(super) fn keeping(vm: &mut Vm, fault: Fault) -> Error {
        let mut error = Error::new(vm, &fault);
        error.0.irritants = fault.irritants.iter().map(|&value| Handle::new(vm, value)).collect();
        error
    }

    /// A fault that holds no values.
    #[cold]
    pub(super) fn plain(fault: impl Into<Fault>) -> Error {
        let fault = fault.into();
        let message = one_line(&fault.message, LONGEST_WORDS);
        Error::assemble(fault, message)
    }

    /// The fault to raise in `vm`. The error of some other run is just the host's own to this one:
    /// its limit or its exit must not end this run too.
    pub(super) fn into_fault(mut self, vm: &Vm) -> Fault {
        match self.irritants().iter().map(|handle| handle.value(vm)).collect() {
            Ok(values) if !self.0.is_final => {
                self.0.fault.irritants = values;
                self.0.fault
            }
            _ => {
                let message = self.to_string();
                Fault::of(Cause::Host(Arc::new(self)), message)
            }
        }
    }
}

pub(super) fn locate(span: &Span) -> Location {
    let (line, column) = span.position();
    Location { name: span.source.name.clone(), line, column }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.name, self.line, self.column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (out.debug_struct("Error").field("kind", &self.kind()).field("message", &self.message()))
            .field("location", &self.location())
            .finish()
    }
}

impl StdError for Error {}
