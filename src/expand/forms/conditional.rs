//! The forms that choose between expressions.

use crate::expand::scope::Scope;
use crate::expand::{
    Expander, Expr, ExprKind, Syntax, Var, list_of, malformed, misshapen, operands, syntax_error,
};
use crate::fault::Result;
use crate::heap::Value;
use std::rc::Rc;

pub fn if_(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let (test, yes) = match operands(form)? {
        [test, yes] | [test, yes, _] => (test, yes),
        [_, _, _, extra, ..] => {
            return Err(misshapen(extra, "one part too many: `begin` makes several steps one"));
        }
        _ => return Err(misshapen(form, "it ends before saying what to do")),
    };
    let (test, yes) = (it.expr(test, scope)?, it.expr(yes, scope)?);
    let no = Expr::sequence(it.exprs(&operands(form)?[2..], scope)?, form);
    Ok(Expr::branch(test, yes, no, form))
}

pub fn when(it: &mut Expander, form: &Syntax, scope: &Scope, sense: bool) -> Result<Expr> {
    let [test, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (test, body) = (it.expr(test, scope)?, it.clause_body(body, form, scope)?);
    let nothing = Expr::unspecified(form);
    let (yes, no) = if sense { (body, nothing) } else { (nothing, body) };
    Ok(Expr::branch(test, yes, no, form))
}

pub fn and(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let tests = it.exprs(operands(form)?, scope)?.into_iter().rev();
    let chain = tests
        .reduce(|rest, test| Expr::branch(test, rest, Expr::immediate(Value::FALSE, form), form));
    Ok(chain.unwrap_or_else(|| Expr::immediate(Value::TRUE, form)))
}

pub fn or(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    Ok(any_of(it.exprs(operands(form)?, scope)?, form))
}

fn any_of(tests: Vec<Expr>, form: &Syntax) -> Expr {
    match tests.len() {
        0 => Expr::immediate(Value::FALSE, form),
        1 => Expr::sequence(tests, form),
        _ => Expr::new(ExprKind::Or(tests), form),
    }
}

enum Clause {
    Else(Expr),
    /// A test whose own value is the result.
    Test(Expr),
    Branch(Expr, Expr),
    /// A test whose value the consequent reads from the variable.
    Arrow(Rc<Var>, Expr, Expr),
}

fn chain(clauses: Vec<Clause>, form: &Syntax) -> Expr {
    clauses.into_iter().rfold(Expr::unspecified(form), |rest, clause| match clause {
        Clause::Else(body) => body,
        Clause::Test(test) => any_of(vec![test, rest], form),
        Clause::Branch(test, body) => Expr::branch(test, body, rest, form),
        Clause::Arrow(var, test, body) => {
            let branch = Expr::branch(Expr::local(&var, form), body, rest, form);
            Expr::bind(vec![(var, test)], branch, form)
        }
    })
}

pub fn cond(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let (forms, mut clauses) = (operands(form)?, Vec::new());
    for clause in forms {
        let [test, body @ ..] = list_of(clause)? else { return Err(malformed(clause)) };
        clauses.push(if it.is_last_else(test, clauses.len() + 1 == forms.len(), scope)? {
            Clause::Else(it.clause_body(body, clause, scope)?)
        } else {
            let (test, var) = (it.expr(test, scope)?, it.temporary());
            match it.arrow(body, &var, clause, scope)? {
                Some(call) => Clause::Arrow(var, test, call),
                None if body.is_empty() => Clause::Test(test),
                None => Clause::Branch(test, it.clause_body(body, clause, scope)?),
            }
        });
    }
    Ok(chain(clauses, form))
}

pub fn case(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<Expr> {
    let [key, forms @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (key, var, mut clauses) = (it.expr(key, scope)?, it.temporary(), Vec::new());
    for clause in forms {
        let [data, body @ ..] = list_of(clause)? else { return Err(malformed(clause)) };
        let body = match it.arrow(body, &var, clause, scope)? {
            Some(call) => call,
            None => it.clause_body(body, clause, scope)?,
        };
        clauses.push(if it.is_last_else(data, clauses.len() + 1 == forms.len(), scope)? {
            Clause::Else(body)
        } else {
            let tests = list_of(data)?.iter().map(|datum| {
                let pair = [Expr::local(&var, datum), it.quoted(datum, datum)?];
                it.call_builtin("eqv?", pair, datum)
            });
            Clause::Branch(any_of(tests.collect::<Result<_>>()?, data), body)
        });
    }
    Ok(Expr::bind(vec![(var, key)], chain(clauses, form), form))
}

impl Expander<'_> {
    fn is_last_else(&mut self, test: &Syntax, last: bool, scope: &Scope) -> Result<bool> {
        match self.is_keyword(test, "else", scope)? {
            true if !last => Err(syntax_error(test, "`else` must be the last clause")),
            is_else => Ok(is_else),
        }
    }

    /// For the body `=> procedure`, the call of the procedure on `var`.
    fn arrow(
        &mut self,
        body: &[Syntax],
        var: &Rc<Var>,
        clause: &Syntax,
        scope: &Scope,
    ) -> Result<Option<Expr>> {
        match body {
            [arrow, procedure] if self.is_keyword(arrow, "=>", scope)? => Ok(Some(Expr::call(
                self.expr(procedure, scope)?,
                [Expr::local(var, clause)],
                clause,
            ))),
            _ => Ok(None),
        }
    }

    /// The expressions of a clause, among which definitions are allowed.
    pub fn clause_body(
        &mut self,
        forms: &[Syntax],
        clause: &Syntax,
        scope: &Scope,
    ) -> Result<Expr> {
        if forms.is_empty() {
            Ok(Expr::unspecified(clause))
        } else {
            self.body(forms, clause, scope)
        }
    }
}
