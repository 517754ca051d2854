//! Finds the tokens of exactly one datum, in text that may arrive in pieces.

use super::token::{Atom, Lexeme, Token, lexemes, tokens};
use crate::fault::Result;
use crate::heap::Heap;

/// What a token may cost in all: here, on the parser's stack, and in the table of spans.
const TOKEN_BYTES: usize = 96;

/// Follows tokens far enough to know where a datum ends.
#[derive(Default)]
struct Extent {
    depth: usize,
    /// The `#;` outside all lists that still wait for their datum.
    comments: usize,
}

impl Extent {
    /// Whether `token` is the datum's last.
    fn ends_with(&mut self, token: Token) -> bool {
        match token {
            _ if token.opens() => self.depth += 1,
            _ if token.closes() && self.depth > 1 => self.depth -= 1,
            _ if !token.closes() && self.depth > 0 => {}
            Token::Prefix | Token::Label => {}
            Token::DatumComment => self.comments += 1,
            _ if self.comments > 0 => *self = Extent { depth: 0, comments: self.comments - 1 },
            _ => {
                self.depth = 0;
                return true;
            }
        }
        false
    }
}

/// Whether `text` ends inside a datum, a string or a comment.
pub fn is_incomplete(text: &str) -> bool {
    let (mut extent, mut waiting) = (Extent::default(), false);
    for (token, _) in tokens(text).filter(|(token, _)| !token.is_blank()) {
        match token {
            Token::Unterminated => return true,
            Token::Prefix | Token::Label if extent.depth + extent.comments == 0 => waiting = true,
            _ => waiting &= !extent.ends_with(token),
        }
    }
    waiting || extent.depth + extent.comments > 0
}

pub struct Scanner {
    pub(super) lexemes: Vec<Lexeme>,
    /// The byte after the last token that was taken.
    pub at: usize,
    pub folded: bool,
    extent: Extent,
}

impl Scanner {
    pub fn new(at: usize, folded: bool) -> Scanner {
        Scanner { lexemes: Vec::with_capacity(32), at, folded, extent: Extent::default() }
    }

    /// Takes tokens until the datum is whole, and says whether it is. If not, call again when
    /// `text` has grown, or has `ended`.
    pub fn scan(&mut self, heap: &mut Heap, text: &str, ended: bool) -> Result<bool> {
        for lexeme in lexemes(text, self.at) {
            let token = lexeme.token;
            let closed = token.closes() || token == Token::Atom(Atom::String);
            if lexeme.end == text.len() && !ended && !closed {
                self.at = lexeme.start;
                return Ok(false);
            }
            self.at = lexeme.end;
            heap.tick(1)?;
            match token {
                Token::Comment => {}
                Token::FoldCase(folded) => self.folded = folded,
                _ => {
                    if self.lexemes.len() == self.lexemes.capacity() {
                        heap.fit(self.lexemes.len() * TOKEN_BYTES)?;
                    }
                    self.lexemes.push(Lexeme { folded: self.folded, ..lexeme });
                    if self.extent.ends_with(token) {
                        return Ok(true);
                    }
                }
            }
        }
        self.at = text.len();
        Ok(ended)
    }
}
