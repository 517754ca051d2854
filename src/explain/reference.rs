//! What there is to say about each name, for the REPL's help and for `docs/reference.md`.

use crate::compile::Linker;
use crate::expand::{Binding, Entry, Expander, HostLibrary, Item, Script, Syntax};
use crate::fault::Result;
use crate::heap::{Symbol, Value};
use crate::source::Source;
use crate::vm::Vm;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Syntax,
    Procedure,
    Variable,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Syntax => "syntax",
            Role::Procedure => "procedure",
            Role::Variable => "variable",
        }
    }
}

#[derive(Clone)]
pub struct Reference {
    pub role: Role,
    /// How it is used, as in `(make-vector len [fill])`, or else just its name.
    pub usage: String,
    /// `None` if the user defined it.
    pub library: Option<String>,
    pub doc: String,
}

impl Reference {
    /// As in `procedure in (scheme base)`.
    pub fn origin(&self) -> String {
        let role = self.role.name();
        self.library.as_ref().map_or(format!("a {role} of yours"), |it| format!("{role} in {it}"))
    }
}

pub type References = BTreeMap<String, Reference>;

/// Every public name that needs no definition. This loads the whole library.
pub fn built_in(vm: &mut Vm) -> Result<References> {
    let entries = vm.names.catalog.entries().filter(|entry| entry.is_public());
    let own = entries.map(|entry| Ok((entry.name.into(), describe(vm, &entry)?)));
    let mut references = own.collect::<Result<References>>()?;
    let libraries = vm.names.hosted.borrow().clone();
    for library in libraries {
        let exports = Expander::new(vm).hosted_exports(&library)?;
        for (member, (_, binding)) in library.exports().zip(exports.iter()) {
            let (role, usage) = use_of(vm, &member.name, value_of(binding));
            let (library, doc) = (Some(library.name.clone()), member.doc.clone());
            references.insert(member.name.clone(), Reference { role, usage, library, doc });
        }
    }
    Ok(references)
}

/// The names that the user has defined, or imported from libraries of their own.
pub fn defined(vm: &mut Vm) -> Result<References> {
    let mut references = References::new();
    for (name, binding) in vm.names.interaction.bindings() {
        if is_the_users(vm, &name, &binding)? {
            let value = value_of(&binding);
            let (role, usage) = use_of(vm, name.name(), value);
            let doc =
                value.map_or("A macro.".into(), |it| format!("Its value is {}.", vm.brief(it)));
            references.insert(name.name().into(), Reference { role, usage, library: None, doc });
        }
    }
    Ok(references)
}

fn is_the_users(vm: &mut Vm, name: &Symbol, binding: &Binding) -> Result<bool> {
    let offers = |library: &HostLibrary| library.exports().any(|it| it.name == name.name());
    if let Some(library) = vm.names.host_library(offers) {
        let exports = Expander::new(vm).hosted_exports(&library)?;
        if exports.iter().any(|it| it.0 == *name && value_of(&it.1) == value_of(binding)) {
            return Ok(false);
        }
    }
    Ok(match binding {
        Binding::Global(global) | Binding::Imported(global) => {
            global.slot.get() != Value::ABSENT && global.builtin.get().is_none()
        }
        Binding::Macro(_) => !Expander::new(vm).is_built_in_macro(name.name(), binding)?,
        _ => false,
    })
}

/// `None` for syntax.
fn value_of(binding: &Binding) -> Option<Value> {
    match binding {
        Binding::Global(global) | Binding::Imported(global) => Some(global.slot.get()),
        _ => None,
    }
}

fn describe(vm: &mut Vm, entry: &Entry) -> Result<Reference> {
    let ((role, usage), doc) = match entry.item {
        Item::Form(form) => ((Role::Syntax, form.usage.into()), form.doc),
        Item::Native(index) => {
            let native = vm.native(Value::native(index)).expect("the catalog counts the natives");
            ((Role::Procedure, native.signature()), native.doc)
        }
        Item::Scheme(definition) if entry.is_syntax() => {
            ((Role::Syntax, patterns(vm, entry.name, definition.source)), definition.doc)
        }
        Item::Scheme(definition) => {
            let global = Expander::new(vm).library_global(entry.name)?;
            let value = vm.value(&global)?;
            (use_of(vm, entry.name, Some(value)), definition.doc)
        }
    };
    let (usage, doc) = leading_usage(entry.name, doc.trim()).unwrap_or((usage, doc.trim().into()));
    Ok(Reference { role, usage, library: Some(entry.library.into()), doc })
}

