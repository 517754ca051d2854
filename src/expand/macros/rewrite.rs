//! Using a `syntax-rules` macro: matching a pattern, and filling in a template with fresh aliases.

use super::rules::{Pattern, Rules, Sequence, Template};
use crate::expand::scope::Scope;
use crate::expand::{Datum, Expander, Ident, Items, NODE_COST, Syntax, syntax_error};
use crate::fault::Result;
use crate::heap::{Kind, Value};
use crate::platform::deeper;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

#[derive(Clone)]
enum Match {
    One(Syntax),
    Many(Vec<Match>),
    /// The items of a list, which become a column only if a template does more than pass them on.
    Rest(Syntax, OnceCell<Vec<Match>>),
}

impl Match {
    fn column(&self) -> &[Match] {
        match self {
            Match::Many(column) => column,
            Match::Rest(list, column) => column.get_or_init(|| {
                list.items().into_iter().flat_map(Items::walk).cloned().map(Match::One).collect()
            }),
            Match::One(_) => unreachable!("the parser counts the ellipses"),
        }
    }
}

impl Expander<'_> {
    pub fn apply_rules(&mut self, rules: &Rules, form: &Syntax, scope: &Scope) -> Result<Syntax> {
        let arguments = form.after(1);
        for rule in &rules.rules {
            let mut matches = vec![Match::Many(Vec::new()); rule.variables];
            let mut using =
                Use { expander: self, rules, form, scope, aliases: FxHashMap::default() };
            if using.matches(&rule.pattern, &arguments, &mut matches)? {
                return using.fill_one(&rule.template, &mut matches.iter().collect::<Vec<_>>());
            }
        }
        let name = form.keyword();
        let mut fault =
            syntax_error(form, format!("this use of `{name}` matches none of its patterns"));
        let patterns = rules.rules.iter().take(4).map(|rule| {
            let (items, tail) = rule.source.parts();
            let shape = Datum::dotted([&form.parts().0[..1], &items[1..]].concat(), tail.cloned());
            self.host.show(&form.like(shape))
        });
        fault.help = patterns
            .reduce(|a, b| a + " or " + &b)
            .map(|patterns| format!("write it as {patterns}"));
        Err(fault)
    }
}

/// One use of a macro.
struct Use<'a, 'host> {
    expander: &'a mut Expander<'host>,
    rules: &'a Rules,
    form: &'a Syntax,
    scope: &'a Scope,
    aliases: FxHashMap<Ident, Ident>,
}

fn same_constant(a: Value, b: Value) -> bool {
    match a.kind().filter(|&kind| Some(kind) == b.kind()) {
        Some(Kind::String) => {
            a.as_string().map(|it| it.chars()) == b.as_string().map(|it| it.chars())
        }
        Some(Kind::Bytes) => a.as_bytes().map(|it| it.bytes()) == b.as_bytes().map(|it| it.bytes()),
        _ => crate::number::eqv(a, b),
    }
}

impl Use<'_, '_> {
    fn matches(&mut self, pattern: &Pattern, form: &Syntax, found: &mut [Match]) -> Result<bool> {
        self.expander.spend(2)?;
        match (pattern, &form.datum) {
            (Pattern::Anything, _) => Ok(true),
            (Pattern::Variable(index), _) => {
                found[*index] = Match::One(form.clone());
                Ok(true)
            }
            (Pattern::Rest(index), Datum::List(_, None)) => {
                found[*index] = Match::Rest(form.clone(), OnceCell::new());
                Ok(true)
            }
            (Pattern::Literal(literal), Datum::Ident(ident)) => {
                self.expander.same_meaning((literal, &self.rules.scope), (ident, self.scope))
            }
            (Pattern::Constant(expected), Datum::Constant(constant)) => Ok(expected
                .constant()
                .is_some_and(|expected| same_constant(expected, constant.get()))),
            (Pattern::Vector(sequence), Datum::Vector(items)) => {
                self.matches_all(sequence, items.iter(), items.len(), found)
            }
            (Pattern::List(sequence, None), Datum::List(items, None)) => {
                self.matches_all(sequence, items.walk(), items.len(), found)
            }
            (Pattern::List(sequence, Some(rest)), _) => {
                let len = form.items().map_or(0, Items::len);
                let taken = if sequence.repeated.is_some() { len } else { sequence.before.len() };
                let front = form.items().into_iter().flat_map(Items::walk);
                Ok(taken <= len
                    && self.matches_all(sequence, front, taken, found)?
                    && self.matches(rest, &form.after(taken), found)?)
            }
            _ => Ok(false),
        }
    }

