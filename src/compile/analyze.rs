//! What the compiler must know before it emits: which procedures are loops, which need a
//! closure, and what each closure holds.

use crate::expand::{Assignment, Expr, ExprKind, Global, Lambda, Var, blame};
use crate::fault::{Cause, Fault, Result};
use crate::heap::Ref;
use crate::platform::deeper;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Only ever called in the tail of its own scope, so its calls are jumps.
    Loop,
    /// Only ever called, and has no free variables.
    Bare,
    Closure,
}

/// A procedure that a `Fix` binds.
pub struct Known {
    pub lambda: Rc<Lambda>,
    pub form: Form,
    mentions: usize,
    /// The mentions that call it, with arguments that it takes as they are.
    calls: usize,
}

#[derive(Default)]
pub struct Facts {
    pub procedures: FxHashMap<Ref<Var>, Known>,
    /// Each lambda's place among the unit's procedures.
    pub positions: FxHashMap<Ref<Lambda>, usize>,
    pub nodes: usize,
}

pub struct Procedure {
    pub lambda: Rc<Lambda>,
    pub free: Vec<Rc<Var>>,
    pub own_name: Option<Rc<Var>>,
    pub has_closure: bool,
}

pub fn analyze(
    top: &Rc<Lambda>,
    assigned: &mut Vec<Rc<Global>>,
) -> Result<(Facts, Vec<Procedure>)> {
    let mut facts = Facts::default();
    facts.find_loops(&top.body, assigned);
    let mut scopes = Scopes { facts, ..Scopes::default() };
    scopes.procedure(top, None);
    let Scopes { mut facts, mut procedures, groups, .. } = scopes;
    if let Some(var) = procedures[0].free.first() {
        let message =
            format!("`{}` has no value yet while macros are being expanded", var.name.name());
        return Err(blame(Fault::of(Cause::Syntax, message), &top.source));
    }

    // Outer groups come first, since an inner one that only calls bare procedures is bare too.
    for group in groups {
        let inside: FxHashSet<_> = group.iter().copied().collect();
        let is_bare = |var: &Ref<Var>| {
            let known = &facts.procedures[var];
            let mut free = procedures[facts.positions[&Ref::to(&*known.lambda)]].free.iter();
            known.calls == known.mentions
                && free
                    .all(|it| inside.contains(&Ref::to(it)) || facts.form(it) == Some(Form::Bare))
        };
        if group.iter().all(is_bare) {
            group.iter().for_each(|var| facts.set_form(var, Form::Bare));
        }
    }
    for Procedure { lambda, free, own_name, has_closure } in &mut procedures {
        free.retain(|var| facts.form(var) != Some(Form::Bare));
        let own =
            free.iter().position(|var| own_name.as_ref().is_some_and(|own| Rc::ptr_eq(own, var)));
        // A continuation's code is a `throw`, which reads the closure that the VM made for it.
        *has_closure = !free.is_empty()
            || matches!(&lambda.body.kind, ExprKind::Instruction(it) if it.name() == "throw");
        *own_name = own.map(|position| free.remove(position));
    }
    Ok((facts, procedures))
}

impl Facts {
    pub fn form(&self, var: &Var) -> Option<Form> {
        self.procedures.get(&Ref::to(var)).map(|known| known.form)
    }

    fn set_form(&mut self, var: &Var, form: Form) {
        self.procedures.entry(Ref::to(var)).and_modify(|known| known.form = form);
    }

    fn find_loops(&mut self, expr: &Expr, assigned: &mut Vec<Rc<Global>>) {
        self.nodes += 1;
        match &expr.kind {
            ExprKind::Fix(group, _) => self.procedures.extend(group.iter().map(|(var, lambda)| {
                (
                    Ref::to(&**var),
                    Known { lambda: lambda.clone(), form: Form::Closure, mentions: 0, calls: 0 },
                )
            })),
            ExprKind::Local(var) => {
                _ = self.procedures.entry(Ref::to(var)).and_modify(|it| it.mentions += 1)
            }
            ExprKind::Call(parts) => {
                if let Some(known) =
                    parts[0].var().and_then(|var| self.procedures.get_mut(&Ref::to(var)))
                {
                    known.calls += usize::from(
                        !known.lambda.variadic && known.lambda.accepts(parts.len() - 1),
                    );
                }
            }
            ExprKind::SetGlobal(global, _, how) if *how != Assignment::Definition => {
                assigned.push(global.clone())
            }
            _ => {}
        }
        expr.each_child(|child| self.find_loops(child, assigned));
        if let ExprKind::Fix(group, body) = &expr.kind
            && let [(var, lambda)] = &group[..]
            && let Known { mentions, calls, .. } = self.procedures[&Ref::to(&**var)]
            && mentions == calls
            && !lambda.variadic
        {
            let mut budget = TAIL_SEARCH;
            if self.tail_calls(var, body, &mut budget)
                + self.tail_calls(var, &lambda.body, &mut budget)
                == calls
            {
                self.set_form(var, Form::Loop);
            }
        }
    }

