//! Bodies: finding their definitions, and turning `letrec*` into plain bindings.
//!
//! A procedure is made just before the first code that may call it. A variable becomes an
//! assigned one only if something that mentions it comes before its own definition.

use super::Action;
use super::definition::{Defined, parse_define};
use crate::expand::scope::{Binding, Scope};
use crate::expand::{Expander, Expr, ExprKind, Ident, Lambda, Syntax, Var, syntax_error};
use crate::fault::Result;
use crate::heap::Value;
use crate::platform::deeper;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A form of a body or of the top level, with its macros expanded far enough to tell which.
pub enum Item<V> {
    Definition(V, Defined),
    /// The form as written, and as expanded so far.
    Expression(Syntax, Syntax),
}

impl Expander<'_> {
    /// Finds the definitions among `forms`, and has `declare` bind each name as it is found.
    pub fn scan<V>(
        &mut self,
        forms: &[Syntax],
        scope: &Scope,
        declare: &mut dyn FnMut(&mut Self, &Ident) -> Result<V>,
        items: &mut Vec<Item<V>>,
    ) -> Result<()> {
        forms.iter().try_for_each(|written| {
            self.descend(written, |this| {
                let (form, keyword) = this.expand_head(written, scope)?;
                match keyword.map(|keyword| (keyword, &keyword.action)) {
                    Some((keyword, Action::Splice(splice))) => {
                        this.including(|this| {
                            let forms = this.special(keyword, |this| splice(this, &form, scope))?;
                            this.scan(&forms, scope, declare, items)
                        })?;
                    }
                    Some((keyword, Action::Define)) => {
                        let defined = this.special(keyword, |this| parse_define(this, &form))?;
                        items.push(Item::Definition(declare(this, defined.ident())?, defined));
                    }
                    Some((keyword, Action::Declare(declare))) => {
                        this.special(keyword, |this| declare(this, &form, scope))?;
                    }
                    _ => items.push(Item::Expression(written.clone(), form)),
                }
                Ok(())
            })
            .or_else(|fault| self.host.recover(written, fault))
        })
    }

    /// The rest of the expansion of an `Item::Expression`.
    pub fn scanned(&mut self, written: Syntax, form: &Syntax, scope: &Scope) -> Result<Expr> {
        let mut expr = self.expr(form, scope)?;
        expr.written = Some(written);
        Ok(expr)
    }

    /// The body of `owner`: definitions and expressions, in any order.
    pub fn body(&mut self, forms: &[Syntax], owner: &Syntax, scope: &Scope) -> Result<Expr> {
        let (scope, mut scanned) = (scope.nest(), Vec::new());
        // A second definition of a name assigns the first, as it would at top level.
        let mut declare = |_: &mut Self, ident: &Ident| {
            let Scope::Local(rib) = &scope else { unreachable!("a nested scope is local") };
            if let Some(Binding::Local(var)) = rib.table.borrow().get(ident) {
                return Ok((var.clone(), false));
            }
            let var = Var::new(ident);
            scope.bind(ident, Binding::Local(var.clone()));
            Ok((var, true))
        };
        self.scan(forms, &scope, &mut declare, &mut scanned)?;
        if forms.is_empty() {
            return Err(
                syntax_error(owner, "this body is empty").help("it needs at least one expression")
            );
        }
        let mut items = Vec::new();
        for item in scanned {
            items.push(match item {
                Item::Expression(written, form) => (None, self.scanned(written, &form, &scope)?),
                Item::Definition((var, first), defined) => {
                    let value = self.defined_value(&defined, &scope)?;
                    if first {
                        (Some(var), value)
                    } else {
                        (None, Expr::assign(&var, value, &defined.form))
                    }
                }
            });
        }
        if items.last().is_none_or(|(var, _)| var.is_some()) {
            items.push((None, Expr::unspecified(owner)));
        }
        Ok(arrange(items, owner))
    }
}

pub enum Step {
    Run(Expr),
    Bind(Vec<(Rc<Var>, Expr)>),
    Fix(Vec<(Rc<Var>, Rc<Lambda>)>),
}

/// `steps`, each in the scope of those before it, and then `last`.
pub fn nest(steps: Vec<Step>, last: Expr, form: &Syntax) -> Expr {
    let sequence = |mut reversed: Vec<Expr>| {
        reversed.reverse();
        reversed.shrink_to_fit();
        Expr::sequence(reversed, form)
    };
    sequence(steps.into_iter().rfold(vec![last], |mut rest, step| match step {
        Step::Run(expr) => {
            rest.push(expr);
            rest
        }
        Step::Bind(bindings) if bindings.is_empty() => rest,
        Step::Bind(bindings) => vec![Expr::bind(bindings, sequence(rest), form)],
        Step::Fix(group) => vec![Expr::fix(group, sequence(rest), form)],
    }))
}

