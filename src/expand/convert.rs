//! Between heap values and syntax: for the reader, `eval`, `quote` and `define-macro`.

use super::syntax::{Constant, Datum, Ident, Node, Syntax};
use super::{Budget, MAX_DEPTH, NODE_COST, too_deep};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Kind, Value};
use crate::platform::deeper;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A literal that is larger or deeper than this, or circular, stays one opaque constant.
const LITERAL_NODES: usize = 100_000;
const LITERAL_DEPTH: usize = 1000;

/// What is known of where a value's pieces came from.
pub(super) trait Origins {
    fn span_of_car(&self, pair: Value) -> Option<Span>;

    fn ident(&self, _symbol: Value) -> Option<Ident> {
        None
    }
}

impl Origins for () {
    fn span_of_car(&self, _: Value) -> Option<Span> {
        None
    }
}

impl Origins for crate::reader::Datum {
    fn span_of_car(&self, pair: Value) -> Option<Span> {
        let range = self.spans.get(&pair)?;
        Some(Span::new(&self.span.source, range.start as usize..range.end as usize))
    }
}

pub(super) struct Importer<'a> {
    pub heap: &'a mut Heap,
    pub budget: &'a mut Budget,
    pub origins: &'a dyn Origins,
    /// The form that a piece of unknown origin is blamed on.
    pub blame: &'a Syntax,
    /// Inside a literal, the nodes that it may still take.
    pub literal: Option<usize>,
    /// The names of unknown origin so far. One node serves all uses of each.
    pub names: FxHashMap<Value, Syntax>,
}

impl Importer<'_> {
    pub fn syntax(&mut self, value: Value, span: Option<Span>, depth: usize) -> Result<Syntax> {
        if value.as_vector().is_some() {
            return self.quoted(value, span, depth);
        }
        let datum = self.datum(value, depth).map_err(|fault| fault.at(span.clone()))?;
        if span.is_some() || !value.is_symbol() {
            return Ok(self.node(datum, span, None));
        }
        let known = self.names.get(&value).cloned();
        Ok(known.unwrap_or_else(|| {
            let node = self.node(datum, None, None);
            self.names.insert(value, node.clone());
            node
        }))
    }

    fn node(&mut self, datum: Datum, span: Option<Span>, original: Option<Value>) -> Syntax {
        let original = original.map(|value| self.heap.root(value));
        let made_by = if span.is_none() { self.blame.made_by.clone() } else { None };
        let span = span.or_else(|| self.blame.span.clone());
        Syntax(Rc::new(Node { datum, span, made_by, original }))
    }

    fn quoted(&mut self, value: Value, span: Option<Span>, depth: usize) -> Result<Syntax> {
        let datum = if self.literal.is_some() {
            self.datum(value, depth)?
        } else {
            self.literal = Some(LITERAL_NODES);
            let opened = self.datum(value, MAX_DEPTH - LITERAL_DEPTH);
            self.literal = None;
            match opened {
                Err(fault) if !matches!(fault.cause, Cause::Limit(_)) => {
                    Datum::Constant(Constant::new(self.heap, value))
                }
                opened => opened?,
            }
        };
        Ok(self.node(datum, span, value.is_pointer().then_some(value)))
    }

    fn datum(&mut self, value: Value, depth: usize) -> Result<Datum> {
        self.budget.spend(self.heap, NODE_COST)?;
        if depth > MAX_DEPTH || self.literal == Some(0) {
            return Err(too_deep());
        }
        self.literal = self.literal.map(|left| left - 1);
        if let Some(symbol) = self.heap.as_symbol(value) {
            let known = self.origins.ident(value);
            return Ok(Datum::Ident(known.unwrap_or_else(|| Ident::Plain(symbol.clone()))));
        }
        if let Some(vector) = value.as_vector() {
            let items = vector.as_slice().iter();
            let items = deeper(|| items.map(|&item| self.syntax(item, None, depth + 1)).collect());
            return Result::map(items, Datum::Vector);
        }
        if value.is_pair() || value.is_nil() {
            return deeper(|| self.list(value, depth + 1));
        }
        Ok(Datum::Constant(Constant::new(self.heap, value)))
    }

    fn list(&mut self, mut rest: Value, depth: usize) -> Result<Datum> {
        let (mut items, mut landmark) = (Vec::<Syntax>::new(), rest);
        while let Some(pair) = rest.as_pair() {
            let span = self.origins.span_of_car(rest);
            let quoted =
                matches!(&items[..], [head] if head.ident().is_some_and(|it| it.name() == "quote"));
            let convert = if quoted { Self::quoted } else { Self::syntax };
            items.push(convert(self, pair.car(), span, depth)?);
            rest = pair.cdr();
            if rest == landmark {
                return Err(Fault::of(Cause::Syntax, "code cannot be a circular list")
                    .help("circular data needs a quote in front"));
            }
            if items.len().is_power_of_two() {
                landmark = rest;
            }
        }
        let tail = (!rest.is_nil()).then(|| self.syntax(rest, None, depth)).transpose()?;
        Ok(Datum::List(items.into(), tail))
    }
}

