//! `trace`: a line for each call of some procedures, and for each way that control leaves one.
//!
//! A traced procedure is still the same value. Its code has no entry, so each call of it comes
//! here, and goes on under a frame of `%traced-call`. That frame sees the return, and its wind sees
//! jumps and backtracking. A call that is made straight on top of such a frame is a tail call, and
//! gets no other.

use super::control::Errand;
use super::{At, Vm};
use crate::compile::{Proto, Site, Traced};
use crate::fault::Result;
use crate::heap::{Kind, Ref, Root, Value};
use rustc_hash::FxHashMap;

const VALUE_CHARS: usize = 60;
const VALUES_SHOWN: usize = 12;
/// A deeper line is indented no further, and gives its depth as a number.
const DEEPEST_INDENT: usize = 30;

#[derive(Default)]
pub struct Tracing {
    /// The name of each traced closure, by its code and its identity.
    traced: FxHashMap<(Ref<Proto>, u64), (String, Root)>,
    /// The traced calls that control is inside.
    depth: usize,
    /// The counts of failures and of solutions at the last line of this run.
    ended: Option<(u64, u64)>,
    /// Why the latest thunk of a wind was called.
    pub errand: Option<Errand>,
    /// Whether the next call has had its line, and is on its way back from `%traced-call`.
    pub is_announced: bool,
}

impl Tracing {
    /// An error may have ended the last run in the middle of anything.
    pub fn begin_run(&mut self) {
        (self.depth, self.ended, self.is_announced) = (0, None, false);
    }
}

impl Vm {
    /// Closures that hold nothing are all alike, and a call does not always say which it is of.
    fn trace_key(
        &mut self,
        proto: Ref<Proto>,
        closure: impl FnOnce() -> Value,
    ) -> (Ref<Proto>, u64) {
        (proto, if proto.has_closure() { self.heap.identity(closure()) } else { 0 })
    }

    /// Traces the user's `procedure` under a `name`, or with none stops tracing it.
    pub fn set_trace(&mut self, procedure: Value, name: Option<&str>) {
        for &closure in procedure.unpack(Kind::Cases) {
            let Some(proto) = closure.as_closure().map(Proto::of) else { continue };
            let key = self.trace_key(proto, || closure);
            let is_traced = match name {
                Some(name) => {
                    self.tracing.traced.insert(key, (name.into(), self.heap.root(closure)));
                    true
                }
                None => {
                    self.tracing.traced.remove(&key);
                    self.tracing.traced.keys().any(|other| other.0 == proto)
                }
            };
            if is_traced != (proto.traced.get() == Traced::Now) {
                proto.traced.set(if is_traced { Traced::Now } else { Traced::Before });
                proto.outdate();
                self.outdate_all();
            }
        }
    }

    pub fn untrace_all(&mut self) {
        for (_, closure) in std::mem::take(&mut self.tracing.traced).into_values() {
            self.set_trace(closure.get(), None);
        }
    }

    /// Where a call of the traced code `proto` goes, unless it is straight into that code.
    pub(super) fn enter_traced(&mut self, proto: Ref<Proto>, at: At) -> Result<Option<At>> {
        if std::mem::take(&mut self.tracing.is_announced) {
            return Ok(None);
        }
        let key = self.trace_key(proto, || at.fp.get(0));
        let Some((name, closure)) = self.tracing.traced.get(&key) else { return Ok(None) };
        let (given, rest) = at.fp.arguments(proto.lambda.parameters.len()).split_at(proto.required);
        let (closure, arguments) = (
            closure.get(),
            self.heap.list_onto(given, rest.first().copied().unwrap_or(Value::NIL)),
        );
        let call = self.call_text(name, arguments.items().map(Some), VALUES_SHOWN, VALUE_CHARS);
        let waiter = self.library("%traced-call")?;
        let caller = self.stack.callers(at.fp).next().map(|(_, point)| Site::of(point).proto);
        let is_tail = caller == waiter.as_closure().map(Proto::of);
        self.trace_step(&call, if is_tail { (-1, 1) } else { (0, 1) })?;
        if is_tail {
            return Ok(None);
        }
        let call = self.heap.string(&call)?;
        Ok(Some(self.tail_call(at, waiter, &[closure, arguments, call])))
    }

    pub fn trace_return(&mut self, result: Value) -> Result<()> {
        let values = result
            .unpack(Kind::Values)
            .iter()
            .filter(|&&it| it != Value::UNSPECIFIED)
            .take(VALUES_SHOWN);
        let texts: String =
            values.map(|&it| format!(" {}", self.written(it, VALUE_CHARS))).collect();
        self.trace_step(&format!("→{texts}"), (-1, 0))
    }

    /// Control `enters` or leaves the traced `call`, other than by calling it or returning.
    pub fn trace_crossing(&mut self, call: &str, enters: bool) -> Result<()> {
        let how = match self.tracing.errand.take() {
            Some(Errand::Retreat | Errand::Advance) => "backtrack",
            _ => "jump",
        };
        match enters {
            true => self.trace_line(&format!("{how} into {call}"), (0, 1)),
            false => self.trace_line(&format!("{how} out of {call}"), (-1, 0)),
        }
    }

    /// A call or a return, after a mark if the search has gone back since the last line.
    fn trace_step(&mut self, text: &str, shift: (isize, isize)) -> Result<()> {
        let (failures, solutions) = (self.statistics.failures, self.statistics.solutions);
        if self.tracing.ended.is_some_and(|before| {
            before.0 != failures || (before.1 != solutions && self.is_collecting())
        }) {
            self.trace_line("backtrack", (0, 0))?;
        }
        self.trace_line(text, shift)
    }

    /// The depth shifts by one amount before the line, and by the other after it.
    fn trace_line(&mut self, text: &str, (before, after): (isize, isize)) -> Result<()> {
        let depth = self.tracing.depth.saturating_add_signed(before);
        self.tracing.depth = depth.saturating_add_signed(after);
        self.tracing.ended = Some((self.statistics.failures, self.statistics.solutions));
        let gap = if self.world.ports.at_line_start() { "" } else { "\n" };
        let line = format!("{gap}{}{text}\n", indentation(depth));
        self.heap.tick(line.len())?;
        self.world.ports.stdout().borrow_mut().write(&mut self.heap, line.as_bytes())
    }
}

/// What starts a line of a trace that is `depth` levels in.
pub fn indentation(depth: usize) -> String {
    let level = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
    "  ".repeat(DEEPEST_INDENT.min(depth)) + &level
}
