//! What one frame has yet to do, from its procedure's tree and its registers.

use super::Shared;
use super::lazy::Getter;
use super::names::Names;
use super::term::{Term, form, headed};
use crate::compile::{Code, Operand, Place, Proto, Site, Unit};
use crate::expand::{Assignment, Expr, ExprKind, Ident, Lambda, Syntax, Var};
use crate::heap::{Frame, Kind, Ref, Value};
use crate::platform::deeper;
use crate::sorting::sort_by_key;
use crate::vm::Vm;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub struct Waiting<'a, 'b> {
    vm: &'b Vm,
    pub shared: &'b mut Shared<'a>,
    pub names: Names<'a>,
    /// A closure's source is shown with none.
    frame: Option<(Frame, &'a Site, &'a Code)>,
    /// Whether it has stopped at a step, whose expression is to be a layer of its own.
    pub has_stopped: bool,
    pub proto: &'a Proto,
    pub unit: &'a Unit,
    /// The variables held by closures that are shown as source. The frame may have dropped them.
    captured: FxHashMap<Ref<Var>, Value>,
}

/// An expression around the hole.
pub struct Step<'a> {
    pub expr: &'a Expr,
    pub parts: Vec<&'a Expr>,
    /// The part that holds the hole.
    pub index: usize,
}

fn parts(expr: &Expr) -> Vec<&Expr> {
    let mut parts = Vec::new();
    expr.each_child(|part| parts.push(part));
    parts
}

/// The steps from the expression that `site` waits for out to the body of its procedure.
pub fn path_to(site: &Site) -> Vec<Step<'_>> {
    let path =
        site.proto.get().lambda.body.path_to(site.inlined.first().unwrap_or(&site.expr).get());
    let steps = path.windows(2).rev().map(|pair| {
        let parts = parts(pair[0]);
        let index = parts.iter().take_while(|&&part| !std::ptr::eq(part, pair[1])).count();
        Step { expr: pair[0], parts, index }
    });
    steps.collect()
}

impl Step<'_> {
    /// Whether the hole's value is simply that of the whole. An `amb` counts as its own hole.
    pub fn is_tail(&self) -> bool {
        match &self.expr.kind {
            ExprKind::If(_) => self.index > 0,
            ExprKind::Or(_) | ExprKind::Sequence(_) | ExprKind::Let(..) => {
                self.index + 1 == self.parts.len()
            }
            ExprKind::Fix(..) | ExprKind::Choose(..) => true,
            _ => false,
        }
    }

    /// Whether nothing of it ran before the hole.
    pub fn is_untouched(&self) -> bool {
        match (&self.expr.kind, &self.parts[..self.index]) {
            (ExprKind::Fix(..) | ExprKind::Choose(..), _) => false,
            (ExprKind::Call(_), [operator, operands @ ..]) => {
                matches!(operator.kind, ExprKind::Global(_))
                    && operands.iter().all(|it| matches!(it.kind, ExprKind::Constant(_)))
            }
            (_, before) => before.is_empty(),
        }
    }
}

impl<'a, 'b> Waiting<'a, 'b> {
    pub fn new(vm: &'b Vm, shared: &'b mut Shared<'a>, frame: Frame, site: &'a Site) -> Self {
        let frame = Some((frame, site, Code::around(site.op)));
        Waiting { frame, ..Waiting::outside_any_frame(vm, shared, site.proto.get()) }
    }

    pub fn outside_any_frame(vm: &'b Vm, shared: &'b mut Shared<'a>, proto: &'a Proto) -> Self {
        let (names, captured) = Default::default();
        Waiting {
            vm,
            shared,
            names,
            frame: None,
            has_stopped: false,
            proto,
            unit: Ref::to(&*proto.unit()).get(),
            captured,
        }
    }

