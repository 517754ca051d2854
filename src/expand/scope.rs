//! What names mean: local scopes, and the lookup through them to a top level.

use super::catalog::{Entry, Item};
use super::forms::Form;
use super::macros::rules::Rules;
use super::syntax::{Ident, Syntax};
use super::tree::{Global, Var};
use super::unbound::advised;
use super::{Env, Expander, syntax_error};
use crate::fault::Result;
use crate::heap::{Root, Symbol, Value};
use crate::platform::deeper;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub enum Binding {
    Local(Rc<Var>),
    /// A name of an `amb-let`: the procedure that gives its value, and its depth in lambdas.
    Lazy(Rc<Var>, usize),
    Global(Rc<Global>),
    /// Another library's variable, which cannot be assigned.
    Imported(Rc<Global>),
    Form(&'static Form),
    Macro(Rc<Macro>),
    /// A built-in that an environment has imported and not used yet.
    Builtin(&'static str),
}

pub enum Macro {
    Rules(Rules),
    /// The procedure of a `define-macro`.
    Procedure(Root),
}

#[derive(Clone)]
pub enum Scope {
    Top(Rc<Env>),
    Local(Rc<Rib>),
}

pub struct Rib {
    pub(super) table: RefCell<FxHashMap<Ident, Binding>>,
    parent: Option<Scope>,
    env: Rc<Env>,
    /// How many ribs are around it.
    depth: usize,
    /// A rib further out, so placed that any depth is a logarithmic number of hops away (Myers, "An
    /// Applicative Random-Access Stack").
    shortcut: Option<Rc<Rib>>,
    /// Every name bound anywhere inside the outermost rib, with the depths of its ribs in order.
    /// So a lookup need not try each rib on its way out.
    locals: Rc<RefCell<FxHashMap<Ident, Vec<usize>>>>,
}

impl Rib {
    /// What `ident` means in this rib or one around it. Each that is looked at adds one to `work`.
    fn lookup(&self, ident: &Ident, work: &mut usize) -> Option<Binding> {
        let (locals, mut rib) = (self.locals.borrow(), self);
        let depths = locals.get(ident)?;
        depths[..depths.partition_point(|&it| it <= self.depth)].iter().rev().find_map(|&depth| {
            while let (true, Some(Scope::Local(parent))) = (rib.depth > depth, &rib.parent) {
                rib = rib.shortcut.as_ref().filter(|it| it.depth >= depth).unwrap_or(parent);
            }
            *work += 1;
            rib.table.borrow().get(ident).cloned()
        })
    }

    /// The shortcut of a rib just inside this one: two hops of one length make a longer one.
    fn shortcut_of_child(self: &Rc<Rib>) -> Rc<Rib> {
        let further = self.shortcut.as_ref().and_then(|near| {
            near.shortcut.as_ref().filter(|far| self.depth - near.depth == near.depth - far.depth)
        });
        further.unwrap_or(self).clone()
    }
}

impl Drop for Rib {
    fn drop(&mut self) {
        deeper(|| drop((self.shortcut.take(), self.parent.take())));
    }
}

enum Found<'a> {
    Local(Binding),
    /// The name to look up at a top level.
    Top(&'a Ident, &'a Rc<Env>),
}

impl Scope {
    pub(super) fn env(&self) -> &Rc<Env> {
        match self {
            Scope::Top(env) => env,
            Scope::Local(rib) => &rib.env,
        }
    }

    pub(super) fn nest(&self) -> Scope {
        let (parent, env) = (Some(self.clone()), self.env().clone());
        let (depth, shortcut, locals) = match self {
            Scope::Local(rib) => (rib.depth + 1, Some(rib.shortcut_of_child()), rib.locals.clone()),
            Scope::Top(_) => Default::default(),
        };
        let table = RefCell::default();
        Scope::Local(Rc::new(Rib { table, parent, env, depth, shortcut, locals }))
    }

    /// Binds `ident` here, and returns what it meant here before.
    pub(super) fn bind(&self, ident: &Ident, binding: Binding) -> Option<Binding> {
        let table = match self {
            Scope::Top(env) => {
                env.forward.borrow_mut().remove(ident);
                &env.table
            }
            Scope::Local(rib) => {
                let mut locals = rib.locals.borrow_mut();
                let depths = locals.entry(ident.clone()).or_default();
                if let Err(place) = depths.binary_search(&rib.depth) {
                    depths.insert(place, rib.depth);
                }
                &rib.table
            }
        };
        table.borrow_mut().insert(ident.clone(), binding)
    }

    /// Lets go of a local scope's macros and aliases, which hold it in turn.
    pub(super) fn empty(&self) {
        if let Scope::Local(rib) = self {
            drop((rib.table.take(), rib.locals.take()));
        }
    }

    /// Where `ident` is bound. Each scope that is looked at adds one to `work`.
    fn find<'a>(&'a self, mut ident: &'a Ident, work: &mut usize) -> Found<'a> {
        let mut scope = self;
        loop {
            if let Scope::Local(rib) = scope
                && let Some(binding) = rib.lookup(ident, work)
            {
                return Found::Local(binding);
            }
            *work += 1;
            match ident {
                Ident::Alias(alias) if !scope.env().table.borrow().contains_key(ident) => {
                    (ident, scope) = (&alias.ident, &alias.scope);
                }
                _ => return Found::Top(ident, scope.env()),
            }
        }
    }

    /// Binds `name` to a new local variable.
    pub(super) fn declare(&self, name: &Syntax) -> Result<Rc<Var>> {
        let ident = name.ident().ok_or_else(|| {
            let is_optional = name.head().is_some() && name.list().is_some_and(|it| it.len() == 2);
            let fault = syntax_error(name, "expected a name here");
            if is_optional { advised(fault, "#!optional") } else { fault }
        })?;
        let var = Var::new(ident);
        match self.bind(ident, Binding::Local(var.clone())) {
            None => Ok(var),
            Some(_) => Err(syntax_error(name, format!("`{}` is bound twice here", ident.name()))),
        }
    }
}

impl Expander<'_> {
    /// What `ident` means in `scope`. A name that means nothing yet becomes a global.
    pub(super) fn resolve(&mut self, ident: &Ident, scope: &Scope) -> Result<Binding> {
        match self.find(ident, scope)? {
            Found::Local(binding) => Ok(binding),
            Found::Top(ident, env) => self.resolve_top(ident, env),
        }
    }

    fn find<'a>(&mut self, ident: &'a Ident, scope: &'a Scope) -> Result<Found<'a>> {
        let mut work = 0;
        let found = scope.find(ident, &mut work);
        self.spend(work).map(|()| found)
    }

    pub(super) fn resolve_top(&mut self, ident: &Ident, env: &Rc<Env>) -> Result<Binding> {
        if self.lambda_depth > 0
            && let Some(global) = env.forward.borrow().get(ident)
        {
            return Ok(Binding::Global(global.clone()));
        }
        let known = env.table.borrow().get(ident).cloned();
        let (name, is_imported) = (ident.symbol(), known.is_some());
        let entry = match known {
            Some(Binding::Builtin(name)) => self.names.catalog.get(name),
            Some(binding) => return Ok(binding),
            None => self.visible_builtin(name, env),
        };
        let gives_way = !is_imported && entry.is_none_or(|entry| entry.is_extra);
        let hosted = if gives_way { self.visible_hosted(name, env)? } else { None };
        let binding = match (hosted, entry) {
            (Some(binding), _) => binding,
            (None, Some(entry)) => {
                if gives_way {
                    self.expect_own_version(entry, ident, env);
                }
                self.builtin_binding(entry, name, env)?
            }
            (None, None) => Binding::Global(Global::new(self.host.heap(), name)),
        };
        env.table.borrow_mut().insert(ident.clone(), binding);
        self.resolve_top(ident, env)
    }

    /// The built-in that `name` means in `env` without an import.
    pub(super) fn visible_builtin(&self, name: &Symbol, env: &Rc<Env>) -> Option<Entry> {
        let entry = self.names.catalog.get(name.name()).filter(|_| name.is_interned())?;
        let visible = if Rc::ptr_eq(env, &self.names.builtins) {
            true
        } else if env.closed || self.imports_only {
            matches!(entry.name, "import" | "define-library")
        } else {
            entry.is_public()
        };
        visible.then_some(entry)
    }

    fn builtin_binding(&mut self, entry: Entry, name: &Symbol, env: &Rc<Env>) -> Result<Binding> {
        match entry.item {
            Item::Form(form) => Ok(Binding::Form(form)),
            Item::Scheme(definition) if entry.is_syntax() => {
                if !Rc::ptr_eq(env, &self.names.builtins) {
                    return self.builtin(entry.name);
                }
                let form = self.read_definition(&definition)?;
                self.transformer(&form.parts().0[2], &Scope::Top(env.clone()))
            }
            item => {
                let global = Global::new(self.host.heap(), name);
                global.declared.set(true);
                global.builtin.set(Some(entry.name));
                if let Item::Native(index) = item {
                    global.slot.set(self.host.heap(), Value::native(index));
                }
                Ok(Binding::Global(global))
            }
        }
    }

    /// What `name` means to the library, whatever the user has made of it.
    pub(super) fn builtin(&mut self, name: &str) -> Result<Binding> {
        self.lookup(name, &self.names.builtins.clone())
    }

    /// The library's own variable `name`.
    pub fn library_global(&mut self, name: &str) -> Result<Rc<Global>> {
        match self.builtin(name)? {
            Binding::Global(global) => Ok(global),
            _ => unreachable!("`{name}` is a variable"),
        }
    }

    /// What `name` means at the top level of `env`.
    pub fn lookup(&mut self, name: &str, env: &Rc<Env>) -> Result<Binding> {
        let ident = Ident::spelt(self.host.heap(), name);
        self.resolve_top(&ident, env)
    }

    /// Whether `binding` is the library's own macro `name`.
    pub fn is_built_in_macro(&mut self, name: &str, binding: &Binding) -> Result<bool> {
        Ok(self.names.catalog.get(name).is_some()
            && matches!((self.builtin(name)?, binding), (Binding::Macro(a), Binding::Macro(b)) if Rc::ptr_eq(&a, b)))
    }

    /// The variable that a top-level definition of `ident` sets.
    pub fn declare_global(&mut self, ident: &Ident, env: &Rc<Env>) -> Result<Rc<Global>> {
        // A built-in keeps its value until the definition has run.
        if matches!(ident, Ident::Plain(_)) && !env.forward.borrow().contains_key(ident) {
            self.resolve_top(ident, env)?;
        }
        Ok(env.redeclare(self.host.heap(), ident))
    }

    /// Whether two names mean the same, as a macro's literal must. Top-level names of one
    /// spelling do, so that `else` works whether or not it was imported.
    pub(super) fn same_meaning(
        &mut self,
        a: (&Ident, &Scope),
        b: (&Ident, &Scope),
    ) -> Result<bool> {
        use Binding::{Form, Global, Imported, Lazy, Local, Macro};
        Ok(match (self.resolve(a.0, a.1)?, self.resolve(b.0, b.1)?) {
            (Local(x) | Lazy(x, _), Local(y) | Lazy(y, _)) => Rc::ptr_eq(&x, &y),
            (Local(_) | Lazy(..), _) | (_, Local(_) | Lazy(..)) => false,
            (Macro(x), Macro(y)) => Rc::ptr_eq(&x, &y),
            (Form(x), Form(y)) => x.name == y.name,
            (Global(x) | Imported(x), Global(y) | Imported(y)) => x.name == y.name,
            _ => a.0.symbol() == b.0.symbol(),
        })
    }

    /// Whether `form` is the auxiliary keyword `name`, such as `else`, by whatever name it was
    /// imported. Unlike `resolve`, this loads no macro, so it can look at a macro's own template.
    pub(super) fn is_keyword(&mut self, form: &Syntax, name: &str, scope: &Scope) -> Result<bool> {
        let Some(ident) = form.ident() else { return Ok(false) };
        let binding = match self.find(ident, scope)? {
            Found::Local(binding) => Some(binding),
            Found::Top(ident, env) => env.table.borrow().get(ident).cloned(),
        };
        Ok(match binding {
            Some(Binding::Form(keyword)) => keyword.name == name,
            Some(Binding::Builtin(builtin)) => builtin == name,
            Some(Binding::Global(_)) | None => ident.name() == name,
            _ => false,
        })
    }
}
