//! Libraries: finding one by its name, and making one from its declarations.

use super::features::cond_expand;
use super::files::root_of_library;
use super::import::{exported, import, symbol};
use super::script::Script;
use crate::expand::namespace::Exports;
use crate::expand::scope::{Binding, Scope};
use crate::expand::unbound::{advised, nearest};
use crate::expand::{Entry, Env, Expander, Expr, ExprKind, Global, Syntax};
use crate::expand::{malformed, operands, syntax_error};
use crate::fault::Result;
use crate::heap::Symbol;
use std::path::Path;
use std::rc::Rc;

/// The words of a library's name.
pub fn name_parts(name: &Syntax) -> Result<Vec<String>> {
    let word = |part: &Syntax| {
        let number = part.constant().and_then(|it| it.as_fixnum()).filter(|&n| n >= 0);
        part.ident().map(|it| it.name().to_string()).or(number.map(|n| n.to_string()))
    };
    let parts = name
        .list()
        .filter(|parts| !parts.is_empty())
        .and_then(|parts| parts.iter().map(word).collect());
    parts.ok_or_else(|| {
        let fault = syntax_error(name, "expected the name of a library, such as (scheme base)");
        advised(fault, &format!("({}", name.keyword()))
    })
}

fn library_name(name: &Syntax) -> Result<String> {
    Ok(format!("({})", name_parts(name)?.join(" ")))
}

/// `name` as the catalog spells it: `(srfi :1)` and `(srfi 1 lists)` are `(srfi 1)`.
fn catalog_name(name: &Syntax) -> Result<String> {
    match &name_parts(name)?[..] {
        [srfi, number] | [srfi, number, _] if srfi == "srfi" => {
            Ok(format!("(srfi {})", number.trim_start_matches(':').trim_start_matches("srfi-")))
        }
        _ => library_name(name),
    }
}

pub fn define_library(it: &mut Expander, form: &Syntax, _: &Scope) -> Result<()> {
    let [name, declarations @ ..] = operands(form)? else { return Err(malformed(form)) };
    it.with_roots(root_of_library(name), |it| {
        it.register_library(library_name(name)?, |it| it.make_library(declarations))
    })
}

#[derive(Default)]
struct Library {
    /// Each name inside, with its name outside.
    exports: Vec<(Syntax, Symbol)>,
    body: Vec<Syntax>,
}