/// A doc may start with a use of `name` that reads better than its patterns. This parts the two.
fn leading_usage(name: &str, doc: &str) -> Option<(String, String)> {
    let (usage, words) = doc.strip_prefix('`')?.split_once("` ")?;
    let (initial, rest) = words.split_at_checked(1)?;
    usage.starts_with(&format!("({name} ")).then(|| (usage.into(), initial.to_uppercase() + rest))
}

/// How `value` is used as `name`, which may not be the name that it was made with.
fn use_of(vm: &Vm, name: &str, value: Option<Value>) -> (Role, String) {
    let Some(value) = value else { return (Role::Syntax, format!("({name} ...)")) };
    let own = format!("({}", vm.procedure_name(value).as_deref().unwrap_or("procedure"));
    match vm.signature(value) {
        Some(signature) => (Role::Procedure, signature.replace(&own, &format!("({name}"))),
        None if vm.is_procedure(value) => (Role::Procedure, format!("({name} ...)")),
        None => (Role::Variable, name.into()),
    }
}

/// The patterns of the library's `define-syntax` in `source`, as uses of `name`.
fn patterns(vm: &mut Vm, name: &str, source: &str) -> String {
    let script =
        Script::read(&mut vm.heap, Source::new(name, source), &vm.names.interaction, false);
    let transformer = &script.forms[0].parts().0[2];
    if let Some(other) = transformer.ident().and_then(|other| vm.names.catalog.get(other.name())) {
        return match other.item {
            Item::Scheme(definition) => patterns(vm, name, definition.source),
            _ => format!("({name} ...)"),
        };
    }
    let usage = |rule: &Syntax| {
        let pattern = rule.parts().0.first()?.span.as_ref()?.text();
        let operands = pattern.trim_start_matches(|c: char| !c.is_whitespace() && c != ')');
        // A rule that mentions a private name is a step in the macro's own work.
        (!pattern.contains('%')).then(|| format!("({name}{}", operands.replace('\n', " ")))
    };
    transformer.parts().0.iter().skip(2).filter_map(usage).collect::<Vec<_>>().join(" or ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PREFACE: &str = "# Reference

Every built-in name, under its home library. A script with no `import` sees them all, and
`,doc NAME` at the REPL shows the same text. `[x]` may be left out, and `x ...` may be repeated.

This page is made from the declarations, by `AMBIT_REWRITE=1 cargo test --lib reference`.
";

    fn references() -> References {
        built_in(&mut crate::Engine::new().into_vm()).unwrap()
    }

    fn page() -> String {
        let mut sections = BTreeMap::<String, String>::new();
        for Reference { role, usage, library, doc } in references().into_values() {
            let usage = usage.replace(") or (", ")` or `(");
            let note = if role == Role::Syntax { " (syntax)" } else { "" };
            *sections.entry(library.unwrap()).or_default() +=
                &format!("- `{usage}`{note}: {doc}\n");
        }
        let sections = sections.iter().map(|(library, names)| format!("\n## {library}\n\n{names}"));
        PREFACE.to_string() + &sections.collect::<String>()
    }

    #[test]
    fn every_public_name_has_a_doc_and_a_usage() {
        let mut lacking = references();
        lacking.retain(|name, it| it.doc.is_empty() || !it.usage.contains(name.as_str()));
        assert_eq!(Vec::from_iter(lacking.keys()), [""; 0]);
    }

    #[test]
    fn the_page_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
        if std::env::var_os("AMBIT_REWRITE").is_some() {
            std::fs::write(path, page()).unwrap();
        }
        let is_current = std::fs::read_to_string(path).unwrap() == page();
        assert!(is_current, "run AMBIT_REWRITE=1 cargo test --lib reference");
    }
}
