//! The forms that bind and assign variables.

use super::body::{self, Step};
use crate::expand::scope::{Binding, Scope};
use crate::expand::{Assignment, Expander, Expr, ExprKind, Lambda, Syntax, Var};
use crate::expand::{list_of, malformed, misshapen, name_of, operands, syntax_error};
use crate::fault::Result;
use crate::heap::Value;
use std::rc::Rc;

/// The names and values of `((name value) ...)`.
pub fn pairs(bindings: &Syntax) -> Result<Vec<(&Syntax, &Syntax)>> {
    list_of(bindings)?.iter().map(pair).collect()
}

fn pair(binding: &Syntax) -> Result<(&Syntax, &Syntax)> {
    match binding.list() {
        Some([name, value]) => Ok((name, value)),
        _ => Err(misshapen(binding, "expected a name and its value, in parentheses of their own")),
    }
}

/// The same, where `(name)` has no value.
fn optional_pairs(bindings: &Syntax) -> Result<Vec<(&Syntax, Option<&Syntax>)>> {
    let init = |binding| match Syntax::list(binding) {
        Some([name]) if name.ident().is_some() => Ok((name, None)),
        _ => pair(binding).map(|(name, value)| (name, Some(value))),
    };
    list_of(bindings)?.iter().map(init).collect()
}

/// Binds the names of a parameter list, and says whether the last takes the rest.
fn declare_all(formals: &Syntax, scope: &Scope) -> Result<(Vec<Rc<Var>>, bool)> {
    let (names, rest) = formals.parts();
    let vars = names.iter().chain(rest).map(|name| scope.declare(name));
    Ok((vars.collect::<Result<_>>()?, rest.is_some()))
}

impl Expander<'_> {
    /// Binds `name` in `inner`, to the value of `init` in `outer`. With none, it is unassigned.
    fn initial(
        &mut self,
        (name, init): (&Syntax, Option<&Syntax>),
        outer: &Scope,
        inner: &Scope,
    ) -> Result<(Rc<Var>, Expr)> {
        let value = init.map(|init| self.expr(init, outer)).transpose()?;
        let var = inner.declare(name)?;
        // Only a variable that is in a cell is checked when it is read.
        var.assigned.set(value.is_none());
        Ok((var, value.unwrap_or_else(|| Expr::immediate(Value::ABSENT, name))))
    }

    /// What `(lambda formals body ...)` means.
    pub fn lambda(
        &mut self,
        formals: &Syntax,
        body: &[Syntax],
        form: &Syntax,
        scope: &Scope,
    ) -> Result<Expr> {
        self.closing(form, |it| Ok(Expr::lambda(it.procedure(formals, body, form, scope)?, form)))
    }

    fn procedure(
        &mut self,
        formals: &Syntax,
        body: &[Syntax],
        form: &Syntax,
        scope: &Scope,
    ) -> Result<Rc<Lambda>> {
        let scope = scope.nest();
        let (parameters, variadic) = declare_all(formals, &scope)?;
        Ok(Lambda::new(parameters, variadic, self.body(body, form, &scope)?, form))
    }
}

