//! `--check`: the mistakes in a program that can be found without running it.
//!
//! The program is expanded, and only its procedures are defined. Another definition runs only if a
//! macro's body turns out to need it. Whatever runs is in the sandbox, with no input or output.

use crate::compile::Linker;
use crate::expand::{Assignment, Expr, ExprKind, Global, Host, Lambda, Namespace, Script, Syntax};
use crate::expand::{Var, blame};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Ref, Root, Value};
use crate::sorting::sort_by_key;
use crate::source::{Source, Span};
use crate::vm::{Vm, miscounted};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// The mistakes at which it stops looking.
pub const MOST_MISTAKES: usize = 100;

struct Checker<'vm> {
    vm: &'vm mut Vm,
    /// Each top-level form, as the body of a procedure.
    forms: Vec<Rc<Lambda>>,
    /// The definitions that have not been run, as procedures, by name.
    postponed: FxHashMap<String, Root>,
    loaded: FxHashSet<String>,
    /// The text of the definitions that went wrong or were left to `eval`.
    doubtful: Vec<Span>,
    /// Whether code that could not be seen may define any name.
    is_incomplete: bool,
    mistakes: Vec<Fault>,
}

/// What the whole program does to one global.
#[derive(Default)]
struct Changes {
    count: usize,
    /// The form that defines it as a procedure.
    procedure_at: Option<usize>,
}

/// The mistakes in `source`, in order. It uses `vm` up: its ports are shut, and its names defined.
pub fn mistakes(vm: &mut Vm, source: Arc<Source>) -> Result<Vec<Fault>> {
    vm.world.ports.redirect_stdin(Box::new(io::empty()));
    vm.world.ports.redirect_stdout(Box::new(io::sink()))?;
    vm.world.ports.redirect_stderr(Box::new(io::sink()));
    let mut checker = Checker {
        vm,
        forms: Vec::new(),
        postponed: FxHashMap::default(),
        loaded: FxHashSet::default(),
        doubtful: Vec::new(),
        is_incomplete: false,
        mistakes: Vec::new(),
    };
    if let Err(fault) = checker.expand(source, true) {
        checker.is_incomplete = true;
        checker.note(fault);
    }
    checker.inspect_all()?;
    let mut mistakes = checker.mistakes;
    sort_by_key(&mut mistakes, |it| {
        it.span.clone().map(|it| (it.source.name.clone(), it.range().start))
    });
    Ok(mistakes)
}

/// The name of the global that `call` calls.
fn callee_name(call: &Expr) -> Option<&str> {
    Some(call.operator()?.global()?.name.name())
}

