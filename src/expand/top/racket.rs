//! DrRacket's files: what a `#lang` line changes, and files as modules.
//!
//! `scheme/lib/extra/racket.scm` turns each `#%require` and `#%provide` into import sets, and prints
//! the values.

use super::script::Script;
use crate::expand::namespace::Exports;
use crate::expand::scope::{Binding, Scope};
use crate::expand::unbound::advice;
use crate::expand::{Entry, Env, Expander, Ident, Syntax, name_of, operands, syntax_error};
use crate::fault::Result;
use crate::heap::{Heap, Symbol};
use crate::reader::{Token, tokens};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Lang {
    Sicp,
    Racket,
}

impl Lang {
    /// What the `#lang` line among the comments that open `text` names.
    pub fn of(text: &str) -> Option<Lang> {
        let mut comments = tokens(text).take_while(|(token, _)| *token == Token::Comment);
        let line = comments.find_map(|(_, range)| text[range].strip_prefix("#lang "))?;
        let mut words = line.split([' ', '\t', '/', ':', ';']).filter(|word| !word.is_empty());
        match words.next()? {
            "racket" | "scheme" => Some(Lang::Racket),
            "sicp" => Some(Lang::Sicp),
            "planet" => words.any(|word| word == "sicp").then_some(Lang::Sicp),
            _ => None,
        }
    }

    /// The library's procedure that prints the value of a top-level expression.
    pub fn printer(self) -> &'static str {
        if self == Lang::Sicp { "%print-as-sicp" } else { "%print-as-racket" }
    }

    /// `forms` in the order that Racket runs them: requires first, and provides last. The submodules
    /// `test` and `main` follow the body, unless another file requires this one.
    pub fn arrange(self, heap: &mut Heap, forms: Vec<Syntax>, is_required: bool) -> Vec<Syntax> {
        let nowhere = Syntax::at(None);
        let [require, provide, racket] =
            ["#%require", "#%provide", "racket"].map(|name| nowhere.name_like(heap, name));
        let (submodules, mut forms): (Vec<_>, Vec<_>) = forms.into_iter().partition(|form| {
            let name = form.list().and_then(|items| items.get(1)?.ident()).map(Ident::name);
            form.keyword() == "module+" && matches!(name, Some("test" | "main"))
        });
        let submodules = submodules.iter().filter(|_| !is_required);
        forms.extend(submodules.flat_map(|form| &form.parts().0[2..]).cloned());
        if self == Lang::Racket {
            for form in &mut forms {
                let (head, specs) = match (form.keyword(), form.list()) {
                    ("provide", Some([_, specs @ ..])) => (&provide, specs),
                    ("require", Some([_, specs @ ..])) if specs.iter().all(is_module) => {
                        (&require, specs)
                    }
                    _ => continue,
                };
                *form = form.list_like([head].into_iter().chain(specs).cloned());
            }
            forms.insert(0, nowhere.list_like([require, racket]));
        }
        let mut take = |keyword| Vec::from_iter(forms.extract_if(.., |it| it.keyword() == keyword));
        let (requires, provides) = (take("#%require"), take("#%provide"));
        [requires, forms, provides].concat()
    }
}

/// Whether the operand of a `require` names a module, rather than being a test for a search.
fn is_module(spec: &Syntax) -> bool {
    let head = spec.keyword();
    spec.list().is_none()
        || head.ends_with("-in")
        || matches!(head, "file" | "lib" | "planet" | "for-syntax")
}

/// `(%provide set ...)`: exports the import sets, if another file requires this one.
pub fn provide(it: &mut Expander, form: &Syntax, scope: &Scope) -> Result<()> {
    for set in operands(form)? {
        let bindings = it.import_set(set, scope)?;
        scope.env().provided.borrow_mut().iter_mut().for_each(|all| all.extend(bindings.clone()));
    }
    Ok(())
}

impl Expander<'_> {
    /// What the string or the collection's name `module` provides. With `all`, that includes the
    /// names which every file sees anyway.
    pub fn module(&mut self, module: &Syntax, all: bool) -> Result<Exports> {
        if let Some(path) = module.string() {
            return self.required_file(module, &path);
        }
        let name = name_of(module)?.name();
        let catalog = self.names.catalog;
        let entries = match name.split_once('/').unwrap_or((name, "")) {
            ("srfi", number) => catalog.exports(&format!("(srfi {number})")),
            ("rackunit", _) => catalog.exports("(rackunit)"),
            ("racket", "gui" | "gui/base" | "draw" | "class") => Vec::new(),
            ("racket" | "scheme" | "mzscheme" | "r5rs" | "sicp" | "compatibility", _) => {
                let is_seen = |it: &Entry| it.is_public() && it.name == it.exported_name();
                let ours = catalog.entries().take_while(|_| all).filter(is_seen);
                if !all && !matches!(name, "racket" | "racket/base") {
                    return Ok(Exports::default());
                }
                ours.chain(catalog.exports("(racket)")).collect()
            }
            _ => Vec::new(),
        };
        if entries.is_empty() {
            let help = advice(name).unwrap_or("to require a file, write its name as a string");
            let message = format!("`{name}` is a library of Racket's that ambit does not have");
            return Err(syntax_error(module, message).help(help));
        }
        Ok(self.bindings_of(entries))
    }

    /// Runs the file at `path`, beside the one that `form` is in, unless it has run already.
    fn required_file(&mut self, form: &Syntax, path: &str) -> Result<Exports> {
        let path =
            self.file_beside(form, path).unwrap_or_else(|| self.folders_of(form)[0].join(path));
        let source = self.host.read_source(&path).map_err(|fault| fault.at(form.span.clone()))?;
        let key = crate::platform::identity(&path).display().to_string();
        if !self.names.libraries.borrow().contains_key(&key) {
            self.register_library(key.clone(), |this| {
                let env = this.names.new_env(false);
                env.provided.replace(Some(Vec::new()));
                let script = Script::read(this.host.heap(), source, &env, true);
                let outcome = this.host.run_script(script);
                let provided = env.provided.take().unwrap_or_default();
                outcome?;
                for (name, _) in this.all_defined(&Scope::Top(env))? {
                    let home = path.display().to_string();
                    this.names.module_homes.borrow_mut().insert(name.name().into(), home);
                }
                Ok(provided.into())
            })?;
        }
        self.names.libraries.borrow()[&key].clone().ok_or_else(|| {
            syntax_error(form, format!("{} requires itself, in a circle", path.display()))
                .help("move what these files share into a third")
        })
    }

    /// The variables and macros that the file of `scope` has defined.
    pub fn all_defined(&mut self, scope: &Scope) -> Result<Vec<(Symbol, Binding)>> {
        let mut defined = Vec::new();
        for (name, binding) in scope.env().bindings() {
            match binding {
                Binding::Global(it) if it.declared.get() && it.builtin.get().is_none() => {
                    defined.push((name, Binding::Imported(it)));
                }
                Binding::Macro(_) if !self.is_built_in_macro(name.name(), &binding)? => {
                    defined.push((name, binding));
                }
                _ => {}
            }
        }
        Ok(defined)
    }

    /// Refuses a top-level `(require "file")` that would pass silently as a search's test.
    pub fn check_require(&mut self, form: &Syntax, env: &Rc<Env>) -> Result<()> {
        if self.file_given_to("require", form, env)?.is_some() {
            return Err(syntax_error(form, "this `require` is amb's, which tests a value and loads no file")
                .help("Racket's `require` needs `#lang racket` as the first line; anywhere else, write (#%require \"file\") or (load \"file\")"));
        }
        Ok(())
    }
}
