//! Marks one student's file. Each exercise gets a fresh sandbox, with the file loaded into it.

use crate::engine::{Engine, Error};
use crate::expand::{Expander, Script, Syntax};
use crate::explain::words::printable;
use crate::fault::{Cause, Fault, Result};
use crate::port::Rehearsal;
use crate::printer::cut;
use crate::session::audit;
use crate::session::checker::{self, Givens};
use crate::session::lesson::{Check, Exercise, Lesson};
use crate::session::read_named;
use crate::source::Source;
use crate::vm::Vm;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// For each top-level form and each check, unless `--timeout` gives another.
const MOST_TIME: Duration = Duration::from_secs(10);
/// Once so many forms have met a limit, only procedures and macros are defined.
const MOST_RUNAWAYS: usize = 10;
/// The reader starts again after so many mistakes, and the feedback lists so many failed forms.
const MOST_MISTAKES: usize = 100;
const LONGEST_MESSAGE: usize = 500;

/// A lesson's exercises, each with its step and its checks, and the settings to mark them with.
pub struct Sheet<'lesson> {
    lesson: &'lesson Lesson,
    exercises: Vec<(usize, &'lesson Exercise, Vec<Check>)>,
    memory: usize,
    order: Option<String>,
    folds_case: bool,
    steps: Option<u64>,
    time: Duration,
    seed: u64,
}

pub struct Marks {
    pub points: Vec<f64>,
    pub feedback: String,
    /// Why the file could not be opened.
    pub unread: Option<String>,
}

/// Rounded, so that 0.1 and 0.2 make 0.3.
pub fn total<'a>(points: impl IntoIterator<Item = &'a f64>) -> f64 {
    (points.into_iter().sum::<f64>() * 1e6).round() / 1e6
}

/// A student's file, and what loading it has shown.
struct Submission {
    source: Arc<Source>,
    /// The forms that met a limit, by index, with their errors. They are not run again.
    runaways: BTreeMap<usize, String>,
    /// The other errors of the latest load.
    mistakes: Vec<String>,
}

impl Sheet<'_> {
    /// It is an error if a solution fails its own checks.
    pub fn new<'lesson>(vm: &Vm, lesson: &'lesson Lesson, seed: u64) -> Result<Sheet<'lesson>> {
        let solved = |(at, it)| Ok((at, it, audit::solved_checks(vm, lesson, at, it, seed)?));
        let exercises: Vec<_> = lesson.exercises().map(solved).collect::<Result<_>>()?;
        if exercises.is_empty() {
            return Err(Fault::new(format!("{} has no exercise to mark", lesson.source.name)));
        }
        let (steps, time) = vm.heap.meter.allowance;
        let (memory, time) = (vm.heap.cap(), time.unwrap_or(MOST_TIME));
        let (order, folds_case) = (vm.world.order.clone(), vm.names.interaction.folds_case.get());
        Ok(Sheet { lesson, exercises, memory, order, folds_case, steps, time, seed })
    }

    /// A VM that writes nothing, and reads only the sources in the folder of `file` or beneath it,
    /// but for the sheet.
    fn sandbox(&self, file: &Path) -> Vm {
        let mut vm = Engine::builder().memory_limit(self.memory).sandbox(true).build().into_vm();
        vm.heap.meter.allowance = (self.steps, Some(self.time));
        vm.world.random.seed(self.seed);
        vm.world.order.clone_from(&self.order);
        vm.names.interaction.folds_case.set(self.folds_case);
        vm.world.ports.rehearsal = Some(Rehearsal::new(Some(Vec::new())));
        let (file, sheet) =
            (file.to_path_buf(), self.lesson.source.path.clone().unwrap_or_default());
        vm.world.admit_source = Some(Box::new(move |path| {
            let folder = std::path::absolute(&file).ok()?.parent()?.canonicalize().ok()?;
            let path = folder.join(path).canonicalize().ok()?;
            (path.starts_with(folder) && path.is_file() && sheet.canonicalize().ok()? != path)
                .then_some(path)
        }));
        vm
    }

    pub fn mark(&self, file: &Path) -> Marks {
        let (mut vm, name) = (self.sandbox(file), file.to_string_lossy());
        let mut marks = Marks {
            points: vec![0.0; self.exercises.len()],
            feedback: String::new(),
            unread: None,
        };
        let notes = read_named(&mut vm, file)
            .and_then(|source| self.mark_source(file, source, &mut marks.points));
        let notes = notes.unwrap_or_else(|fault| {
            marks.unread = matches!(fault.cause, Cause::File).then(|| describe(&vm, &fault));
            format!("\n{}\n", describe(&vm, &fault))
        });
        let most = total(self.exercises.iter().map(|(_, exercise, _)| &exercise.points));
        marks.feedback =
            format!("{}: {} of {most}\n{notes}", printable(&name), total(&marks.points));
        marks
    }

    /// Fills in `points`, and returns what to tell the student.
    fn mark_source(&self, file: &Path, source: Arc<Source>, points: &mut [f64]) -> Result<String> {
        let mut submission = Submission { source, runaways: BTreeMap::new(), mistakes: Vec::new() };
        let mut notes = String::new();
        for ((at, exercise, checks), points) in self.exercises.iter().zip(points) {
            let mut is_whole = submission.runaways.is_empty();
            let (mut vm, givens) = loop {
                let mut vm = self.sandbox(file);
                let givens = Givens::define(&mut vm, &self.lesson.steps[..*at])?;
                if submission.load(&mut vm, std::mem::take(&mut is_whole))? {
                    break (vm, givens);
                }
            };
            let miss = checker::first_miss(&mut vm, self.lesson, *at, &givens, checks)?;
            *points = if miss.is_none() { exercise.points } else { 0.0 };
            notes += &format!("\n{}: {points} of {}\n", exercise.name, exercise.points);
            if let Some(miss) = miss {
                let error = miss.error.map(|fault| describe(&vm, &fault)).unwrap_or_default();
                let parts = [miss.input, miss.verdict, error, miss.comment];
                notes.extend(
                    parts
                        .iter()
                        .flat_map(|it| it.lines())
                        .map(|it| format!("  {}\n", printable(it))),
                );
            }
        }
        let failed = submission.runaways.values().chain(&submission.mistakes).take(MOST_MISTAKES);
        let failed: String = failed.map(|error| format!("  {error}\n")).collect();
        Ok(if failed.is_empty() {
            notes
        } else {
            format!("{notes}\nWhile the file was loaded:\n{failed}")
        })
    }
}

