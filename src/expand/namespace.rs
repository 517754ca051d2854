//! Top-level environments, and the namespace that holds all of an engine's.

use super::{Binding, Catalog, Global, Ident, Macro};
use crate::heap::{External, Heap, Symbol};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::{Rc, Weak};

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

    /// What an importer gets for `name`, if it is defined here.
    pub(super) fn export(&self, name: &Symbol) -> Option<Binding> {
        match self.table.borrow().get(&Ident::Plain(name.clone()))?.clone() {
            Binding::Global(global) => global.declared.get().then_some(Binding::Imported(global)),
            binding => Some(binding),
        }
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
