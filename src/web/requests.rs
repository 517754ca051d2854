//! What the page asks a session to do.

use super::{reports, send};
use crate::engine::rerun::Rerun;
use crate::expand::Host;
use crate::explain::check;
use crate::fault::{Cause, Fault, Result};
use crate::session::step::{self, Stride};
use crate::session::watch::watched;
use crate::session::{Repl, Shown, tutor};
use crate::source::Source;
use crate::watch::Watch;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// The only error is that of a program that calls `exit`: the others are reported.
pub fn obey(repl: &mut Repl, request: &Json) -> Result<()> {
    let field = |name: &str| request[name].as_str().unwrap_or_default();
    let (name, text) = (field("name"), field("text"));
    // Pasted text is read as a file is, which mends what a web page did to its spaces.
    let source = repl.vm.decode_source(name, Some(name.into()), text.as_bytes());
    if let Some(args) = request["args"].as_array() {
        let words = args.iter().filter_map(Json::as_str);
        repl.vm.world.command_line = [name].into_iter().chain(words).map(String::from).collect();
    }
    let work = |repl: &mut Repl| match field("do") {
        "run" => run(repl, source?, Watch::new()),
        "draw" => run(repl, source?, Watch::new().statistics().tree()),
        "count" => run(repl, source?, Watch::new().statistics()),
        "why" => why(repl, source?),
        "step" => step::program(repl, source?),
        "check" => (check::mistakes(repl.vm, source?)?.iter())
            .try_for_each(|mistake| repl.show(Shown::Error(mistake))),
        "learn" => {
            let choice = tutor::Choice::parse(name).map_err(Fault::new)?;
            let (lesson, next) = choice.open(|_| source)?;
            tutor::begin(repl, lesson, next)
        }
        "decode" => (repl.vm.read_source(name.as_ref()))
            .map(|source| send(json!({ "is": "decoded", "text": source.text }))),
        "list" => reports::catalog(repl.vm).map(send),
        "lessons" => reports::lessons(field("progress")).map(send),
        other => Err(Fault::new(format!("there is no request {other:?}"))),
    };
    match field("do") {
        "enter" => repl.answer_entry(text),
        // If a watched run could be an answer, the lesson's next examples would be watched too.
        "draw" | "count" | "why" | "step" => {
            let exercise = repl.tutor.exercise.take();
            let outcome = repl.attempt(work);
            repl.tutor.exercise = exercise;
            outcome.map(drop)
        }
        _ => repl.attempt(work).map(drop),
    }
}

/// Runs a program, and reports what `watch` saw, however it ends.
fn run(repl: &mut Repl, source: Arc<Source>, watch: Watch) -> Result<()> {
    let rerun = Rerun::program(repl.vm, source.clone(), true);
    let (outcome, report) = watched(repl, watch, |repl| repl.run_program(source));
    report.statistics.iter().for_each(|statistics| send(reports::tests(statistics)));
    report.tree.iter().try_for_each(|tree| repl.show(Shown::Tree(tree)))?;
    outcome.map_err(|fault| rerun.improve(repl.vm, fault))
}

fn why(repl: &mut Repl, source: Arc<Source>) -> Result<()> {
    let mut rerun = Rerun::program(repl.vm, source.clone(), true);
    rerun.follow(repl.vm);
    if let Err(fault) = run(repl, source, Watch::new().statistics()) {
        if let Cause::Limit(_) = fault.cause {
            repl.vm.watch.observers.pop();
            return Err(fault);
        }
        repl.show(Shown::Error(&fault))?;
    }
    rerun.why(repl.vm).map(|why| send(reports::why(why)))
}

pub fn stride(request: &Json) -> Stride {
    match request["stride"].as_str() {
        Some("next") => Stride::Next,
        Some("into") => Stride::Into,
        Some("over") => Stride::Over,
        Some("back") => Stride::Back,
        Some("solution") => Stride::Solution,
        Some("end") => Stride::End,
        _ => Stride::Quit,
    }
}
