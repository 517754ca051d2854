//! Names that mean syntax or an import now, and that the file defines further down.
//!
//! A procedure may run before that definition, after it, or both. So its use of such a name is
//! expanded both ways, and takes the file's own meaning from the moment that there is one.

use crate::expand::scope::{Binding, Scope};
use crate::expand::{Constant, Entry, Env, Expander, Expr, ExprKind, Global, Ident, Syntax};
use crate::fault::Result;

use std::rc::Rc;

impl Expander<'_> {
    /// Finds the names that `forms` will define and that now mean a macro or an import, so that
    /// a procedure which comes before the definition still reaches it.
    pub fn look_ahead(&mut self, forms: &[Syntax], env: &Rc<Env>) {
        let (mut pending, mut names) = (Vec::from_iter(forms), Vec::new());
        while let Some(form) = pending.pop() {
            let (Some(head), [_, operands @ ..]) = (form.head(), form.parts().0) else { continue };
            match (head.name(), operands) {
                ("begin", _) => pending.extend(operands),
                ("define" | "define-memoized", [target, ..]) => {
                    let heads = std::iter::successors(Some(target), |it| it.parts().0.first());
                    names.extend(heads.last());
                }
                ("define-values", [formals, ..]) => {
                    let (required, rest) = formals.parts();
                    names.extend(required.iter().chain(rest));
                }
                ("define-record-type", [name, constructor, predicate, fields @ ..]) => {
                    names.extend([
                        name,
                        constructor.parts().0.first().unwrap_or(constructor),
                        predicate,
                    ]);
                    names.extend(fields.iter().flat_map(|field| field.parts().0.iter().skip(1)));
                }
                _ => {}
            }
        }
        names.into_iter().filter_map(Syntax::ident).for_each(|it| self.expect_definition(it, env));
    }

    fn expect_definition(&mut self, ident: &Ident, env: &Rc<Env>) {
        let hidden = match env.table.borrow().get(ident) {
            Some(Binding::Builtin(name)) => {
                self.names.catalog.get(name).is_some_and(|it| it.is_syntax())
            }
            Some(binding) => !matches!(binding, Binding::Global(_)),
            None => {
                self.visible_builtin(ident.symbol(), env).is_some_and(|entry| entry.is_syntax())
            }
        };
        if hidden && !env.forward.borrow().contains_key(ident) {
            let global = Global::new(self.host.heap(), ident.symbol());
            env.forward.borrow_mut().insert(ident.clone(), global);
        }
    }

    /// Lets a later file or input define the name of an extra macro, such as `test-equal`, that
    /// was not imported. One that makes definitions cannot wait to be told from a call.
    pub fn expect_own_version(&mut self, entry: Entry, ident: &Ident, env: &Rc<Env>) {
        let defines = entry.name.starts_with("define") || entry.name.starts_with('#');
        let is_library = Rc::ptr_eq(env, &self.names.builtins);
        if entry.is_syntax() && !defines && !is_library && self.host.may_see_more() {
            let global = Global::new(self.host.heap(), ident.symbol());
            env.forward.borrow_mut().entry(ident.clone()).or_insert(global);
        }
    }

    /// Expands `form`, which starts with no keyword.
    pub fn ordinary(&mut self, form: &Syntax, scope: &Scope) -> Result<Expr> {
        let own = self.by_shape(form, scope);
        let Some((ident, global)) = self.awaited(form, scope)? else { return own };
        let forward = &scope.env().forward;
        forward.borrow_mut().remove(&ident);
        let for_now = self.expr(form, scope);
        forward.borrow_mut().insert(ident, global.clone());
        match (own, for_now) {
            (Ok(own), Ok(for_now)) => {
                let heap = self.host.heap();
                let variable = heap.external(global);
                let variable = Expr::new(ExprKind::Constant(Constant::new(heap, variable)), form);
                let is_defined = self.call_builtin("%defined?", [variable], form)?;
                Ok(Expr::branch(is_defined, own, for_now, form))
            }
            (Err(_), Ok(for_now)) => Ok(for_now),
            (own, Err(_)) => own,
        }
    }

    /// The name that `form` is or starts with, if it still awaits its definition.
    fn awaited(&mut self, form: &Syntax, scope: &Scope) -> Result<Option<(Ident, Rc<Global>)>> {
        let forward = &scope.env().forward;
        let Some(name) = form.ident().or(form.head()).filter(|_| !forward.borrow().is_empty())
        else {
            return Ok(None);
        };
        let Binding::Global(global) = self.resolve(name, scope)? else { return Ok(None) };
        let ident = Ident::Plain(global.name.clone());
        let is_awaited = forward.borrow().get(&ident).is_some_and(|it| Rc::ptr_eq(it, &global));
        Ok(is_awaited.then_some((ident, global)))
    }
}
