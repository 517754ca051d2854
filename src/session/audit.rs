//! For a lesson's author: runs every example and solution, and finds what disagrees with the file.

use super::checker;
use super::lesson::{Check, Exchange, Exercise, Lesson, Step};
use super::step::{self, Stride};
use super::{Repl, Shell, Shown};
use crate::engine::rerun::twin;
use crate::explain::tree::Format;
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Limit};
use crate::port::{Content, Output};
use crate::printer::cut;
use crate::vm::Vm;
use std::cell::RefCell;
use std::rc::Rc;

const LONGEST_SHOWN: usize = 600;

/// A shell that writes what a transcript would have to the VM's stdout.
struct Transcriber {
    /// The ports charge their work to this.
    heap: RefCell<Heap>,
    error: RefCell<Option<String>>,
}

impl Shell for Transcriber {
    fn show(&self, vm: &Vm, shown: Shown) -> Result<()> {
        let text = match shown {
            Shown::Result { text, .. } => text.into(),
            Shown::Text(text) | Shown::Fields(text) | Shown::Code(text) | Shown::Aside(text) => {
                text.into()
            }
            Shown::Tree(tree) => tree.draw(Format::Text),
            Shown::Error(fault) if matches!(fault.cause, Cause::Limit(Limit::Interrupt)) => {
                return Err(fault.clone());
            }
            Shown::Error(fault) => {
                self.error.replace(Some(vm.message(fault)));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let mut stdout = vm.world.ports.stdout().borrow_mut();
        stdout.write(&mut self.heap.borrow_mut(), format!("\n{text}\n").as_bytes())
    }

    fn ask(&self, _: &Vm, _: &step::Step) -> Result<Stride> {
        Ok(Stride::End)
    }

    fn columns(&self) -> Option<usize> {
        None
    }
}

/// Everything in `lesson` that does not do what the file says. It runs with the settings of `vm`.
pub fn mistakes(vm: &Vm, lesson: &Lesson) -> Result<Vec<Fault>> {
    let (mut twin, mut mistakes) = (twin(vm), Vec::new());
    twin.world.ports.redirect_stdin(Box::new(std::io::empty()));
    let shell = Rc::new(Transcriber { heap: Heap::new(vm.heap.cap()).into(), error: None.into() });
    let mut repl = Repl::new(&mut twin, shell.clone());
    for (at, step) in lesson.steps.iter().enumerate() {
        let exchanges = match step {
            Step::Setup(setup) => vec![setup.clone()],
            Step::Example(exchanges) => exchanges.clone(),
            Step::Exercise(exercise) => {
                match solved_checks(vm, lesson, at, exercise, *repl.vm.world.random.state()) {
                    Err(fault) if fault.cause.ends_the_run() => return Err(fault),
                    outcome => mistakes.extend(outcome.err()),
                }
                vec![Exchange::new(&exercise.solution, exercise.span.clone())]
            }
            _ => Vec::new(),
        };
        for Exchange { input, output, span, .. } in exchanges {
            let stdout = repl.vm.world.ports.stdout().clone();
            stdout.replace(Output::in_memory(Content::Text));
            let has_left = match repl.answer_entry(&input) {
                Err(fault) if !matches!(fault.cause, Cause::Exit(_)) => return Err(fault),
                outcome => outcome.is_err(),
            };
            let printed = stdout.replace(Output::in_memory(Content::Text));
            let printed = String::from_utf8_lossy(printed.contents().unwrap_or_default());
            // In a transcript, a line that starts with `;` is a comment.
            let lines = printed.lines().filter(|line| !line.starts_with(';'));
            let is_as_said = lines.flat_map(str::split_whitespace).eq(output.split_whitespace());
            let complaint = match shell.error.take() {
                _ if has_left => "this leaves the lesson".into(),
                Some(error) if !output.contains(&error) => {
                    format!("this ends in an error: {error}")
                }
                None if !is_as_said && !output.trim().is_empty() => {
                    let [printed, said] =
                        [&printed, &*output].map(|it| cut(it.trim().into(), LONGEST_SHOWN, true));
                    format!("this prints {printed}, but the lesson says {said}")
                }
                _ => continue,
            };
            mistakes.push(Fault::new(complaint).at(span));
        }
    }
    Ok(mistakes)
}

/// The checks of `exercise`, which is the step `at`. It is an error if its solution fails them.
pub fn solved_checks(
    vm: &Vm,
    lesson: &Lesson,
    at: usize,
    exercise: &Exercise,
    seed: u64,
) -> Result<Vec<Check>> {
    let checks = checker::draw_checks(vm, lesson, at, seed)?;
    let (mut twin, givens) = checker::with_solutions(vm, lesson, at)?;
    let miss =
        checker::in_silence(&mut twin, |vm| checker::first_miss(vm, lesson, at, &givens, &checks))?;
    let Some(miss) = miss else { return Ok(checks) };
    let words = format!(
        "the solution of {} fails its own checks: {} {}",
        exercise.name, miss.input, miss.verdict
    );
    let mut fault = Fault::new(words).at(exercise.span.clone());
    fault.help = miss.error.map(|error| twin.message(&error));
    Err(fault)
}
