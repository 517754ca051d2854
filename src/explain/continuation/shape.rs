//! Derived forms keep their shape: the hole is put in the user's source, less what has been run.

use super::frame::{Step, Waiting};
use super::term::{HOLE_DEPTH, Term, form, headed};
use crate::expand::{Expr, ExprKind, Syntax, Var};
use crate::heap::{Kind, Object};
use std::rc::Rc;

/// These hand their frame over to the procedure that they are given.
const FORWARDERS: [&str; 4] = ["apply", "call-with-current-continuation", "call/cc", "eval"];

/// A macro use is looked for this many steps out from the hole.
const MACRO_STEPS: usize = 8;

/// The built-in procedure that `expr` calls, and its operands.
fn builtin_call(expr: &Expr) -> Option<(&'static str, &[Expr])> {
    let ExprKind::Call(parts) = &expr.kind else { return None };
    let ExprKind::Global(global) = &parts[0].kind else { return None };
    Some((global.builtin.get()?, &parts[1..]))
}

/// Whether `expr` only takes values apart: those of an init of a `let-values`, or those that a
/// `#lang` prints.
pub fn only_spreads(expr: &Expr) -> bool {
    expr.is_plumbing && expr.operator().is_some()
}

/// The start of the user's call of the library, such as `map f`, if `call` is one.
pub fn library_call<'a>(call: &Expr) -> Option<Vec<Term<'a>>> {
    builtin_call(call).filter(|(name, _)| !FORWARDERS.contains(name))?;
    let written = call.written.as_ref().unwrap_or(&call.source);
    let names = written.parts().0.iter().take(2).map_while(Syntax::ident);
    let names: Vec<_> = names.map(|it| Term::Value(it.symbol().value())).collect();
    if written.head().is_some_and(|it| !it.name().starts_with('%')) {
        return Some(names);
    }
    Some(vec![Term::Value(written.made_by.as_ref()?.value())])
}

/// The position of the one of `forms` that has `target` as its `part`.
fn position(forms: &[Syntax], target: &Syntax, part: Option<usize>) -> Option<usize> {
    let holds = |form: &Syntax| {
        part.map_or(Some(form), |part| form.parts().0.get(part)).is_some_and(|it| it.is(target))
    };
    let first = forms.iter().position(holds)?;
    (!forms[first + 1..].iter().any(holds)).then_some(first)
}

fn contains(form: &Syntax, target: &Syntax, depth: usize) -> bool {
    let items = form.list().filter(|_| depth > 0).unwrap_or_default();
    items.iter().any(|item| item.is(target) || contains(item, target, depth - 1))
}

/// Whether `expr` has a copy of `hole`, which is written as `form`, besides that one.
fn repeats(expr: &Expr, hole: &Expr, form: &Syntax) -> bool {
    if std::ptr::eq(expr, hole) {
        return false;
    }
    let is_assignment = matches!(expr.kind, ExprKind::SetLocal(..) | ExprKind::SetGlobal(..));
    let assigned = expr.source.parts().0.get(1).filter(|_| is_assignment);
    let mut found = expr.written.iter().chain([&expr.source]).chain(assigned).any(|it| it.is(form));
    expr.each_child(|child| found = found || repeats(child, hole, form));
    found
}

fn bound_by(expr: &Expr) -> impl Iterator<Item = &Rc<Var>> {
    let bindings = if let ExprKind::Let(bindings, _) = &expr.kind { &bindings[..] } else { &[] };
    bindings.iter().map(|(var, _)| var)
}

