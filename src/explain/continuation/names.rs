//! The variables of one frame's code: which of them need binding, and what each is called.
//!
//! The user's source is shown as written. Only a variable whose binding is made up here, or that a
//! macro made, is ever renamed, and only if it would capture another name.

use super::frame::Waiting;
use super::term::{Name, Term};
use crate::expand::{Datum, Expr, ExprKind, Ident, Syntax, Var};
use crate::heap::Ref;
use crate::platform::deeper;
use crate::sorting::sort_by_key;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

#[derive(Default)]
pub struct Names<'a> {
    /// The variables that the code mentions and does not bind, in the order of their first mention.
    pub free: Vec<&'a Var>,
    is_free: FxHashSet<Ref<Var>>,
    /// The variables that the code being made has bound so far.
    pub bound: FxHashSet<Ref<Var>>,
    of_var: FxHashMap<Ref<Var>, Rc<Name<'a>>>,
    /// The names that must differ from each other, and whether a macro made each.
    claimed: Vec<(Rc<Name<'a>>, bool)>,
    /// How the user's own variables are spelt.
    spellings: FxHashSet<&'a str>,
    /// What to show for the places in the source that mention a variable from outside it.
    references: FxHashMap<Ref<Datum>, Term<'a>>,
    /// The variables that a macro made, and that the source binds.
    aliases: FxHashMap<&'a Ident, &'a Var>,
    /// The expression that a survey is to pass over.
    hole: Option<Ref<Expr>>,
}

fn is_alias(var: &Var) -> bool {
    matches!(var.name, Ident::Alias(_))
}

