//! What names mean: local scopes, top-level environments, and the lookup through both.

use super::catalog::{Catalog, Entry, Item};
use super::forms::Form;
use super::macros::rules::Rules;
use super::syntax::{Ident, Syntax};
use super::tree::{Global, Var};
use super::{Expander, syntax_error};
use crate::fault::{Fault, Result};
use crate::heap::{External, Heap, Root, Symbol, Value};
use crate::platform::deeper;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::{Rc, Weak};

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

/// The top level of a program or a library.
///
/// Each has its own copy of every built-in variable that it uses, so that to redefine one
/// changes that program's code, old and new, and nobody else's.
#[derive(Default)]
pub struct Env {
    pub(super) table: RefCell<FxHashMap<Ident, Binding>>,
    /// Names that mean syntax or an import now, and that the file defines further down.
    pub(super) forward: RefCell<FxHashMap<Ident, Rc<Global>>>,
    /// Whether it sees only what it imports.
    pub(super) closed: bool,
    /// What it has provided, while it is a file that another requires.
    pub(super) provided: RefCell<Option<Vec<(Symbol, Binding)>>>,
    /// Whether the source that runs in it is read as after `#!fold-case`.
    pub folds_case: Cell<bool>,
}

impl Env {
    /// The names that are bound here, with what they mean.
    pub fn bindings(&self) -> Vec<(Symbol, Binding)> {
        let table = self.table.borrow();
        let plain = table.iter().filter(|(ident, _)| matches!(ident, Ident::Plain(_)));
        plain.map(|(ident, binding)| (ident.symbol().clone(), binding.clone())).collect()
    }

    /// Makes `ident` mean here what it means at another top level.
    pub fn share(&self, ident: &Ident, binding: Binding) {
        self.table.borrow_mut().insert(ident.clone(), binding);
    }

    /// The variable that `ident` is here, or a new one in place of whatever else it means.
    pub fn redeclare(&self, heap: &mut Heap, ident: &Ident) -> Rc<Global> {
        let forward = self.forward.borrow_mut().remove(ident);
        let global = forward.unwrap_or_else(|| match self.table.borrow().get(ident) {
            Some(Binding::Global(global)) => global.clone(),
            _ => Global::new(heap, ident.symbol()),
        });
        global.declared.set(true);
        self.table.borrow_mut().insert(ident.clone(), Binding::Global(global.clone()));
        global
    }
}

impl External for Env {
    fn describe(&self) -> String {
        "environment".into()
    }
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
            let help = super::unbound::advice("#!optional").filter(|_| is_optional);
            help.into_iter().fold(syntax_error(name, "expected a name here"), Fault::help)
        })?;
        let var = Var::new(ident);
        match self.bind(ident, Binding::Local(var.clone())) {
            None => Ok(var),
            Some(_) => Err(syntax_error(name, format!("`{}` is bound twice here", ident.name()))),
        }
    }
}

pub(super) type Exports = Rc<[(Symbol, Binding)]>;

/// All of an engine's top-level names.
pub struct Namespace {
    pub catalog: &'static Catalog,
    /// Where scripts and the REPL run.
    pub interaction: Rc<Env>,
    /// Where `import` looks for `.sld` files, after the importing file's own folder.
    pub search_path: RefCell<Vec<PathBuf>>,
    /// The host's libraries, loaded or not.
    pub hosted: RefCell<Vec<Rc<super::HostLibrary>>>,
    /// Where the Scheme library lives.
    pub(super) builtins: Rc<Env>,
    /// The libraries made so far, by name. `None` marks one that is being made.
    pub(super) libraries: RefCell<FxHashMap<String, Option<Exports>>>,
    /// For each name that a required file defines, that file.
    pub(super) module_homes: RefCell<FxHashMap<String, String>>,
    /// The folders of the files whose imports are being loaded.
    pub(super) import_roots: RefCell<Vec<PathBuf>>,
    /// The files whose forms have been run, oldest first.
    pub(super) program_files: RefCell<Vec<PathBuf>>,
    envs: RefCell<Vec<Weak<Env>>>,
}

impl Global {
    pub(super) fn new(heap: &mut Heap, name: &Symbol) -> Rc<Global> {
        Rc::new(Global {
            name: name.clone(),
            slot: heap.root(Value::ABSENT),
            builtin: Cell::new(None),
            declared: Cell::new(false),
            changeable: Cell::new(false),
        })
    }
}

impl Namespace {
    pub fn new(catalog: &'static Catalog) -> Namespace {
        let (interaction, builtins) = (Rc::<Env>::default(), Rc::<Env>::default());
        Namespace {
            catalog,
            envs: RefCell::new(vec![Rc::downgrade(&interaction), Rc::downgrade(&builtins)]),
            interaction,
            builtins,
            search_path: RefCell::default(),
            hosted: RefCell::default(),
            libraries: RefCell::default(),
            module_homes: RefCell::default(),
            import_roots: RefCell::default(),
            program_files: RefCell::default(),
        }
    }

    pub(super) fn closed_env(&self) -> Rc<Env> {
        self.new_env(true)
    }

    pub(super) fn new_env(&self, closed: bool) -> Rc<Env> {
        let folds_case = self.interaction.folds_case.clone();
        let env = Rc::new(Env { closed, folds_case, ..Env::default() });
        let mut envs = self.envs.borrow_mut();
        if envs.len() == envs.capacity() {
            envs.retain(|env| env.strong_count() > 0);
        }
        envs.push(Rc::downgrade(&env));
        env
    }
}

/// About what one entry of a top level's table takes.
pub(super) const BINDING_BYTES: usize = 160;

/// The heap holds the namespace so as to count its tables, which a script can fill by `eval`.
impl External for Namespace {
    fn describe(&self) -> String {
        "namespace".into()
    }

    fn bytes(&self) -> usize {
        let bytes = |binding: &Binding| match binding {
            Binding::Macro(it) => match &**it {
                Macro::Rules(rules) => BINDING_BYTES + rules.bytes / Rc::strong_count(it),
                Macro::Procedure(_) => BINDING_BYTES,
            },
            Binding::Global(_) => BINDING_BYTES + size_of::<Global>(),
            _ => BINDING_BYTES,
        };
        let envs = self.envs.borrow();
        let envs = envs.iter().filter_map(Weak::upgrade);
        envs.map(|env| env.table.borrow().values().map(bytes).sum::<usize>()).sum()
    }
}

impl Drop for Namespace {
    /// A macro and its environment hold each other.
    fn drop(&mut self) {
        self.envs.get_mut().iter().filter_map(Weak::upgrade).for_each(|env| drop(env.table.take()));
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
        let ident = Ident::Plain(self.host.heap().symbol(name));
        self.resolve_top(&ident, &self.names.builtins.clone())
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
