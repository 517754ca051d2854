//! The expander: from source code, through macros and libraries, to the core tree.
//!
//! Hygiene is by renaming. A `define-macro` body or a library runs in the middle of expansion and
//! may collect, so the expander holds only rooted values.

mod catalog;
mod convert;
mod forms;
mod items;
mod macros;
mod namespace;
mod scope;
mod syntax;
mod top;
mod tree;
mod unbound;

pub use catalog::{Catalog, Entry, Item};
pub use forms::Form;
pub use items::Items;
pub use namespace::{Env, Namespace};
pub use scope::{Binding, Macro};
pub use syntax::{Constant, Datum, Ident, Syntax};
pub use top::features::features;
pub use top::hosted::{HostLibrary, Member};
pub use top::script::Script;
pub use tree::{Assignment, Expr, ExprKind, Global, Lambda, Var};

use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Value};
use crate::platform::deeper;
use crate::source::Source;
use forms::Action;
use scope::Scope;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// How deep code may nest, after macros have been expanded.
const MAX_DEPTH: usize = 25_000;
/// The work that one top-level form may take. A unit stands for about four bytes of memory.
const MAX_WORK: usize = 120_000_000;
const NODE_COST: usize = 30;

/// What the expander needs of the stages after it.
pub trait Host {
    fn heap(&mut self) -> &mut Heap;
    fn names(&self) -> Rc<Namespace>;
    fn is_sandboxed(&self) -> bool;
    fn read_source(&mut self, path: &Path) -> Result<Arc<Source>>;
    /// `form` as text, cut short, for a message.
    fn show(&mut self, form: &Syntax) -> String;
    /// Runs `expr` to its end, in a run that no continuation or choice can cross.
    fn evaluate(&mut self, expr: Expr) -> Result<Value>;
    /// The same for a call.
    fn apply(&mut self, procedure: Value, args: &[Value]) -> Result<Value>;
    /// Runs a top-level form of a library.
    fn run_form(&mut self, expr: Expr) -> Result<()> {
        self.evaluate(expr).map(drop)
    }
    /// Runs a file that another requires.
    fn run_script(&mut self, script: Script) -> Result<()>;
    /// Whether code that it has not seen may yet define a name.
    fn may_see_more(&self) -> bool {
        true
    }
    /// Takes the `fault` of `form`. Unless it hands that back, expansion goes on without the form.
    fn recover(&mut self, _form: &Syntax, fault: Fault) -> Result<()> {
        Err(fault)
    }
}

/// What stops a macro that expands or grows for ever.
struct Budget(usize);

impl Budget {
    fn new(heap: &Heap) -> Budget {
        Budget(MAX_WORK.min(heap.cap() / 4))
    }

    #[inline]
    fn spend(&mut self, heap: &mut Heap, work: usize) -> Result<()> {
        self.0 = self.0.checked_sub(work).ok_or_else(|| {
            let message = format!(
                "the expansion limit of {} MiB of code was reached",
                Budget::new(heap).0 >> 18
            );
            Fault::of(Cause::TooLarge, message).help(
                "a macro may be expanding or growing for ever: does it have a case that stops?",
            )
        })?;
        Ok(heap.tick(work / NODE_COST)?)
    }
}

fn too_deep() -> Fault {
    Fault::of(Cause::TooLarge, format!("the nesting limit of {MAX_DEPTH} levels was reached"))
        .help("the code is nested too deeply, or a macro expands into itself for ever")
}

/// Places `fault` at `form`, naming the macro that made it.
pub fn blame(fault: Fault, form: &Syntax) -> Fault {
    match &form.made_by {
        Some(name) if fault.span.is_none() && form.span.is_some() => fault
            .at(form.span.clone())
            .label(format!("in code that the macro `{}` made", name.name())),
        _ => fault.at(form.span.clone()),
    }
}

fn syntax_error(form: &Syntax, message: impl Into<String>) -> Fault {
    blame(Fault::of(Cause::Syntax, message), form)
}

/// A special form of the wrong shape. `Expander::special` adds its name and usage.
fn malformed(form: &Syntax) -> Fault {
    syntax_error(form, "")
}

/// As `malformed`, with `words` on what is wrong, unless the label is needed to name a macro.
fn misshapen(form: &Syntax, words: &str) -> Fault {
    let mut fault = malformed(form);
    fault.label.get_or_insert_with(|| words.into());
    fault
}

/// The parts of a special form after its keyword.
fn operands(form: &Syntax) -> Result<&[Syntax]> {
    form.list().and_then(|items| items.get(1..)).ok_or_else(|| malformed(form))
}

fn name_of(form: &Syntax) -> Result<&Ident> {
    form.ident().ok_or_else(|| malformed(form))
}

fn list_of(form: &Syntax) -> Result<&[Syntax]> {
    form.list().ok_or_else(|| misshapen(form, "expected a list in parentheses"))
}

