//! Source code as the expander sees it: data with spans, held outside the heap.

use super::Items;
use super::scope::Scope;
use crate::heap::{Heap, Root, Slot, Symbol, Value};
use crate::platform::deeper;
use crate::source::Span;
use std::rc::Rc;

/// A name. Each use of a hygienic macro makes its own aliases of the names in its template.
#[derive(Clone)]
pub enum Ident {
    Plain(Symbol),
    Alias(Rc<Alias>),
}

/// Unless the expansion binds it, an alias means what `ident` meant in `scope`.
pub struct Alias {
    pub(super) ident: Ident,
    pub(super) scope: Scope,
    symbol: Symbol,
}

impl Ident {
    pub fn spelt(heap: &mut Heap, name: &str) -> Ident {
        Ident::Plain(heap.symbol(name))
    }

    pub(super) fn alias(&self, scope: &Scope) -> Ident {
        let symbol = self.symbol().clone();
        Ident::Alias(Rc::new(Alias { ident: self.clone(), scope: scope.clone(), symbol }))
    }

    pub fn symbol(&self) -> &Symbol {
        match self {
            Ident::Plain(symbol) => symbol,
            Ident::Alias(alias) => &alias.symbol,
        }
    }

    pub fn name(&self) -> &str {
        self.symbol().name()
    }

    fn key(&self) -> u64 {
        match self {
            Ident::Plain(symbol) => symbol.value().bits(),
            Ident::Alias(alias) => Rc::as_ptr(alias) as u64,
        }
    }
}

impl PartialEq for Ident {
    fn eq(&self, other: &Ident) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Ident {}

impl std::hash::Hash for Ident {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Drop for Alias {
    fn drop(&mut self) {
        let inner = std::mem::replace(&mut self.ident, Ident::Plain(self.symbol.clone()));
        deeper(|| drop(inner));
    }
}

/// A value that code mentions, kept alive for as long as the code is.
#[derive(Clone)]
pub enum Constant {
    Immediate(Value),
    Rooted(Root),
}

impl Constant {
    pub fn new(heap: &mut Heap, value: Value) -> Constant {
        if value.is_pointer() || value.is_symbol() {
            Constant::Rooted(heap.root(value))
        } else {
            Constant::Immediate(value)
        }
    }

    /// Where a constant that is not immediate is kept.
    pub fn slot(&self) -> Option<&Slot> {
        if let Constant::Rooted(root) = self { Some(root) } else { None }
    }

    pub fn get(&self) -> Value {
        match self {
            Constant::Immediate(value) => *value,
            Constant::Rooted(root) => root.get(),
        }
    }
}

#[derive(Clone)]
pub enum Datum {
    Ident(Ident),
    /// The items, and the tail if the list is dotted. A tail is never itself a list.
    List(Items, Option<Syntax>),
    Vector(Vec<Syntax>),
    Constant(Constant),
}

pub struct Node {
    pub datum: Datum,
    /// The user's text. What a macro made has the span of the macro's use, and the library's own
    /// code has none.
    pub span: Option<Span>,
    /// The macro whose use made this, as the user wrote it.
    pub made_by: Option<Symbol>,
    /// The very object that this literal came from, so that quoting keeps its identity.
    pub(super) original: Option<Root>,
}

#[derive(Clone)]
pub struct Syntax(pub(super) Rc<Node>);

impl std::ops::Deref for Syntax {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        match &mut self.datum {
            Datum::List(items, _) => deeper(|| drop(std::mem::take(items))),
            Datum::Vector(items) => deeper(|| items.clear()),
            _ => {}
        }
    }
}

impl Syntax {
    /// A form that stands for nothing but its place.
    pub(super) fn at(span: Option<Span>) -> Syntax {
        let datum = Datum::List(Items::default(), None);
        Syntax(Rc::new(Node { datum, span, made_by: None, original: None }))
    }

    /// `datum`, in the place of this form.
    pub fn like(&self, datum: Datum) -> Syntax {
        let (span, made_by) = (self.span.clone(), self.made_by.clone());
        Syntax(Rc::new(Node { datum, span, made_by, original: None }))
    }

    /// The list of `items`, in the place of this form.
    pub(super) fn list_like(&self, items: impl IntoIterator<Item = Syntax>) -> Syntax {
        self.like(Datum::List(Vec::from_iter(items).into(), None))
    }

    /// The plain `name`, in the place of this form.
    pub(super) fn name_like(&self, heap: &mut Heap, name: &str) -> Syntax {
        self.like(Datum::Ident(Ident::spelt(heap, name)))
    }

    /// The immediate `value`, in the place of this form.
    pub(super) fn literal(&self, value: Value) -> Syntax {
        self.like(Datum::Constant(Constant::Immediate(value)))
    }

    /// `datum`, as a part of what this use of a macro expands into.
    pub(super) fn made(&self, datum: Datum) -> Syntax {
        let made_by = self.made_by.clone().or_else(|| Some(self.head()?.symbol().clone()));
        Syntax(Rc::new(Node { datum, span: self.span.clone(), made_by, original: None }))
    }

    /// Whether both are the same piece of source, not merely alike.
    pub fn is(&self, other: &Syntax) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn ident(&self) -> Option<&Ident> {
        match &self.datum {
            Datum::Ident(ident) => Some(ident),
            _ => None,
        }
    }

    /// The items of a proper list.
    pub fn list(&self) -> Option<&[Syntax]> {
        match &self.datum {
            Datum::List(items, None) => Some(items),
            _ => None,
        }
    }

    /// The items and tail of any list. Anything else is a tail alone.
    pub fn parts(&self) -> (&[Syntax], Option<&Syntax>) {
        match &self.datum {
            Datum::List(items, tail) => (items, tail.as_ref()),
            _ => (&[], Some(self)),
        }
    }

    pub fn items(&self) -> Option<&Items> {
        if let Datum::List(items, _) = &self.datum { Some(items) } else { None }
    }

    /// The tail that `parts` gives.
    pub fn tail(&self) -> Option<&Syntax> {
        if let Datum::List(_, tail) = &self.datum { tail.as_ref() } else { Some(self) }
    }

    /// What follows the first `count` items of a list that has so many.
    pub fn after(&self, count: usize) -> Syntax {
        match (Items::joined(Vec::new(), self, count), self.tail()) {
            (items, Some(tail)) if items.is_empty() => tail.clone(),
            (items, tail) => self.like(Datum::List(items, tail.cloned())),
        }
    }

    /// The name that a list starts with.
    pub fn head(&self) -> Option<&Ident> {
        self.items()?.walk().next()?.ident()
    }

    /// The spelling of that name, or else nothing.
    pub fn keyword(&self) -> &str {
        self.head().map_or("", Ident::name)
    }

    pub fn constant(&self) -> Option<Value> {
        match &self.datum {
            Datum::Constant(constant) => Some(constant.get()),
            _ => None,
        }
    }

    /// The text of a string.
    pub fn string(&self) -> Option<String> {
        Some(self.constant()?.as_string()?.text())
    }
}

impl Datum {
    /// `(item ... . tail)`, with a tail that is a list joined on.
    pub fn dotted(items: Vec<Syntax>, tail: Option<Syntax>) -> Datum {
        let Some(tail) = tail else { return Datum::List(items.into(), None) };
        if items.is_empty() {
            return tail.datum.clone();
        }
        Datum::List(Items::joined(items, &tail, 0), tail.tail().cloned())
    }
}
