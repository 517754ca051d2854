//! Says why the grammar refused some tokens, and where the writer most likely went wrong.

use super::Text;
use super::token::{Atom, Lexeme, Token, is_curly, lexemes};
use crate::fault::Fault;

/// `datum` holds the tokens of one datum, and `refused` is the first that cannot be, if they did
/// not just run out.
pub fn explain(text: Text, datum: &[Lexeme], refused: Option<Lexeme>) -> Fault {
    let before = &datum[..refused.map_or(datum.len(), |refused| {
        datum.partition_point(|lexeme| lexeme.start < refused.start)
    })];
    let runs_out = refused.is_none_or(|refused| refused.token == Token::Unterminated);
    if let Some(&string) = before.iter().find(|&&lexeme| runs_out && lost_its_quote(text, lexeme)) {
        return unterminated(text, string);
    }
    let (last, open) = (before.last().copied(), innermost_open(before));
    let Some(refused) = refused else {
        return match (open, last) {
            (None, Some(last)) => dangling(text, last),
            _ => unclosed(text, before),
        };
    };
    let spelling = &text.chars[refused.range()];
    let fault = |message: &str| text.fault(refused.range(), message);
    match (refused.token, last, open) {
        (Token::Unterminated, ..) => unterminated(text, refused),
        (Token::CurlyQuote, ..) => curly_quote(text, refused.start),
        (Token::Stray, ..) => fault(&format!(
            "the control character U+{:04X} cannot stand in code",
            spelling.chars().next().map_or(0, u32::from)
        ))
        .help("delete it, or save the file as plain text in UTF-8"),
        (token, Some(last), _) if token.closes() && awaits_datum(last.token) => {
            dangling(text, last)
        }
        (token, _, None) if token.closes() => extra(text, refused),
        (token, _, Some(open)) if token.closes() && closer(open) != spelling => {
            fault(&format!("`{spelling}` does not match `{}`", &text.chars[open.range()]))
                .label(format!("expected `{}`", closer(open)))
                .note((text.place)(open.range()), "to close this")
        }
        (Token::Dot, ..) => fault("a dot cannot stand here").help(DOT_HELP),
        _ => fault("only one datum may follow a dot").help(DOT_HELP),
    }
}

const DOT_HELP: &str = "a dot goes before the last part of a list, as in `(a . b)` or `(a b . c)`";

fn awaits_datum(token: Token) -> bool {
    matches!(token, Token::Prefix | Token::Label | Token::DatumComment | Token::Dot)
}

fn dangling(text: Text, mark: Lexeme) -> Fault {
    match awaits_datum(mark.token) {
        true => {
            text.fault(mark.range(), &format!("nothing follows `{}`", &text.chars[mark.range()]))
        }
        false => text.fault(mark.range(), "a datum is missing after this"),
    }
}

fn closer(open: Lexeme) -> &'static str {
    if open.token == Token::OpenSquare { "]" } else { ")" }
}

fn innermost_open(before: &[Lexeme]) -> Option<Lexeme> {
    let mut depth = 0_isize;
    before.iter().rev().copied().find(|lexeme| {
        depth += isize::from(lexeme.token.closes()) - isize::from(lexeme.token.opens());
        depth < 0
    })
}

fn curly_quote(text: Text, start: usize) -> Fault {
    let curly = text.chars[start..].chars().next().unwrap_or_default();
    let straight = if curly < '\u{201c}' { '\'' } else { '"' };
    text.fault(start..start + curly.len_utf8(), &format!("{curly} is a curly quote"))
        .label(format!("write {straight} instead"))
        .help("Scheme needs straight quotes; word processors and web pages often curl them")
}

fn first_line(text: Text<'_>, lexeme: Lexeme) -> &str {
    text.chars[lexeme.range()].split(['\n', '\r']).next().unwrap_or_default()
}

/// Whether `lexeme` is a string that seems to have swallowed code, up to the next string's quote.
fn lost_its_quote(text: Text, lexeme: Lexeme) -> bool {
    let line = first_line(text, lexeme);
    lexeme.token == Token::Atom(Atom::String)
        && line.len() < lexeme.range().len()
        && (line.trim_end().ends_with(')') || line.contains(is_curly))
}

fn unterminated(text: Text, lexeme: Lexeme) -> Fault {
    let line = first_line(text, lexeme);
    let (what, end) = match line.as_bytes().first() {
        Some(b'#') => ("comment", "|#"),
        Some(b'|') => ("barred symbol", "|"),
        _ => match line.rfind(is_curly) {
            Some(index) => return curly_quote(text, lexeme.start + index),
            None => ("string", "\""),
        },
    };
    text.fault(lexeme.start..lexeme.start + line.len(), &format!("this {what} is never closed"))
        .label("it starts here")
        .help(format!("end it with `{end}`"))
}