    /// Innermost first, and last the bindings of the variables that they mention.
    pub fn layers(mut self) -> Vec<Term<'a>> {
        let (_, site, _) = self.frame.expect("only a frame has layers");
        let (mut path, lambda) = (path_to(site), &*self.proto.lambda);
        let getter = Getter::of(lambda);
        if let Some(Getter { init, .. }) = getter {
            path.truncate(
                path.iter().position(|it| std::ptr::eq(it.parts[it.index], init)).unwrap_or(0),
            );
        }
        let called =
            self.getter_called(site.expr.get()).filter(|_| !self.shared.getters.is_empty());
        let name = called.map(|var| self.names.mention(var));
        let (mut layers, mut steps) = (Vec::new(), &path[..]);
        while let [step, outer @ ..] = steps {
            let mut covered = 1;
            let stands_alone = self.has_stopped
                && layers.is_empty()
                && step.expr.source.made_by.is_none()
                && step.expr.written.as_ref().is_some_and(|it| it.is(&step.expr.source));
            let reach = if stands_alone { &steps[..1] } else { steps };
            if let Some(layer) = (!step.is_tail()).then(|| self.amb_let_step(step)).flatten() {
                layers.push(layer);
            } else if let Some((layer, count)) = self.in_macro_use(reach) {
                layers.push(layer);
                covered = count;
            } else if !step.is_tail() && !super::shape::only_spreads(step.expr) {
                let written = self.as_written(step, outer);
                layers.push(written.unwrap_or_else(|| self.core(step.expr, Some(step.index))));
            }
            steps = &steps[covered..];
        }
        let mut bindings = self.binders().into_iter();
        let mut rest = Term::Hole;
        if let Some((var, name)) = called.zip(name) {
            // The hole is in the binding of that name, and the name takes its place here.
            let code = layers.drain(..).fold(name, |inner, layer| layer.filled(&inner));
            if self.binds(var) {
                layers.extend(bindings.next().map(|amb_let| amb_let.with_last(code)));
            } else {
                rest = bindings.by_ref().fold(code, |inner, layer| layer.filled(&inner));
            }
        }
        if getter.is_some() {
            self.shared.getters.insert(Ref::to(lambda), rest);
        }
        layers.extend(bindings);
        layers
    }

    /// The layers that bind the variables which have been mentioned, innermost first.
    pub fn binders(&mut self) -> Vec<Term<'a>> {
        let (mut procedures, mut variables, mut lazy) = (Vec::new(), Vec::new(), Vec::new());
        let mut index = 0;
        while let Some(&var) = self.names.free.get(index) {
            index += 1;
            let Some(lambda) = self.unit.procedure(var) else {
                variables.push(var);
                continue;
            };
            self.open_closure(self.value_of(var), lambda);
            self.names.bound.clear();
            if Getter::of(lambda).is_some() {
                let binding = self.binds(var).then(|| self.lazy_binding(var, lambda));
                lazy.extend(binding.flatten().map(|it| (&lambda.source, it)));
            } else if !self.shared.substitutes {
                procedures.push(Term::List(vec![self.names.claim(var), self.lambda(lambda)]));
            }
        }
        sort_by_key(&mut lazy, |(name, _)| name.span.as_ref().map(|span| span.range().start));
        let variables = variables.into_iter().filter_map(|var| {
            let value = self.expression(self.value_of(var));
            if self.shared.substitutes && !var.assigned.get() {
                if !self.is_opaque(&value) {
                    self.names.substitute(var, value);
                }
                return None;
            }
            Some(Term::List(vec![self.names.claim(var), value]))
        });
        let lazy = lazy.into_iter().map(|(_, binding)| binding).collect();
        let groups = [("amb-let", lazy), ("letrec", procedures), ("let", variables.collect())];
        self.names.settle(|name| self.shared.globals.contains(name));
        let groups = groups.into_iter().filter(|(_, bindings)| !bindings.is_empty());
        groups
            .map(|(keyword, bindings)| form(keyword, [Term::List(bindings), Term::Hole]))
            .collect()
    }

    fn read(&self, place: Place) -> Option<Value> {
        self.frame.and_then(|(frame, site, _)| site.read(frame, place))
    }

    /// `None` if nothing will read it.
    pub fn value_of(&self, var: &Var) -> Option<Value> {
        let held = self.held(var)?;
        if var.assigned.get() { Some(held.as_object(Kind::Cell)?.get(0)) } else { Some(held) }
    }

    /// For an assigned variable, its cell.
    pub fn held(&self, var: &Var) -> Option<Value> {
        let in_frame = || self.read(*self.frame?.2.places.get(&Ref::to(var))?);
        self.captured.get(&Ref::to(var)).copied().or_else(in_frame)
    }

    /// Takes note of the variables in `value`, if it is a closure of `lambda`.
    pub fn open_closure(&mut self, value: Option<Value>, lambda: &Lambda) {
        let Some(closure) = value.and_then(Value::as_closure) else { return };
        let proto = Proto::of(closure);
        if std::ptr::eq(&*proto.lambda, lambda) {
            let held = proto.free.iter().enumerate();
            self.captured.extend(held.map(|(index, var)| (Ref::to(&**var), closure.free(index))));
        }
    }

    /// The frame keeps no value that nothing will read, so that shows as `'unused`.
    pub fn expression(&mut self, value: Option<Value>) -> Term<'a> {
        let unused = || form("quote", [Term::Word("unused")]);
        value.map_or_else(unused, |value| self.shared.expression(self.vm, value))
    }

    /// Whether `term` is a procedure with no name or source, which its variable's name says more of.
    fn is_opaque(&self, term: &Term) -> bool {
        self.shared.substitutes && matches!(term, Term::Value(it) if self.vm.is_procedure(*it))
    }

    /// An operand or an init that has been evaluated: its value, or a procedure's source.
    pub fn finished(&mut self, expr: &'a Expr) -> Term<'a> {
        let operand =
            self.frame.and_then(|(.., code)| code.operands.iter().find(|it| it.0 == Ref::to(expr)));
        let value = operand.and_then(|(_, operand)| match *operand {
            Operand::Register(register) => self.read(Place::Register(register)),
            Operand::Immediate(value) => Some(value),
            Operand::Slot(slot) => Some(Ref::get(slot).get()),
        });
        let procedure = match &expr.kind {
            ExprKind::Lambda(lambda) => Some(&**lambda),
            ExprKind::Local(var) => self.unit.procedure(var),
            _ => None,
        };
        match (procedure, value, &expr.kind) {
            (Some(lambda), ..) => {
                self.open_closure(value, lambda);
                self.pending(expr)
            }
            // A global operator is read at the moment of the call.
            (_, None, ExprKind::Constant(_) | ExprKind::Global(_)) => self.pending(expr),
            _ => match (self.expression(value), &expr.kind) {
                (term, ExprKind::Local(var)) if self.is_opaque(&term) => {
                    Term::Word(var.name.name())
                }
                (term, _) => term,
            },
        }
    }

    /// An expression that has yet to run.
    pub fn pending(&mut self, expr: &'a Expr) -> Term<'a> {
        let Some(written) = &expr.written else { return deeper(|| self.core(expr, None)) };
        self.survey([], [expr]);
        self.names.verbatim(written)
    }

    /// `parts`, of which those before the hole have values.
    pub fn around(&mut self, parts: &[&'a Expr], hole: Option<usize>) -> Vec<Term<'a>> {
        let terms = parts.iter().enumerate().map(|(index, part)| match hole {
            Some(hole) if index < hole => self.finished(part),
            Some(hole) if index == hole => Term::Hole,
            _ => self.pending(part),
        });
        terms.collect()
    }

    /// The parts from the hole on, where those before it have been run for effect.
    fn onward(&mut self, parts: &[&'a Expr], hole: Option<usize>) -> Vec<Term<'a>> {
        self.around(&parts[hole.unwrap_or(0)..], hole.map(|_| 0))
    }

    /// `expr` in core forms, for where it has no source of its own.
    fn core(&mut self, expr: &'a Expr, hole: Option<usize>) -> Term<'a> {
        let parts = parts(expr);
        match &expr.kind {
            ExprKind::Constant(constant) => self.expression(Some(constant.get())),
            ExprKind::Local(var) => self.names.mention(var),
            ExprKind::Global(global) => {
                let written = expr.written.as_ref().and_then(Syntax::ident);
                self.shared.global(written.map_or(&global.name, Ident::symbol))
            }
            ExprKind::SetLocal(var, _, how) => {
                let name = self.names.mention(var);
                self.assignment(name, &parts, *how, hole)
            }
            ExprKind::SetGlobal(global, _, how) => {
                let name = self.shared.global(&global.name);
                self.assignment(name, &parts, *how, hole)
            }
            ExprKind::If(_) => form("if", self.around(&parts, hole)),
            ExprKind::Or(_) => form("or", self.onward(&parts, hole)),
            ExprKind::Call(_) if self.getter_called(expr).is_some() => self.pending(parts[0]),
            ExprKind::Call(_) => Term::List(self.around(&parts, hole)),
            ExprKind::Lambda(lambda) => self.lambda(lambda),
            ExprKind::Sequence(_) | ExprKind::Let(..) | ExprKind::Fix(..) => {
                let mut forms = Vec::new();
                match self.body(expr, hole, &mut forms) {
                    true => form("let", [Term::List(Vec::new())].into_iter().chain(forms)),
                    false => form("begin", forms),
                }
            }
            ExprKind::CaseLambda(_) | ExprKind::Choose(..) | ExprKind::Instruction(_) => {
                self.survey([], [expr]);
                self.names.verbatim(&expr.source)
            }
        }
    }

    fn assignment(
        &mut self,
        name: Term<'a>,
        value: &[&'a Expr],
        how: Assignment,
        hole: Option<usize>,
    ) -> Term<'a> {
        let keyword = match how {
            Assignment::Undoable => "set!",
            Assignment::Permanent => "permanent-set!",
            Assignment::Definition => "define",
        };
        form(keyword, [name].into_iter().chain(self.around(value, hole)))
    }

    /// Adds `expr` to the `forms` of a body, and says whether any of them is a definition.
    fn body(&mut self, expr: &'a Expr, hole: Option<usize>, forms: &mut Vec<Term<'a>>) -> bool {
        let parts = parts(expr);
        let Some((&last, front)) = parts.split_last() else { unreachable!("a body has a form") };
        match &expr.kind {
            ExprKind::Let(bindings, _) => {
                for ((var, _), init) in bindings.iter().zip(self.around(front, hole)) {
                    forms.push(form("define", [self.names.definition(var), init]));
                }
            }
            ExprKind::Fix(group, _) => {
                let names: Vec<_> = group.iter().map(|it| self.names.definition(&it.0)).collect();
                for (name, (_, lambda)) in names.into_iter().zip(group) {
                    let heading = headed(name, self.parameters(lambda));
                    forms.push(self.procedure("define", heading, lambda));
                }
            }
            _ => forms.extend(self.onward(front, hole)),
        }
        self.last_form(last, forms) || !matches!(expr.kind, ExprKind::Sequence(_))
    }

    fn last_form(&mut self, expr: &'a Expr, forms: &mut Vec<Term<'a>>) -> bool {
        if let (None, ExprKind::Sequence(_) | ExprKind::Let(..) | ExprKind::Fix(..)) =
            (&expr.written, &expr.kind)
        {
            return deeper(|| self.body(expr, None, forms));
        }
        forms.push(self.pending(expr));
        false
    }

    fn parameters(&mut self, lambda: &'a Lambda) -> Vec<Term<'a>> {
        let name = |var: &'a Rc<Var>| self.names.parameter(var);
        let mut names: Vec<_> = lambda.parameters.iter().map(name).collect();
        if lambda.variadic {
            names.insert(lambda.required(), Term::Word("."));
        }
        names
    }

    pub fn lambda(&mut self, lambda: &'a Lambda) -> Term<'a> {
        let mut names = self.parameters(lambda);
        let takes_all = lambda.variadic && lambda.required() == 0;
        let heading = if takes_all { names.remove(1) } else { Term::List(names) };
        self.procedure("lambda", heading, lambda)
    }

    fn procedure(&mut self, keyword: &'a str, heading: Term<'a>, lambda: &'a Lambda) -> Term<'a> {
        let mut forms = vec![heading];
        self.last_form(&lambda.body, &mut forms);
        form(keyword, forms)
    }
}
