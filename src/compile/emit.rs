//! Code for each kind of expression.
//!
//! Registers are handed out like a stack, from `top`. An expression writes its destination last,
//! so the destination may be a register that it reads, or one at or above `top`.

use super::analyze::Form;
use super::assemble::{Assembler, Label, Origin};
use super::op::{Dst, Op, Own, Parts, Src};
use super::trial::Noted;
use super::{Arguments, Code, Linker, Operand, Place, Proto, Unit};
use crate::expand::{Assignment, Expr, ExprKind, Lambda, Var, blame};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Kind, MAX_REGISTERS, Ref, Slot, Value};
use crate::platform::deeper;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Less than this is covered by what a unit counts for each node.
const MANY_LIVE_BYTES: usize = 1 << 16;

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Ignore,
    Register(u16),
    Return,
    /// Jump to the label if the value's truth is the flag, and otherwise go on.
    Branch(Label, bool),
}

pub struct Loop {
    pub head: Label,
    /// The register of its first variable.
    pub first: u16,
}

pub struct Emitter<'a> {
    pub out: Assembler,
    pub start: Label,
    pub linker: &'a mut dyn Linker,
    pub proto: &'a Proto,
    pub unit: &'a Unit,
    pub top: u16,
    pub places: FxHashMap<Ref<Var>, Place>,
    pub operands: Vec<(Ref<Expr>, Operand)>,
    pub loops: FxHashMap<Ref<Var>, Loop>,
    /// The calls being inlined, outermost first.
    pub inlining: Vec<Ref<Expr>>,
    pub arguments: Arguments,
    pub is_first_compilation: bool,
    pub is_stepped: bool,
    /// The expressions that a stop is to follow.
    pub stops: FxHashSet<Ref<Expr>>,
    pub is_probing: bool,
    pub noted: Vec<Noted>,
}

pub fn compile(proto: &Proto, linker: &mut dyn Linker, is_stepped: bool) -> Result<Rc<Code>> {
    let mut out = Assembler::default();
    let start = out.label();
    out.place(start);
    let mut it = Emitter {
        out,
        start,
        is_probing: !proto.unit().is_library && linker.wants_probes(proto),
        noted: Vec::new(),
        linker,
        proto,
        unit: &proto.unit(),
        top: 1,
        places: FxHashMap::default(),
        operands: Vec::new(),
        loops: FxHashMap::default(),
        inlining: Vec::new(),
        arguments: Arguments::default(),
        is_stepped,
        stops: FxHashSet::default(),
        is_first_compilation: proto.versions.borrow().is_empty(),
    };
    let lambda = &proto.lambda;
    it.places.extend(proto.own_name.iter().map(|var| (Ref::to(&**var), Place::Register(0))));
    it.places.extend(
        proto.free.iter().zip(0..).map(|(var, index)| (Ref::to(&**var), Place::Free(index))),
    );
    let emitted = register_count(proto.free.len()).and_then(|_| {
        let first = it.claim(lambda.parameters.len())?;
        it.bind_parameters(lambda, first);
        if proto.keeps_frame.get() {
            return it.operand(&lambda.body).and_then(|value| it.deliver(value, Target::Return));
        }
        it.expr(&lambda.body, Target::Return)
    });
    emitted.map_err(|fault| blame(fault, &lambda.source))?;
    if let bytes @ MANY_LIVE_BYTES.. = it.out.live_bytes() {
        it.linker.charge(bytes).map_err(|fault| blame(fault, &lambda.source))?;
        it.unit.live_bytes.update(|so_far| so_far + bytes);
    }
    Ok(it.out.finish(proto, it.places, it.operands))
}

/// `count`, if a frame can hold that many registers and the few that one instruction may add.
fn register_count(count: usize) -> Result<u16> {
    if count < MAX_REGISTERS - 16 {
        return Ok(count as u16);
    }
    let message =
        format!("the limit of {MAX_REGISTERS} variables and operands in one procedure was reached");
    Err(Fault::of(Cause::TooLarge, message)
        .help("quote long lists of data, and pass them with `apply`"))
}