    /// Whether the first `len` of `items` match `sequence`.
    fn matches_all<'form>(
        &mut self,
        sequence: &Sequence,
        mut items: impl Iterator<Item = &'form Syntax>,
        len: usize,
        found: &mut [Match],
    ) -> Result<bool> {
        let Sequence { before, repeated, after } = sequence;
        let spare = len.checked_sub(before.len() + after.len());
        let Some(spare) = spare.filter(|&spare| spare == 0 || repeated.is_some()) else {
            return Ok(false);
        };
        if !self.matches_each(before, &mut items, found)? {
            return Ok(false);
        }
        let Some((pattern, variables)) = repeated else { return Ok(true) };
        let mut columns = vec![Vec::new(); variables.len()];
        for item in items.by_ref().take(spare) {
            if !deeper(|| self.matches(pattern, item, found))? {
                return Ok(false);
            }
            for (column, index) in columns.iter_mut().zip(variables.clone()) {
                column.push(std::mem::replace(&mut found[index], Match::Many(Vec::new())));
            }
        }
        variables
            .clone()
            .zip(columns)
            .for_each(|(index, column)| found[index] = Match::Many(column));
        self.matches_each(after, &mut items, found)
    }

    fn matches_each(
        &mut self,
        patterns: &[Pattern],
        items: &mut dyn Iterator<Item = &Syntax>,
        found: &mut [Match],
    ) -> Result<bool> {
        for (pattern, item) in patterns.iter().zip(items) {
            if !deeper(|| self.matches(pattern, item, found))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `found` gives each variable's match, as far as the ellipses around it have narrowed it.
    fn fill_one(&mut self, template: &Template, found: &mut [&Match]) -> Result<Syntax> {
        Ok(self.fill_all(std::slice::from_ref(template), found)?.remove(0))
    }

    fn fill_all(&mut self, templates: &[Template], found: &mut [&Match]) -> Result<Vec<Syntax>> {
        let mut filled = Vec::with_capacity(templates.len());
        deeper(|| {
            templates.iter().try_for_each(|template| self.fill(template, found, &mut filled))
        })?;
        Ok(filled)
    }

    fn fill(
        &mut self,
        template: &Template,
        found: &mut [&Match],
        out: &mut Vec<Syntax>,
    ) -> Result<()> {
        let datum = match template {
            Template::Variable(index) => {
                let Match::One(form) = found[*index] else {
                    unreachable!("the parser counts the ellipses")
                };
                out.push(form.clone());
                return self.expander.spend(2);
            }
            Template::Repeat(inner, variables) => {
                return deeper(|| self.repeat(inner, variables, found, out));
            }
            Template::Name(ident) => {
                let alias = self
                    .aliases
                    .entry(ident.clone())
                    .or_insert_with(|| ident.alias(&self.rules.scope));
                Datum::Ident(alias.clone())
            }
            Template::Constant(constant) => constant.datum.clone(),
            Template::Vector(items) => Datum::Vector(self.fill_all(items, found)?),
            Template::List(items, None)
                if let [front @ .., Template::Repeat(last, variables)] = &items[..]
                    && let Template::Variable(_) = **last
                    && let Match::Rest(rest, _) = found[variables[0].0] =>
            {
                Datum::dotted(self.fill_all(front, found)?, Some(rest.clone()))
            }
            Template::List(items, tail) => {
                let items = self.fill_all(items, found)?;
                let tail = tail.as_ref().map(|tail| self.fill_one(tail, found)).transpose()?;
                if let (true, Some(tail)) = (items.is_empty(), &tail) {
                    out.push(tail.clone());
                    return Ok(());
                }
                Datum::dotted(items, tail)
            }
        };
        out.push(self.form.made(datum));
        self.expander.spend(NODE_COST)
    }

    fn repeat(
        &mut self,
        item: &Template,
        variables: &[(usize, usize)],
        found: &mut [&Match],
        out: &mut Vec<Syntax>,
    ) -> Result<()> {
        let columns: Vec<_> = variables.iter().map(|&(from, _)| found[from].column()).collect();
        if columns.iter().any(|column| column.len() != columns[0].len()) {
            return Err(syntax_error(
                self.form,
                "parts that repeat together have different lengths here",
            ));
        }
        for row in 0..columns[0].len() {
            variables.iter().zip(&columns).for_each(|(&(_, to), column)| found[to] = &column[row]);
            self.fill(item, found, out)?;
        }
        Ok(())
    }
}
