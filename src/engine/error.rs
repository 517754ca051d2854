//! The error that a host sees, which miette can show with its source.

use crate::fault::Fault;
use crate::source::Span;
use crate::vm::Vm;
use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};
use std::fmt::{self, Display};

/// What stopped a script.
#[derive(Debug)]
pub struct Error {
    message: String,
    help: Option<String>,
    source: Option<NamedSource<String>>,
    labels: Vec<LabeledSpan>,
}

impl Error {
    pub(crate) fn new(vm: &Vm, fault: &Fault) -> Error {
        let irritants =
            fault.irritants.iter().take(20).map(|&value| format!(" {}", vm.brief(value)));
        let main = fault.span.as_ref();
        let beside = |span: &Span| {
            main.is_some_and(|main| std::sync::Arc::ptr_eq(&main.source, &span.source))
        };
        let notes = fault.notes.iter().filter(|(span, _)| beside(span));
        Error {
            message: fault.message.clone() + &irritants.collect::<String>(),
            help: fault.help.clone(),
            source: main.map(|span| NamedSource::new(&span.source.name, span.source.text.clone())),
            labels: (main.iter())
                .map(|span| LabeledSpan::new_primary_with_span(fault.label.clone(), span.range()))
                .chain(notes.map(|(span, words)| LabeledSpan::at(span.range(), words)))
                .collect(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
