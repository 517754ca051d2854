//! Writing values, characters and bytes.

use crate::heap::{Heap, Value};
use crate::printer::{self, Style, Subject};
use crate::vm::Vm;

impl Subject for Vm {
    fn heap(&self) -> &Heap {
        &self.heap
    }

    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn describe(&self, value: Value) -> Option<String> {
        Vm::describe(self, value)
    }
}

/// The text of a value for a message or a prompt. Each is cut short, and takes any value in stride.
impl Vm {
    /// As `write` gives it, in one short line with no control characters.
    pub fn brief(&self, value: Value) -> String {
        printer::brief(self, value)
    }

    pub fn written(&self, value: Value, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Write, max_chars)
    }

    pub fn displayed(&self, value: Value, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Display, max_chars)
    }

    pub fn pretty(&self, value: Value, width: usize, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Pretty(width), max_chars)
    }
}