impl<'a> Waiting<'a, '_> {
    /// The macro use or quasiquote that starts by evaluating the hole, and how many `steps` it covers.
    pub fn in_macro_use(&mut self, steps: &[Step<'a>]) -> Option<(Term<'a>, usize)> {
        let hole = steps.first().filter(|step| !step.is_tail()).map(|it| it.parts[it.index])?;
        let form = hole.written.as_ref()?;
        let untouched = steps.iter().take(MACRO_STEPS).take_while(|step| step.is_untouched());
        let (expr, written, count) =
            untouched.zip(1..).find_map(|(&Step { expr, .. }, count)| {
                let written = expr.written.as_ref().filter(|it| !it.is(&expr.source))?;
                let stands = contains(written, form, HOLE_DEPTH) && !repeats(expr, hole, form);
                stands.then_some((expr, written, count))
            })?;
        self.survey_around(expr, hole, form);
        Some((self.names.verbatim(written), count))
    }

    /// `step` in the form that the user wrote, if it is the test or an init of one.
    pub fn as_written(&mut self, step: &Step<'a>, outer: &[Step<'a>]) -> Option<Term<'a>> {
        let Step { expr, ref parts, index } = *step;
        let [head, operands @ ..] = expr.source.list()? else { return None };
        let hole = match builtin_call(parts[index]) {
            Some((_, [init, ..])) if only_spreads(parts[index]) => init.written.as_ref()?,
            _ => parts[index].written.as_ref()?,
        };
        let keyword = head.ident().map_or("", |it| it.name());
        let is_let = matches!(expr.kind, ExprKind::Let(..));
        let rest = match (keyword, &expr.kind) {
            ("let" | "do", ExprKind::Call(_)) if parts[0].written.is_none() => {
                self.bindings(step, outer, operands, hole)?
            }
            (_, ExprKind::Call(_) | ExprKind::Sequence(_)) => return None,
            ("let" | "let*" | "let-values" | "let*-values", _) if is_let => {
                self.bindings(step, outer, operands, hole)?
            }
            ("and" | "or" | "if" | "when" | "unless" | "case", _) => {
                let later = &operands[position(operands, hole, None)? + 1..];
                self.survey_rest(step);
                [Term::Hole].into_iter().chain(self.names.each_verbatim(later)).collect()
            }
            ("cond", _) => {
                let clauses = &operands[position(operands, hole, Some(0))?..];
                self.survey_rest(step);
                let clause = headed(Term::Hole, self.names.each_verbatim(&clauses[0].list()?[1..]));
                [clause].into_iter().chain(self.names.each_verbatim(&clauses[1..])).collect()
            }
            // `((lambda (x) body) init)`.
            ("", _) if is_let && position(operands, hole, None) == Some(index) => {
                let (body, inits) = parts.split_last()?;
                let inits = self.around(inits, Some(index));
                self.survey(bound_by(expr), [*body]);
                return Some(headed(self.names.verbatim(head), inits));
            }
            _ => return None,
        };
        Some(headed(self.shared.global(head.ident()?.symbol()), rest))
    }

    fn survey_rest(&mut self, step: &Step<'a>) {
        self.survey(bound_by(step.expr), step.parts[step.index + 1..].iter().copied());
    }

    /// The `operands` of a `let` of any kind or a `do`, where `hole` is one of the inits.
    fn bindings(
        &mut self,
        step: &Step<'a>,
        outer: &[Step<'a>],
        operands: &'a [Syntax],
        hole: &Syntax,
    ) -> Option<Vec<Term<'a>>> {
        let Step { expr, ref parts, index } = *step;
        let (name, operands) = operands.split_at(usize::from(operands[0].ident().is_some()));
        let bindings = operands[0].list()?;
        let current = position(bindings, hole, Some(1))?;
        let later = parts[index + 1..].iter().copied();
        let mut inits;
        if let ExprKind::Fix(group, _) = &outer.first().map_or(expr, |it| it.expr).kind
            && let (ExprKind::Call(_), [(looping, lambda)]) = (&expr.kind, &group[..])
        {
            self.open_closure(self.value_of(looping), lambda);
            inits = self.around(&parts[1..=index], Some(current));
            self.survey(lambda.parameters.iter().chain([looping]), later.chain([&lambda.body]));
        } else if expr.source.head()?.name() == "let-values" {
            let mut spreads: Vec<_> =
                outer[..current].iter().flat_map(|step| bound_by(step.expr)).collect();
            spreads.reverse();
            let values = spreads.iter().zip(bindings).map(|(var, it)| self.spread(var, it));
            inits = values.chain([Term::Hole]).collect();
            self.survey(spreads.into_iter().chain(bound_by(expr)), later);
        } else if let ExprKind::Let(..) = expr.kind {
            inits = self.around(&parts[..=index], Some(index));
            self.survey_rest(step);
        } else {
            return None;
        }
        // A `let*` has bound the names before the hole, so it shows none of their inits.
        let shown = &bindings[current + 1 - inits.len()..];
        let mut shown = self.names.each_verbatim(shown);
        for (binding, init) in shown.iter_mut().zip(inits.drain(..)) {
            if let Term::List(parts) = binding {
                parts[1] = init;
            }
        }
        let (name, body) =
            (self.names.each_verbatim(name), self.names.each_verbatim(&operands[1..]));
        Some(name.into_iter().chain([Term::List(shown)]).chain(body).collect())
    }

    /// The values that `var` holds for one `binding` of a `let-values`, as a call of `values`.
    fn spread(&mut self, var: &Var, binding: &Syntax) -> Term<'a> {
        let (names, rest) = binding.parts().0[0].parts();
        let held = self
            .value_of(var)
            .and_then(|it| it.as_object(Kind::Values).or(it.as_object(Kind::Internal)));
        let field = |index: usize| held.map(Object::as_slice).and_then(|it| it.get(index).copied());
        let mut values: Vec<_> = (0..names.len()).map(field).collect();
        let more = rest.and(field(names.len())).filter(|list| list.list_len().is_some());
        values.extend(more.into_iter().flat_map(|list| list.items()).map(Some));
        self.shared.globals.insert("values".into());
        form("values", values.into_iter().map(|value| self.expression(value)))
    }
}
