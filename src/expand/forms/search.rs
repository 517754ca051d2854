//! The forms that make choices.

use super::body::{Step, nest};
use crate::expand::scope::{Binding, Scope};
use crate::expand::{Expander, Expr, ExprKind, Lambda, Syntax, Var, malformed, operands};
use crate::fault::Result;
use crate::heap::Value;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Each choice keeps a copy of its frame. Past this many names, an `amb-let` keeps that frame small.
pub const MANY_NAMES: usize = 100;

/// `chooser` is the library procedure that picks an index, given the count of alternatives.
pub fn amb(it: &mut Expander, form: &Syntax, scope: &Scope, chooser: &str) -> Result<Expr> {
    let alternatives = it.exprs(operands(form)?, scope)?;
    match alternatives.len() {
        0 => it.call_builtin("fail", [], form),
        1 => Ok(Expr::sequence(alternatives, form)),
        count => {
            let index = it.call_builtin(chooser, [Expr::immediate(count.into(), form)], form)?;
            Ok(Expr::new(ExprKind::Choose(Box::new(index), alternatives), form))
        }
    }
}

pub fn if_fail(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [_, _] = operands(form)? else { return Err(malformed(form)) };
    amb(it, form, scope, "%choose-after-exhaustion")
}

/// What an `amb-let` binds. They are bound side by side, since the compiler searches the whole scope
/// of a lone procedure to see if it is a loop.
#[derive(Default)]
struct Getters {
    variables: Vec<(Rc<Var>, Expr)>,
    procedures: Vec<(Rc<Var>, Rc<Lambda>)>,
}

/// Each name becomes a procedure that chooses its value once on each branch, and each use of the
/// name a call of that.
pub fn amb_let(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [bindings, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (mut scope, mut getters, mut choose_the_rest) =
        (scope.clone(), Getters::default(), Vec::new());
    for (names, init) in super::binding::pairs(bindings)? {
        let choices = match (names.list(), init.list()) {
            (None, _) => vec![(names, it.expr(init, &scope)?)],
            (Some(names), Some([keyword, items]))
                if it.is_keyword(keyword, "distinct-from", &scope)? =>
            {
                let items = it.expr(items, &scope)?;
                let pool = it.call_builtin("%make-pool", [items], init)?;
                let pool = it.once("pool", pool, &mut getters, init);
                choose_the_rest.push(Step::Run(call(&pool, init)));
                let draw = |name| Ok((name, it.call_builtin("%draw", [call(&pool, name)], name)?));
                names.iter().map(draw).collect::<Result<_>>()?
            }
            _ => return Err(malformed(init)),
        };
        scope = scope.nest();
        for (name, choice) in choices {
            let ident = scope.declare(name)?.name.clone();
            let getter = it.once(ident.name(), choice, &mut getters, name);
            choose_the_rest.push(Step::Run(call(&getter, name)));
            scope.bind(&ident, Binding::Lazy(getter, it.lambda_depth));
        }
    }
    let (result, is_wide) = (it.temporary(), choose_the_rest.len() > MANY_NAMES);
    let body = it.body(body, form, &scope)?;
    let ending = nest(choose_the_rest, Expr::local(&result, form), form).plumbing();
    let mut rest = Expr::bind(vec![(result, body)], ending, form).plumbing();
    if is_wide {
        // The names then live in one closure, and not in the frame that each choice copies.
        rest = Expr::call(Expr::lambda(Lambda::new(Vec::new(), false, rest, form), form), [], form);
    }
    if !getters.procedures.is_empty() {
        rest = Expr::bind(getters.variables, Expr::fix(getters.procedures, rest, form), form);
    }
    Ok(rest)
}

/// The call of a global, as `parts`. The `amb-let` names that its operands start with are chosen first, in
/// the same order, so that no choice copies a frame that is full of the operands before it.
pub fn call_choosing_first(parts: Vec<Expr>, form: &Syntax) -> Expr {
    let getter = |part: &Expr| part.source.ident().and(part.operator()?.var()).cloned();
    let names = parts[1..].iter().map_while(|part| Some(call(&getter(part)?, &part.source)));
    let steps = names.map(Step::Run).collect();
    nest(steps, Expr::new(ExprKind::Call(parts), form), form)
}

/// The `amb-let` names that lambdas mention. A lambda holds a copy of a name's value, which stays
/// when the choice is undone.
#[derive(Default)]
pub struct Mentions {
    /// Their getters, by how many lambdas are around the `amb-let`.
    getters: FxHashMap<usize, Vec<Rc<Var>>>,
    copies: FxHashMap<*const Var, Rc<Var>>,
}

/// Splits a definition whose lambda `closing` has wrapped into those of the copies and its own, so
/// that it still defines a procedure: one that calls itself would otherwise need an assignment,
/// which every branch would share.
pub fn lift_mentions((var, mut init): (Option<Rc<Var>>, Expr)) -> Vec<(Option<Rc<Var>>, Expr)> {
    let mut items = Vec::new();
    if let (Some(_), ExprKind::Let(copies, lambda)) = (&var, &mut init.kind)
        && matches!(lambda.kind, ExprKind::Lambda(_))
        && lambda.source.is(&init.source)
    {
        items.extend(copies.drain(..).map(|(copy, value)| (Some(copy), value)));
        init = std::mem::replace(lambda, Expr::unspecified(&init.source));
    }
    items.push((var, init));
    items
}

fn call(getter: &Rc<Var>, form: &Syntax) -> Expr {
    Expr::call(Expr::local(getter, form), [], form)
}

impl Expander<'_> {
    /// Adds to `getters` a procedure which evaluates `init` at its first call.
    fn once(&mut self, name: &str, init: Expr, getters: &mut Getters, form: &Syntax) -> Rc<Var> {
        let [getter, value, chosen] =
            [name, name, "chosen"].map(|name| Var::new(&self.fresh(name)));
        let constant = |value| Expr::immediate(value, form);
        let choose = vec![
            Expr::assign(&value, init, form),
            Expr::assign(&chosen, constant(Value::TRUE), form),
            Expr::local(&value, form),
        ];
        let known = Expr::local(&value, form);
        let body =
            Expr::branch(Expr::local(&chosen, form), known, Expr::sequence(choose, form), form);
        getters.variables.extend([value, chosen].map(|var| (var, constant(Value::FALSE))));
        getters.procedures.push((getter.clone(), Lambda::new(Vec::new(), false, body, form)));
        getter
    }

    pub fn lazy_reference(&mut self, getter: Rc<Var>, depth: usize, form: &Syntax) -> Expr {
        if depth == self.lambda_depth {
            return call(&getter, form);
        }
        let Mentions { getters, copies } = &mut self.mentioned;
        let copy = copies.entry(Rc::as_ptr(&getter)).or_insert_with(|| {
            getters.entry(depth).or_default().push(getter.clone());
            Var::new(&getter.name)
        });
        Expr::local(copy, form)
    }

    /// Has `expand` expand a lambda. The `amb-let` names that it mentions are chosen just before,
    /// since it may be called inside a collector, or after their scope has ended.
    pub fn closing(
        &mut self,
        form: &Syntax,
        expand: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        self.lambda_depth += 1;
        let lambda = expand(self);
        self.lambda_depth -= 1;
        let Mentions { getters, copies } = &mut self.mentioned;
        let Some(here) = getters.remove(&self.lambda_depth) else { return lambda };
        let copy = |getter| Some((copies.remove(&Rc::as_ptr(getter))?, call(getter, form)));
        let copies = here.iter().filter_map(copy).collect();
        Ok(nest(vec![Step::Bind(copies)], lambda?, form))
    }
}
