//! The top level: a text's forms, each expanded only when the one before it has run.

use super::racket::Lang;
use crate::expand::catalog::Definition;
use crate::expand::forms::body::Item;
use crate::expand::scope::{Binding, Scope};
use crate::expand::unbound::with_advice;
use crate::expand::{Constant, Datum, Env, Expander, Expr, Host, Syntax};
use crate::fault::{Fault, Result};
use crate::heap::Heap;
use crate::platform::is_file;
use crate::reader::Reader;
use crate::source::Source;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

pub struct Script {
    pub forms: Vec<Syntax>,
    /// What stopped the reader after those forms. It is raised when they have run.
    pub unreadable: Option<Fault>,
    pub env: Rc<Env>,
    /// Whether it is a file with an `import`, and so sees only what it imports.
    imports_only: bool,
    /// The `#lang` in whose style it prints its values.
    lang: Option<Lang>,
    /// The index of the last `(amb)` that asks for another solution of a form before it.
    last_retry: usize,
    /// Whether `look_ahead` has been done.
    prepared: Cell<bool>,
}

impl Script {
    pub fn new(forms: Vec<Syntax>, env: &Rc<Env>) -> Script {
        Script {
            forms,
            unreadable: None,
            env: env.clone(),
            imports_only: false,
            lang: None,
            last_retry: 0,
            prepared: Cell::new(false),
        }
    }

    /// Reads `source`. If it `is_program`, an `import` in it hides all that it does not import.
    pub fn read(heap: &mut Heap, source: Arc<Source>, env: &Rc<Env>, is_program: bool) -> Script {
        let mut script = Script::new(Vec::new(), env);
        // Text that is no file is evaluated for its last value, which its caller prints.
        let (lang, prints) = (Lang::of(&source.text), is_program || source.path.is_some());

        script.unreadable = read_forms(heap, source, env.folds_case.get(), &mut script.forms).err();
        script.imports_only = is_program && script.forms.iter().any(|it| it.keyword() == "import");
        if let Some(lang) = lang.filter(|_| !script.imports_only) {
            script.forms = lang.arrange(heap, script.forms, env.provided.borrow().is_some());
            script.lang = prints.then_some(lang);
            let retries = |form: &Syntax| form.keyword() == "amb" && form.parts().0.len() == 1;
            script.last_retry = script.forms.iter().rposition(retries).unwrap_or(0);
        }
        script
    }

    /// Whether a later `(amb)` may ask the form at `index` for another solution.
    pub fn is_retried(&self, index: usize) -> bool {
        self.lang == Some(Lang::Sicp) && index < self.last_retry
    }

    /// The form at `index`, and whether it defines anything.
    pub fn expand(&self, host: &mut dyn Host, index: usize) -> Result<(Expr, bool)> {
        let mut expander = Expander::new(host);
        expander.imports_only = self.imports_only;
        let form = &self.forms[index];
        expander.note_file(form);
        expander.printer = self.lang.filter(|_| form.keyword() != "load").map(Lang::printer);
        // An import can bring in a name that the text goes on to define.
        let after_import =
            index > 0 && matches!(self.forms[index - 1].keyword(), "import" | "#%require");
        if !self.prepared.replace(true) || after_import {
            expander.look_ahead(&self.forms[index..], &self.env);
        }
        expander.check_require(form, &self.env)?;
        let form = &expander.load_beside(form, &self.env)?.unwrap_or_else(|| form.clone());
        Ok((expander.top_level(form, &self.env)?, expander.defines))
    }
}

pub fn read_forms(
    heap: &mut Heap,
    source: Arc<Source>,
    folded: bool,
    forms: &mut Vec<Syntax>,
) -> Result<()> {
    let mut reader = Reader::new(source).folding(folded);
    while let Some(datum) = reader.next(heap).map_err(with_advice)? {
        forms.push(Syntax::from_datum(heap, &datum)?);
    }
    Ok(())
}

impl Expander<'_> {
    /// The string in `form`, if that is a call such as `(load "a.scm")` of the built-in `name`.
    pub(super) fn file_given_to(
        &mut self,
        name: &str,
        form: &Syntax,
        env: &Rc<Env>,
    ) -> Result<Option<String>> {
        let operand = form.list().filter(|_| form.keyword() == name).and_then(|it| it.get(1));
        let file = operand.and_then(Syntax::string);
        let is_built_in = file.is_some()
            && matches!(self.lookup(name, env)?, Binding::Global(it) if it.builtin.get().is_some());
        Ok(file.filter(|_| is_built_in))
    }

    /// If `form` loads a file that is only beside its own, a `load` of that.
    fn load_beside(&mut self, form: &Syntax, env: &Rc<Env>) -> Result<Option<Syntax>> {
        let Some(file) = self.file_given_to("load", form, env)? else { return Ok(None) };
        let Some(beside) = self.file_beside(form, &file).filter(|_| !is_file(&file)) else {
            return Ok(None);
        };
        let (heap, mut items) = (self.host.heap(), form.parts().0.to_vec());
        let path = heap.string(&beside.to_string_lossy())?;
        items[1] = items[1].like(Datum::Constant(Constant::new(heap, path)));
        Ok(Some(form.list_like(items)))
    }

    pub fn top_level(&mut self, form: &Syntax, env: &Rc<Env>) -> Result<Expr> {
        let (scope, mut items) = (Scope::Top(env.clone()), Vec::new());
        self.scan(
            std::slice::from_ref(form),
            &scope,
            &mut |this, name| this.declare_global(name, env),
            &mut items,
        )?;
        let steps = items.into_iter().map(|item| match item {
            Item::Expression(written, form) => {
                let expr = self.scanned(written, &form, &scope)?;
                match self.printer {
                    Some(printer) => self.call_builtin(printer, [expr], &form).map(Expr::plumbing),
                    None => Ok(expr),
                }
            }
            Item::Definition(global, defined) => {
                self.defines = true;
                Ok(Expr::define(global, self.defined_value(&defined, &scope)?, &defined.form))
            }
        });
        Ok(Expr::sequence(steps.collect::<Result<_>>()?, form))
    }

    /// The forms of a library's `text`. They get no spans, so that an error inside them points at
    /// the script's call.
    pub(super) fn read_unplaced(&mut self, name: &str, text: &str) -> Result<Vec<Syntax>> {
        let (heap, mut reader) = (self.host.heap(), Reader::new(Source::new(name, text)));
        let mut forms = Vec::new();
        while let Some(datum) = reader.next(heap)? {
            forms.push(Syntax::from_value(heap, datum.value, None)?);
        }
        Ok(forms)
    }

    pub fn read_definition(&mut self, definition: &Definition) -> Result<Syntax> {
        Ok(self.read_unplaced(definition.name, definition.source)?.remove(0))
    }

    /// The code that gives the library's own globals their values, for one definition.
    pub fn library_definition(&mut self, definition: &Definition) -> Result<Expr> {
        let form = self.read_definition(definition)?;
        self.top_level(&form, &self.names.builtins.clone())
    }
}
