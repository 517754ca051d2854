//! `import`, and the import sets that filter and rename what a library exports.

use crate::expand::namespace::BINDING_BYTES;
use crate::expand::scope::{Binding, Scope};
use crate::expand::unbound::advised;
use crate::expand::{Env, Expander, Global, Ident, Syntax};
use crate::expand::{list_of, malformed, name_of, operands, syntax_error};
use crate::fault::Result;
use crate::heap::{Symbol, Value};
use std::rc::Rc;

pub fn symbol(form: &Syntax) -> Result<&Symbol> {
    name_of(form).map(Ident::symbol)
}

/// What an importer gets for the `name` that `env` exports.
pub fn exported(name: &Syntax, env: &Env) -> Result<Binding> {
    let symbol = symbol(name)?;
    env.export(symbol).ok_or_else(|| {
        syntax_error(name, format!("`{}` is exported, but never defined", symbol.name()))
    })
}

pub fn import(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<()> {
    for set in operands(form)? {
        for (name, binding) in it.import_set(set, scope)? {
            it.host.heap().charge(BINDING_BYTES);
            // To import a built-in again must not cut the code so far off from its variable.
            let ident = Ident::Plain(name);
            let used = scope.env().table.borrow().get(&ident).cloned();
            let is_copy = |global: &Global, name| {
                global.builtin.get() == Some(name) && !global.changeable.get()
            };
            if !matches!((&binding, used), (Binding::Builtin(new), Some(Binding::Global(old))) if is_copy(&old, *new))
            {
                Scope::Top(scope.env().clone()).bind(&ident, binding);
            }
        }
    }
    Ok(())
}

impl Expander<'_> {
    pub fn import_set(&mut self, set: &Syntax, scope: &Scope) -> Result<Vec<(Symbol, Binding)>> {
        let (inner, names) = match (set.keyword(), set.list()) {
            ("only" | "except" | "prefix" | "rename", Some([_, inner, names @ ..]))
                if inner.list().is_some() =>
            {
                (inner, names)
            }
            // What `#%require` and `#%provide` expand into.
            ("%module", Some([_, module, all])) => {
                return Ok(self
                    .module(module, all.constant().is_some_and(Value::is_true))?
                    .to_vec());
            }
            ("%all-defined", _) => return self.all_defined(scope),
            ("%defined", Some([_, name])) => {
                self.lookup(symbol(name)?.name(), scope.env())?;
                return Ok(vec![(symbol(name)?.clone(), exported(name, scope.env())?)]);
            }
            _ => return Ok(self.exports(set)?.to_vec()),
        };
        let mut bindings = self.descend(set, |this| this.import_set(inner, scope))?;
        let position = |name: &Syntax| {
            let wanted = symbol(name)?;
            let position = bindings.iter().rposition(|(name, _)| name == wanted);
            position.ok_or_else(|| {
                let message = format!("`{}` is not among these imports", wanted.name());
                advised(syntax_error(name, message), wanted.name())
            })
        };
        match (set.keyword(), names) {
            ("prefix", [prefix]) => {
                let prefix = name_of(prefix)?.name();
                for (name, _) in &mut bindings {
                    *name = self.host.heap().symbol(&[prefix, name.name()].concat());
                }
            }
            ("prefix", _) => return Err(malformed(set)),
            ("rename", _) => {
                let renaming = |pair| match list_of(pair)? {
                    [old, new] => Ok((position(old)?, symbol(new)?.clone())),
                    _ => Err(malformed(pair)),
                };
                for (index, new) in names.iter().map(renaming).collect::<Result<Vec<_>>>()? {
                    bindings[index].0 = new;
                }
            }
            (filter, _) => {
                let named = names.iter().map(position).collect::<Result<Vec<_>>>()?;
                let kept = bindings
                    .into_iter()
                    .enumerate()
                    .filter(|(index, _)| named.contains(index) == (filter == "only"));
                bindings = kept.map(|(_, binding)| binding).collect();
            }
        }
        Ok(bindings)
    }

    /// What `(environment set ...)` gives, for the list of sets `sets`.
    pub fn environment(&mut self, sets: &Syntax) -> Result<Rc<Env>> {
        let env = self.names.new_env(true);
        let form = self.form("import", sets.parts().0.iter().cloned(), sets);
        self.top_level(&form, &env)?;
        Ok(env)
    }
}
