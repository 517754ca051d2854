//! What goes wrong, on its way from any stage to a Scheme handler or to the host.
//!
//! A fault may hold raw values, so it is turned into a condition or into the public error before
//! the next collection.

use crate::heap::{Limit, Value};
use crate::source::Span;

pub type Result<T> = std::result::Result<T, Fault>;

/// Boxed, so that a `Result<Value>` comes back in registers.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub cause: Cause,
    /// Plain words, starting in lower case, without the procedure's name: the VM adds that.
    pub message: String,
    /// The names that the VM has added, each once, though the fault may come out through many runs.
    pub procedures: Vec<String>,
    /// The values at fault, which are shown after the message.
    pub irritants: Vec<Value>,
    pub help: Option<String>,
    /// Where it is. If a stage leaves this empty, the VM fills in the user's call.
    pub span: Option<Span>,
    /// Words to show at `span`.
    pub label: Option<String>,
    /// Other places worth a look.
    pub notes: Vec<(Span, String)>,
    /// The calls that were waiting, innermost first. The VM fills this in.
    pub backtrace: Vec<Call>,
}

/// A line of a backtrace, which stands for `repeats` calls in a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub procedure: Option<String>,
    /// The innermost of them as `(name argument …)`, and the outermost, as far as they are known.
    pub with_arguments: Vec<String>,
    pub span: Span,
    pub repeats: usize,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// An error that a script can catch.
    General,
    /// As `General`, and the help line shows the procedure's parameters.
    Argument,
    /// `file-error?` holds for it.
    File,
    /// `read-error?` holds for it.
    Read,
    /// A form that does not expand.
    Syntax,
    /// A name with no definition.
    Unbound(String),
    /// A failure with no choice left.
    Exhausted,
    /// A value, the only irritant, that was raised and is not an error object.
    Raised,
    /// An error of the host's own, from one of its functions.
    Host(std::sync::Arc<dyn std::error::Error + Send + Sync>),
    /// Not an error: the builtin fails the current branch of the search.
    Fail,
    /// The rest end the run, and no script can catch them.
    Limit(Limit),
    /// A fixed limit, such as the size of a bignum or the depth of a macro. The message names it.
    TooLarge,
    Exit(i32),
}

impl Cause {
    pub fn ends_the_run(&self) -> bool {
        matches!(self, Cause::Limit(_) | Cause::TooLarge | Cause::Exit(_))
    }
}

impl Fault {
    #[cold]
    pub fn of(cause: Cause, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details {
            cause,
            message: message.into(),
            procedures: Vec::new(),
            irritants: Vec::new(),
            help: None,
            span: None,
            label: None,
            notes: Vec::new(),
            backtrace: Vec::new(),
        }))
    }

    #[cold]
    pub fn new(message: impl Into<String>) -> Fault {
        Fault::of(Cause::General, message)
    }

    /// `expected` reads like "a pair" or "an index below 3".
    #[cold]
    pub fn wrong_type(expected: &str, got: Value) -> Fault {
        let kind = if got.is_circular() { " the circular list" } else { "" };
        Fault::of(Cause::Argument, format!("expected {expected}, but got{kind}")).with(got)
    }

    #[cold]
    pub fn bad_index(index: Value, len: usize) -> Fault {
        match len {
            0 => Fault::of(Cause::Argument, "it is empty, so it has no index").with(index),
            _ => Fault::wrong_type(&format!("an index from 0 to {}", len - 1), index),
        }
    }

    pub fn with(mut self, irritant: Value) -> Fault {
        self.irritants.push(irritant);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Fault {
        self.help = Some(help.into());
        self
    }

    /// Places the fault, unless it has a place already.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Fault {
        if self.span.is_none() {
            self.span = span.into();
        }
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Fault {
        self.label = Some(label.into());
        self
    }

    pub fn note(mut self, span: Span, words: impl Into<String>) -> Fault {
        self.notes.push((span, words.into()));
        self
    }
}

impl std::ops::Deref for Fault {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Fault {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<Limit> for Fault {
    #[cold]
    fn from(limit: Limit) -> Fault {
        let message = match limit {
            Limit::Memory => "the memory limit was reached",
            Limit::Steps => "the step limit was reached",
            Limit::Time => "the time limit was reached",
            Limit::Interrupt => "interrupted",
        };
        Fault::of(Cause::Limit(limit), message)
    }
}

/// The fields of a `Kind::Condition`, which is what a script's handler sees of an error.
pub mod condition {
    /// A string, as a rule.
    pub const MESSAGE: usize = 0;
    /// A list.
    pub const IRRITANTS: usize = 1;
    /// An external that holds the rest of the fault, or `#f`.
    pub const DETAILS: usize = 2;
}