/// The expansion of one top-level form.
pub struct Expander<'host> {
    host: &'host mut dyn Host,
    names: Rc<Namespace>,
    /// Whether the file has an `import`, and so sees nothing else.
    imports_only: bool,
    /// The library's procedure that prints each top-level value, under a `#lang`.
    printer: Option<&'static str>,
    budget: Budget,
    depth: usize,
    lambda_depth: usize,
    /// The `amb-let` names mentioned inside lambdas still being expanded.
    mentioned: forms::search::Mentions,
    /// The scopes that hold macros, which hold those scopes in turn until they are emptied.
    macro_scopes: Vec<Scope>,
    /// How many `include`s deep the form being expanded is.
    includes: usize,
    /// Whether the form defined anything at top level.
    pub defines: bool,
    /// The macro uses so far, if they are to be shown.
    unfolding: Option<macros::unfold::Unfolding>,
}

impl Drop for Expander<'_> {
    fn drop(&mut self) {
        self.macro_scopes.iter().for_each(Scope::empty);
    }
}

impl<'host> Expander<'host> {
    pub fn new(host: &'host mut dyn Host) -> Expander<'host> {
        Expander {
            names: host.names(),
            budget: Budget::new(host.heap()),
            host,
            imports_only: false,
            printer: None,
            depth: 0,
            lambda_depth: 0,
            mentioned: Default::default(),
            macro_scopes: Vec::new(),
            includes: 0,
            defines: false,
            unfolding: None,
        }
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.budget.spend(self.host.heap(), work)
    }

    /// Runs `work` one level further into `form`, on which it blames any fault without a place.
    fn descend<T>(
        &mut self,
        form: &Syntax,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.depth += 1;
        let result = match self.spend(NODE_COST) {
            Ok(()) if self.depth > MAX_DEPTH => Err(too_deep()),
            Ok(()) => deeper(|| work(self)),
            Err(fault) => Err(fault),
        };
        self.depth -= 1;
        result.map_err(|fault| blame(fault, form))
    }

    /// Runs a part of the special form `keyword`, and explains a `malformed` fault from it.
    fn special<T>(
        &mut self,
        keyword: &Form,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        work(self).map_err(|mut fault| {
            if matches!(fault.cause, Cause::Syntax) && fault.message.is_empty() {
                fault.message = format!("this `{}` is not well formed", keyword.name);
                fault.help = Some(format!("write it as {}", keyword.usage));
            }
            fault
        })
    }

    /// What one step of expansion makes of `form`, if it is the use of a macro.
    fn step(&mut self, form: &Syntax, head: &Binding, scope: &Scope) -> Result<Option<Syntax>> {
        let expansion = match head {
            Binding::Macro(transformer) => match &**transformer {
                Macro::Rules(rules) => self.apply_rules(rules, form, scope),
                Macro::Procedure(procedure) => self.apply_procedure(procedure, form),
            },
            Binding::Form(keyword @ Form { action: Action::Rewrite(rewrite), .. }) => {
                self.special(keyword, |this| rewrite(this, form, scope))
            }
            _ => return Ok(None),
        };
        if let (Some(unfolding), Binding::Macro(_), Ok(expansion)) =
            (&mut self.unfolding, head, &expansion)
        {
            unfolding.note(form, expansion);
        }
        self.spend(4 * NODE_COST).and(expansion).map(Some).map_err(|fault| blame(fault, form))
    }

    /// Expands `form` until it is no macro use, and gives the special form that it then is.
    fn expand_head(
        &mut self,
        form: &Syntax,
        scope: &Scope,
    ) -> Result<(Syntax, Option<&'static Form>)> {
        let mut form = form.clone();
        while let Some(head) = form.head() {
            let head = self.resolve(head, scope)?;
            match (self.step(&form, &head, scope)?, head) {
                (Some(expansion), _) => form = expansion,
                (None, Binding::Form(keyword)) => return Ok((form, Some(keyword))),
                (None, _) => break,
            }
        }
        Ok((form, None))
    }

    /// What `macroexpand-1` gives, or `None` if `form` is no macro use.
    pub fn expand_once(&mut self, form: &Syntax, env: &Rc<Env>) -> Result<Option<Syntax>> {
        let scope = Scope::Top(env.clone());
        let Some(head) = form.head() else { return Ok(None) };
        let head = self.resolve(head, &scope)?;
        self.step(form, &head, &scope)
    }

    fn expr(&mut self, form: &Syntax, scope: &Scope) -> Result<Expr> {
        self.descend(form, |this| {
            let (expansion, keyword) = this.expand_head(form, scope)?;
            let mut expr = this.expanded(&expansion, keyword, scope)?;
            expr.written = Some(form.clone());
            Ok(expr)
        })
        .or_else(|fault| self.host.recover(form, fault).map(|()| Expr::unspecified(form)))
    }

    fn exprs(&mut self, forms: &[Syntax], scope: &Scope) -> Result<Vec<Expr>> {
        forms.iter().map(|form| self.expr(form, scope)).collect()
    }

    fn expanded(&mut self, form: &Syntax, keyword: Option<&Form>, scope: &Scope) -> Result<Expr> {
        if let Some(keyword) = keyword {
            let name = keyword.name;
            return match keyword.action {
                Action::Expression(expand) => {
                    self.special(keyword, |this| expand(this, form, scope))
                }
                Action::Splice(splice) => self.special(keyword, |this| {
                    this.including(|this| {
                        let forms = splice(this, form, scope)?;
                        this.clause_body(&forms, form, scope)
                    })
                }),
                Action::Auxiliary => {
                    Err(syntax_error(form, format!("`{name}` is out of place here"))
                        .help(keyword.doc.trim()))
                }
                _ => Err(syntax_error(
                    form,
                    format!("`{name}` cannot stand where a value is expected"),
                )
                .help("a definition goes at the top level, or in the body of a `lambda` or `let`")),
            };
        }
        self.ordinary(form, scope)
    }

    /// A variable, a call or a constant.
    fn by_shape(&mut self, form: &Syntax, scope: &Scope) -> Result<Expr> {
        match &form.datum {
            Datum::Ident(ident) => self.reference(ident, form, scope),
            Datum::List(items, None) if items.is_empty() => {
                Err(syntax_error(form, "`()` calls nothing").help("for the empty list, write '()"))
            }
            Datum::List(items, None) => self.call(items, form, scope),
            Datum::List(..) => Err(syntax_error(form, "a call cannot have a dot in it")
                .help("quote it to make a pair, or use `apply` to pass a list of arguments")),
            Datum::Vector(_) | Datum::Constant(_) => self.quoted(form, form),
        }
    }

    fn reference(&mut self, ident: &Ident, form: &Syntax, scope: &Scope) -> Result<Expr> {
        match self.resolve(ident, scope)? {
            Binding::Local(var) => Ok(Expr::local(&var, form)),
            Binding::Lazy(getter, depth) => Ok(self.lazy_reference(getter, depth, form)),
            Binding::Global(global) | Binding::Imported(global) => {
                Ok(Expr::new(ExprKind::Global(global), form))
            }
            _ => Err(syntax_error(form, format!("`{}` is syntax, not a value", ident.name()))
                .help(format!(
                    "use it at the start of a form, as in ({} ...), or wrap that in a lambda",
                    ident.name()
                ))),
        }
    }

    fn call(&mut self, items: &[Syntax], form: &Syntax, scope: &Scope) -> Result<Expr> {
        let mut parts = Vec::with_capacity(items.len());
        let done =
            items.iter().try_for_each(|item| self.expr(item, scope).map(|it| parts.push(it)));
        done.map_err(|fault| match parts.first().and_then(Expr::global) {
            // In `(lamda () 1)`, the mistake is not the `()`.
            Some(global)
                if matches!(fault.cause, Cause::Syntax)
                    && !global.declared.get()
                    && self.names.seems_syntax(global.name.name()) =>
            {
                self.names.unbound(global, &[&parts[0]])
            }
            _ => fault,
        })?;
        // `((lambda (x) body) init)` is a `let`, and needs no closure.
        if let ExprKind::Lambda(lambda) = &mut parts[0].kind
            && !lambda.variadic
            && lambda.accepts(items.len() - 1)
            && let Some(lambda) = Rc::get_mut(lambda)
        {
            let body = std::mem::replace(&mut lambda.body, Expr::unspecified(form));
            let bindings = std::mem::take(&mut lambda.parameters).into_iter().zip(parts.drain(1..));
            return Ok(Expr::bind(bindings.collect(), body, form));
        }
        if parts.len() > forms::search::MANY_NAMES && parts[0].global().is_some() {
            return Ok(forms::search::call_choosing_first(parts, form));
        }
        Ok(Expr::new(ExprKind::Call(parts), form))
    }

    fn quoted(&mut self, datum: &Syntax, form: &Syntax) -> Result<Expr> {
        let heap = self.host.heap();
        let constant = match (&datum.datum, &datum.original) {
            (Datum::Constant(constant), _) => constant.clone(),
            (_, Some(original)) => Constant::Rooted(original.clone()),
            _ => {
                let value = convert::Exporter { heap, budget: &mut self.budget, shown: None }
                    .value(datum)?;
                Constant::new(heap, value)
            }
        };
        Ok(Expr::new(ExprKind::Constant(constant), form))
    }

    /// A call of the library's own `name`.
    fn call_builtin(
        &mut self,
        name: &str,
        args: impl IntoIterator<Item = Expr>,
        form: &Syntax,
    ) -> Result<Expr> {
        let operator = Expr::new(ExprKind::Global(self.library_global(name)?), form);
        Ok(Expr::call(operator, args, form))
    }

    /// A name that no source can mention. Unless it gets bound, it means the library's `name`.
    fn fresh(&mut self, name: &str) -> Ident {
        Ident::spelt(self.host.heap(), name).alias(&Scope::Top(self.names.builtins.clone()))
    }

    fn temporary(&mut self) -> Rc<Var> {
        Var::new(&self.fresh("value"))
    }
}
