//! `match`. A pattern becomes a flat run of tests and bindings, which nest as `if`s and `let`s.

use crate::expand::scope::Scope;
use crate::expand::{Datum, Expander, Syntax, malformed, operands, syntax_error};
use crate::fault::Result;
use crate::heap::Value;

enum Step {
    Test(Syntax),
    Bind(Syntax, Syntax),
}

/// Whether a name in a pattern is a variable, or stands for itself as it does in a quasiquote.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Quasi,
}

struct Matcher<'a, 'host> {
    it: &'a mut Expander<'host>,
    steps: Vec<Step>,
    /// The pattern's variables so far. One that comes again must match an `equal?` value.
    variables: Vec<Syntax>,
}

pub fn match_(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<Syntax> {
    let [subject, clauses @ ..] = operands(form)? else { return Err(malformed(form)) };
    let value = it.name("value", form);
    let mut matcher = Matcher { it, steps: Vec::new(), variables: Vec::new() };
    let mut code = matcher.it.form("%no-match", [value.clone()], form);
    for clause in clauses.iter().rev() {
        let Some([pattern, body @ ..]) = clause.list() else { return Err(malformed(clause)) };
        let (steps, _) = matcher.apart(pattern, &value, Mode::Plain)?;
        let next = matcher.it.name("next", clause);
        let (bindings, body) = match body.first().and_then(Syntax::list) {
            Some([arrow, name]) if spelling(arrow) == Some("=>") => {
                (vec![clause.list_like([name.clone(), next.clone()])], &body[1..])
            }
            _ => (Vec::new(), body),
        };
        if body.is_empty() {
            return Err(malformed(clause));
        }
        let body = [clause.list_like(bindings)].into_iter().chain(body.iter().cloned());
        let success = matcher.it.form("let", body, clause);
        let attempt = matcher.nest(steps, success, clause.list_like([next.clone()]));
        let later = matcher.it.form("lambda", [clause.list_like([]), code], clause);
        code = matcher.let_(next, later, attempt);
    }
    Ok(matcher.let_(value, subject.clone(), code))
}

fn spelling(form: &Syntax) -> Option<&str> {
    Some(form.ident()?.name())
}

/// The fewest repeats that `form` allows, if it is an ellipsis.
fn ellipsis(form: &Syntax) -> Option<usize> {
    match spelling(form)? {
        "..." | "___" => Some(0),
        "..1" => Some(1),
        _ => None,
    }
}

impl Matcher<'_, '_> {
    fn let_(&mut self, name: Syntax, init: Syntax, body: Syntax) -> Syntax {
        let bindings = name.list_like([name.list_like([name.clone(), init])]);
        self.it.form("let", [bindings, body], &name)
    }

    fn nest(&mut self, steps: Vec<Step>, success: Syntax, failure: Syntax) -> Syntax {
        steps.into_iter().rfold(success, |inner, step| match step {
            Step::Test(test) => self.it.form("if", [test.clone(), inner, failure.clone()], &test),
            Step::Bind(name, init) => self.let_(name, init, inner),
        })
    }

    fn test(&mut self, name: &str, operands: &[&Syntax], place: &Syntax) {
        self.steps.push(Step::Test(self.it.form(name, operands.iter().copied().cloned(), place)));
    }

    /// Gives the value of `init` a name of its own.
    fn temporary(&mut self, init: Syntax) -> Syntax {
        let name = self.it.name("part", &init);
        self.steps.push(Step::Bind(name.clone(), init));
        name
    }

    /// `temporary`, for a call of the library's `name`.
    fn call(&mut self, name: &str, operands: &[&Syntax], place: &Syntax) -> Syntax {
        let call = self.it.form(name, operands.iter().copied().cloned(), place);
        self.temporary(call)
    }

    /// The steps and the new variables of `pattern`, kept out of the current run.
    fn apart(
        &mut self,
        pattern: &Syntax,
        value: &Syntax,
        mode: Mode,
    ) -> Result<(Vec<Step>, Vec<Syntax>)> {
        let (outer, known) = (std::mem::take(&mut self.steps), self.variables.len());
        self.pattern(pattern, value, mode)?;
        Ok((std::mem::replace(&mut self.steps, outer), self.variables.split_off(known)))
    }

    /// Code that gives a vector of `variables` if the `steps` succeed, and otherwise `#f`.
    fn row(&mut self, steps: Vec<Step>, variables: &[Syntax], place: &Syntax) -> Syntax {
        let row = self.it.form("vector", variables.iter().cloned(), place);
        self.nest(steps, row, place.literal(Value::FALSE))
    }

    /// Fails if `source` is `#f`, and otherwise binds each variable to `(accessor source index)`.
    fn unpack(&mut self, source: Syntax, accessor: &str, variables: Vec<Syntax>) {
        self.steps.push(Step::Test(source.clone()));
        for (index, variable) in variables.into_iter().enumerate() {
            let init =
                self.it.form(accessor, [source.clone(), source.literal(index.into())], &source);
            self.steps.push(Step::Bind(variable.clone(), init));
            self.variables.push(variable);
        }
    }

    /// Adds the steps that match `pattern` against `value`, which is a name.
    fn pattern(&mut self, pattern: &Syntax, value: &Syntax, mode: Mode) -> Result<()> {
        let (steps, variables) =
            (std::mem::take(&mut self.steps), std::mem::take(&mut self.variables));
        (self.steps, self.variables) = self.it.descend(pattern, |it| {
            let mut inner = Matcher { it, steps, variables };
            inner.any_pattern(pattern, value, mode).map(|()| (inner.steps, inner.variables))
        })?;
        Ok(())
    }

    fn any_pattern(&mut self, pattern: &Syntax, value: &Syntax, mode: Mode) -> Result<()> {
        match &pattern.datum {
            _ if ellipsis(pattern).is_some() => {
                return Err(syntax_error(pattern, "this ellipsis follows no pattern"));
            }
            Datum::Ident(ident) if mode == Mode::Plain => {
                self.it.spend(self.variables.len())?;
                if self.variables.iter().any(|other| other.ident() == Some(ident)) {
                    self.test("equal?", &[value, pattern], pattern);
                } else if ident.name() != "_" {
                    self.steps.push(Step::Bind(pattern.clone(), value.clone()));
                    self.variables.push(pattern.clone());
                }
            }
            Datum::Ident(_) | Datum::Constant(_) => self.datum(pattern, value),
            Datum::List(items, tail) => self.items(items, tail.as_ref(), value, mode, pattern)?,
            Datum::Vector(items) => {
                self.test("vector?", &[value], pattern);
                let elements = self.call("vector->list", &[value], pattern);
                self.items(items, None, &elements, mode, pattern)?;
            }
        }
        Ok(())
    }

    fn datum(&mut self, datum: &Syntax, value: &Syntax) {
        let is_word =
            datum.ident().is_some() || datum.constant().is_some_and(|it| !it.is_pointer());
        let quoted = self.it.form("quote", [datum.clone()], datum);
        self.test(if is_word { "eq?" } else { "equal?" }, &[value, &quoted], datum);
    }

    fn items(
        &mut self,
        mut items: &[Syntax],
        tail: Option<&Syntax>,
        value: &Syntax,
        mode: Mode,
        place: &Syntax,
    ) -> Result<()> {
        let (mut rest, mut repeated) = (value.clone(), false);
        while let [item, after @ ..] = items {
            // `(a . (? p))` is read as `(a ? p)`, so an operator may start at any item.
            if tail.is_none() && self.operator(item, after, &rest, mode, place)? {
                return Ok(());
            }
            let (repeat, after) = match (item.list(), after.first().and_then(ellipsis)) {
                (_, Some(least)) => (Some((item, least, mode)), &after[1..]),
                (Some([mark, inner]), _)
                    if mode == Mode::Quasi && spelling(mark) == Some("unquote-splicing") =>
                {
                    if after.is_empty() && tail.is_none() {
                        return self.pattern(inner, &rest, Mode::Plain);
                    }
                    (Some((inner, 0, Mode::Plain)), after)
                }
                _ => (None, after),
            };
            if let Some((pattern, least, mode)) = repeat {
                if std::mem::replace(&mut repeated, true) {
                    return Err(syntax_error(item, "only one part of a list pattern can repeat"));
                }
                let fixed = after.iter().take_while(|it| spelling(it) != Some("unquote")).count();
                rest = self.repeat(pattern, [least, fixed], &rest, mode)?;
            } else {
                self.test("pair?", &[&rest], item);
                let first = self.call("car", &[&rest], item);
                self.pattern(item, &first, mode)?;
                rest = self.call("cdr", &[&rest], item);
            }
            items = after;
        }
        match tail {
            Some(tail) => self.pattern(tail, &rest, mode)?,
            None => self.test("null?", &[&rest], place),
        }
        Ok(())
    }

    /// Matches `pattern` against the elements of the list `value`, at least `least` of them, and
    /// all but the last `fixed`. Gives a name for what follows them.
    fn repeat(
        &mut self,
        pattern: &Syntax,
        [least, fixed]: [usize; 2],
        value: &Syntax,
        mode: Mode,
    ) -> Result<Syntax> {
        let [least, fixed] = [least, fixed].map(|count| pattern.literal(count.into()));
        let count = self.call("%match-count", &[value, &least, &fixed], pattern);
        self.steps.push(Step::Test(count.clone()));
        let element = self.it.name("element", pattern);
        let (steps, variables) = self.apart(pattern, &element, mode)?;
        let row = self.row(steps, &variables, pattern);
        let matcher = self.it.form("lambda", [pattern.list_like([element]), row], pattern);
        let rows = self.call("%match-rows", &[&matcher, value, &count], pattern);
        self.unpack(rows, "%match-column", variables);
        Ok(self.call("list-tail", &[value, &count], pattern))
    }

    /// Matches `(keyword operand ...)`, if it is one of the special patterns.
    fn operator(
        &mut self,
        keyword: &Syntax,
        operands: &[Syntax],
        value: &Syntax,
        mode: Mode,
        place: &Syntax,
    ) -> Result<bool> {
        let all = |this: &mut Self, patterns: &[Syntax]| {
            patterns.iter().try_for_each(|pattern| this.pattern(pattern, value, Mode::Plain))
        };
        match (mode, spelling(keyword).unwrap_or_default(), operands) {
            (Mode::Quasi, "unquote", [_]) | (Mode::Plain, "and", _) => all(self, operands)?,
            (Mode::Quasi, ..) => return Ok(false),
            (_, "quote", [datum]) => self.datum(datum, value),
            (_, "quasiquote", [template]) => self.pattern(template, value, Mode::Quasi)?,
            (_, "?", [predicate, patterns @ ..]) => {
                self.steps.push(Step::Test(place.list_like([predicate.clone(), value.clone()])));
                all(self, patterns)?;
            }
            (_, "=", [procedure, pattern]) => {
                let result = self.temporary(place.list_like([procedure.clone(), value.clone()]));
                self.pattern(pattern, &result, mode)?;
            }
            (_, "not", [_, ..]) => {
                for pattern in operands {
                    let (steps, _) = self.apart(pattern, value, mode)?;
                    let matched =
                        self.nest(steps, place.literal(Value::TRUE), place.literal(Value::FALSE));
                    self.test("not", &[&matched], place);
                }
            }
            (_, "or", _) => self.alternatives(operands, value, place)?,
            (_, "$", [record_type, fields @ ..]) => {
                self.test("%record?", &[value, record_type], place);
                for (index, pattern) in fields.iter().enumerate() {
                    let index = pattern.literal(index.into());
                    let field = self.call("%record-field", &[value, &index], pattern);
                    self.pattern(pattern, &field, mode)?;
                }
            }
            (_, "unquote" | "unquote-splicing", [_]) => {
                return Err(syntax_error(place, "a comma in a pattern goes inside a quasiquote")
                    .help("write `(add ,x ,y), or ('add x y)"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn alternatives(&mut self, patterns: &[Syntax], value: &Syntax, place: &Syntax) -> Result<()> {
        let (mut rows, mut shared) = (Vec::new(), None);
        for pattern in patterns {
            let (steps, variables) = self.apart(pattern, value, Mode::Plain)?;
            let shared: &Vec<Syntax> = shared.get_or_insert_with(|| variables.clone());
            let is_shared =
                |name: &Syntax| shared.iter().any(|other| other.ident() == name.ident());
            if variables.len() != shared.len() || !variables.iter().all(is_shared) {
                return Err(syntax_error(
                    pattern,
                    "each pattern of an `or` must bind the same names",
                ));
            }
            rows.push(self.row(steps, shared, pattern));
        }
        let first = self.it.form("or", rows, place);
        let row = self.temporary(first);
        self.unpack(row, "vector-ref", shared.unwrap_or_default());
        Ok(())
    }
}
