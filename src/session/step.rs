//! `,step`: stops a run, shows where it is, and asks how far to go.
//!
//! A run stops at its events, and at each step of the substitution model. The VM only ever goes
//! forward, so to go back is to look at a step that was kept.

use super::{Repl, Shell};
use crate::explain::continuation::substitution::{self, Position};
use crate::explain::trace::{Event as Line, Narrator};
use crate::explain::{choices, continuation, searching};
use crate::fault::{Cause, Result};
use crate::heap::{Frames, Limit};
use crate::source::{Source, Span};
use crate::vm::{Event, Moment, Observer, Pace, Stops, Vm};
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::Arc;

const CHOICES_SHOWN: usize = 8;
const CODE_CHARS: usize = 1_000;
/// The steps that are kept to go back to: in all, and of those that one stride passes.
const MOST_KEPT: usize = 10_000;
const MOST_PASSED: usize = 500;

/// How far to go before the next stop.
#[derive(Clone, Copy, PartialEq)]
pub enum Stride {
    /// To the next event in a program that searches, and in any other to the next step.
    Next,
    Into,
    Over,
    Back,
    Solution,
    End,
    Quit,
}

/// Where a run has stopped.
#[derive(Default)]
pub struct Step {
    pub number: u64,
    /// A program that searches has its events numbered, and this counts the steps since one.
    pub substep: u64,
    pub searches: bool,
    /// What happens at an event. A step of the substitution model has only its code.
    pub words: String,
    pub span: Option<Span>,
    /// What `code` is, at an event that has any: a continuation, or the next one.
    pub label: Option<&'static str>,
    pub code: String,
    /// The bytes of `code` that go next.
    pub marked: Range<usize>,
    /// The open choices, newest first, a line each.
    pub choices: Vec<String>,
}

#[derive(Clone)]
enum Kind {
    Substitution(Position),
    Event { is_solution: bool },
    End,
}

struct Stepper {
    shell: Rc<dyn Shell>,
    narrator: Narrator,
    searches: bool,
    /// The number and the substep of the latest step.
    count: (u64, u64),
    kept: Vec<(Kind, Step)>,
    /// The indexes in `kept` of the stops that strides were taken from, in order.
    visited: Vec<usize>,
    stride: Stride,
    /// Where a stride `Over` began.
    over: Option<Position>,
    /// The steps that the stride has passed.
    passed: usize,
    /// Whether the last event was a solution. If the run then ended, it was one at top level.
    at_solution: bool,
}

pub fn step(repl: &mut Repl, text: &str) -> Result<()> {
    stepping(repl, text, |repl| repl.evaluate(text))
}

/// Steps through the whole of `source`.
#[cfg_attr(not(playground), allow(dead_code))]
pub fn program(repl: &mut Repl, source: Arc<Source>) -> Result<()> {
    stepping(repl, &source.text, |repl| repl.run_program(source.clone()))
}

/// `work` runs `text`.
fn stepping(repl: &mut Repl, text: &str, work: impl FnOnce(&mut Repl) -> Result<()>) -> Result<()> {
    let stepper = Rc::new(RefCell::new(Stepper {
        shell: repl.shell.clone(),
        narrator: Narrator::default(),
        searches: searching::may_search(repl.vm, text),
        count: (0, 0),
        kept: Vec::new(),
        visited: Vec::new(),
        stride: Stride::Next,
        over: None,
        passed: 0,
        at_solution: false,
    }));
    let wants_another = || {
        let stepper = &mut *stepper.borrow_mut();
        std::mem::take(&mut stepper.at_solution) && stepper.stride == Stride::Solution
    };
    repl.vm.set_stepper(Some(stepper.clone()));
    repl.vm.watch.observers.push(stepper.clone());
    let outcome = work(repl).and_then(|()| {
        while wants_another() && repl.try_again()? {}
        Ok(())
    });
    repl.vm.watch.observers.pop();
    repl.vm.set_stepper(None);
    let stepper = &mut *stepper.borrow_mut();
    match outcome {
        Err(fault)
            if stepper.stride == Stride::Quit
                && matches!(fault.cause, Cause::Limit(Limit::Interrupt)) =>
        {
            repl.note("Stopped.")
        }
        Ok(()) if stepper.kept.is_empty() => repl.note("There was no step to stop at."),
        Ok(()) => {
            stepper.finish(repl.vm);
            Ok(())
        }
        Err(fault) => Err(fault),
    }
}

impl Observer for Stepper {
    fn notice(&mut self, vm: &Vm, moment: &Moment) -> ControlFlow<()> {
        self.at_solution = matches!(moment.event, Event::Solution { .. } | Event::Mark { .. });
        for line in self.narrator.follow(vm, moment) {
            (self.searches, self.count) = (true, (self.count.0 + 1, 0));
            self.reach(vm, Kind::Event { is_solution: self.at_solution }, || {
                event(vm, moment, line)
            });
        }
        self.flow()
    }
}

