//! The virtual machine: dispatch, continuations, choice points, the trail and limits.
//!
//! Dispatch holds its position in registers. Whatever it hands to a slow path, it gets back
//! as an [`At`], so a slow path may go anywhere: to a handler, to a choice, or to the run's end.

mod backtrace;
mod control;
mod culprit;
mod error;
mod events;
mod exec;
mod frames;
mod host;
mod kept;
mod misuse;
mod native;
mod pause;
mod probe;
mod run;
mod script;
mod search;
mod show;
mod stepping;
mod tracing;

pub use control::{
    Dynamic, NewDynamic, NewParameter, Parameter as ParameterObject, Parameters, Piece,
};
pub use error::StoredFault;
pub use events::{Event, Moment, Observer};
pub use frames::{Call, waiting_calls, waiting_site};
pub use host::{HostCall, HostFunction, Reply};
pub use kept::Ticket;
pub use misuse::miscounted;
pub use native::{Argument, AtMost, List, Native, Parameter, Procedure, Vector};
pub(crate) use native::{arguments, builtins};
pub use script::Program;

pub use run::OpenSearch;
pub use search::choice::{Choice, Statistics, take};
pub use search::collector::Barrier;
pub use search::trail::Variable;
pub use search::unknown;
pub use show::LONGEST_WORDS;
pub use stepping::{Pace, Stops};
pub use tracing::indentation;

use crate::compile::{Dst, Op, Proto};
use crate::expand::{Catalog, Namespace};
use crate::fault::Result;
use crate::heap::{Canary, Frame, FrameInfo, Frames, Heap, Kind, Ref, ReturnPoint, Stack, Value};
use std::cell::Cell;
use std::rc::Rc;

/// A position in the running program.
#[derive(Clone, Copy)]
pub struct At {
    ip: Ref<Op>,
    fp: Frame,
}

impl At {
    #[inline(always)]
    fn next(self) -> At {
        At { ip: self.ip.next(), ..self }
    }
}

/// A new frame above `caller`, which waits at `point`.
fn frame_above(caller: Frame, point: Ref<ReturnPoint>) -> Frame {
    let fp = caller.above(point.size.into());
    fp.set_return_point(point);
    fp
}

type SameKey = fn(&mut Heap, crate::heap::table::Table, Value, Value) -> Result<bool>;

/// The natives, in the order that `Value::native` counts them, and every built-in name.
pub struct Builtins {
    pub natives: Vec<&'static Native>,
    pub catalog: Catalog,
    /// What is left to run in some frames, as code.
    pub continuation_text: fn(&Vm, (Frames, Dynamic)) -> String,
    /// Whether a table takes two keys for the same, as far as that needs none of a script's code.
    pub same_key: SameKey,
}

/// What the builtins keep between calls.
#[derive(Default)]
pub struct World {
    /// What `search-order` starts as, unless that is `depth-first`.
    pub order: Option<String>,
    /// How many symbols `gensym` has made.
    pub gensyms: u64,
    pub random: crate::number::Random,
    pub ports: crate::port::Ports,
    /// The parameters of the three current ports, once a script has assigned them.
    pub assigned_ports: [Option<crate::heap::Root>; 3],
    /// The script's name, then its arguments.
    pub command_line: Vec<String>,
    /// Gives the file that a path stands for, if the sandbox lets it be loaded all the same.
    pub admit_source: Option<Box<Admit>>,
    /// Whether a test of SRFI 64 has failed.
    pub has_failed_test: bool,
}

/// The instructions that belong to no procedure.
struct Runtime {
    /// The bottom frame's return point, what follows it, and the end of a run.
    ops: [Cell<Op>; 3],
    /// A frame that holds just a value on its way to the frames below.
    returning: FrameInfo,
    mark: Cell<bool>,
}

type Admit = dyn Fn(&std::path::Path) -> Option<std::path::PathBuf>;
type Hook = Box<dyn FnMut(&mut Vm)>;

