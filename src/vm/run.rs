//! Runs: how they start, nest, stop at safe points, and end.

use super::control::{Dynamic, NewDynamic, Parameters};
use super::pause::{Pause, Position};
use super::search::choice::{Choice, Search};
use super::search::trail::TrailEntry;
use super::{At, Vm};
use crate::compile::{Proto, Site};
use crate::expand::blame;
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Field, Frame, FrameInfo, Frames, Limit, Ref, Root, Value};
use crate::platform::deeper;

/// How deep macro bodies and libraries may run inside each other.
const MAX_NESTED_RUNS: usize = 200;

#[derive(Default)]
pub struct Run {
    pub outcome: Option<Result<Value>>,
    /// What each nested run will go back to.
    outer: Vec<(Frames, Dynamic, Search)>,
    pub pause: Option<Pause>,
    pub failures_before: u64,
    /// Whether the host is collecting its solutions, so that to run out of them is no error.
    pub is_collected: bool,
}

/// The choices that a run left open.
#[derive(Clone)]
pub struct OpenSearch {
    pub choice: Root,
    trail: Root,
}

impl Vm {
    /// Calls `procedure` as a new problem, with no choices open and no handlers.
    pub fn call(&mut self, procedure: Value, args: &[Value]) -> Result<Value> {
        let at = self.begin();
        self.begin_with_unknowns();
        let at = self.call_on_all(at, procedure, args.len(), args.iter().copied());
        self.finish(at)
    }

    /// The choices that the last run left open, if any.
    pub fn open_search(&mut self) -> Option<OpenSearch> {
        let (choice, trail) = (self.search.choice?.into(), self.search.trail.to_value());
        Some(OpenSearch { choice: self.heap.root(choice), trail: self.heap.root(trail) })
    }

    /// Calls `procedure` with the choices `open` still open. They must not be used again if it fails.
    pub fn call_within(
        &mut self,
        open: &OpenSearch,
        procedure: Value,
        argument: Value,
    ) -> Result<Value> {
        let at = self.begin_within(open);
        let at = self.tail_call(at, procedure, &[argument]);
        self.finish(at)
    }

    /// Backtracks into `open`, which must not be used again, for its next solution.
    pub fn retry(&mut self, open: &OpenSearch) -> Result<Value> {
        let at = self.begin_within(open);
        let at = self.backtrack(at);
        self.finish(at)
    }

    fn begin_within(&mut self, open: &OpenSearch) -> At {
        let at = self.begin();
        self.search.trail = TrailEntry::of(open.trail.get());
        self.search.floor = self.tick_clock();
        self.search.set_choice(Choice::of(open.choice.get()));
        at
    }

    fn begin(&mut self) -> At {
        self.leave_paused_run();
        self.set_probes(self.is_watched());
        self.tracing.begin_run();
        self.heap.meter.stop_soon();
        self.run.failures_before = self.statistics.failures;
        self.dynamic = Dynamic::bare(&mut self.heap, None);
        self.start_afresh()
    }

    pub(super) fn start_afresh(&mut self) -> At {
        self.search = Search { clock: self.search.clock, ..Search::default() };
        self.stack.below = Frames::NONE;
        self.underflow()
    }

    pub(super) fn underflow(&self) -> At {
        At { ip: Ref::to(&self.runtime.ops[1]).cast(), fp: self.stack.bottom }
    }

    pub(super) fn finish(&mut self, at: At) -> Result<Value> {
        self.dispatch(at);
        let mut outcome = self.run.outcome.take().expect("only `halt` ends dispatch");
        if self.run.pause.as_ref().is_some_and(|pause| pause.is_task) {
            self.stack.below = Frames::NONE;
            return outcome;
        }
        if outcome.is_ok() {
            self.close_collectors_while(|_| true);
        }
        if !self.is_nested()
            && let Err(stop) = self.end_watch(outcome.as_ref().ok().copied())
        {
            outcome = Err(stop.into());
        }
        if let Err(fault) = &outcome
            && self.run.pause.is_none()
        {
            self.close_collectors_while(|_| true);
            if !self.is_nested() {
                // An observer that is told of that closing is too late to stop anything.
                _ = self.end_watch(None);
            }
            self.stack.below = Frames::NONE;
            if matches!(fault.cause, Cause::Limit(Limit::Memory)) && !self.is_nested() {
                // This makes room for the next run, whose own collections report a lack of it.
                _ = self.collect_while_idle();
                self.heap.allow_recovery();
            }
        }
        outcome
    }

