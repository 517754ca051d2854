//! The spelling of characters, strings and symbols, which the printer shares.

use super::token::{Atom, Token, tokens};
use crate::number;
use std::ops::Range;

/// The names of the report, which the printer uses.
pub const CHARACTER_NAMES: [(&str, char); 9] = [
    ("alarm", '\x07'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
    ("newline", '\n'),
    ("null", '\0'),
    ("return", '\r'),
    ("space", ' '),
    ("tab", '\t'),
];

/// The names that older programs use.
const OTHER_NAMES: [(&str, char); 6] = [
    ("altmode", '\x1b'),
    ("esc", '\x1b'),
    ("linefeed", '\n'),
    ("nul", '\0'),
    ("page", '\x0c'),
    ("rubout", '\x7f'),
];

/// What a line may be indented with.
pub const BLANKS: [char; 3] = [' ', '\t', '\u{a0}'];

/// The letter after a backslash, and what it stands for.
pub const ESCAPES: [(char, char); 5] =
    [('a', '\x07'), ('b', '\x08'), ('n', '\n'), ('r', '\r'), ('t', '\t')];

/// The marks that abbreviate a list of two, and the symbol that they put first.
pub const ABBREVIATIONS: [(&str, &str); 4] =
    [("'", "quote"), ("`", "quasiquote"), (",", "unquote"), (",@", "unquote-splicing")];

/// Whether `name` needs no bars to be read as a symbol, here or by another Scheme.
pub fn is_plain_symbol(name: &str) -> bool {
    let starts_like_number = ["+inf.0", "-inf.0", "+nan.0", "-nan.0"]
        .iter()
        .any(|word| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)));
    tokens(name).next() == Some((Token::Atom(Atom::Word), 0..name.len()))
        && !(starts_like_number || name.contains('\\') || name.starts_with('#'))
        && !(may_be_number(name) && number::looks_like_number(name))
}

pub fn may_be_number(word: &str) -> bool {
    matches!(word.as_bytes().first(), Some(b'0'..=b'9' | b'+' | b'-' | b'.' | b'#'))
}

/// The character that `name` stands for after `#\`.
pub fn character(name: &str) -> Option<char> {
    name.parse().ok().or_else(|| hexadecimal(name.strip_prefix(['x', 'X'])?)).or_else(|| {
        let mut names = CHARACTER_NAMES.iter().chain(&OTHER_NAMES);
        names.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, c)| c)
    })
}

fn hexadecimal(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?)
}

/// What the inside of a string or of a barred symbol stands for, or the range of a bad escape.
pub fn unescape(inside: &str) -> Result<String, Range<usize>> {
    let (mut text, mut rest) = (String::with_capacity(inside.len()), inside);
    while let Some(index) = rest.find(['\\', '\r']) {
        text += &rest[..index];
        rest = &rest[index..];
        if let Some(next_line) = after_line_end(rest) {
            text.push('\n');
            rest = next_line;
            continue;
        }
        let start = inside.len() - rest.len();
        let letter = rest[1..].chars().next().map_or(0, char::len_utf8);
        rest = escape(&rest[1..], &mut text).ok_or(start..start + 1 + letter)?;
    }
    Ok(text + rest)
}

/// Adds to `text` the escape that `rest` starts with, and returns what follows it.
fn escape<'a>(rest: &'a str, text: &mut String) -> Option<&'a str> {
    if let Some(next_line) = after_line_end(rest.trim_start_matches(BLANKS)) {
        return Some(next_line.trim_start_matches(BLANKS));
    }
    let (c, after) = match rest.chars().next()? {
        'x' | 'X' => {
            let (digits, after) = rest[1..].split_once(';')?;
            (hexadecimal(digits)?, after)
        }
        c @ ('"' | '\\' | '|' | '\'') => (c, &rest[1..]),
        letter => (ESCAPES.iter().find(|escape| escape.0 == letter)?.1, &rest[1..]),
    };
    text.push(c);
    Some(after)
}

fn after_line_end(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix(['\r', '\n']))
}