impl<'a> Names<'a> {
    /// A name for `var` that no other variable of the frame has.
    pub fn claim(&mut self, var: &'a Var) -> Term<'a> {
        let name = self.of_var.entry(Ref::to(var)).or_insert_with(|| {
            let name = Rc::new(Name {
                symbol: var.name.symbol(),
                number: Cell::new(0),
                value: OnceCell::new(),
            });
            self.claimed.push((name.clone(), is_alias(var)));
            name
        });
        Term::Name(name.clone())
    }

    /// Has `value` shown for each mention of `var`.
    pub fn substitute(&self, var: &Var, value: Term<'a>) {
        _ = self.of_var[&Ref::to(var)].value.set(value);
    }

    /// The name of `var` where a `lambda` binds it.
    pub fn parameter(&mut self, var: &'a Var) -> Term<'a> {
        self.bound.insert(Ref::to(var));
        self.mention(var)
    }

    /// The name of `var` where a `define` binds it.
    pub fn definition(&mut self, var: &'a Var) -> Term<'a> {
        self.bound.insert(Ref::to(var));
        self.claim(var)
    }

    pub fn mention(&mut self, var: &'a Var) -> Term<'a> {
        let is_bound = self.bound.contains(&Ref::to(var));
        if !is_bound && self.is_free.insert(Ref::to(var)) {
            self.free.push(var);
        }
        if is_bound && !is_alias(var) && !self.of_var.contains_key(&Ref::to(var)) {
            self.spellings.insert(var.name.name());
            return Term::Value(var.name.symbol().value());
        }
        self.claim(var)
    }

    /// Numbers the names that would capture another, or something that `is_global`.
    pub fn settle(&mut self, is_global: impl Fn(&str) -> bool) {
        let mut uses = FxHashMap::<&str, usize>::default();
        sort_by_key(&mut self.claimed, |(_, is_alias)| *is_alias);
        for (name, is_alias) in self.claimed.iter().filter(|it| it.0.value.get().is_none()) {
            let spelling = name.symbol.name();
            let is_taken = is_global(spelling) || (*is_alias && self.spellings.contains(spelling));
            let next = uses.entry(spelling).or_insert(usize::from(is_taken));
            name.number.set(*next);
            *next += 1;
        }
    }

    fn shadow(&mut self, var: &'a Var, inside: &mut FxHashSet<Ref<Var>>) {
        inside.insert(Ref::to(var));
        if is_alias(var) {
            self.aliases.insert(&var.name, var);
        } else {
            self.spellings.insert(var.name.name());
        }
    }

    /// `source` as it is written, once its expressions have been surveyed.
    pub fn verbatim(&mut self, source: &'a Syntax) -> Term<'a> {
        if let Some(reference) = self.references.get(&Ref::to(&source.datum)) {
            return reference.clone();
        }
        match &source.datum {
            Datum::Ident(ident) => match self.aliases.get(ident) {
                Some(var) => self.claim(var),
                None => Term::Value(ident.symbol().value()),
            },
            Datum::Constant(constant) => Term::Value(constant.get()),
            Datum::Vector(items) => Term::Vector(self.each_verbatim(items)),
            Datum::List(items, tail) => {
                let mut items = self.each_verbatim(items);
                items.extend(tail.iter().flat_map(|tail| [Term::Word("."), self.verbatim(tail)]));
                Term::List(items)
            }
        }
    }

    pub fn each_verbatim(&mut self, sources: &'a [Syntax]) -> Vec<Term<'a>> {
        deeper(|| sources.iter().map(|source| self.verbatim(source)).collect())
    }
}

impl<'a> Waiting<'a, '_> {
    /// Notes what `exprs` mention, before their source is shown. That source also binds `vars`.
    pub fn survey(
        &mut self,
        vars: impl IntoIterator<Item = &'a Rc<Var>>,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) {
        let mut inside = FxHashSet::default();
        self.names.references.clear();
        vars.into_iter().for_each(|var| self.names.shadow(var, &mut inside));
        exprs.into_iter().for_each(|expr| self.visit(expr, &mut inside));
    }

    /// The same for `expr` less its part `hole`, whose source `form` is to be shown as the hole.
    pub fn survey_around(&mut self, expr: &'a Expr, hole: &Expr, form: &Syntax) {
        self.names.hole = Some(Ref::to(hole));
        self.survey([], [expr]);
        self.names.hole = None;
        self.names.references.insert(Ref::to(&form.datum), Term::Hole);
    }

    fn visit(&mut self, expr: &'a Expr, inside: &mut FxHashSet<Ref<Var>>) {
        if self.names.hole == Some(Ref::to(expr)) {
            return;
        }
        let is_call = matches!(expr.kind, ExprKind::Call(_));
        let form = expr.written.as_ref().filter(|form| !(is_call && form.is(&expr.source)));
        if let Some(keyword) = form.and_then(Syntax::head) {
            self.shared.global(keyword.symbol());
        }
        let mut lambdas: Vec<_> = expr.clauses().iter().collect();
        match &expr.kind {
            ExprKind::Global(global) | ExprKind::SetGlobal(global, ..) => {
                self.shared.global(&global.name);
            }
            ExprKind::Local(var) | ExprKind::SetLocal(var, ..)
                if !inside.contains(&Ref::to(var)) =>
            {
                let name = self.names.mention(var);
                let place = expr.source.parts().0.get(1).unwrap_or(&expr.source);
                if place.ident() == Some(&var.name) {
                    self.names.references.insert(Ref::to(&place.datum), name);
                }
            }
            // A name of an `amb-let` is really a call.
            ExprKind::Call(parts) if expr.source.ident().is_some() => {
                if let Some(getter) = parts[0].var().filter(|it| !inside.contains(&Ref::to(it))) {
                    let name = self.names.mention(getter);
                    self.names.references.insert(Ref::to(&expr.source.datum), name);
                }
            }
            ExprKind::Let(bindings, _) => {
                bindings.iter().for_each(|(var, _)| self.names.shadow(var, inside));
            }
            ExprKind::Fix(group, _) => {
                group.iter().for_each(|(var, _)| self.names.shadow(var, inside));
                lambdas.extend(group.iter().map(|(_, lambda)| lambda));
            }
            _ => {}
        }
        for var in lambdas.into_iter().flat_map(|lambda| &lambda.parameters) {
            self.names.shadow(var, inside);
        }
        expr.each_child(|child| self.visit(child, inside));
    }
}
