//! The compiler: from the core tree to register bytecode.
//!
//! A procedure is compiled at its first call, and relies on the values that globals have then:
//! `car` is an instruction, and a call of `fib` goes straight to its code. When such a global
//! changes, the code is outdated and the procedure is compiled again.
//!
//! Invariant: every compilation of a procedure lays out its frame alike at each call, so that a
//! frame which is waiting in outdated code can go on in the new.

mod analyze;
mod apply;
mod assemble;
mod branch;
mod call;
mod detour;
mod emit;
mod handler;
mod inline;
mod op;
mod primitive;
mod stepped;
pub mod trial;

pub use handler::Handler;
pub(crate) use op::with_instructions;
pub use op::{Args, Control, Dst, Op, Parts, Role, Src, To, Verdict};

use crate::expand::{Expr, ExprKind, Global, Lambda, Var};
use crate::fault::Result;
use crate::heap::{self, Canary, Fixed, FrameInfo, Ref, Slot, Value};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// What the compiler needs of the VM.
pub trait Linker {
    /// The value of `global`, which is loaded now if it is a built-in.
    fn value(&mut self, global: &Global) -> Result<Value>;
    /// The name of the builtin `native`, if it accepts `count` arguments.
    fn native_name(&self, native: Value, count: usize) -> Option<&'static str>;
    /// Has `proto` outdated when `global` changes.
    fn rely(&mut self, global: &Global, proto: &Proto);
    /// Counts `bytes` against the memory cap, if they fit.
    fn charge(&mut self, bytes: usize) -> Result<()>;
    /// Whether `proto` is to have probes. It is outdated when that changes.
    fn wants_probes(&mut self, proto: &Proto) -> bool;
    /// Whether calls of `proto` are to run its stepped code. It loses its entry when that changes.
    fn wants_steps(&mut self, proto: &Proto) -> bool;
}

/// The procedures of one top-level form, which are freed together.
pub struct Unit {
    mark: Box<Cell<bool>>,
    /// The form itself, as a procedure of no arguments, comes first.
    pub protos: Box<[Proto]>,
    facts: analyze::Facts,
    pub is_library: bool,
    /// The handler of an instruction that has yet to run.
    unchosen: Handler,
    /// What the live registers of its very large frames take to describe.
    live_bytes: Cell<usize>,
}

/// A procedure, as its closures share it.
#[repr(C)]
pub struct Proto {
    /// What a frame holds on entry. It starts with the mark, as `Heap::closure` requires.
    pub on_entry: FrameInfo,
    pub entry: Cell<Ref<Op>>,
    /// The count of arguments, or `usize::MAX` if it is variadic.
    pub arity: usize,
    /// The count of arguments before the rest.
    pub required: usize,
    pub lambda: Rc<Lambda>,
    pub flag: Flag,
    pub free: Vec<Rc<Var>>,
    /// The variable that its body reads from register 0.
    pub own_name: Option<Rc<Var>>,
    pub unit: Weak<Unit>,
    /// Whether it makes no tail call, so that any error under it has some source to point at.
    pub keeps_frame: Cell<bool>,
    pub traced: Cell<Traced>,
    stub: Cell<Op>,
    /// The current code comes last. Frames may still be waiting in the others.
    versions: RefCell<Vec<Rc<Code>>>,
    is_outdated: Cell<bool>,
    stepped: OnceCell<Rc<Code>>,
    /// The calls that the first compilation did not lay out in the usual way.
    shapes: RefCell<FxHashMap<Ref<Expr>, call::Shape>>,
}

/// What observers must know of a procedure of the library. It says so by a quoted symbol at the
/// start of its body.
#[derive(Clone, Copy, PartialEq)]
pub enum Flag {
    None,
    /// It only drives a script, and is no part of any continuation that the user would write.
    Drives,
    /// It is there only to tell observers that the receiver of a capture has returned.
    SeesReturn,
    /// It chooses an index in the list that is its second argument.
    ChoosesElement,
}

impl Flag {
    fn of(lambda: &Lambda) -> Flag {
        let ExprKind::Sequence(steps) = &lambda.body.kind else { return Flag::None };
        let quoted = steps[0].source.parts().0.get(1).and_then(|it| it.ident());
        match (&steps[0].kind, quoted.map(|it| it.name())) {
            (ExprKind::Constant(_), Some("drives")) => Flag::Drives,
            (ExprKind::Constant(_), Some("sees-return")) => Flag::SeesReturn,
            (ExprKind::Constant(_), Some("chooses-element")) => Flag::ChoosesElement,
            _ => Flag::None,
        }
    }
}