/// A token as the eye sees it.
#[derive(Clone, Copy)]
struct Placed {
    lexeme: Lexeme,
    column: usize,
    /// The column of the first token on its line.
    indent: usize,
}

impl Placed {
    /// Whether its column shows where its writer thinks that it belongs.
    fn is_telling(self) -> bool {
        self.column == self.indent && !self.lexeme.token.closes()
    }
}

fn lay_out(chars: &str, tokens: impl Iterator<Item = Lexeme>) -> impl Iterator<Item = Placed> {
    let (mut at, mut column, mut indent) = (0, 0, None);
    tokens.filter(|lexeme| !lexeme.token.is_blank()).map(move |lexeme| {
        for c in chars[at..lexeme.start].chars() {
            match c {
                '\n' | '\r' => (column, indent) = (0, None),
                '\t' => column += 8 - column % 8,
                _ => column += 1,
            }
        }
        at = lexeme.start;
        Placed { lexeme, column, indent: *indent.get_or_insert(column) }
    })
}

/// Blames the first list that is still open at a line which is indented as if it were closed.
fn unclosed(text: Text, datum: &[Lexeme]) -> Fault {
    let mut open: Vec<Placed> = Vec::new();
    let (mut suspect, mut previous) = (None, datum[0]);
    for token in lay_out(text.chars, datum.iter().copied()) {
        if let Some(&list) = open.last().filter(|_| token.is_telling()) {
            let here = Some((list.lexeme, previous));
            if token.column <= open[0].column {
                suspect = suspect.or(here);
                break;
            } else if token.column == list.column || token.column <= list.indent {
                suspect = here;
                break;
            }
            // Weaker evidence: a body may hang to the left of its parenthesis, as a lambda's does.
            if token.column < list.column && !text.chars[list.lexeme.end..].starts_with("lambda") {
                suspect = suspect.or(here);
            }
        }
        if token.lexeme.token.opens() {
            open.push(token);
        } else if token.lexeme.token.closes() {
            open.pop();
        }
        previous = token.lexeme;
    }
    let innermost = open.last().map_or(datum[0], |list| list.lexeme);
    let (list, last) = suspect.unwrap_or((innermost, innermost));
    let fault = text
        .fault(list.range(), &format!("this `{}` is never closed", &text.chars[list.range()]))
        .label("it opens here")
        .help(format!("add the missing `{}`", closer(list)));
    match last.start == list.start {
        true => fault,
        false => fault.note((text.place)(last.range()), "by the indentation, it ends after this"),
    }
}

/// Blames the first list that is closed before a line which is indented as if it were open.
pub fn extra(text: Text, stray: Lexeme) -> Fault {
    let mut open: Vec<usize> = Vec::new();
    let (mut suspect, mut just_closed) = (None, None);
    let before = lexemes(text.chars, 0).take_while(|lexeme| lexeme.start < stray.start);
    for token in lay_out(text.chars, before) {
        match just_closed.take() {
            _ if open.is_empty() && token.column == 0 => suspect = None,
            Some((close, column)) if token.is_telling() && token.column > column => {
                suspect = suspect.or(Some(close));
            }
            _ => {}
        }
        if token.lexeme.token.opens() {
            open.push(token.column);
        } else if token.lexeme.token.closes() {
            just_closed = open.pop().map(|column| (token.lexeme, column));
        }
    }
    let message = format!("there is one `{}` too many", &text.chars[stray.range()]);
    match suspect {
        Some(early) => (text.fault(early.range(), &message))
            .label("by the indentation, this closes its list too early")
            .note((text.place)(stray.range()), "so this has nothing to close"),
        None => text.fault(stray.range(), &message).label("this has nothing to close"),
    }
    .help("delete it, or add the opening one that is missing")
}

/// The first closing bracket with nothing to close in the indented lines from the byte `from` on,
/// or else where those lines end.
pub fn stray_ahead(chars: &str, from: usize) -> Result<usize, Lexeme> {
    let mut depth = 0_usize;
    for lexeme in lexemes(chars, from).filter(|lexeme| !lexeme.token.is_blank()) {
        if lexeme.token.closes() {
            depth = depth.checked_sub(1).ok_or(lexeme)?;
        } else if chars[..lexeme.start].ends_with(['\n', '\r']) {
            return Ok(lexeme.start);
        }
        depth += usize::from(lexeme.token.opens());
    }
    Ok(chars.len())
}
