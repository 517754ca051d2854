//! What the grammar's rules do: they turn tokens into values.

use super::atom::{ABBREVIATIONS, character, may_be_number, unescape};
use super::token::{Atom, Lexeme, Token};
use super::{Spans, Text, folded};
use crate::fault::{Fault, Result};
use crate::heap::{Heap, Kind, Value};
use crate::number;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A value, and the bytes that it was read from.
#[derive(Clone, Copy)]
pub struct Node {
    pub value: Value,
    pub start: usize,
    pub end: usize,
}

impl Node {
    pub fn of(lexeme: Lexeme, value: Value) -> Node {
        Node::between(lexeme, value, lexeme)
    }

    pub fn between(first: Lexeme, value: Value, last: Lexeme) -> Node {
        Node { value, start: first.start, end: last.end }
    }
}

pub struct Builder<'a> {
    heap: &'a mut Heap,
    text: Text<'a>,
    spans: Option<&'a mut Spans>,
    /// What each label stands for. Until its datum is whole, that is a placeholder: a cell that
    /// gets the datum later.
    labels: FxHashMap<&'a str, Value>,
    /// The pairs and vectors that may hold a placeholder.
    holders: Vec<Value>,
}

impl<'a> Builder<'a> {
    pub fn new(heap: &'a mut Heap, text: Text<'a>, spans: Option<&'a mut Spans>) -> Builder<'a> {
        Builder { heap, text, spans, labels: FxHashMap::default(), holders: Vec::new() }
    }

    pub fn atom(&mut self, lexeme: Lexeme) -> Result<Node> {
        let spelling = &self.text.chars[lexeme.range()];
        let value = match lexeme.token {
            Token::Atom(Atom::String) => self.heap.string(&inside(self.text, lexeme)?)?,
            Token::Atom(Atom::BarredSymbol) => self.heap.intern(&inside(self.text, lexeme)?),
            Token::Atom(Atom::Character) => character(&spelling[2..])
                .ok_or_else(|| {
                    self.text.fault(lexeme.range(), "there is no such character").help(
                        "write one as `#\\a`, `#\\space`, `#\\newline` or `#\\x3bb`; \
                         for several, use a string",
                    )
                })?
                .into(),
            Token::Atom(Atom::Reference) => {
                *self.labels.get(label_number(spelling)).ok_or_else(|| {
                    let label = label_number(spelling);
                    (self.text.fault(lexeme.range(), "this label is not defined"))
                        .help(format!("`#{label}=` must come earlier in the same datum"))
                })?
            }
            _ => self.word(lexeme, spelling)?,
        };
        Ok(Node::of(lexeme, value))
    }

    fn word(&mut self, lexeme: Lexeme, spelling: &str) -> Result<Value> {
        if may_be_number(spelling)
            && let Some(number) = number::parse(self.heap, spelling, 10)
                .map_err(|fault| fault.at((self.text.place)(lexeme.range())))?
        {
            return Ok(number);
        }
        if lexeme.token == Token::Atom(Atom::Word) {
            return Ok(match lexeme.folded {
                true => {
                    self.heap.intern(&String::from_iter(folded(&Vec::from_iter(spelling.chars()))))
                }
                false => self.heap.intern(spelling),
            });
        }
        match spelling.to_ascii_lowercase().as_str() {
            "#t" | "#true" => Ok(Value::TRUE),
            "#f" | "#false" => Ok(Value::FALSE),
            "#!eof" => Ok(Value::EOF),
            _ => Err(self.text.fault(lexeme.range(), "this use of `#` has no meaning").help(
                "`#` starts `#t` and `#f`, a character `#\\a`, a vector `#(1 2)` or a number \
                 `#xff`; a comment starts with `;`",
            )),
        }
    }

    pub fn pair(&mut self, car: Node, cdr: Node) -> Node {
        let value = self.heap.cons(car.value, cdr.value);
        if let Some(spans) = &mut self.spans {
            spans.insert(value, car.start as u32..car.end as u32);
        }
        Node { value: self.holder(value), start: car.start, end: cdr.end }
    }

    pub fn abbreviation(&mut self, mark: Lexeme, datum: Node) -> Node {
        let spelling = &self.text.chars[mark.range()];
        let name = ABBREVIATIONS.iter().find(|entry| entry.0 == spelling).map(|entry| entry.1);
        let symbol = self.heap.intern(name.expect("each prefix is in the table"));
        let rest = self.pair(datum, Node { value: Value::NIL, ..datum });
        self.pair(Node::of(mark, symbol), rest)
    }

    pub fn vector(&mut self, items: &[Node]) -> Result<Value> {
        let items: Vec<Value> = items.iter().map(|item| item.value).collect();
        let vector = self.heap.object(Kind::Vector, &items)?;
        Ok(self.holder(vector.into()))
    }

    pub fn bytes(&mut self, items: &[Node]) -> Result<Value> {
        let byte = |item: &Node| {
            item.value.as_fixnum().and_then(|n| u8::try_from(n).ok()).ok_or_else(|| {
                (self.text.fault(item.start..item.end, "this is not a byte"))
                    .help("a bytevector holds exact integers from 0 to 255")
            })
        };
        let bytes = items.iter().map(byte).collect::<Result<Vec<u8>>>()?;
        Ok(self.heap.bytes(&bytes)?)
    }

    pub fn open_label(&mut self, label: Lexeme) -> Node {
        let placeholder = self.heap.tuple(Kind::Cell, [Value::FALSE]).into();
        self.labels.insert(label_number(&self.text.chars[label.range()]), placeholder);
        Node::of(label, placeholder)
    }

    pub fn close_label(&mut self, label: Node, datum: Node) -> Result<Node> {
        if datum.value == label.value {
            return Err(self
                .text
                .fault(label.start..datum.end, "this label stands only for itself"));
        }
        label.value.object().set(self.heap, 0, datum.value);
        self.labels.insert(label_number(&self.text.chars[label.start..label.end]), datum.value);
        Ok(Node { start: label.start, ..datum })
    }

    fn holder(&mut self, container: Value) -> Value {
        if !self.labels.is_empty() {
            self.holders.push(container);
        }
        container
    }

    /// Puts each label's datum where its placeholder is, and returns the whole of `datum`.
    pub fn tie_knots(self, datum: Value) -> Value {
        let resolve = |mut value: Value| {
            while let Some(placeholder) = value.as_object(Kind::Cell) {
                value = placeholder.get(0);
            }
            value
        };
        for holder in self.holders {
            if let Some(pair) = holder.as_pair() {
                pair.set_car(self.heap, resolve(pair.car()));
                pair.set_cdr(self.heap, resolve(pair.cdr()));
            } else if let Some(vector) = holder.as_vector() {
                (0..vector.len()).for_each(|i| vector.set(self.heap, i, resolve(vector.get(i))));
            }
        }
        resolve(datum)
    }
}

/// The digits of `#07=` or `#07#`, as `7`.
fn label_number(spelling: &str) -> &str {
    let digits = &spelling[1..spelling.len() - 1];
    &digits[digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1)..]
}

/// What stands between the quotes of a string, or the bars of a symbol.
fn inside(text: Text<'_>, lexeme: Lexeme) -> Result<Cow<'_, str>> {
    let start = lexeme.start + 1;
    let inside = &text.chars[start..lexeme.end - 1];
    if !inside.bytes().any(|byte| matches!(byte, b'\\' | b'\r')) {
        return Ok(inside.into());
    }
    unescape(inside).map(Cow::from).map_err(|bad| -> Fault {
        text.fault(start + bad.start..start + bad.end, "this escape has no meaning").help(
            r#"write `\\` for a backslash; the others are \" \| \n \t \r \a \b, and \x3bb; by code"#,
        )
    })
}