impl Emitter<'_> {
    /// Takes `count` registers, and returns the first.
    pub fn claim(&mut self, count: usize) -> Result<u16> {
        let top = register_count(usize::from(self.top) + count)?;
        Ok(std::mem::replace(&mut self.top, top))
    }

    pub fn origin(&self, expr: &Expr) -> Origin {
        Origin {
            expr: Ref::to(expr),
            inlined: self.inlining[..].into(),
            builtin: None,
            arguments: self.arguments.clone(),
        }
    }

    /// Emits an instruction that can wait or fail.
    pub fn op_at(&mut self, op: Op, expr: &Expr) {
        let origin = self.origin(expr);
        self.out.push(op, Some(origin));
    }

    pub fn op(&mut self, op: Op) {
        self.out.push(op, None);
    }

    pub fn expr(&mut self, expr: &Expr, target: Target) -> Result<()> {
        let before = (self.top, self.arguments.overwritten);
        if !(self.is_stepped && self.stepped(expr, target)?) {
            deeper(|| self.emit(expr, target))?;
        }
        (self.top, self.arguments.overwritten) = before;
        Ok(())
    }

    fn emit(&mut self, expr: &Expr, target: Target) -> Result<()> {
        if let Some(operand) = self.at_hand(expr) {
            return self.deliver(operand, target);
        }
        if self.is_probing && self.probed(expr, target)? {
            return Ok(());
        }
        let dst = self.destination(target);
        match &expr.kind {
            ExprKind::Constant(constant) => self.op(Op::Load {
                dst,
                slot: Ref::to(constant.slot().expect("an immediate is at hand")),
            }),
            ExprKind::Local(var) => match (self.places[&Ref::to(&**var)], var.assigned.get()) {
                (Place::Free(index), false) => self.op(Op::Free { dst, index, own: Own }),
                (Place::Free(index), true) => {
                    self.op_at(Op::UnboxFree { dst, index, own: Own }, expr)
                }
                _ => {
                    let cell = self.place_in_register(var)?;
                    self.op_at(Op::Unbox { dst, cell }, expr);
                }
            },
            ExprKind::Global(global) => {
                self.linker.value(global)?;
                self.op_at(Op::Load { dst, slot: Ref::to(&global.slot) }, expr);
            }
            ExprKind::SetLocal(..) | ExprKind::SetGlobal(..) => {
                self.assignment(expr)?;
                return self.deliver(Operand::Immediate(Value::UNSPECIFIED), target);
            }
            ExprKind::Lambda(lambda) => self.closure(lambda, dst)?,
            ExprKind::CaseLambda(clauses) => {
                let first = self.claim(clauses.len())?;
                clauses
                    .iter()
                    .zip(first..)
                    .try_for_each(|(lambda, register)| self.closure(lambda, Dst(register)))?;
                let parts = self.out.keep(Parts {
                    sources: (first..first + clauses.len() as u16).map(i32::from).collect(),
                    proto: Ref::unset(),
                });
                self.op_at(Op::Make { dst, kind: Kind::Cases, parts }, expr);
            }
            ExprKind::If(parts) => return self.conditional(parts, target),
            ExprKind::Or(tests) => return self.any_of(tests, target),
            ExprKind::Sequence(steps) => {
                let (last, effects) = steps.split_last().expect("a sequence has a step");
                effects.iter().try_for_each(|step| self.expr(step, Target::Ignore))?;
                return self.expr(last, target);
            }
            ExprKind::Let(bindings, body) => {
                let values = bindings
                    .iter()
                    .map(|(_, init)| self.operand(init))
                    .collect::<Result<Vec<_>>>()?;
                bindings
                    .iter()
                    .zip(values)
                    .try_for_each(|((var, _), value)| self.bind(var, value))?;
                return self.expr(body, target);
            }
            ExprKind::Fix(group, body) => return self.fix(group, body, target),
            ExprKind::Call(parts) => return self.call(expr, parts, target),
            ExprKind::Choose(index, alternatives) => {
                return self.choose(index, alternatives, target);
            }
            ExprKind::Instruction(name) => self.op_at(Op::named(name.name()), expr),
        }
        self.deliver(Operand::Register(dst.0), target)
    }

    /// The register to compute a value in.
    pub fn destination(&self, target: Target) -> Dst {
        Dst(if let Target::Register(register) = target { register } else { self.top })
    }

    /// Does with a finished value what `target` asks.
    pub fn deliver(&mut self, value: Operand, target: Target) -> Result<()> {
        match (target, value) {
            (Target::Ignore, _) => {}
            (Target::Register(register), _) => self.copy(register, value),
            (Target::Return, Operand::Immediate(k)) => self.op(Op::ReturnK { k }),
            (Target::Branch(label, when), Operand::Immediate(k)) if k.is_true() == when => {
                self.out.jump(label)
            }
            (Target::Branch(..), Operand::Immediate(_)) => {}
            (Target::Return, _) => {
                let src = self.in_register(value)?;
                self.op(Op::Return { src });
            }
            (Target::Branch(label, when), _) => {
                let (a, to, b) = (self.in_register(value)?, label.to(), Value::FALSE);
                self.op(if when { Op::UnlessSameK { a, to, b } } else { Op::IfSameK { a, to, b } });
            }
        }
        Ok(())
    }

    pub fn copy(&mut self, register: u16, value: Operand) {
        let dst = Dst(register);
        match value {
            Operand::Register(src) if src == register => {}
            Operand::Register(src) => self.op(Op::Move { dst, src: Src(src) }),
            Operand::Immediate(k) => self.op(Op::Const { dst, k }),
            Operand::Slot(slot) => self.op(Op::Load { dst, slot }),
        }
    }

    /// Where the value of `expr` is, if that takes no instruction.
    pub fn at_hand(&self, expr: &Expr) -> Option<Operand> {
        match &expr.kind {
            ExprKind::Constant(constant) if !constant.get().is_pointer() => {
                Some(Operand::Immediate(constant.get()))
            }
            ExprKind::Local(var) if !var.assigned.get() => match self.places[&Ref::to(&**var)] {
                Place::Register(register) => Some(Operand::Register(register)),
                Place::Immediate(value) => Some(Operand::Immediate(value)),
                Place::Free(_) => None,
            },
            _ => None,
        }
    }

    /// Evaluates `expr`, into a newly claimed register unless its value is at hand.
    pub fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        match self.at_hand(expr) {
            Some(operand) => self.finished(expr, operand),
            None => self.push(expr),
        }
    }

    /// Evaluates `expr` into a newly claimed register.
    pub fn push(&mut self, expr: &Expr) -> Result<Operand> {
        self.expr(expr, Target::Register(self.top))?;
        let register = self.claim(1)?;
        self.finished(expr, Operand::Register(register))
    }

    pub fn finished(&mut self, expr: &Expr, operand: Operand) -> Result<Operand> {
        if self.inlining.is_empty() {
            self.operands.push((Ref::to(expr), operand));
        }
        self.stop_after(expr);
        self.probe_operand(expr, operand).map(|()| operand)
    }

    pub fn in_register(&mut self, value: Operand) -> Result<Src> {
        if let Operand::Register(register) = value {
            return Ok(Src(register));
        }
        let register = self.claim(1)?;
        self.copy(register, value);
        Ok(Src(register))
    }

    /// What the place of `var` holds: for an assigned variable, its cell.
    fn place_in_register(&mut self, var: &Var) -> Result<Src> {
        match self.places[&Ref::to(var)] {
            Place::Register(register) => Ok(Src(register)),
            Place::Immediate(value) => self.in_register(Operand::Immediate(value)),
            Place::Free(index) => {
                let register = self.claim(1)?;
                self.op(Op::Free { dst: Dst(register), index, own: Own });
                Ok(Src(register))
            }
        }
    }

    pub fn bind(&mut self, var: &Var, value: Operand) -> Result<()> {
        let place = match value {
            Operand::Immediate(value) if !var.assigned.get() => Place::Immediate(value),
            _ if !var.assigned.get() => Place::Register(self.in_register(value)?.0),
            _ => {
                let (register, top) = (self.claim(1)?, self.top);
                let src = self.in_register(value)?;
                self.op(Op::NewBox { dst: Dst(register), src });
                self.top = top;
                Place::Register(register)
            }
        };
        self.places.insert(Ref::to(var), place);
        Ok(())
    }

    fn bind_parameters(&mut self, lambda: &Lambda, first: u16) {
        for (var, register) in lambda.parameters.iter().zip(first..) {
            self.places.insert(Ref::to(var), Place::Register(register));
            if var.assigned.get() {
                self.op(Op::NewBox { dst: Dst(register), src: Src(register) });
            }
        }
    }

    fn assignment(&mut self, expr: &Expr) -> Result<()> {
        let (ExprKind::SetLocal(_, value, how) | ExprKind::SetGlobal(_, value, how)) = &expr.kind
        else {
            unreachable!("the caller matched an assignment")
        };
        let value = self.operand(value)?;
        let (src, undoable) = (self.in_register(value)?, *how == Assignment::Undoable);
        match &expr.kind {
            ExprKind::SetGlobal(global, ..) if *how == Assignment::Definition => {
                self.op(Op::Define { src, global: Ref::to(global) });
                self.op_at(
                    Op::ReturnPoint { dst: Dst(self.top), size: self.top + 1, site: Ref::unset() },
                    expr,
                );
            }
            ExprKind::SetGlobal(global, ..) => {
                self.linker.value(global)?;
                self.op_at(
                    Op::SetGlobal { src, undoable, slot: Ref::<Slot>::to(&global.slot) },
                    expr,
                );
            }
            _ => {
                let cell = self.place_in_register(expr.var().expect("it assigns a local"))?;
                self.op_at(Op::SetBox { cell, src, undoable }, expr);
            }
        }
        Ok(())
    }

    fn closure(&mut self, lambda: &Lambda, dst: Dst) -> Result<()> {
        let (proto, top) = (self.unit.proto(lambda), self.top);
        let sources = proto.free.iter().map(|var| match self.places[&Ref::to(&**var)] {
            Place::Free(index) => Ok(!i32::from(index)),
            _ => Ok(i32::from(self.place_in_register(var)?.0)),
        });
        let sources = sources.collect::<Result<_>>()?;
        let parts = self.out.keep(Parts { sources, proto: Ref::to(proto) });
        self.op(Op::Closure { dst, parts });
        self.top = top;
        Ok(())
    }

    fn fix(&mut self, group: &[(Rc<Var>, Rc<Lambda>)], body: &Expr, target: Target) -> Result<()> {
        let (name, lambda) = &group[0];
        match self.unit.facts.form(name) {
            Some(Form::Loop) => {
                let (head, end) = (self.out.label(), self.out.label());
                let first = self.claim(lambda.parameters.len())?;
                self.loops.insert(Ref::to(name), Loop { head, first });
                self.expr(body, target)?;
                self.out.jump(end);
                self.out.place(head);
                self.bind_parameters(lambda, first);
                self.expr(&lambda.body, target)?;
                self.out.place(end);
                return Ok(());
            }
            Some(Form::Closure) => self.closures(group)?,
            _ => {}
        }
        self.expr(body, target)
    }

    /// Makes closures that may hold each other: those not yet made are filled in afterwards.
    fn closures(&mut self, group: &[(Rc<Var>, Rc<Lambda>)]) -> Result<()> {
        let first = self.claim(group.len())?;
        for ((var, _), register) in group.iter().zip(first..) {
            self.places.insert(Ref::to(var), Place::Register(register));
            if register > first {
                self.copy(register, Operand::Immediate(Value::FALSE));
            }
        }
        group
            .iter()
            .zip(first..)
            .try_for_each(|((_, lambda), register)| self.closure(lambda, Dst(register)))?;
        for ((_, lambda), register) in group.iter().zip(first..) {
            for (var, index) in self.unit.proto(lambda).free.iter().zip(0..) {
                if let Place::Register(later) = self.places[&Ref::to(&**var)]
                    && later > register
                {
                    self.op(Op::SetFree { closure: Src(register), index, src: Src(later) });
                }
            }
        }
        Ok(())
    }
}