type Index = FxHashMap<*const Var, usize>;

pub fn index_of<'a>(vars: impl Iterator<Item = Option<&'a Rc<Var>>>) -> Index {
    vars.enumerate().filter_map(|(position, var)| Some((Rc::as_ptr(var?), position))).collect()
}

/// The positions of the indexed variables that `expr` mentions.
pub fn references(expr: &Expr, index: &Index) -> Vec<usize> {
    fn walk(expr: &Expr, index: &Index, found: &mut Vec<usize>) {
        found.extend(expr.var().and_then(|var| index.get(&Rc::as_ptr(var))));
        expr.each_child(|child| walk(child, index, found));
    }
    let mut found = Vec::new();
    if !index.is_empty() {
        walk(expr, index, &mut found);
    }
    found
}

/// Tarjan's search for the groups of procedures that call each other.
struct Arranger {
    references: Vec<Vec<usize>>,
    /// The procedures not made yet.
    procedures: Vec<Option<(Rc<Var>, Rc<Lambda>)>>,
    /// The procedures being searched, and each one's place among them.
    path: Vec<usize>,
    place: Vec<Option<usize>>,
    mentioned: Vec<bool>,
    steps: Vec<Step>,
}

impl Arranger {
    /// Makes what `item` mentions, and returns the lowest place on the path that it reaches.
    fn prepare(&mut self, item: usize) -> usize {
        let references = std::mem::take(&mut self.references[item]);
        deeper(|| references.into_iter().map(|other| self.make(other)).min().unwrap_or(usize::MAX))
    }

    fn make(&mut self, item: usize) -> usize {
        self.mentioned[item] = true;
        match (&self.procedures[item], self.place[item]) {
            (None, _) => return usize::MAX,
            (_, Some(place)) => return place,
            _ => {}
        }
        let place = self.path.len();
        self.place[item] = Some(place);
        self.path.push(item);
        let lowest = self.prepare(item);
        if lowest < place {
            return lowest;
        }
        let group = self.path.drain(place..).filter_map(|member| self.procedures[member].take());
        self.steps.push(Step::Fix(group.collect()));
        usize::MAX
    }
}

/// A `letrec*` of `items`, where one without a variable is run for effect, or last for its value.
pub fn arrange(items: Vec<(Option<Rc<Var>>, Expr)>, form: &Syntax) -> Expr {
    if items.iter().all(|(var, _)| var.is_none()) {
        return Expr::sequence(items.into_iter().map(|(_, step)| step).collect(), form);
    }
    let items: Vec<_> = items.into_iter().flat_map(super::search::lift_mentions).collect();
    let index = index_of(items.iter().map(|(var, _)| var.as_ref()));
    let procedure = |(var, init): &(Option<Rc<Var>>, Expr)| match (var, &init.kind) {
        (Some(var), ExprKind::Lambda(lambda)) if !var.assigned.get() => {
            Some((var.clone(), lambda.clone()))
        }
        _ => None,
    };
    let mut arranger = Arranger {
        references: items.iter().map(|(_, init)| references(init, &index)).collect(),
        procedures: items.iter().map(procedure).collect(),
        path: Vec::new(),
        place: vec![None; items.len()],
        mentioned: vec![false; items.len()],
        steps: Vec::new(),
    };
    let (mut early, count) = (Vec::new(), items.len());
    for (position, item) in items.into_iter().enumerate() {
        if procedure(&item).is_some() {
            continue;
        }
        arranger.prepare(position);
        let step = match item {
            (None, last) if position + 1 == count => {
                (0..count).for_each(|unused| _ = arranger.make(unused));
                arranger.steps.insert(0, Step::Bind(early));
                return nest(arranger.steps, last, form);
            }
            (None, expr) => Step::Run(expr),
            (Some(var), init) if arranger.mentioned[position] => {
                init.give_name(var.name.symbol());
                early.push((var.clone(), Expr::immediate(Value::ABSENT, form)));
                Step::Run(Expr::assign(&var, init, form))
            }
            (Some(var), init) => Step::Bind(vec![(var, init)]),
        };
        arranger.steps.push(step);
    }
    unreachable!("the last item is an expression")
}
