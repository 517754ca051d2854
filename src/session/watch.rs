//! The flags that watch a whole run, and the commands that watch one input of the REPL.

use super::repl::TYPED;
use super::tree::Destination;
use super::{Repl, Shell, Shown};
use crate::engine::rerun::Rerun;
use crate::explain::choices;
use crate::explain::watch::Watching;
use crate::fault::{Cause, Fault, Result};
use crate::heap::Value;
use crate::source::Source;
use crate::vm::Vm;
use crate::watch::{Report, Watch, Why};

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

const CHOICES_SHOWN: usize = 20;

/// Does `work` under `watch`, and gives the report on it, however it ends.
pub fn watched(
    repl: &mut Repl,
    watch: Watch,
    work: impl FnOnce(&mut Repl) -> Result<()>,
) -> (Result<()>, Report) {
    let watching = watch.start(repl.vm);
    let outcome = work(repl);
    let report = report(watching, repl.vm, &outcome);
    (outcome, report)
}

fn report(watching: Watching, vm: &mut Vm, outcome: &Result<()>) -> Report {
    let error = outcome.as_ref().err().and_then(|fault| match fault.cause {
        Cause::Exit(0) => None,
        Cause::Exit(status) => Some(format!("it exited with status {status}")),
        _ => Some(vm.message(fault)),
    });
    watching.finish(vm, error)
}

/// A watch that shows a line for each event.
fn tracing(shell: Rc<dyn Shell>) -> Watch {
    Watch::new().events_in_vm(move |vm, event| {
        match shell.show(vm, Shown::Aside(&event.to_string())) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })
}

pub struct Flags {
    pub trace: bool,
    pub stats: bool,
    pub why: bool,
    pub tree: Option<Destination>,
}

impl Flags {
    /// Does `work`, and shows what the flags ask for, however it ends.
    pub fn around(
        &self,
        vm: &mut Vm,
        shell: Rc<dyn Shell>,
        work: impl FnOnce(&mut Vm) -> Result<()>,
    ) -> Result<()> {
        let watch = if self.trace { tracing(shell.clone()) } else { Watch::new() };
        let watch = if self.stats { watch.statistics() } else { watch };
        let watching = if self.tree.is_some() { watch.tree() } else { watch }.start(vm);
        let mut outcome = work(vm);
        let Report { statistics, tree } = report(watching, vm, &outcome);
        if let Some(statistics) = statistics {
            outcome = outcome.and(vm.world.ports.flush_all());
            _ = shell.show(vm, Shown::Aside(&statistics.to_string()));
        }
        match self.tree.as_ref().zip(tree) {
            Some((destination, tree)) => destination.draw(vm, &*shell, &tree, outcome),
            None => outcome,
        }
    }

    /// Runs `source`. If no choice is left, the error or else the answer to `why` says more.
    pub fn run(
        &self,
        vm: &mut Vm,
        shell: &dyn Shell,
        source: Arc<Source>,
        is_program: bool,
    ) -> Result<Value> {
        let mut rerun = Rerun::program(vm, source, is_program);
        if !self.why {
            return rerun.run(vm).map_err(|fault| rerun.improve(vm, fault));
        }
        rerun.follow(vm);
        let outcome = rerun.run(vm);
        if outcome.as_ref().is_err_and(|it| matches!(it.cause, Cause::Limit(_))) {
            return outcome;
        }
        let flushed = vm.world.ports.flush_all();
        _ = match rerun.why(vm) {
            Ok(why) => shell.show(vm, Shown::Aside(&in_words(why))),
            Err(fault) => shell.show(vm, Shown::Error(&fault)),
        };
        // Where the last try failed is now beside the point.
        let bare = |fault: Fault| match fault.cause {
            Cause::Exhausted => Fault::of(Cause::Exhausted, fault.message.clone()),
            _ => fault,
        };
        outcome.map_err(bare).and_then(|value| flushed.map(|()| value))
    }
}

pub fn in_words(why: Option<Why>) -> String {
    why.map_or("No search with the built-in amb came to nothing.".into(), |why| why.to_string())
}

pub fn trace(repl: &mut Repl, text: &str) -> Result<()> {
    watched(repl, tracing(repl.shell.clone()), |repl| repl.evaluate(text)).0
}

pub fn stats(repl: &mut Repl, text: &str) -> Result<()> {
    let (outcome, report) = watched(repl, Watch::new().statistics(), |repl| repl.evaluate(text));
    report.statistics.iter().try_for_each(|it| repl.say(&it.to_string())).and(outcome)
}

pub fn why(repl: &mut Repl, text: &str) -> Result<()> {
    let mut rerun = Rerun::input(repl.vm, Source::new(TYPED, text));
    rerun.follow(repl.vm);
    match repl.evaluate(text) {
        Err(fault) if fault.cause.ends_the_run() => {
            repl.vm.watch.observers.pop();
            return Err(fault);
        }
        // It holds values that the reruns may move.
        Err(fault) if !matches!(fault.cause, Cause::Exhausted) => {
            _ = repl.show(Shown::Error(&fault))
        }
        _ => {}
    }
    let why = rerun.why(repl.vm)?;
    repl.say(&in_words(why))
}

pub fn choices(repl: &mut Repl, _: &str) -> Result<()> {
    let Some(open) = &repl.open else { return repl.note("No choice is open.") };
    let lines = choices::list(open.choices(), CHOICES_SHOWN, |it| choices::in_full(repl.vm, it));
    repl.show(Shown::Fields(&lines.join("\n")))
}