impl Submission {
    /// Runs the file as one script if `is_whole`, and else form by form. Says whether `vm` is fit
    /// to be checked: it is not after a script has stopped, or a form has met a limit.
    fn load(&mut self, vm: &mut Vm, is_whole: bool) -> Result<bool> {
        let (forms, env) = (self.read(vm), vm.names.interaction.clone());
        if is_whole {
            return Ok(checker::run(vm, Script::new(forms, &env))?.is_ok());
        }
        Expander::new(vm).look_ahead(&forms, &env);
        for (index, form) in forms.into_iter().enumerate() {
            if self.runaways.contains_key(&index)
                || (self.runaways.len() >= MOST_RUNAWAYS && !checker::is_code(&form))
            {
                continue;
            }
            let span = form.span.clone();
            let Err(fault) = checker::run(vm, Script::new(vec![form], &env))? else { continue };
            if matches!(fault.cause, Cause::Limit(_)) {
                self.runaways.insert(index, describe(vm, &fault.at(span)));
                return Ok(false);
            } else if self.mistakes.len() < MOST_MISTAKES {
                self.mistakes.push(describe(vm, &fault.at(span)));
            }
        }
        Ok(true)
    }

    /// The file's forms. After a mistake, reading starts again at the next line that starts a list.
    fn read(&mut self, vm: &mut Vm) -> Vec<Syntax> {
        let (mut forms, mut source) = (Vec::new(), self.source.clone());
        self.mistakes.clear();
        loop {
            let script = Script::read(&mut vm.heap, source.clone(), &vm.names.interaction, false);
            let ends = script.forms.iter().filter_map(|form| Some(form.span.as_ref()?.range().end));
            let end = ends.max().unwrap_or(0);
            forms.extend(script.forms);
            self.mistakes.extend(script.unreadable.iter().map(|fault| describe(vm, fault)));
            let next =
                source.text[end..].find("\n(").filter(|_| self.mistakes.len() < MOST_MISTAKES);
            let Some(next) = script.unreadable.and(next) else {
                self.mistakes.dedup();
                return forms;
            };
            let (before, rest) = source.text.split_at(end + next + 1);
            source = Arc::new(Source {
                name: source.name.clone(),
                text: rest.into(),
                path: source.path.clone(),
                lines_before: source.lines_before + before.matches('\n').count(),
            });
        }
    }
}

/// As in `ann.scm:3:8: car: expected a pair`.
fn describe(vm: &Vm, fault: &Fault) -> String {
    let error = Error::new(vm, fault);
    let place = error.location().map(|location| format!("{location}: ")).unwrap_or_default();
    cut(printable(&format!("{place}{}", error.message())), LONGEST_MESSAGE, true)
}