/// Every call of a traced procedure goes by its entry. It is never inlined again, since a frame
/// that waits for a call of it could not go on in such code.
#[derive(Clone, Copy, PartialEq)]
pub enum Traced {
    Never,
    Now,
    Before,
}

pub struct Code {
    pub ops: Box<[Cell<Op>]>,
    /// In the order of their instructions.
    sites: Box<[Site]>,
    written_places: Vec<i32>,
    /// Where each variable is, and each operand or init once it has been evaluated. Whether a
    /// register holds that now is for a site's `info` to say.
    pub places: FxHashMap<Ref<Var>, Place>,
    pub operands: Vec<(Ref<Expr>, Operand)>,
    detours: std::cell::OnceCell<Box<detour::Detours>>,
    _parts: Vec<Rc<Parts>>,
    /// Sites and places point into these, whose own units may go once their names are redefined.
    _inlined: Vec<Rc<Lambda>>,
}

/// An instruction that can wait or fail.
#[repr(C)]
pub struct Site {
    /// Empty, unless a frame can wait here.
    pub info: FrameInfo,
    pub op: Ref<Op>,
    pub proto: Ref<Proto>,
    pub expr: Ref<Expr>,
    /// The calls whose procedures were inlined around `expr`, outermost first.
    pub inlined: Box<[Ref<Expr>]>,
    pub builtin: Option<Builtin>,
    pub arguments: Arguments,
}

/// Where a backtrace finds the arguments of the procedures that an instruction is in.
#[derive(Clone, Default)]
pub struct Arguments {
    /// The registers that hold the operands of a tail call by now, as bits.
    pub overwritten: u64,
    /// Those of each procedure that is inlined, outermost first.
    pub inlined: Vec<Rc<[Operand]>>,
}

/// The call of a builtin that an instruction stands for, for the cases that it leaves out.
#[derive(Clone)]
pub struct Builtin {
    pub native: Value,
    pub operands: Rc<[Operand]>,
    pub outcome: Outcome,
}

/// What an instruction does with its builtin's value.
#[derive(Clone, Copy)]
pub enum Outcome {
    Write(Dst),
    /// It jumps if the value's truth is this.
    Jump(bool),
    Ignore,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Register(u16),
    Immediate(Value),
    Slot(Ref<Slot>),
}

/// Where a variable is. An assigned variable's place holds its cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Register(u16),
    Immediate(Value),
    Free(u16),
}

impl Unit {
    /// `expr` as the body of a procedure. The globals that it assigns are added to `assigned`.
    pub fn new(
        expr: Expr,
        is_library: bool,
        unchosen: Handler,
        assigned: &mut Vec<Rc<Global>>,
    ) -> Result<Rc<Unit>> {
        let source = expr.source.clone();
        let (facts, procedures) =
            analyze::analyze(&Lambda::new(Vec::new(), false, expr, &source), assigned)?;
        let mark = Box::new(Cell::new(false));
        let unit = Rc::new_cyclic(|unit| {
            let protos =
                procedures.into_iter().map(|it| Proto::new(it, &mark, unit, is_library)).collect();
            Unit { mark, protos, facts, is_library, unchosen, live_bytes: Cell::new(0) }
        });
        for proto in &unit.protos {
            proto.stub.set(Op::Compile { proto: Ref::to(proto) });
            unchosen.install(std::slice::from_ref(&proto.stub));
            proto.entry.set(Ref::to(&proto.stub).cast());
        }
        Ok(unit)
    }

    pub fn proto(&self, lambda: &Lambda) -> &Proto {
        &self.protos[self.facts.positions[&Ref::to(lambda)]]
    }

    /// The procedure that `var` names for good, if it does. It may be a loop, with no `Proto`.
    pub fn procedure(&self, var: &Var) -> Option<&Lambda> {
        self.facts.procedures.get(&Ref::to(var)).map(|known| &*known.lambda)
    }
}

impl heap::Code for Unit {
    fn mark(&self) -> &Cell<bool> {
        &self.mark
    }

    /// An estimate that covers the source, the tree and the code.
    fn bytes(&self) -> usize {
        self.protos.len() * 768 + self.facts.nodes * 256 + self.live_bytes.get()
    }
}