impl Checker<'_> {
    fn note(&mut self, mut fault: Fault) {
        let is_repeat = |other: &Fault| other.span.is_some() && other.span == fault.span;
        if self.mistakes.len() < MOST_MISTAKES && !self.mistakes.iter().any(is_repeat) {
            // Its values would not outlive a collection.
            fault.message = self.vm.message(&fault);
            fault.irritants.clear();
            self.mistakes.push(fault);
        }
    }

    fn expand(&mut self, source: Arc<Source>, is_program: bool) -> Result<()> {
        let script =
            Script::read(&mut self.vm.heap, source, &self.vm.names.interaction, is_program);
        self.run_script(script)
    }

    /// Notes the `fault` of `form`, and that the names it would have bound are no new mistakes.
    fn give_up(&mut self, form: &Syntax, fault: Fault) {
        match form.keyword() {
            "import" | "#%require" | "include" | "include-ci" | "load" => self.is_incomplete = true,
            head if head.starts_with("def") => self.doubtful.extend(form.span.clone()),
            _ => {}
        }
        self.note(fault);
    }

    /// Keeps `expr` to be inspected, and gives it as a procedure.
    fn keep(&mut self, expr: Expr) -> Result<Value> {
        let thunk = self.vm.thunk(expr)?;
        self.forms.push(Vm::clauses(thunk)[0].lambda.clone());
        Ok(thunk)
    }

    /// Expands the file that `call` loads, if it plainly loads one, and says whether it does.
    fn follow_load(&mut self, call: &Expr) -> Result<bool> {
        let (Some("load"), Some([_, file])) = (callee_name(call), call.source.list()) else {
            return Ok(false);
        };
        let Some(path) = file.constant().and_then(|it| it.as_string()).map(|it| it.text()) else {
            return Ok(false);
        };
        // An earlier form may be meant to write the file.
        let Ok(source) = self.vm.read_source(Path::new(&path)) else { return Ok(false) };
        if self.loaded.insert(path) {
            crate::platform::deeper(|| self.expand(source, false))?;
        }
        Ok(true)
    }

    fn inspect_all(&mut self) -> Result<()> {
        let forms = std::mem::take(&mut self.forms);
        let mut known = Known::default();
        for (index, form) in forms.iter().enumerate() {
            self.survey(&form.body, index, &mut known);
        }
        for (index, form) in forms.iter().enumerate() {
            known.reported.clear();
            self.inspect(&mut vec![&form.body], index, &mut known)?;
        }
        Ok(())
    }

    /// Gathers what `expr`, which is in the form at `index`, binds and assigns.
    fn survey(&mut self, expr: &Expr, index: usize, known: &mut Known) {
        match &expr.kind {
            ExprKind::SetGlobal(global, value, how) => {
                let changes = known.globals.entry(Ref::to(&**global)).or_default();
                changes.count += 1;
                if *how == Assignment::Definition && !value.clauses().is_empty() {
                    changes.procedure_at = Some(index);
                }
            }
            ExprKind::Let(bindings, _) => known.locals.extend(
                bindings.iter().map(|(var, init)| (Ref::to(&**var), init.clauses().to_vec())),
            ),
            ExprKind::Fix(group, _) => known
                .locals
                .extend(group.iter().map(|(var, lambda)| (Ref::to(&**var), vec![lambda.clone()]))),
            _ => match callee_name(expr) {
                Some("load") => self.is_incomplete = true,
                Some("eval") => self.doubtful.extend(expr.source.span.clone()),
                _ => {}
            },
        }
        expr.each_child(|child| self.survey(child, index, known));
    }

    /// Whether some code that could not be expanded may define `name`.
    fn may_define(&self, name: &str) -> bool {
        let is_gap = |c: char| c.is_whitespace() || "()[]".contains(c);
        let mentions = |span: &Span| span.text().split(is_gap).any(|word| word == name);
        self.is_incomplete || self.doubtful.iter().any(mentions)
    }

    /// Looks for mistakes in the expression that ends `path`, which is in the form at `index`.
    fn inspect(&mut self, path: &mut Vec<&Expr>, index: usize, known: &mut Known) -> Result<()> {
        let expr = path[path.len() - 1];
        self.vm.heap.tick(1)?;
        match &expr.kind {
            _ if self.mistakes.len() == MOST_MISTAKES => return Ok(()),
            ExprKind::Global(global)
                if known.lacks(global)
                    && known.reported.insert(Ref::to(&**global))
                    && !self.may_define(global.name.name()) =>
            {
                self.note(self.vm.names.unbound(global, path));
            }
            ExprKind::SetGlobal(global, ..) if !global.declared.get() => {
                let name = global.name.name();
                if known.assigned.insert(Ref::to(&**global)) && !self.may_define(name) {
                    let fault = Fault::new(format!("`{name}` is assigned, but never defined"));
                    let help = format!("check its spelling, or add (define {name} ...)");
                    self.note(blame(fault.help(help), &expr.source));
                }
            }
            ExprKind::Call(parts) => {
                if let Some(fault) = self.miscount(&parts[0], parts.len() - 1, index, known)? {
                    self.note(blame(fault, &expr.source));
                }
            }
            _ => {}
        }
        let mut children = Vec::new();
        expr.each_child(|child| children.push(child));
        if let Some(global) = expr.operator().and_then(Expr::global)
            && known.lacks(global)
            && (self.may_define(global.name.name())
                || self.vm.names.seems_syntax(global.name.name()))
        {
            // What follows a misspelt keyword, or a macro that went wrong, need not be code.
            children.truncate(1);
            let is_inside = |it: &Fault| match (&expr.source.span, &it.span) {
                (Some(outer), Some(inner)) => outer.contains(inner) && outer != inner,
                _ => false,
            };
            self.mistakes.retain(|it| !(matches!(it.cause, Cause::Syntax) && is_inside(it)));
        }
        children.into_iter().try_for_each(|child| {
            path.push(child);
            let outcome = crate::platform::deeper(|| self.inspect(path, index, known));
            path.pop();
            outcome
        })
    }

    /// The error for a call of `operator` on `count` arguments, if it surely cannot take them.
    fn miscount(
        &mut self,
        operator: &Expr,
        count: usize,
        index: usize,
        known: &Known,
    ) -> Result<Option<Fault>> {
        Ok(match &operator.kind {
            ExprKind::Local(var) if !var.assigned.get() => {
                known.locals.get(&Ref::to(&**var)).and_then(|clauses| miscounted(clauses, count))
            }
            ExprKind::Global(global) => {
                let is_builtin = self.vm.names.catalog.get(global.name.name()).is_some();
                let is_steady = known.globals.get(&Ref::to(&**global)).is_none_or(|changes| {
                    // A call above the definition may be one of the built-in that it replaces.
                    let applies = |defined| defined <= index || !is_builtin;
                    changes.count == 1 && changes.procedure_at.is_some_and(applies)
                });
                let callee = self.vm.value(global)?;
                self.vm.miscounted(callee, count).filter(|_| is_steady)
            }
            _ => miscounted(operator.clauses(), count),
        })
    }
}

