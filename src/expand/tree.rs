//! The core language: what the expander makes and the compiler reads.
//!
//! Names are resolved, so nothing here can capture a variable by accident.

use super::syntax::{Constant, Ident, Syntax};
use crate::heap::{Canary, External, Fixed, Heap, Root, Symbol, Value};
use crate::platform::deeper;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub struct Expr {
    pub kind: ExprKind,
    pub source: Syntax,
    /// The outermost form that expanded into just this, which may be the use of a macro.
    pub written: Option<Syntax>,
    /// Whether a form made it only to hand a value on, so that a continuation does not show it.
    pub is_plumbing: bool,
    canary: Canary,
}

pub enum ExprKind {
    Constant(Constant),
    Local(Rc<Var>),
    Global(Rc<Global>),
    SetLocal(Rc<Var>, Box<Expr>, Assignment),
    SetGlobal(Rc<Global>, Box<Expr>, Assignment),
    /// The test and both arms.
    If(Box<[Expr; 3]>),
    /// At least one operand, as in `Sequence`.
    Or(Vec<Expr>),
    Sequence(Vec<Expr>),
    Lambda(Rc<Lambda>),
    CaseLambda(Vec<Rc<Lambda>>),
    /// The variables get their places once every init has been evaluated.
    Let(Vec<(Rc<Var>, Expr)>, Box<Expr>),
    /// Procedures that may call each other, bound to variables that are never assigned.
    Fix(Vec<(Rc<Var>, Rc<Lambda>)>, Box<Expr>),
    /// The operator, then the operands.
    Call(Vec<Expr>),
    /// An `amb`: a call that chooses an index, then the alternatives that it chooses from.
    Choose(Box<Expr>, Vec<Expr>),
    /// The whole body of a library procedure that the VM carries out itself.
    Instruction(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assignment {
    Undoable,
    Permanent,
    Definition,
}

pub struct Lambda {
    pub name: OnceCell<Symbol>,
    pub parameters: Vec<Rc<Var>>,
    /// Whether the last parameter takes the rest of the arguments.
    pub variadic: bool,
    pub body: Expr,
    pub source: Syntax,
}

pub struct Var {
    pub name: Ident,
    /// An assigned variable lives in a cell, so that continuations share it.
    pub assigned: Cell<bool>,
    canary: Canary,
}

/// A top-level variable. It lives as long as the engine.
pub struct Global {
    pub name: Symbol,
    /// `Value::ABSENT` until it is defined.
    pub slot: Root,
    /// The built-in that it is a copy of, until it is defined anew. While its slot is still empty,
    /// that built-in has yet to be loaded.
    pub builtin: Cell<Option<&'static str>>,
    /// Whether it is built in, or a definition of it has been expanded.
    pub declared: Cell<bool>,
    /// Whether it is known to change, so that code may not rely on its value.
    pub changeable: Cell<bool>,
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

impl External for Global {
    fn describe(&self) -> String {
        "variable".into()
    }
}

impl Fixed for Global {}

impl Fixed for Expr {
    fn canary(&self) -> Option<&Canary> {
        Some(&self.canary)
    }
}

impl Fixed for Var {
    fn canary(&self) -> Option<&Canary> {
        Some(&self.canary)
    }
}

impl Var {
    pub(super) fn new(name: &Ident) -> Rc<Var> {
        Rc::new(Var { name: name.clone(), assigned: Cell::new(false), canary: Canary::ALIVE })
    }
}

impl Lambda {
    pub fn new(
        parameters: Vec<Rc<Var>>,
        variadic: bool,
        body: Expr,
        source: &Syntax,
    ) -> Rc<Lambda> {
        Rc::new(Lambda {
            name: OnceCell::new(),
            parameters,
            variadic,
            body,
            source: source.clone(),
        })
    }

    pub fn required(&self) -> usize {
        self.parameters.len() - usize::from(self.variadic)
    }

    pub fn accepts(&self, count: usize) -> bool {
        count == self.required() || (self.variadic && count > self.required())
    }

    /// How it is called, as in `(fold f init list more ...)`.
    pub fn signature(&self, name: &str) -> String {
        let names = self.parameters.iter().map(|var| format!(" {}", var.name.name()));
        format!("({name}{}{})", names.collect::<String>(), if self.variadic { " ..." } else { "" })
    }
}

impl Expr {
    pub fn new(kind: ExprKind, source: &Syntax) -> Expr {
        Expr {
            kind,
            source: source.clone(),
            written: None,
            is_plumbing: false,
            canary: Canary::ALIVE,
        }
    }

    pub(super) fn plumbing(mut self) -> Expr {
        self.is_plumbing = true;
        self
    }

    pub fn immediate(value: Value, source: &Syntax) -> Expr {
        Expr::new(ExprKind::Constant(Constant::Immediate(value)), source)
    }

    pub(super) fn unspecified(source: &Syntax) -> Expr {
        Expr::immediate(Value::UNSPECIFIED, source)
    }

    pub(super) fn local(var: &Rc<Var>, source: &Syntax) -> Expr {
        Expr::new(ExprKind::Local(var.clone()), source)
    }

    pub(super) fn call(
        operator: Expr,
        args: impl IntoIterator<Item = Expr>,
        source: &Syntax,
    ) -> Expr {
        Expr::new(ExprKind::Call([operator].into_iter().chain(args).collect()), source)
    }

    pub(super) fn lambda(lambda: Rc<Lambda>, source: &Syntax) -> Expr {
        Expr::new(ExprKind::Lambda(lambda), source)
    }

    pub(super) fn define(global: Rc<Global>, value: Expr, source: &Syntax) -> Expr {
        Expr::new(ExprKind::SetGlobal(global, Box::new(value), Assignment::Definition), source)
    }

    pub(super) fn assign(var: &Rc<Var>, value: Expr, source: &Syntax) -> Expr {
        var.assigned.set(true);
        Expr::new(ExprKind::SetLocal(var.clone(), Box::new(value), Assignment::Undoable), source)
    }

    pub(super) fn branch(test: Expr, yes: Expr, no: Expr, source: &Syntax) -> Expr {
        Expr::new(ExprKind::If(Box::new([test, yes, no])), source)
    }

    pub(super) fn bind(bindings: Vec<(Rc<Var>, Expr)>, body: Expr, source: &Syntax) -> Expr {
        bindings.iter().for_each(|(var, init)| init.give_name(var.name.symbol()));
        Expr::new(ExprKind::Let(bindings, Box::new(body)), source)
    }

    pub(super) fn fix(group: Vec<(Rc<Var>, Rc<Lambda>)>, body: Expr, source: &Syntax) -> Expr {
        for (var, lambda) in &group {
            lambda.name.get_or_init(|| var.name.symbol().clone());
        }
        Expr::new(ExprKind::Fix(group, Box::new(body)), source)
    }

    pub(super) fn sequence(mut steps: Vec<Expr>, source: &Syntax) -> Expr {
        match steps.len() {
            0 => Expr::unspecified(source),
            1 => steps.remove(0),
            _ => Expr::new(ExprKind::Sequence(steps), source),
        }
    }

    /// Names the procedure that this makes, if it plainly makes one.
    pub(super) fn give_name(&self, name: &Symbol) {
        for lambda in self.clauses() {
            lambda.name.get_or_init(|| name.clone());
        }
    }

    /// The clauses of a `lambda` or `case-lambda`.
    pub fn clauses(&self) -> &[Rc<Lambda>] {
        match &self.kind {
            ExprKind::Lambda(lambda) => std::slice::from_ref(lambda),
            ExprKind::CaseLambda(clauses) => clauses,
            _ => &[],
        }
    }

    /// Visits the expressions directly inside this one, in order, the bodies of lambdas too.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        deeper(|| match &self.kind {
            ExprKind::Constant(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Instruction(_) => {}
            ExprKind::SetLocal(_, value, _) | ExprKind::SetGlobal(_, value, _) => visit(value),
            ExprKind::If(parts) => parts.iter().for_each(visit),
            ExprKind::Or(parts) | ExprKind::Sequence(parts) | ExprKind::Call(parts) => {
                parts.iter().for_each(visit)
            }
            ExprKind::Lambda(_) | ExprKind::CaseLambda(_) => {
                self.clauses().iter().for_each(|lambda| visit(&lambda.body))
            }
            ExprKind::Let(bindings, body) => {
                bindings.iter().map(|(_, init)| init).chain([&**body]).for_each(visit)
            }
            ExprKind::Fix(group, body) => {
                group.iter().map(|(_, lambda)| &lambda.body).chain([&**body]).for_each(visit)
            }
            ExprKind::Choose(index, alternatives) => {
                [&**index].into_iter().chain(alternatives).for_each(visit)
            }
        });
    }

    /// The expressions from this one down to `target`, or just `target` if it is not inside.
    pub fn path_to<'a>(&'a self, target: &'a Expr) -> Vec<&'a Expr> {
        let (mut path, mut pending) = (Vec::new(), vec![(self, 0)]);
        while let Some((expr, depth)) = pending.pop() {
            path.truncate(depth);
            path.push(expr);
            if std::ptr::eq(expr, target) {
                return path;
            }
            expr.each_child(|child| pending.push((child, depth + 1)));
        }
        vec![target]
    }

    /// Adds the value of each global that this mentions.
    pub fn add_globals(&self, values: &mut Vec<Value>) {
        values.extend(self.global().map(|global| global.slot.get()));
        self.each_child(|child| child.add_globals(values));
    }

    /// What this calls, if it is a call.
    pub fn operator(&self) -> Option<&Expr> {
        if let ExprKind::Call(parts) = &self.kind { parts.first() } else { None }
    }

    /// The global that this reads.
    pub fn global(&self) -> Option<&Global> {
        if let ExprKind::Global(global) = &self.kind { Some(global) } else { None }
    }

    /// The variable that this reads or assigns.
    pub fn var(&self) -> Option<&Rc<Var>> {
        match &self.kind {
            ExprKind::Local(var) | ExprKind::SetLocal(var, ..) => Some(var),
            _ => None,
        }
    }
}

impl Drop for Expr {
    fn drop(&mut self) {
        let kind = std::mem::replace(&mut self.kind, ExprKind::Or(Vec::new()));
        deeper(|| drop(kind));
    }
}