pub fn lambda(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [formals, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    it.lambda(formals, body, form, scope)
}

pub fn case_lambda(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    it.closing(form, |it| {
        let clauses = operands(form)?.iter().map(|clause| match list_of(clause)? {
            [formals, body @ ..] => it.procedure(formals, body, clause, scope),
            [] => Err(malformed(clause)),
        });
        Ok(Expr::new(ExprKind::CaseLambda(clauses.collect::<Result<_>>()?), form))
    })
}

pub fn set(it: &mut Expander, form: &Syntax, scope: &Scope, how: Assignment) -> Result<Expr> {
    let [name, value] = operands(form)? else { return Err(malformed(form)) };
    let ident = name_of(name)?;
    let value = Box::new(it.expr(value, scope)?);
    let refuse =
        |why| Err(syntax_error(name, format!("`{}` cannot be assigned: {why}", ident.name())));
    match it.resolve(ident, scope)? {
        Binding::Local(var) => {
            var.assigned.set(true);
            Ok(Expr::new(ExprKind::SetLocal(var, value, how), form))
        }
        Binding::Global(global) => Ok(Expr::new(ExprKind::SetGlobal(global, value, how), form)),
        Binding::Lazy(..) => refuse("`amb-let` chooses its value"),
        Binding::Imported(_) => refuse("it belongs to the library that exports it"),
        _ => refuse("it is syntax, not a variable"),
    }
}

pub fn let_(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let (name, bindings, body) = match operands(form)? {
        [name, bindings, body @ ..] if name.ident().is_some() => (Some(name), bindings, body),
        [bindings, body @ ..] => (None, bindings, body),
        [] => return Err(malformed(form)),
    };
    let outer = scope.nest();
    let (looping, inner) = (name.map(|name| outer.declare(name)).transpose()?, outer.nest());
    let bound = optional_pairs(bindings)?.into_iter().map(|pair| it.initial(pair, scope, &inner));
    let (vars, inits): (Vec<_>, Vec<_>) = bound.collect::<Result<_>>()?;
    let Some(looping) = looping else {
        let body = it.body(body, form, &inner)?;
        return Ok(Expr::bind(vars.into_iter().zip(inits).collect(), body, form));
    };
    it.closing(form, |it| {
        let lambda = Lambda::new(vars, false, it.body(body, form, &inner)?, form);
        Ok(named_loop(looping, lambda, inits, form))
    })
}

fn named_loop(name: Rc<Var>, lambda: Rc<Lambda>, inits: Vec<Expr>, form: &Syntax) -> Expr {
    let start = Expr::call(Expr::local(&name, form), inits, form);
    if !name.assigned.get() {
        return Expr::fix(vec![(name, lambda)], start, form);
    }
    body::arrange(vec![(Some(name), Expr::lambda(lambda, form)), (None, start)], form)
}

pub fn do_(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [bindings, exit, commands @ ..] = operands(form)? else { return Err(malformed(form)) };
    let [test, results @ ..] = list_of(exit)? else { return Err(malformed(exit)) };
    let (inner, looping) = (scope.nest(), Var::new(&it.fresh("loop")));
    let (mut vars, mut inits, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for binding in list_of(bindings)? {
        let ([name @ step, init] | [name, init, step]) = list_of(binding)? else {
            return Err(malformed(binding));
        };
        inits.push(it.expr(init, scope)?);
        vars.push(inner.declare(name)?);
        steps.push(step.clone());
    }
    let (test, result) = (it.expr(test, &inner)?, it.clause_body(results, exit, &inner)?);
    let mut again = Vec::from_iter(
        (!commands.is_empty()).then(|| it.body(commands, form, &inner)).transpose()?,
    );
    again.push(Expr::call(Expr::local(&looping, form), it.exprs(&steps, &inner)?, form));
    let body = Expr::branch(test, result, Expr::sequence(again, form), form);
    Ok(named_loop(looping, Lambda::new(vars, false, body, form), inits, form))
}

pub fn let_star(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [bindings, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (mut scope, mut steps) = (scope.clone(), Vec::new());
    for pair in optional_pairs(bindings)? {
        let inner = scope.nest();
        steps.push(Step::Bind(vec![it.initial(pair, &scope, &inner)?]));
        scope = inner;
    }
    Ok(body::nest(steps, it.body(body, form, &scope)?, form))
}

pub fn let_values(
    it: &mut Expander,
    form: &Syntax,
    scope: &Scope,
    sequential: bool,
) -> Result<Expr> {
    let [bindings, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (mut inner, mut steps, mut fields) = (scope.nest(), Vec::new(), Vec::new());
    for (formals, init) in pairs(bindings)? {
        let values = it.expr(init, if sequential { &inner } else { scope })?;
        if sequential {
            inner = inner.nest();
        }
        let (vars, variadic) = declare_all(formals, &inner)?;
        let shape = [(vars.len() - usize::from(variadic)).into(), variadic.into()];
        let args = [values].into_iter().chain(shape.map(|value| Expr::immediate(value, init)));
        let (spread, values) = (it.temporary(), it.call_builtin("%spread-values", args, init)?);
        steps.push(Step::Bind(vec![(spread.clone(), values.plumbing())]));
        for (index, var) in vars.into_iter().enumerate() {
            let args = [Expr::local(&spread, init), Expr::immediate(index.into(), init)];
            fields.push((var, it.call_builtin("%field", args, init)?));
        }
        if sequential {
            steps.push(Step::Bind(std::mem::take(&mut fields)));
        }
    }
    steps.push(Step::Bind(fields));
    Ok(body::nest(steps, it.body(body, form, &inner)?, form))
}

pub fn letrec(it: &mut Expander, form: &Syntax, scope: &Scope, sequential: bool) -> Result<Expr> {
    let [bindings, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (scope, pairs) = (scope.nest(), pairs(bindings)?);
    let vars = pairs.iter().map(|(name, _)| scope.declare(name)).collect::<Result<Vec<_>>>()?;
    let inits = pairs.iter().map(|(_, init)| it.expr(init, &scope)).collect::<Result<Vec<_>>>()?;
    let body = it.body(body, form, &scope)?;

    // A continuation can tell `letrec` from `letrec*`: it assigns only after every init is done.
    // An init that uses its neighbours is allowed all the same, by treating it as `letrec*`.
    let is_call = |init: &Expr| matches!(init.kind, ExprKind::Call(_));
    let index = body::index_of(vars.iter().map(Some));
    let independent =
        |init: &Expr| !init.clauses().is_empty() || body::references(init, &index).is_empty();
    if sequential || !inits.iter().any(is_call) || !inits.iter().all(independent) {
        let items = vars.into_iter().map(Some).zip(inits).chain([(None, body)]);
        return Ok(body::arrange(items.collect(), form));
    }
    let (mut places, mut values, mut stores, mut items) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (var, init) in vars.into_iter().zip(inits) {
        if init.clauses().is_empty() {
            let value = it.temporary();
            stores.push(Step::Run(Expr::assign(&var, Expr::local(&value, form), form)));
            places.push((var, Expr::immediate(Value::ABSENT, form)));
            values.push((value, init));
        } else {
            items.push((Some(var), init));
        }
    }
    items.push((None, body));
    let steps = [Step::Bind(places), Step::Bind(values)].into_iter().chain(stores);
    Ok(body::nest(steps.collect(), body::arrange(items, form), form))
}
