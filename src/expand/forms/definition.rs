//! The forms that define variables and hygienic macros.

use super::binding::pairs;
use crate::expand::scope::{Binding, Macro, Scope};
use crate::expand::{
    Datum, Expander, Expr, Ident, Syntax, malformed, name_of, operands, syntax_error,
};
use crate::fault::Result;

use std::rc::Rc;

/// A `define`, taken apart.
pub struct Defined {
    pub form: Syntax,
    pub name: Syntax,
    /// The parameter list, if it defines a procedure.
    formals: Option<Syntax>,
    body: Vec<Syntax>,
}

impl Defined {
    pub fn ident(&self) -> &Ident {
        self.name.ident().expect("parse_define checks the name")
    }
}

pub fn parse_define(it: &mut Expander, form: &Syntax) -> Result<Defined> {
    let [target, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let (mut name, mut formals, mut body) = (target.clone(), None, body.to_vec());
    // Each further level of `(define ((name a) b) ...)` is one more lambda around the body.
    while let ([inner, parameters @ ..], rest) = name.parts() {
        if let Some(formals) = formals.take() {
            body = vec![it.form("lambda", [formals].into_iter().chain(body), form)];
        }
        formals = Some(name.like(Datum::dotted(parameters.to_vec(), rest.cloned())));
        name = inner.clone();
    }
    match (name.ident(), &formals, &body[..]) {
        (None, ..) => Err(malformed(&name)),
        (_, None, [_, extra, ..]) => Err(malformed(extra).label("one value too many")),
        _ => Ok(Defined { form: form.clone(), name, formals, body }),
    }
}

impl Expander<'_> {
    pub fn defined_value(&mut self, defined: &Defined, scope: &Scope) -> Result<Expr> {
        let Defined { form, formals, body, .. } = defined;
        let value = match formals {
            None => Expr::sequence(self.exprs(body, scope)?, form),
            Some(formals) => self.descend(form, |this| this.lambda(formals, body, form, scope))?,
        };
        value.give_name(defined.ident().symbol());
        Ok(value)
    }

    /// A fresh name, as a part of the expansion of `form`: see `fresh`.
    pub fn name(&mut self, name: &str, form: &Syntax) -> Syntax {
        form.like(Datum::Ident(self.fresh(name)))
    }

    /// `(name operand ...)`, with the library's own `name`.
    pub fn form(
        &mut self,
        name: &str,
        operands: impl IntoIterator<Item = Syntax>,
        form: &Syntax,
    ) -> Syntax {
        self.form_of(name, operands.into_iter().collect(), form)
    }

    fn form_of(&mut self, name: &str, mut items: Vec<Syntax>, form: &Syntax) -> Syntax {
        items.insert(0, self.name(name, form));
        form.list_like(items)
    }

    /// The macro that `spec` describes: a `syntax-rules`, or the name of another macro.
    pub fn transformer(&mut self, spec: &Syntax, scope: &Scope) -> Result<Binding> {
        let (spec, keyword) = self.expand_head(spec, scope)?;
        if let Some(keyword) = keyword.filter(|keyword| keyword.name == "syntax-rules") {
            let rules = self.special(keyword, |this| this.parse_rules(&spec, scope))?;
            return Ok(Binding::Macro(Rc::new(Macro::Rules(rules))));
        }
        match spec.ident().map(|ident| self.resolve(ident, scope)).transpose()? {
            Some(binding @ (Binding::Macro(_) | Binding::Form(_))) => Ok(binding),
            _ => Err(syntax_error(&spec, "expected `(syntax-rules ...)` here")
                .help("`syntax-case` is R6RS's, and ambit has none: for a macro that computes its expansion, use `define-macro`")),
        }
    }

    pub fn bind_macro(&mut self, name: &Syntax, binding: Binding, scope: &Scope) -> Result<()> {
        scope.bind(name_of(name)?, binding);
        self.macro_scopes.push(scope.clone());
        Ok(())
    }
}

pub fn define_values(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<Syntax> {
    let [formals, init] = operands(form)? else { return Err(malformed(form)) };
    let ((names, rest), values) = (formals.parts(), it.name("values", form));
    let shape =
        [init.clone(), form.literal(names.len().into()), form.literal(rest.is_some().into())];
    let spread = it.form("%spread-values", shape, form);
    let mut definitions = vec![it.form("define", [values.clone(), spread], form)];
    for (index, name) in names.iter().chain(rest).enumerate() {
        name_of(name)?;
        let value = it.form("%field", [values.clone(), form.literal(index.into())], form);
        definitions.push(it.form("define", [name.clone(), value], form));
    }
    Ok(it.form("begin", definitions, form))
}

pub fn define_syntax(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<()> {
    let [name, spec] = operands(form)? else { return Err(malformed(form)) };
    name_of(name)?;
    let binding = it.transformer(spec, scope)?;
    it.bind_macro(name, binding, scope)
}

pub fn let_syntax(
    it: &mut Expander,
    form: &Syntax,
    scope: &Scope,
    recursive: bool,
) -> Result<Expr> {
    let [bindings, body @ ..] = operands(form)? else { return Err(malformed(form)) };
    let inner = scope.nest();
    for (name, spec) in pairs(bindings)? {
        let binding = it.transformer(spec, if recursive { &inner } else { scope })?;
        it.bind_macro(name, binding, &inner)?;
    }
    it.body(body, form, &inner)
}