    /// Does `work`, in which no handler sees the failure that leaves no choice.
    pub fn collecting<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        self.run.is_collected = true;
        let outcome = work(self);
        self.run.is_collected = false;
        outcome
    }

    /// What follows the failure that leaves no choice.
    pub(super) fn run_out(&mut self, at: At) -> At {
        if self.run.is_collected && !self.is_nested() {
            self.drop_handlers();
        }
        self.raise(self.exhausted(), at)
    }

    /// Whether a macro's or a library's body is running, which cannot be paused.
    pub(super) fn is_nested(&self) -> bool {
        !self.run.outer.is_empty()
    }

    /// A full collection while nothing is running. It closes the last run's choices.
    pub fn collect_while_idle(&mut self) -> Result<()> {
        self.begin();
        Ok(self.collect_idly(true)?)
    }

    /// Collects if it is time to, while nothing is running. Too little room is left
    /// for a run to report, since only a run can let go of what takes it.
    pub fn tidy(&mut self) {
        if self.heap.wants_collection() {
            _ = self.collect_idly(false);
        }
    }

    fn collect_idly(&mut self, full: bool) -> std::result::Result<(), Limit> {
        self.stack.bottom.set(0, Value::FALSE);
        self.collect(full, self.stack.bottom, Ref::to(&self.runtime.returning).get())
    }

    /// Calls `procedure` in a run of its own, which no continuation or choice can cross. The
    /// stack must be empty: either nothing is running, or this is inside `%detach`.
    pub(super) fn call_nested(&mut self, procedure: Value, args: &[Value]) -> Result<Value> {
        if self.run.outer.len() >= MAX_NESTED_RUNS {
            let message = format!(
                "the limit of {MAX_NESTED_RUNS} macro and library bodies running inside each other was reached"
            );
            return Err(Fault::of(Cause::TooLarge, message));
        }
        self.leave_paused_run();
        self.run.outer.push((self.stack.below, self.dynamic, self.search));
        // The body sees the parameters around it, and nothing else.
        let beyond = self.dynamic.prompt().and_then(|prompt| prompt.parameters());
        let parameters = Parameters::over(&mut self.heap, self.dynamic.parameters(), beyond);
        self.enter_state(NewDynamic { wind: None, parameters, handlers: Value::NIL, prompt: None });
        self.enter_wind(Value::FALSE, Value::FALSE, None);
        let (at, slice) = (self.start_afresh(), self.heap.meter.slice_end.take());
        let at = self.call_on_all(at, procedure, args.len(), args.iter().copied());
        let outcome = deeper(|| self.finish(at));
        self.heap.meter.slice_end = slice;
        self.heap.meter.stop_soon();
        let (below, dynamic, search) = self.run.outer.pop().expect("it was pushed above");
        (self.stack.below, self.dynamic, self.search) =
            (below, dynamic, Search { clock: self.search.clock, ..search });
        outcome
    }

    /// `(%detach native arg ...)`: calls a native with the stack empty, so that it may make nested
    /// runs. It must root what it needs after one.
    pub(super) fn detach(&mut self, at: At) -> At {
        let native = self.native(at.fp.get(1)).expect("the library passes a native");
        let args: Vec<Value> = at.fp.get(2).items().collect();
        self.stack.capture(&mut self.heap, at.fp);
        match (native.call)(self, &args) {
            Ok(value) => self.return_to(self.stack.below, value),
            Err(fault) => self.raise_from_instruction(fault, At { fp: self.stack.bottom, ..at }),
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn pause_on_entry(&mut self, proto: Ref<Proto>, mut fp: Frame) -> At {
        if fp > self.stack.limit {
            self.stack.capture(&mut self.heap, fp);
            fp = self.stack.lower(fp, proto.lambda.parameters.len() + 1);
        }
        self.safe_point(At { ip: proto.entry.get(), fp }, &proto.on_entry, Position::Entry(proto))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn pause_in_loop(&mut self, at: At, site: Ref<Site>) -> At {
        self.safe_point(at, &site.info, Position::Loop(site))
    }

    /// `return_to`, by way of a safe point.
    #[cold]
    #[inline(never)]
    pub(super) fn pause_on_return(&mut self, frames: Frames, value: Value) -> At {
        self.stack.below = frames;
        self.stack.bottom.set(0, value);
        self.safe_point(self.underflow(), Ref::to(&self.runtime.returning).get(), Position::Return)
    }

    /// Collects if it is time to, and checks the limits. `info` describes the frame `at`.
    fn safe_point(&mut self, at: At, info: &FrameInfo, position: Position) -> At {
        let collected =
            if self.heap.wants_collection() { self.collect(false, at.fp, info) } else { Ok(()) };
        if let Some(mut hook) = self.on_safe_point.take() {
            hook(self);
            self.on_safe_point = Some(hook);
        }
        let most = if self.heap.is_stressed() { 0 } else { i64::MAX };
        let Err(limit) = collected.and_then(|()| self.heap.meter.refuel(most)) else { return at };
        let fault = || match position {
            Position::Entry(proto) if proto.lambda.source.span.is_some() => {
                blame(limit.into(), &proto.lambda.source)
            }
            Position::Loop(site) => blame(limit.into(), &site.expr.source),
            _ => limit.into(),
        };
        let at = At { fp: at.fp, ..self.underflow() };
        match limit {
            Limit::Steps => self.stop_for_steps(at, position, fault),
            _ => self.raise(fault(), at),
        }
    }

    pub(super) fn collect(
        &mut self,
        full: bool,
        fp: Frame,
        info: &FrameInfo,
    ) -> std::result::Result<(), Limit> {
        let Vm { heap, stack, dynamic, search, run, links, kept, .. } = self;
        stack.trim(heap);
        let mut was_full = false;
        let outcome = heap.collect(full, |tracer| {
            was_full = tracer.is_full();
            tracer.frame(fp, info);
            tracer.stack(stack, fp);
            kept.trace(tracer);
            let outer =
                run.outer.iter_mut().map(|(below, dynamic, search)| (Some(below), dynamic, search));
            for (below, dynamic, search) in outer.chain([(None, dynamic, search)]) {
                below.into_iter().for_each(|below| tracer.value(&mut below.segment));
                tracer.field(dynamic);
                search.trace(tracer);
            }
        });
        if was_full {
            links.forget_freed_code();
        }
        outcome
    }
}
