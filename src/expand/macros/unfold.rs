//! Source code with every macro use in it replaced by its expansion, for a person to read.
//!
//! The form is really expanded, so scopes are respected, while each step is noted. It is expanded
//! as a body, so that its definitions are not made.

use crate::expand::scope::Scope;
use crate::expand::{Datum, Env, Expander, Expr, Ident, Syntax};
use crate::fault::Result;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Unfolding {
    /// For a macro use's address, the use itself, which keeps the address its own, and its expansion.
    steps: FxHashMap<usize, (Syntax, Syntax)>,
    /// The variables that hygienic macros brought in, each with a number to tell it by.
    renamed: FxHashMap<Ident, usize>,
}

fn address(form: &Syntax) -> usize {
    Rc::as_ptr(&form.0).addr()
}

impl Unfolding {
    pub fn note(&mut self, form: &Syntax, expansion: &Syntax) {
        self.steps.insert(address(form), (form.clone(), expansion.clone()));
    }

    fn find_renamed(&mut self, expr: &Expr) {
        if let Some(name @ Ident::Alias(_)) = expr.var().map(|var| &var.name) {
            self.renamed.entry(name.clone()).or_default();
        }
        expr.each_child(|child| self.find_renamed(child));
    }
}

impl Expander<'_> {
    /// The whole expansion of `form`. A variable of a macro's own shows as in `temp.1`.
    pub fn unfold(&mut self, form: &Syntax, env: &Rc<Env>) -> Result<Syntax> {
        self.unfolding = Some(Unfolding::default());
        let expr = self.body(std::slice::from_ref(form), form, &Scope::Top(env.clone()))?;
        let mut unfolding = self.unfolding.take().unwrap_or_default();
        unfolding.find_renamed(&expr);
        self.rebuild(form, &mut unfolding, &mut 0)
    }

    fn rebuild(
        &mut self,
        form: &Syntax,
        seen: &mut Unfolding,
        count: &mut usize,
    ) -> Result<Syntax> {
        self.descend(form, |this| {
            if let Some((_, expansion)) = seen.steps.get(&address(form)).cloned() {
                return this.rebuild(&expansion, seen, count);
            }
            Ok(match &form.datum {
                Datum::Ident(ident) if let Some(number) = seen.renamed.get_mut(ident) => {
                    if *number == 0 {
                        *count += 1;
                        *number = *count;
                    }
                    form.name_like(this.host.heap(), &format!("{}.{number}", ident.name()))
                }
                Datum::List(items, tail) if form.keyword() != "quote" => {
                    let mut rebuild = |part| this.rebuild(part, seen, count);
                    let items = items.iter().map(&mut rebuild).collect::<Result<_>>()?;
                    form.like(Datum::dotted(items, tail.as_ref().map(rebuild).transpose()?))
                }
                _ => form.clone(),
            })
        })
    }
}
