//! The tokens. Any text can be cut into them: a mistake is a token that the grammar refuses.

use logos::{Lexer, Logos};
use std::ops::Range;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

// A loop over characters of several bytes would recurse in an unoptimised build, and overflow the
// stack on a long token; Unicode's classes would also make the lexer several times as large. So
// these patterns are of ASCII alone, and their callbacks take what is left.
#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(subpattern initial = r"[!$-&*+\--:<-Z\\^_a-{}~]")]
#[logos(subpattern more = r"[!#-'*+\--:<-Z\\^_a-{}~]*")]
#[logos(skip r"[ \t\r\n]+")]
pub enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("#(")]
    OpenVector,
    #[regex(r"#[uU]8\(")]
    OpenBytes,
    #[token(".", dot, priority = 9)]
    Dot,
    /// A quote, a quasiquote or an unquote.
    #[regex(r"'|`|,@?")]
    Prefix,
    #[token("#;")]
    DatumComment,
    #[regex(r"#[0-9]+=")]
    Label,
    #[regex(r"((?&initial)|#%)(?&more)", |lexer| word(lexer, Atom::Word))]
    #[regex(r"#[a-zA-Z!:](?&more)", |lexer| word(lexer, Atom::Hash), priority = 1)]
    #[regex(r"#[0-9]*", |_| Atom::Hash, priority = 1)]
    #[regex(r"#\\(?s:.)?", character)]
    #[regex(r"#[0-9]+#", |_| Atom::Reference)]
    Atom(Atom),
    #[regex(r";|(#![/ ]|#lang )[ -~]*[^\r\n]?", rest_of_line)]
    #[regex(r"#!r[67]rs")]
    Comment,
    #[regex("#!fold-case", |_| true)]
    #[regex("#!no-fold-case", |_| false)]
    FoldCase(bool),
    /// A string, a barred symbol or a block comment that runs to the end of the text.
    #[token("\"", |lexer| quoted(lexer, b'"', Atom::String))]
    #[token("|", |lexer| quoted(lexer, b'|', Atom::BarredSymbol))]
    #[token("#|", block_comment)]
    Unterminated,
    CurlyQuote,
    /// One of the rarer spaces, which `tokens` leaves out.
    Space,
    /// A control character.
    #[regex(r"[^\t\r\n -~]", rare)]
    Stray,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Atom {
    /// A number or a symbol.
    Word,
    /// A boolean, or a number with a prefix.
    Hash,
    Character,
    String,
    BarredSymbol,
    /// `#0#`.
    Reference,
}

impl Token {
    pub fn opens(self) -> bool {
        matches!(self, Token::Open | Token::OpenSquare | Token::OpenVector | Token::OpenBytes)
    }

    pub fn closes(self) -> bool {
        matches!(self, Token::Close | Token::CloseSquare)
    }

    /// Whether the grammar never sees it.
    pub fn is_blank(self) -> bool {
        matches!(self, Token::Comment | Token::FoldCase(_))
    }
}

pub fn is_curly(c: char) -> bool {
    ('\u{2018}'..='\u{201f}').contains(&c)
}

/// The token that `c` starts, where that is no visible ASCII.
fn started_by(c: char) -> Token {
    match c {
        _ if is_curly(c) => Token::CurlyQuote,
        _ if c.is_whitespace() => Token::Space,
        _ if c.is_control() => Token::Stray,
        // The zero-width characters.
        _ if c.general_category() == GeneralCategory::Format => Token::Space,
        _ => Token::Atom(Atom::Word),
    }
}

fn ends_a_word(c: char) -> bool {
    match c {
        ' ' | '(' | ')' | '[' | ']' | '"' | ';' | '|' | '`' | ',' => true,
        '!'..='~' => false,
        _ => started_by(c) != Token::Atom(Atom::Word),
    }
}

/// Takes the rest of a word.
fn word(lexer: &mut Lexer<Token>, atom: Atom) -> Atom {
    lexer.bump(lexer.remainder().find(ends_a_word).unwrap_or(lexer.remainder().len()));
    atom
}

fn dot(lexer: &mut Lexer<Token>) -> Token {
    let longer = Token::Atom(word(lexer, Atom::Word));
    if lexer.slice() == "." { Token::Dot } else { longer }
}

/// Only a character that could start a word may be the start of a name, as in `#\space`.
fn character(lexer: &mut Lexer<Token>) -> Atom {
    let may_go_on = lexer.slice()[2..].starts_with(|c| !ends_a_word(c) && c != '\'' && c != '#');
    if may_go_on { word(lexer, Atom::Character) } else { Atom::Character }
}

fn rare(lexer: &mut Lexer<Token>) -> Token {
    match lexer.slice().chars().next().map_or(Token::Stray, started_by) {
        Token::Atom(atom) => Token::Atom(word(lexer, atom)),
        other => other,
    }
}

fn rest_of_line(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()));
}

fn quoted(lexer: &mut Lexer<Token>, quote: u8, atom: Atom) -> Token {
    let rest = lexer.remainder().as_bytes();
    let mut index = 0;
    while let Some(&byte) = rest.get(index) {
        if byte == quote {
            lexer.bump(index + 1);
            return Token::Atom(atom);
        }
        index += if byte == b'\\' { 2 } else { 1 };
    }
    lexer.bump(rest.len());
    Token::Unterminated
}

fn block_comment(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder().as_bytes();
    let (mut index, mut depth) = (0, 1_usize);
    while depth > 0 {
        match rest.get(index..index + 2) {
            Some(b"#|") => (index, depth) = (index + 2, depth + 1),
            Some(b"|#") => (index, depth) = (index + 2, depth - 1),
            Some(_) => index += 1,
            None => {
                lexer.bump(rest.len());
                return Token::Unterminated;
            }
        }
    }
    lexer.bump(index);
    Token::Comment
}

/// Every token of `text`, comments too, with its range of bytes.
pub fn tokens(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    let spanned = Token::lexer(text).spanned().filter(|(token, _)| *token != Ok(Token::Space));
    spanned.map(|(token, range)| (token.unwrap_or(Token::Stray), range))
}

/// A token in its place.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    /// Whether `#!fold-case` holds here.
    pub folded: bool,
    pub start: usize,
    pub end: usize,
}

impl Lexeme {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// The tokens of `text` from the byte `from` on.
pub fn lexemes(text: &str, from: usize) -> impl Iterator<Item = Lexeme> {
    tokens(&text[from..]).map(move |(token, range)| Lexeme {
        token,
        folded: false,
        start: from + range.start,
        end: from + range.end,
    })
}