impl Proto {
    fn new(
        procedure: analyze::Procedure,
        mark: &Cell<bool>,
        unit: &Weak<Unit>,
        is_library: bool,
    ) -> Proto {
        let analyze::Procedure { lambda, free, own_name, has_closure } = procedure;
        let count = lambda.parameters.len();
        Proto {
            on_entry: FrameInfo::with_registers(
                Ref::to(mark),
                usize::from(!has_closure)..count + 1,
            ),
            entry: Cell::new(Ref::unset()),
            arity: if lambda.variadic { usize::MAX } else { count },
            required: lambda.required(),
            flag: if is_library { Flag::of(&lambda) } else { Flag::None },
            lambda,
            free,
            own_name,
            unit: unit.clone(),
            keeps_frame: Cell::new(false),
            stub: Cell::new(Op::Reenter {}),
            traced: Cell::new(Traced::Never),
            versions: RefCell::default(),
            is_outdated: Cell::new(true),
            stepped: OnceCell::new(),
            shapes: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn of(closure: heap::Closure) -> Ref<Proto> {
        closure.code()
    }

    pub fn unit(&self) -> Rc<Unit> {
        self.unit.upgrade().expect("a unit owns its procedures")
    }

    #[inline(always)]
    pub fn accepts(&self, count: usize) -> bool {
        self.required <= count && count <= self.arity
    }

    /// Whether its code reads register 0.
    pub fn has_closure(&self) -> bool {
        self.on_entry.is_live(0)
    }

    pub fn name(&self) -> Option<&str> {
        self.lambda.name.get().map(heap::Symbol::name)
    }

    /// Its current code, which is compiled now if there is none.
    pub fn code(&self, linker: &mut dyn Linker) -> Result<Rc<Code>> {
        if self.is_outdated.get() {
            let code = emit::compile(self, linker, false)?;
            self.versions.borrow_mut().push(code);
            self.is_outdated.set(false);
        }
        Ok(self.versions.borrow().last().expect("it has been compiled").clone())
    }

    /// Where a call begins. Later calls go straight there, unless it is traced.
    pub fn start(&self, linker: &mut dyn Linker) -> Result<Ref<Op>> {
        let code = match (linker.wants_steps(self), self.stepped.get()) {
            (false, _) => self.code(linker)?,
            (true, Some(code)) => code.clone(),
            (true, None) => {
                let code = emit::compile(self, linker, true)?;
                self.stepped.get_or_init(|| code).clone()
            }
        };
        let start = Ref::first(&code.ops).cast();
        if self.traced.get() != Traced::Now {
            self.entry.set(start);
        }
        Ok(start)
    }

    /// Sends the next call by way of `start`.
    pub fn forget_entry(&self) {
        self.entry.set(Ref::to(&self.stub).cast());
    }

    /// Sends every call, and every frame that is waiting in its code, to be compiled again.
    pub fn outdate(&self) {
        self.forget_entry();
        self.is_outdated.set(true);
        for pair in self.versions.borrow().last().iter().flat_map(|code| code.ops.windows(2)) {
            if let Op::ReturnPoint { .. } = pair[0].get() {
                pair[1].set(Op::Reenter {});
                self.unit().unchosen.install(&pair[1..]);
            }
        }
    }
}

impl Code {
    /// The code that holds the instruction `at`.
    pub fn around<'a>(mut at: Ref<Op>) -> &'a Code {
        loop {
            match *at {
                Op::End { code } => return code.get(),
                _ => at = at.next(),
            }
        }
    }

    fn index(&self, at: Ref<Op>) -> usize {
        (at.as_ptr().addr() - self.ops.as_ptr().addr()) / size_of::<Op>()
    }

    /// Orders the instructions as if no arm had been moved forward for being likely.
    pub fn written_place(&self, at: Ref<Op>) -> i32 {
        self.written_places[self.index(at)]
    }

    pub fn site(&self, at: Ref<Op>) -> Option<&Site> {
        let index = self.sites.binary_search_by_key(&at.as_ptr(), |site| site.op.as_ptr());
        index.ok().map(|index| &self.sites[index])
    }

    /// Where a frame waits for the call `expr`, unless that is a tail call.
    pub fn return_point(&self, expr: Ref<Expr>) -> Option<&Site> {
        self.sites
            .iter()
            .find(|site| site.expr == expr && matches!(*site.op, Op::ReturnPoint { .. }))
    }
}

impl Fixed for Code {}
impl Fixed for Op {}
impl Fixed for Parts {}
impl Fixed for Unit {}

impl Fixed for Proto {
    fn canary(&self) -> Option<&Canary> {
        self.on_entry.canary()
    }
}

impl Fixed for Site {
    fn canary(&self) -> Option<&Canary> {
        self.info.canary()
    }
}

impl Site {
    /// The site of the instruction `at`, if it has one.
    pub fn at<'a>(at: Ref<Op>) -> Option<&'a Site> {
        if let Op::Compile { .. } | Op::Underflow {} | Op::Halt {} = *at {
            return None;
        }
        Code::around(at).site(at)
    }

    pub fn of<'a>(point: Ref<heap::ReturnPoint>) -> &'a Site {
        point.info.cast::<Site>().get()
    }
}
