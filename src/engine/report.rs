//! How miette shows an error. Whatever it is given is short, and has no control characters.

use super::Error;
use super::excerpt::Excerpts;

use crate::printer::one_line;
use crate::vm::LONGEST_WORDS;
use miette::{Diagnostic, LabeledSpan, SourceCode};
use std::fmt::Display;

impl Error {
    /// The source around the error's own place, and then around each of its notes.
    fn excerpts(&self) -> Option<&Excerpts> {
        let fault = &self.0.fault;
        let notes = fault.notes.iter().map(|(span, _)| span);
        let spans = [fault.span.as_ref()?].into_iter().chain(notes);
        Some(self.0.excerpts.get_or_init(|| Excerpts::new(spans)))
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.0.fault.help.as_ref().map(|help| Box::new(one_line(help, LONGEST_WORDS)) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpts().map(|excerpts| excerpts as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let fault = &self.0.fault;
        let notes = fault.notes.iter().map(|(_, words)| Some(words));
        let words = [fault.label.as_ref()].into_iter().chain(notes);
        let labels = self.excerpts()?.marks().zip(words).enumerate();
        Some(Box::new(labels.map(|(index, (range, words))| {
            let words = words.map(|words| one_line(words, LONGEST_WORDS));
            match index {
                0 => LabeledSpan::new_primary_with_span(words, range),
                _ => LabeledSpan::new_with_span(words, range),
            }
        })))
    }
}
