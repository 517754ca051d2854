//! How miette shows an error.

use super::Error;
use crate::fault::Fault;
use crate::source::Span;
use crate::vm::Vm;
use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};
use std::fmt::Display;
use std::sync::Arc;

/// What an error shows, worked out while its values and its engine are at hand.
pub(super) struct Report {
    pub message: String,
    source: Option<NamedSource<String>>,
}

impl Report {
    pub fn new(vm: &Vm, fault: &Fault) -> Report {
        let irritants =
            fault.irritants.iter().take(20).map(|&value| format!(" {}", vm.brief(value)));
        Report::plain(fault.message.clone() + &irritants.collect::<String>(), fault)
    }

    /// The same with no engine, for an error that the host is making.
    pub fn plain(message: String, fault: &Fault) -> Report {
        let source = fault.span.as_ref().map(|span| &span.source);
        Report { message, source: source.map(|it| NamedSource::new(&it.name, it.text.clone())) }
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.0.fault.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.0.report.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let fault = &self.0.fault;
        let main = fault.span.as_ref()?;
        let beside = |span: &Span| Arc::ptr_eq(&main.source, &span.source);
        let notes = fault.notes.iter().filter(move |(span, _)| beside(span));
        let primary = LabeledSpan::new_primary_with_span(fault.label.clone(), main.range());
        let notes = notes.map(|(span, words)| LabeledSpan::at(span.range(), words));
        Some(Box::new([primary].into_iter().chain(notes)))
    }
}
