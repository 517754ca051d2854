//! `define-macro`: macros whose bodies are Scheme procedures on plain lists and symbols.

use crate::expand::convert::{Exporter, Importer, Origins, Shown};
use crate::expand::forms::definition::parse_define;
use crate::expand::scope::{Binding, Macro, Scope};
use crate::expand::{Datum, Expander, Expr, Ident, NODE_COST, Syntax, syntax_error};
use crate::fault::{Cause, Result};
use crate::heap::{Kind, Root, Value};
use crate::platform::deeper;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub fn define_macro(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<()> {
    let defined = parse_define(it, form)?;
    // The body runs before any local variable exists.
    let procedure = it.defined_value(&defined, &Scope::Top(scope.env().clone()))?;
    let procedure = it.host.evaluate(procedure)?;
    let transformer = Macro::Procedure(it.host.heap().root(procedure));
    it.bind_macro(&defined.name, Binding::Macro(Rc::new(transformer)), scope)
}

pub fn define_for_syntax(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<()> {
    let defined = parse_define(it, form)?;
    let global = it.declare_global(defined.ident(), scope.env())?;
    let value = it.defined_value(&defined, &Scope::Top(scope.env().clone()))?;
    it.host.evaluate(Expr::define(global, value, form)).map(drop)
}

/// The pieces that a macro was given, where they are after its run.
struct Given {
    spans: FxHashMap<Value, Span>,
    idents: FxHashMap<Value, Ident>,
}

impl Origins for Given {
    fn span_of_car(&self, pair: Value) -> Option<Span> {
        self.spans.get(&pair).cloned()
    }

    fn ident(&self, symbol: Value) -> Option<Ident> {
        self.idents.get(&symbol).cloned()
    }
}

impl Expander<'_> {
    pub fn apply_procedure(&mut self, procedure: &Root, form: &Syntax) -> Result<Syntax> {
        if form.tail().is_some() {
            return Err(syntax_error(form, "a macro's use cannot have a dot in it"));
        }
        let operands = form.after(1);
        let mut names = Vec::new();
        self.collect_names(&operands, &mut names)?;
        let (plain, aliases): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| matches!(name, Ident::Plain(_)));

        let heap = self.host.heap();
        let (mut shown, mut idents) = (Shown::default(), FxHashMap::default());
        for name in plain.into_iter().chain(aliases) {
            shown.symbols.entry(name.clone()).or_insert_with(|| {
                let plain = name.symbol().value();
                let symbol =
                    if idents.contains_key(&plain) { heap.uninterned(name.name()) } else { plain };
                idents.insert(symbol, name);
                symbol
            });
        }
        let args = Exporter { heap, budget: &mut self.budget, shown: Some(&mut shown) }
            .value(&operands)?;
        let (mut kept, spans): (Vec<Value>, Vec<Span>) = shown.pairs.into_iter().unzip();
        kept.extend(idents.keys());
        let kept = heap.object(Kind::Vector, &kept)?;
        let kept = heap.root(kept.into());

        let made = form.made(Datum::List(Default::default(), None));
        let result = self.host.apply(procedure.get(), &args.items().collect::<Vec<_>>());
        let result = result.map_err(|fault| match (&fault.span, &form.span, form.head()) {
            (Some(_), Some(span), Some(name))
                if !matches!(fault.cause, Cause::Exit(_)) && fault.notes.len() < 2 =>
            {
                fault.note(
                    span.clone(),
                    format!("while the macro `{}` was expanding this", name.name()),
                )
            }
            _ => fault,
        })?;

        let pairs = kept.get().object().as_slice();
        let origins = &Given { spans: pairs.iter().copied().zip(spans).collect(), idents };
        let span =
            pairs.iter().find(|pair| pair.as_pair().is_some_and(|pair| pair.car() == result));
        let span = span.filter(|_| result.is_pair()).and_then(|&pair| origins.span_of_car(pair));
        let (heap, budget) = (self.host.heap(), &mut self.budget);
        Importer { heap, budget, origins, blame: &made, literal: None, names: Default::default() }
            .syntax(result, span, 0)
    }

    fn collect_names(&mut self, form: &Syntax, names: &mut Vec<Ident>) -> Result<()> {
        self.spend(NODE_COST / 4)?;
        match &form.datum {
            Datum::Ident(ident) => names.push(ident.clone()),
            Datum::List(items, tail) => {
                deeper(|| {
                    items.iter().chain(tail).try_for_each(|item| self.collect_names(item, names))
                })?;
            }
            Datum::Vector(_) | Datum::Constant(_) => {}
        }
        Ok(())
    }
}
