//! The reader: from text to data, for scripts, the REPL and `read` alike.
//!
//! `scan` takes the tokens of one datum, the grammar parses them and `build` makes the values.
//! Nothing recurses, and time is linear in the text.

mod atom;
mod build;
mod case;
mod encoding;
mod mistake;
mod scan;
#[cfg(test)]
mod tests;
mod token;

// lalrpop repeats the imports of a grammar in a module that needs only some of them.
lalrpop_util::lalrpop_mod!(
    #[allow(unused_imports)]
    datum
);

pub use atom::{ABBREVIATIONS, CHARACTER_NAMES, ESCAPES, is_plain_symbol};
pub use case::{downcase, foldcase, folded, upcase};
pub use encoding::{Decoder, decode};
pub use scan::{Scanner, is_incomplete};
pub use token::{Atom, Token, tokens};

use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Value};
use crate::source::{Source, Span};
use atom::BLANKS;
use build::{Builder, Node};
use lalrpop_util::ParseError;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// For each pair that was read, the bytes of its car. It holds until the next collection.
pub type Spans = FxHashMap<Value, Range<u32>>;

pub struct Datum {
    pub value: Value,
    pub span: Span,
    pub spans: Spans,
}

/// What is being read, and how to point into it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub chars: &'a str,
    pub place: &'a dyn Fn(Range<usize>) -> Span,
}

impl Text<'_> {
    fn fault(self, range: Range<usize>, message: &str) -> Fault {
        Fault::of(Cause::Read, message).at((self.place)(range))
    }
}

impl Scanner {
    /// The datum that was scanned in `text`, or `None` if only comments were left.
    pub fn datum(&self, heap: &mut Heap, text: Text) -> Result<Option<Value>> {
        Ok(self.parse(heap, text, None)?.map(|node| node.value))
    }

    fn parse(
        &self,
        heap: &mut Heap,
        text: Text,
        spans: Option<&mut Spans>,
    ) -> Result<Option<Node>> {
        let Some(first) = self.lexemes.first() else { return Ok(None) };
        // A token makes two pairs at most, and a byte one character of a string.
        heap.reserve(32 * self.lexemes.len() + 4 * (self.at - first.start))?;
        let mut builder = Builder::new(heap, text, spans.map(|spans| &mut *spans));
        // A file of numbers or words has no need of the parser, or of its stacks.
        if let [only @ token::Lexeme { token: Token::Atom(_), .. }] = self.lexemes[..] {
            return builder.atom(only).map(Some);
        }
        let refused = match datum::TopParser::new()
            .parse(&mut builder, self.lexemes.iter().copied())
        {
            Ok(node) => {
                return Ok(node.map(|node| Node { value: builder.tie_knots(node.value), ..node }));
            }
            Err(ParseError::User { error }) => return Err(error),
            Err(ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token }) => {
                Some(token.1)
            }
            Err(ParseError::UnrecognizedEof { .. } | ParseError::InvalidToken { .. }) => None,
        };
        Err(mistake::explain(text, &self.lexemes, refused))
    }
}

/// Reads a source's data in turn. After an error it goes on past the datum at fault.
pub struct Reader {
    source: Arc<Source>,
    at: usize,
    folded: bool,
    /// No closing bracket before this byte is one too many.
    balanced_to: usize,
}

impl Reader {
    pub fn new(source: Arc<Source>) -> Reader {
        Reader { source, at: 0, folded: false, balanced_to: 0 }
    }

    /// Reads from the byte `at` of some lines that were cut out of a longer text.
    pub fn within(source: Arc<Source>, at: usize, folded: bool) -> Reader {
        Reader { source, at, folded, balanced_to: usize::MAX }
    }

    /// If `folded`, reads as if the source began with `#!fold-case`.
    pub fn folding(self, folded: bool) -> Reader {
        Reader { folded, ..self }
    }

    pub fn next(&mut self, heap: &mut Heap) -> Result<Option<Datum>> {
        let source = &self.source;
        let text = Text { chars: &source.text, place: &|range| Span::new(source, range) };
        let mut scanner = Scanner::new(self.at, self.folded);
        scanner.scan(heap, text.chars, true)?;
        let mut spans = Spans::with_capacity_and_hasher(scanner.lexemes.len(), Default::default());
        let parsed = scanner.parse(heap, text, Some(&mut spans));
        if !parsed.as_ref().is_err_and(|fault| matches!(fault.cause, Cause::Limit(_))) {
            (self.at, self.folded) = (scanner.at, scanner.folded);
        }
        let Some(Node { value, start, end }) = parsed? else { return Ok(None) };

        // An indented form may be the rest of one that was closed too early. To run it would give
        // an error that hides the cause.
        let indented = text.chars[..start]
            .strip_suffix(BLANKS)
            .is_some_and(|before| before.trim_end_matches(BLANKS).ends_with(['\n', '\r']));
        if indented && start >= self.balanced_to {
            self.balanced_to = mistake::stray_ahead(text.chars, start).map_err(|stray| {
                self.at = stray.end;
                mistake::extra(text, stray)
            })?;
        }
        Ok(Some(Datum { value, span: Span::new(source, start..end), spans }))
    }
}