/// What is known of the whole program.
#[derive(Default)]
struct Known {
    globals: FxHashMap<Ref<Global>, Changes>,
    /// The clauses of the procedure that each local variable starts as.
    locals: FxHashMap<Ref<Var>, Vec<Rc<Lambda>>>,
    /// The undefined globals that have been reported: as used by this form, and as assigned.
    reported: FxHashSet<Ref<Global>>,
    assigned: FxHashSet<Ref<Global>>,
}

impl Known {
    fn lacks(&self, global: &Global) -> bool {
        !global.declared.get() && !self.globals.contains_key(&Ref::to(global))
    }
}

impl Host for Checker<'_> {
    fn heap(&mut self) -> &mut Heap {
        &mut self.vm.heap
    }

    fn names(&self) -> Rc<Namespace> {
        self.vm.names()
    }

    fn is_sandboxed(&self) -> bool {
        self.vm.is_sandboxed()
    }

    fn read_source(&mut self, path: &Path) -> Result<Arc<Source>> {
        self.vm.read_source(path)
    }

    fn show(&mut self, form: &Syntax) -> String {
        self.vm.show(form)
    }

    fn evaluate(&mut self, expr: Expr) -> Result<Value> {
        let thunk = self.keep(expr)?;
        self.apply(thunk, &[])
    }

    fn apply(&mut self, procedure: Value, args: &[Value]) -> Result<Value> {
        let call: Vec<_> =
            [procedure].iter().chain(args).map(|&it| self.vm.heap.root(it)).collect();
        loop {
            let values: Vec<_> = call.iter().map(|root| root.get()).collect();
            let was_sandboxed = std::mem::replace(&mut self.vm.sandboxed, true);
            let outcome = self.vm.apply(values[0], &values[1..]);
            self.vm.sandboxed = was_sandboxed;
            let needed = match outcome.as_ref().map_err(|fault| &fault.cause) {
                Err(Cause::Unbound(name)) => self.postponed.remove(name),
                _ => None,
            };
            let Some(definition) = needed else { return outcome };
            crate::platform::deeper(|| self.apply(definition.get(), &[]))?;
        }
    }

    fn run_form(&mut self, mut expr: Expr) -> Result<()> {
        // Only the host's own libraries have no source.
        if expr.source.span.is_none() {
            return self.vm.run_form(expr);
        } else if self.follow_load(&expr)? {
            return Ok(());
        }
        match &mut expr.kind {
            ExprKind::Sequence(steps) => {
                std::mem::take(steps).into_iter().try_for_each(|step| self.run_form(step))
            }
            ExprKind::SetGlobal(global, value, Assignment::Definition) => {
                if !value.clauses().is_empty() {
                    return self.evaluate(expr).map(drop);
                }
                let name = global.name.name().to_string();
                let definition = self.keep(expr)?;
                self.postponed.insert(name, self.vm.heap.root(definition));
                Ok(())
            }
            _ => self.keep(expr).map(drop),
        }
    }

    fn run_script(&mut self, script: Script) -> Result<()> {
        for index in 0..script.forms.len() {
            match script.expand(self, index).and_then(|(expr, _)| self.run_form(expr)) {
                Err(fault) if matches!(fault.cause, Cause::Limit(_)) => return Err(fault),
                Err(fault) => self.give_up(&script.forms[index], fault),
                Ok(()) => {}
            }
        }
        script.unreadable.map_or(Ok(()), Err)
    }

    fn may_see_more(&self) -> bool {
        false
    }

    fn recover(&mut self, form: &Syntax, fault: Fault) -> Result<()> {
        if fault.cause.ends_the_run() {
            return Err(fault);
        }
        self.give_up(form, fault);
        Ok(())
    }
}
