//! Pieces of code that are held outside the heap, so that the printer can make them too.

use crate::fault::Result;
use crate::heap::{Heap, Kind, Symbol, Value};
use crate::platform::deeper;
use crate::printer::{self, Style, Subject};
use crate::reader::ABBREVIATIONS;
use crate::vm::Vm;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub const HOLE: &str = "□";
pub const GAP: &str = "…";
/// A layer's hole is seldom inside more lists than it is in `(let ((x □)) ...)`.
pub const HOLE_DEPTH: usize = 3;
/// A value gets this many characters, however little room is left.
const LEAST_FOR_A_VALUE: usize = 16;

/// A variable's name. One that would capture another gets a number, as in `list.1`.
pub struct Name<'a> {
    pub symbol: &'a Symbol,
    pub number: Cell<usize>,
    /// What is shown in its place, in the substitution model.
    pub value: OnceCell<Term<'a>>,
}

impl Name<'_> {
    fn numbered(&self) -> Option<String> {
        (self.number.get() > 0).then(|| format!("{}.{}", self.symbol.name(), self.number.get()))
    }
}

#[derive(Clone)]
pub enum Term<'a> {
    Hole,
    Word(&'a str),
    Name(Rc<Name<'a>>),
    Value(Value),
    /// If it has the word `.` before its last item, that item is its tail.
    List(Vec<Term<'a>>),
    Vector(Vec<Term<'a>>),
}

impl Drop for Term<'_> {
    fn drop(&mut self) {
        if let Term::List(items) | Term::Vector(items) = self {
            deeper(|| items.clear());
        }
    }
}

/// `(keyword part ...)`.
pub fn form<'a>(keyword: &'a str, parts: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
    headed(Term::Word(keyword), parts)
}

pub fn headed<'a>(head: Term<'a>, parts: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
    Term::List([head].into_iter().chain(parts).collect())
}

impl<'a> Term<'a> {
    /// This with `inner` in its hole.
    pub fn filled(mut self, inner: &Term<'a>) -> Term<'a> {
        self.fill(inner, HOLE_DEPTH);
        self
    }

    /// This list with `last` for its last item.
    pub fn with_last(mut self, last: Term<'a>) -> Term<'a> {
        if let Term::List(items) = &mut self {
            items.splice(items.len() - 1.., [last]);
        }
        self
    }

    fn fill(&mut self, inner: &Term<'a>, depth: usize) {
        match self {
            Term::Hole => *self = inner.clone(),
            Term::List(items) if depth > 0 => {
                items.iter_mut().for_each(|it| it.fill(inner, depth - 1))
            }
            _ => {}
        }
    }

    /// This as a datum, with `hole` in its hole.
    pub fn to_value(&self, heap: &mut Heap, hole: Value) -> Result<Value> {
        let items = match self {
            Term::Hole => return Ok(hole),
            Term::Word(word) => return Ok(heap.intern(word)),
            Term::Name(name) => {
                return Ok(name.numbered().map_or(name.symbol.value(), |it| heap.intern(&it)));
            }
            Term::Value(value) => return Ok(*value),
            Term::List(items) | Term::Vector(items) => items,
        };
        heap.tick(items.len())?;
        heap.reserve(items.len() * 16)?;
        let values: Vec<Value> =
            deeper(|| items.iter().map(|item| item.to_value(heap, hole)).collect::<Result<_>>())?;
        Ok(match (self, &items[..]) {
            (Term::Vector(_), _) => heap.object(Kind::Vector, &values)?.into(),
            (_, [front @ .., Term::Word("."), _]) => {
                heap.list_onto(&values[..front.len()], values[front.len() + 1])
            }
            _ => heap.list(&values),
        })
    }

    pub fn holds_hole(&self, depth: usize) -> bool {
        match self {
            Term::Hole => true,
            Term::List(items) => depth > 0 && items.iter().any(|it| it.holds_hole(depth - 1)),
            _ => false,
        }
    }

    /// The text before and after its hole. Each side is shortened once it has `room` characters.
    pub fn sides(&self, vm: &Vm, room: usize) -> [String; 2] {
        let mut writer = Writer { vm, room, used: 0, before: String::new(), out: String::new() };
        writer.term(self);
        [writer.before, writer.out]
    }
}

/// Prints a continuation that is among the values without its code, which might hold itself.
struct Shallow<'a>(&'a Vm);

impl Subject for Shallow<'_> {
    fn heap(&self) -> &Heap {
        &self.0.heap
    }

    fn describe(&self, value: Value) -> Option<String> {
        match self.0.continuation(value) {
            Some(_) => Some("#<continuation>".to_owned()),
            None => self.0.describe(value),
        }
    }
}

struct Writer<'a> {
    vm: &'a Vm,
    room: usize,
    /// The characters in `out`.
    used: usize,
    before: String,
    out: String,
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.used += text.chars().count();
        self.out += text;
    }

    fn value(&mut self, value: Value) {
        let most = self.room.saturating_sub(self.used).max(LEAST_FOR_A_VALUE);
        self.push(&printer::excerpt(&Shallow(self.vm), value, Style::Write, most));
    }

    fn term(&mut self, term: &Term) {
        match term {
            Term::Hole => (self.before, self.used) = (std::mem::take(&mut self.out), 0),
            Term::Word(word) => self.push(word),
            Term::Name(name) => match (name.value.get(), name.numbered()) {
                (Some(value), _) => deeper(|| self.term(value)),
                (_, Some(text)) => self.push(&text),
                _ => self.value(name.symbol.value()),
            },
            Term::Value(value) => self.value(*value),
            Term::Vector(items) => self.items("#(", items),
            Term::List(items) => match self.abbreviation(items) {
                Some(mark) => {
                    self.push(mark);
                    deeper(|| self.term(&items[1]));
                }
                None => self.items("(", items),
            },
        }
    }

    fn abbreviation(&self, items: &[Term]) -> Option<&'static str> {
        let keyword = match items {
            [Term::Word(word), _] => word,
            [Term::Value(value), _] => self.vm.heap.as_symbol(*value)?.name(),
            _ => return None,
        };
        ABBREVIATIONS.iter().find(|entry| entry.1 == keyword).map(|entry| entry.0)
    }

    fn items(&mut self, open: &str, items: &[Term]) {
        self.push(open);
        let mut skipping = false;
        for (index, item) in items.iter().enumerate() {
            let is_atom = !matches!(item, Term::List(_) | Term::Vector(_));
            let shown =
                self.used < self.room || (index == 0 && is_atom) || item.holds_hole(HOLE_DEPTH);
            if index > 0 && (shown || !skipping) {
                self.push(" ");
            }
            if shown {
                deeper(|| self.term(item));
            } else if !skipping {
                self.push(GAP);
            }
            skipping = !shown;
        }
        self.push(")");
    }
}