    /// How many calls of `var` stand in the tail of `expr`, among the first `budget` nodes there.
    fn tail_calls(&self, var: &Rc<Var>, expr: &Expr, budget: &mut usize) -> usize {
        if *budget == 0 {
            return 0;
        }
        *budget -= 1;
        let mut within = |tails: &mut dyn Iterator<Item = &Expr>| {
            deeper(|| tails.map(|tail| self.tail_calls(var, tail, budget)).sum())
        };
        match &expr.kind {
            ExprKind::Call(parts) => usize::from(
                matches!(&parts[0].kind, ExprKind::Local(callee) if Rc::ptr_eq(callee, var)),
            ),
            ExprKind::If(parts) => within(&mut parts[1..].iter()),
            ExprKind::Or(parts) | ExprKind::Sequence(parts) => {
                within(&mut parts.last().into_iter())
            }
            ExprKind::Let(_, body) => within(&mut [&**body].into_iter()),
            ExprKind::Choose(_, alternatives) => within(&mut alternatives.iter()),
            ExprKind::Fix(group, body) => {
                let loops = group.iter().filter(|(inner, _)| self.form(inner) == Some(Form::Loop));
                within(&mut loops.map(|(_, lambda)| &lambda.body).chain([&**body]))
            }
            _ => 0,
        }
    }
}

/// Keeps the search for loops linear in the size of the code.
const TAIL_SEARCH: usize = 2000;

/// The search for free variables. A loop's body belongs to the procedure around it.
#[derive(Default)]
struct Scopes {
    facts: Facts,
    procedures: Vec<Procedure>,
    groups: Vec<Vec<Ref<Var>>>,
    /// The procedures around the current expression, outermost first.
    open: Vec<usize>,
    /// Each variable that a procedure binds, or is known to have free.
    reachable: FxHashSet<(usize, Ref<Var>)>,
}

impl Scopes {
    fn bind<'a>(&mut self, vars: impl IntoIterator<Item = &'a Rc<Var>>) {
        let owner = *self.open.last().expect("all code is inside a procedure");
        self.reachable.extend(vars.into_iter().map(|var| (owner, Ref::to(&**var))));
    }

    fn procedure(&mut self, lambda: &Rc<Lambda>, own_name: Option<&Rc<Var>>) {
        self.facts.positions.insert(Ref::to(lambda), self.procedures.len());
        self.open.push(self.procedures.len());
        self.procedures.push(Procedure {
            lambda: lambda.clone(),
            free: Vec::new(),
            own_name: own_name.cloned(),
            has_closure: true,
        });
        self.bind(&lambda.parameters);
        deeper(|| self.walk(&lambda.body));
        self.open.pop();
    }

    fn walk(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(var) | ExprKind::SetLocal(var, ..) => {
                for &procedure in self.open.iter().rev() {
                    if !self.reachable.insert((procedure, Ref::to(var))) {
                        break;
                    }
                    self.procedures[procedure].free.push(var.clone());
                }
            }
            ExprKind::Lambda(_) | ExprKind::CaseLambda(_) => {
                return expr.clauses().iter().for_each(|lambda| self.procedure(lambda, None));
            }
            ExprKind::Let(bindings, _) => self.bind(bindings.iter().map(|(var, _)| var)),
            ExprKind::Fix(group, body) => {
                self.bind(group.iter().map(|(var, _)| var));
                if self.facts.form(&group[0].0) == Some(Form::Loop) {
                    self.bind(&group[0].1.parameters);
                } else {
                    self.groups.push(group.iter().map(|(var, _)| Ref::to(&**var)).collect());
                    group.iter().for_each(|(var, lambda)| self.procedure(lambda, Some(var)));
                    return deeper(|| self.walk(body));
                }
            }
            _ => {}
        }
        expr.each_child(|child| self.walk(child));
    }
}