pub struct Vm {
    pub heap: Heap,
    stack: Stack,
    /// Where the last chain of handlers stopped.
    #[cfg_attr(target_family = "wasm", allow(dead_code))]
    reached: At,
    /// The winds, parameters and handlers in force.
    pub dynamic: Dynamic,
    pub search: search::choice::Search,
    unknowns: unknown::Unknowns,
    pub statistics: Statistics,
    pub watch: events::Watch,
    stepper: Option<stepping::Stepper>,
    pub tracing: tracing::Tracing,
    /// Called at the safe point that ends each slice of steps. It must not run anything.
    pub on_safe_point: Option<Hook>,
    natives: &'static [&'static Native],
    continuation_text: fn(&Vm, (Frames, Dynamic)) -> String,
    same_key: SameKey,
    pub names: Rc<Namespace>,
    runtime: Box<Runtime>,
    links: exec::link::Links,
    run: run::Run,
    pub world: World,
    pub kept: kept::Kept,
    /// No files, environment or exit.
    pub sandboxed: bool,
}

impl Vm {
    pub fn new(builtins: &'static Builtins, cap: usize) -> Vm {
        let bottom = Op::ReturnPoint { dst: Dst(0), size: 0, site: Ref::unset() };
        let mut runtime = Box::new(Runtime {
            ops: [bottom, Op::Underflow {}, Op::Halt {}].map(Cell::new),
            returning: FrameInfo {
                canary: Canary::ALIVE,
                mark: Ref::unset(),
                live: Box::new([1]),
                arguments: 0,
            },
            mark: Cell::new(false),
        });
        exec::dispatch::UNCHOSEN.install(&runtime.ops);
        runtime.returning.mark = Ref::to(&runtime.mark);
        let (mut heap, names) = (Heap::new(cap), Rc::new(Namespace::new(&builtins.catalog)));
        heap.count(names.clone());
        let stack = Stack::new(&heap, Ref::first(&runtime.ops).cast());
        Vm {
            reached: At { ip: Ref::unset(), fp: stack.bottom },
            stack,
            dynamic: Dynamic::bare(&mut heap, None),
            heap,
            search: search::choice::Search::default(),
            unknowns: unknown::Unknowns::default(),
            statistics: Statistics::default(),
            watch: events::Watch::default(),
            stepper: None,
            tracing: Default::default(),
            on_safe_point: None,
            natives: &builtins.natives,
            continuation_text: builtins.continuation_text,
            same_key: builtins.same_key,
            names,
            runtime,
            links: exec::link::Links::default(),
            run: run::Run::default(),
            world: Default::default(),
            kept: Default::default(),
            sandboxed: false,
        }
    }

    pub fn native(&self, value: Value) -> Option<&'static Native> {
        value.native_index().map(|index| self.natives[index])
    }

    pub fn is_procedure(&self, value: Value) -> bool {
        value.as_closure().is_some()
            || value.native_index().is_some()
            || matches!(value.kind(), Some(Kind::Cases | Kind::Parameter))
            || self.heap.as_external::<HostFunction>(value).is_some()
    }

    /// The code of a closure, or of each clause of a `case-lambda`.
    pub fn clauses(procedure: Value) -> Vec<Ref<Proto>> {
        procedure
            .unpack(Kind::Cases)
            .iter()
            .filter_map(|clause| clause.as_closure())
            .map(Proto::of)
            .collect()
    }

    pub fn procedure_name(&self, procedure: Value) -> Option<String> {
        let host = self.heap.as_external::<HostFunction>(procedure).map(|it| it.name.clone());
        let native = self.native(procedure).map(|it| it.name.to_string());
        host.or(native).or_else(|| Vm::clauses(procedure).first()?.name().map(str::to_string))
    }

    /// How `procedure` is called, as in `(make-vector len [fill])`.
    pub fn signature(&self, procedure: Value) -> Option<String> {
        let clauses = Vm::clauses(procedure)
            .into_iter()
            .map(|it| it.lambda.signature(it.name().unwrap_or("procedure")));
        let host = self.heap.as_external::<HostFunction>(procedure);
        let declared = self.native(procedure).map(Native::signature);
        declared
            .or(host.and_then(|it| it.signature.clone()))
            .or(clauses.reduce(|a, b| a + " or " + &b))
    }

    /// A number that nothing else has, which also says when it was made: a serial of the stack.
    pub fn new_tag(&mut self) -> i64 {
        self.stack.next_serial()
    }

    /// The waiting calls that a capture or an overflow has moved off the stack.
    pub fn frames_in_heap(&self) -> Frames {
        self.stack.below
    }

    /// Ends the run.
    fn halt(&mut self, outcome: Result<Value>) -> At {
        self.run.outcome = Some(outcome);
        At { ip: Ref::to(&self.runtime.ops[2]).cast(), fp: self.stack.bottom }
    }
}