/// What a `define-macro` body was shown, so that the pieces that it passes through keep their
/// spans and their hygiene.
#[derive(Default)]
pub(super) struct Shown {
    /// Each pair made, with the span of its car.
    pub pairs: Vec<(Value, Span)>,
    /// Each name is shown as its plain symbol, unless another name of that spelling is too.
    pub symbols: FxHashMap<Ident, Value>,
}

pub(super) struct Exporter<'a> {
    pub heap: &'a mut Heap,
    pub budget: &'a mut Budget,
    pub shown: Option<&'a mut Shown>,
}

impl Exporter<'_> {
    pub fn value(&mut self, syntax: &Syntax) -> Result<Value> {
        self.budget.spend(self.heap, NODE_COST)?;
        if let Some(original) = &syntax.original {
            return Ok(original.get());
        }
        deeper(|| match &syntax.datum {
            Datum::Constant(constant) => Ok(constant.get()),
            Datum::Ident(ident) => {
                let stand_in = self.shown.as_ref().and_then(|shown| shown.symbols.get(ident));
                Ok(stand_in.copied().unwrap_or(ident.symbol().value()))
            }
            Datum::Vector(items) => {
                let items =
                    items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>>>()?;
                Ok(self.heap.object(Kind::Vector, &items)?.into())
            }
            Datum::List(items, tail) => {
                let mut list = tail.as_ref().map_or(Ok(Value::NIL), |tail| self.value(tail))?;
                for item in items.iter().rev() {
                    let car = self.value(item)?;
                    list = self.heap.cons(car, list);
                    if let (Some(shown), Some(span)) = (&mut self.shown, &item.span) {
                        shown.pairs.push((list, span.clone()));
                    }
                }
                Ok(list)
            }
        })
    }
}

impl Syntax {
    /// The datum that quoting this gives.
    pub fn to_value(&self, heap: &mut Heap) -> Result<Value> {
        Exporter { budget: &mut Budget::new(heap), heap, shown: None }.value(self)
    }

    /// `value` as code, all of it placed at `span`.
    pub fn from_value(heap: &mut Heap, value: Value, span: Option<Span>) -> Result<Syntax> {
        Syntax::import(heap, value, span, &())
    }

    pub fn from_datum(heap: &mut Heap, datum: &crate::reader::Datum) -> Result<Syntax> {
        Syntax::import(heap, datum.value, Some(datum.span.clone()), datum)
    }

    fn import(
        heap: &mut Heap,
        value: Value,
        span: Option<Span>,
        origins: &dyn Origins,
    ) -> Result<Syntax> {
        let blame = &Syntax::at(span.clone());
        let budget = &mut Budget::new(heap);
        Importer { heap, budget, origins, blame, literal: None, names: Default::default() }
            .syntax(value, span, 0)
    }
}