impl Expander<'_> {
    /// Gives the library `name` the exports that `make` gives. If that fails, nothing changes.
    pub fn register_library(
        &mut self,
        name: String,
        make: impl FnOnce(&mut Self) -> Result<Exports>,
    ) -> Result<()> {
        let previous = self.names.libraries.borrow_mut().insert(name.clone(), None).flatten();
        let made = make(self);
        let mut libraries = self.names.libraries.borrow_mut();
        match made.as_ref().ok().cloned().or(previous) {
            Some(exports) => libraries.insert(name, Some(exports)),
            None => libraries.remove(&name),
        };
        made.map(drop)
    }

    pub fn has_library(&mut self, name: &Syntax) -> Result<bool> {
        let text = library_name(name)?;
        let is_made = self.names.libraries.borrow().contains_key(&text);
        Ok(is_made
            || self.names.host_library(|it| it.name == text).is_some()
            || !self.names.catalog.exports(&catalog_name(name)?).is_empty()
            || self.library_file(name)?.is_some())
    }

    /// What the library `name` exports, loading it if need be.
    pub fn exports(&mut self, name: &Syntax) -> Result<Exports> {
        let text = library_name(name)?;
        if let Some(library) = self.names.host_library(|it| it.name == text) {
            self.load_hosted(&library).map_err(|fault| fault.at(name.span.clone()))?;
        }
        if !self.names.libraries.borrow().contains_key(&text) {
            let builtins = self.names.catalog.exports(&catalog_name(name)?);
            let is_core = builtins.iter().any(|entry| entry.library == text && !entry.is_extra);
            let file = if is_core { None } else { self.library_file(name)? };
            if file.is_none() && !builtins.is_empty() {
                return Ok(self.bindings_of(builtins));
            }
            if let Some(path) = file {
                let loaded = self.with_roots(self.folders_of(name), |it| it.load_libraries(&path));
                loaded.map_err(|fault| fault.at(name.span.clone()))?;
            }
        }
        match self.names.libraries.borrow().get(&text) {
            Some(Some(exports)) => Ok(exports.clone()),
            Some(None) => Err(syntax_error(name, format!("the library {text} imports itself"))
                .help("libraries cannot import each other in a circle: move what they share into a third")),
            None => {
                // One SRFI's number is no misspelling of another's.
                let builtin = self.names.catalog.entries().map(|entry| entry.library);
                let help = match nearest(&text, builtin.filter(|it| !it.starts_with("(srfi"))) {
                    Some(other) => format!("did you mean {other}?"),
                    None => format!(
                        "define it with `define-library`, or in {}.sld beside this file or in a folder given with -I",
                        name_parts(name)?.join("/")
                    ),
                };
                let fault = syntax_error(name, format!("there is no library {text}")).help(help);
 Err(advised(fault, &format!("({}", name.keyword())))
            }
        }
    }

    pub fn bindings_of(&mut self, builtins: Vec<Entry>) -> Exports {
        let heap = self.host.heap();
        builtins
            .iter()
            .map(|it| (heap.symbol(it.exported_name()), Binding::Builtin(it.name)))
            .collect()
    }

    fn load_libraries(&mut self, path: &Path) -> Result<()> {
        let mut forms = Vec::new();
        self.read_file(path, false, &mut forms)?;
        let env = self.names.new_env(true);
        self.run_all(forms, &env, &mut Vec::new())
    }

    /// Runs `forms` one by one, noting the undeclared globals that they assign.
    pub fn run_all(
        &mut self,
        forms: Vec<Syntax>,
        env: &Rc<Env>,
        assigned: &mut Vec<(Rc<Global>, Syntax)>,
    ) -> Result<()> {
        fn note_assignments(expr: &Expr, assigned: &mut Vec<(Rc<Global>, Syntax)>) {
            if let ExprKind::SetGlobal(global, ..) = &expr.kind
                && !global.declared.get()
            {
                assigned.push((global.clone(), expr.source.clone()));
            }
            expr.each_child(|child| note_assignments(child, assigned));
        }
        let script = Script::new(forms, env);
        for index in 0..script.forms.len() {
            let (expr, _) = script.expand(self.host, index)?;
            note_assignments(&expr, assigned);
            self.host.run_form(expr)?;
        }
        Ok(())
    }

    fn make_library(&mut self, declarations: &[Syntax]) -> Result<Exports> {
        let (env, mut library, mut assigned) =
            (self.names.new_env(true), Library::default(), Vec::new());
        self.declare_all(declarations, &env, &mut library)?;
        self.run_all(library.body, &env, &mut assigned)?;
        if let Some((global, form)) = assigned.iter().find(|(global, _)| !global.declared.get()) {
            let name = global.name.name();
            return Err(syntax_error(
                form,
                format!("`{name}` is assigned, but this library never defines it"),
            )
            .help(format!("add (define {name} ...) to the library")));
        }
        let export = |(inside, outside)| Ok((outside, exported(&inside, &env)?));
        library.exports.into_iter().map(export).collect()
    }

    fn declare_all(
        &mut self,
        declarations: &[Syntax],
        env: &Rc<Env>,
        library: &mut Library,
    ) -> Result<()> {
        declarations.iter().try_for_each(|form| {
            self.descend(form, |this| this.including(|this| this.declare(form, env, library)))
        })
    }

    fn declare(&mut self, form: &Syntax, env: &Rc<Env>, library: &mut Library) -> Result<()> {
        let scope = &Scope::Top(env.clone());
        match form.keyword() {
            "import" => import(self, form, scope)?,
            "begin" => library.body.extend_from_slice(operands(form)?),
            "include" => library.body.extend(self.include(form, false)?),
            "include-ci" => library.body.extend(self.include(form, true)?),
            "include-library-declarations" => {
                let more = self.include(form, false)?;
                self.declare_all(&more, env, library)?;
            }
            "cond-expand" => {
                let more = cond_expand(self, form, scope)?;
                self.declare_all(&more, env, library)?;
            }
            "export" => {
                for spec in operands(form)? {
                    let (inside, outside) = match spec.list() {
                        Some([_, inside, outside]) if spec.keyword() == "rename" => {
                            (inside, outside)
                        }
                        _ => (spec, spec),
                    };
                    library.exports.push((inside.clone(), symbol(outside)?.clone()));
                }
            }
            _ => return Err(malformed(form).label("definitions go inside (begin ...)")),
        }
        Ok(())
    }
}
