//! The host's libraries. Each is loaded when it is first imported, or one of its names is used.

use crate::expand::namespace::Exports;
use crate::expand::{Binding, Env, Expander, Global, Ident, Namespace};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{External, Symbol};

use std::rc::Rc;

pub struct HostLibrary {
    /// As in `(ambit coins)`.
    pub name: String,
    /// Whether a script sees its names without an import.
    pub is_visible: bool,
    pub source: String,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub doc: String,
    /// `None` for a name that the library's source defines.
    pub function: Option<Rc<dyn External>>,
}

impl HostLibrary {
    /// A name that starts with `%` is for the library alone.
    pub fn exports(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.name.starts_with('%'))
    }
}

impl Namespace {
    /// Adds `library`, in place of any other of its name.
    pub fn add_library(&self, library: HostLibrary) {
        self.libraries.borrow_mut().remove(&library.name);
        let mut hosted = self.hosted.borrow_mut();
        hosted.retain(|other| other.name != library.name);
        hosted.push(Rc::new(library));
    }

    /// The newest of the host's libraries that is `wanted`.
    pub fn host_library(&self, wanted: impl Fn(&HostLibrary) -> bool) -> Option<Rc<HostLibrary>> {
        self.hosted.borrow().iter().rev().find(|library| wanted(library)).cloned()
    }
}

impl Expander<'_> {
    /// What a library of the host's makes `name` mean in `env` without an import. As with a
    /// built-in, `env` gets its own copy of a variable.
    pub fn visible_hosted(&mut self, name: &Symbol, env: &Rc<Env>) -> Result<Option<Binding>> {
        let is_open = !(env.closed || self.imports_only || Rc::ptr_eq(env, &self.names.builtins));
        let offers = |library: &HostLibrary| {
            library.is_visible && library.exports().any(|member| member.name == name.name())
        };
        let library = self.names.host_library(offers).filter(|_| is_open && name.is_interned());
        let Some(library) = library else { return Ok(None) };
        let exports = self.hosted_exports(&library)?;
        let export = exports.iter().find(|export| export.0 == *name);
        Ok(export.map(|(_, binding)| match binding {
            Binding::Imported(original) => {
                let heap = self.host.heap();
                let copy = Global::new(heap, name);
                copy.slot.set(heap, original.slot.get());
                copy.declared.set(true);
                Binding::Global(copy)
            }
            syntax => syntax.clone(),
        }))
    }

    /// Makes `library`, unless it has been made or is being made.
    pub fn load_hosted(&mut self, library: &HostLibrary) -> Result<()> {
        if self.names.libraries.borrow().contains_key(&library.name) {
            return Ok(());
        }
        let budget = self.host.heap().meter.set_budget_aside();
        let made = self.register_library(library.name.clone(), |this| this.make_hosted(library));
        self.host.heap().meter.restore_budget(budget);
        made
    }

    /// What `library` exports, in the order of its members.
    pub fn hosted_exports(&mut self, library: &HostLibrary) -> Result<Exports> {
        self.load_hosted(library)?;
        Ok(self.names.libraries.borrow().get(&library.name).cloned().flatten().unwrap_or_default())
    }

    fn make_hosted(&mut self, library: &HostLibrary) -> Result<Exports> {
        let env = self.names.new_env(false);
        for member in &library.members {
            let heap = self.host.heap();
            let name = heap.symbol(&member.name);
            let global = Global::new(heap, &name);
            if let Some(function) = &member.function {
                let function = heap.external(function.clone());
                global.slot.set(heap, function);
                global.declared.set(true);
            }
            env.table.borrow_mut().insert(Ident::Plain(name), Binding::Global(global));
        }
        let forms = self.read_unplaced(&library.name, &library.source)?;
        self.run_all(forms, &env, &mut Vec::new())?;
        let export = |member: &Member| {
            let name = self.host.heap().symbol(&member.name);
            let binding = env.export(&name).ok_or_else(|| {
                let message =
                    format!("{} exports `{}`, but never defines it", library.name, member.name);
                Fault::of(Cause::Syntax, message)
            })?;
            Ok((name, binding))
        };
        library.exports().map(export).collect()
    }
}