impl Stops for Stepper {
    fn pace(&mut self) -> Pace {
        *(if self.searches { &mut self.count.1 } else { &mut self.count.0 }) += 1;
        match self.stride {
            Stride::End | Stride::Quit => Pace::Free,
            Stride::Into | Stride::Over => Pace::Stop,
            Stride::Next if !self.searches => Pace::Stop,
            _ if self.passed < MOST_PASSED => Pace::Stop,
            _ => Pace::Pass,
        }
    }

    fn stop(&mut self, vm: &Vm, frames: Frames) -> ControlFlow<()> {
        let compared = self.over.as_ref().filter(|_| self.passed >= MOST_PASSED);
        let position = Position::of(vm, frames, compared);
        let span = position.span.clone();
        self.reach(vm, Kind::Substitution(position), || {
            let (code, marked) = substitution::state(vm, frames, CODE_CHARS);
            Step { span, code, marked, ..Step::default() }
        });
        self.flow()
    }
}

impl Stepper {
    fn flow(&self) -> ControlFlow<()> {
        if self.stride == Stride::Quit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn stops_at(&self, kind: &Kind) -> bool {
        match (self.stride, kind) {
            (Stride::End | Stride::Quit, _) => false,
            (_, Kind::End) | (Stride::Into, _) => true,
            (Stride::Solution, kind) => matches!(kind, Kind::Event { is_solution: true }),
            (Stride::Over, Kind::Substitution(position)) => {
                self.over.as_ref().is_none_or(|start| !position.is_inside(start))
            }
            (Stride::Over, Kind::Event { .. }) => self.over.is_none(),
            (_, Kind::Event { .. }) => true,
            (_, Kind::Substitution(_)) => !self.searches,
        }
    }

    /// The run has come to a step, which `view` describes.
    fn reach(&mut self, vm: &Vm, kind: Kind, view: impl FnOnce() -> Step) {
        let stops = self.stops_at(&kind);
        self.passed += 1;
        if !stops
            && (self.passed > MOST_PASSED || matches!(self.stride, Stride::End | Stride::Quit))
        {
            return;
        }
        if self.kept.len() == MOST_KEPT {
            self.kept.drain(..MOST_KEPT / 2);
            self.visited =
                self.visited.iter().filter_map(|it| it.checked_sub(MOST_KEPT / 2)).collect();
        }
        let choices =
            choices::list(vm.open_choices(), CHOICES_SHOWN, |it| choices::in_brief(vm, it));
        let ((number, substep), searches) = (self.count, self.searches);
        self.kept.push((kind, Step { number, substep, searches, choices, ..view() }));
        if stops {
            self.converse(vm, self.kept.len() - 1);
        }
    }

    /// Shows the kept steps that the user goes to from the one `at`, until a stride leaves them.
    fn converse(&mut self, vm: &Vm, mut at: usize) {
        loop {
            let (kind, step) = &self.kept[at];
            self.stride = self.shell.ask(vm, step).unwrap_or(Stride::Quit);
            if self.stride == Stride::Back {
                at = self.visited.pop().unwrap_or(at.saturating_sub(1));
                continue;
            }
            self.over = match kind {
                Kind::Substitution(position) if self.stride == Stride::Over => {
                    Some(position.clone())
                }
                _ => None,
            };
            self.visited.push(at);
            self.passed = 0;
            match (at + 1..self.kept.len()).find(|&later| self.stops_at(&self.kept[later].0)) {
                Some(later) => at = later,
                None => return,
            }
        }
    }

    /// A run with no event stops at its end too, so that there is a way back from there.
    fn finish(&mut self, vm: &Vm) {
        if self.searches && self.count.0 > 0 {
            return;
        }
        // If it only seemed to search, it has not stopped yet, and its steps are shown now.
        let is_unseen = std::mem::take(&mut self.searches);
        if is_unseen {
            self.count.0 = std::mem::take(&mut self.count.1);
            for (_, step) in &mut self.kept {
                (step.number, step.substep, step.searches) = (step.substep, 0, false);
            }
            self.converse(vm, 0);
        }
        self.count.0 += 1;
        self.reach(vm, Kind::End, || Step { words: "the end".into(), ..Step::default() });
    }
}

fn event(vm: &Vm, moment: &Moment, line: Line) -> Step {
    let code = |parts| ("continuation", continuation::marked(vm, parts, continuation::USUAL_CHARS));
    let (label, code) = match moment.event {
        Event::Jump { target, dynamic, .. } => Some(code((target, dynamic))),
        Event::Capture { .. } | Event::Alternative { .. } => {
            Some(code((moment.frames, vm.dynamic)))
        }
        _ => vm
            .open_choices()
            .next()
            .map(|it| ("next continuation", continuation::of_choice(vm, it))),
    }
    .unzip();
    let (code, marked) = code.unwrap_or_default();
    Step {
        words: line.text,
        span: line.quote.map(|it| it.0),
        label,
        code,
        marked,
        ..Step::default()
    }
}
