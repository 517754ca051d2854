//! Checks an answer to an exercise, for the tutor, for marking and for a lesson's author.
//!
//! Checks run in the learner's VM, since an answer may be any value, but at a top level of their
//! own. There the built-in names and the lesson's mean what they did before the learner came.

use super::lesson::{Check, Exchange, Exercise, Lesson, Step};
use super::tally::Tally;
use crate::engine::rerun::twin;
use crate::expand::{Binding, Env, Ident, Script, Syntax};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Limit, Root, Value};
use crate::port::Rehearsal;
use crate::source::{Source, Span};
use crate::vm::{Program, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A run of more steps than this is taken to be endless, unless the VM has an allowance of its own.
const MOST_STEPS: u64 = 10_000_000;
/// How many inputs are made from each template of an `unseen` block.
const UNSEEN_INPUTS: usize = 20;
/// The characters of a value that are compared, and of a wrong one that are shown.
const LONGEST_VALUE: usize = 100_000;
const LONGEST_SHOWN: usize = 300;
/// The name of every source that is the lesson's own, and that no error may quote.
const HIDDEN: &str = "<lesson>";

/// A check that an answer did not pass.
pub struct Miss {
    pub input: String,
    /// As in "gives 1, but should give 2".
    pub verdict: String,
    pub comment: String,
    pub error: Option<Fault>,
}

/// The values that a lesson's setup and examples gave to names, before a learner could change them.
#[derive(Default)]
pub struct Givens(FxHashMap<String, Root>);

impl Givens {
    /// The variables that are defined at the prompt.
    pub fn everything(vm: &mut Vm) -> Givens {
        let bindings = vm.names.interaction.bindings().into_iter();
        let variables = bindings.filter_map(|(name, binding)| match binding {
            Binding::Global(it) if it.declared.get() && it.slot.get() != Value::ABSENT => {
                Some((name.name().to_string(), vm.heap.root(it.slot.get())))
            }
            _ => None,
        });
        Givens(variables.collect())
    }

    /// Adds the variables that have been defined since `before` was `everything`.
    pub fn add_changes(&mut self, vm: &mut Vm, before: &Givens) {
        let is_new = |(name, value): &(String, Root)| {
            before.0.get(name).is_none_or(|old| old.get() != value.get())
        };
        self.0.extend(Givens::everything(vm).0.into_iter().filter(is_new));
    }

    /// Runs `steps` in silence, with the solutions for answers.
    pub fn replay(vm: &mut Vm, steps: &[Step]) -> Result<Givens> {
        Givens::run(vm, steps, |_, _| true)
    }

    /// Runs just the setup of `steps`, and the definitions among their examples.
    pub fn define(vm: &mut Vm, steps: &[Step]) -> Result<Givens> {
        Givens::run(vm, steps, |step, form| {
            !matches!(step, Step::Exercise(_)) && prepares(step, form)
        })
    }

    fn run(vm: &mut Vm, steps: &[Step], is_wanted: fn(&Step, &Syntax) -> bool) -> Result<Givens> {
        let env = vm.names.interaction.clone();
        for step in steps {
            for form in forms_of(vm, step).into_iter().filter(|form| is_wanted(step, form)) {
                // An example may be meant to fail.
                _ = in_silence(vm, |vm| run(vm, Script::new(vec![form], &env)))?;
            }
        }
        Ok(Givens::everything(vm))
    }
}

/// Whether an answer may depend on `form`, which is a part of `step`.
fn prepares(step: &Step, form: &Syntax) -> bool {
    !matches!(step, Step::Example(_)) || defined_name(form).is_some() || form.keyword() == "import"
}

/// The name that `form` defines, if it looks like a definition.
pub fn defined_name(form: &Syntax) -> Option<&str> {
    let target = form.parts().0.get(1).filter(|_| form.keyword().starts_with("define"));
    let name = std::iter::successors(target, |target| target.parts().0.first()).last();
    name.and_then(Syntax::ident).map(Ident::name)
}

/// Whether the learner or the lesson has defined `name`.
pub fn is_defined(vm: &Vm, name: &str) -> bool {
    vm.names.interaction.bindings().into_iter().any(|(symbol, binding)| {
        symbol.name() == name
            && !matches!(binding, Binding::Global(global) if !global.declared.get() || global.builtin.get().is_some())
    })
}

fn read(vm: &mut Vm, text: &str, env: &Rc<Env>) -> Script {
    Script::read(&mut vm.heap, Source::new(HIDDEN, text), env, false)
}

/// The forms of a setup, an example or a solution, without any comma commands.
fn forms_of(vm: &mut Vm, step: &Step) -> Vec<Syntax> {
    let texts = match step {
        Step::Setup(setup) => vec![&setup.input],
        Step::Example(exchanges) => exchanges.iter().map(|it| &it.input).collect(),
        Step::Exercise(exercise) => vec![&exercise.solution],
        _ => Vec::new(),
    };
    let (texts, env) =
        (texts.into_iter().filter(|it| !it.starts_with(',')), vm.names.interaction.clone());
    texts.flat_map(|text| read(vm, text, &env).forms).collect()
}

/// Runs `script` within the limits. Only an interrupt is an error of the outer result.
pub fn run(vm: &mut Vm, script: Script) -> Result<Result<Value>> {
    let allowance @ (steps, time) = vm.heap.meter.allowance;
    vm.heap.meter.allow(steps.or(Some(MOST_STEPS)), time);
    let outcome = vm.run(Program::new(script, false));
    vm.heap.meter.allow(allowance.0, time);
    match outcome {
        Err(fault) if matches!(fault.cause, Cause::Limit(Limit::Interrupt)) => Err(hiding(fault)),
        outcome => Ok(outcome.map_err(hiding)),
    }
}

/// Does `work` with no input, and drops all that it writes.
pub fn in_silence<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
    let outer = vm.world.ports.rehearsal.replace(Rehearsal::new(Some(Vec::new())));
    let outcome = work(vm);
    vm.world.ports.rehearsal = outer;
    outcome
}

/// `fault`, with only the learner's own code in it.
fn hiding(mut fault: Fault) -> Fault {
    let is_shown = |span: &Span| span.source.name != HIDDEN;
    fault.backtrace.retain(|call| is_shown(&call.span));
    fault.notes.retain(|(span, _)| is_shown(span));
    if fault.span.take_if(|span| !is_shown(span)).is_some() {
        (fault.span, fault.label) = (fault.backtrace.first().map(|call| call.span.clone()), None);
    }
    fault
}

fn exercise_at(lesson: &Lesson, at: usize) -> &Exercise {
    let Step::Exercise(exercise) = &lesson.steps[at] else { unreachable!("it is an exercise") };
    exercise
}

/// A new VM with the settings of `vm`, which holds the solutions up to the step `at`.
pub fn with_solutions(vm: &Vm, lesson: &Lesson, at: usize) -> Result<(Vm, Givens)> {
    let mut twin = twin(vm);
    let givens = Givens::run(&mut twin, &lesson.steps[..=at], prepares)?;
    Ok((twin, givens))
}

/// The checks of the exercise at step `at`, with inputs and values in place of each template.
pub fn draw_checks(vm: &Vm, lesson: &Lesson, at: usize, seed: u64) -> Result<Vec<Check>> {
    let (templates, mut checks): (Vec<_>, Vec<_>) =
        exercise_at(lesson, at).checks.iter().cloned().partition(|check| check.is_unseen);
    if templates.is_empty() {
        return Ok(checks);
    }
    let (mut twin, _) = with_solutions(vm, lesson, at)?;
    twin.world.random.seed(seed);
    for template in templates {
        let mut written = |text: &str| {
            let env = twin.names.interaction.clone();
            let script = read(&mut twin, text, &env);
            let value = in_silence(&mut twin, |vm| run(vm, script))?.map_err(|fault| {
                let message = format!("with the solution, {text} fails: {}", twin.message(&fault));
                Fault::new(message).at(template.exchange.span.clone())
            })?;
            Result::Ok(twin.written(value, LONGEST_VALUE))
        };
        for _ in 0..UNSEEN_INPUTS {
            let input = written(&format!("`{}", template.exchange.input))?;
            if checks.iter().all(|check| check.exchange.input != input) {
                let exchange =
                    Exchange { output: written(&input)?, input, ..template.exchange.clone() };
                checks.push(Check { exchange, ..template.clone() });
            }
        }
    }
    Ok(checks)
}

/// The top level for the checks of the exercise at step `at`.
///
/// The lesson's procedures and macros are defined anew in it, so that they too see none of the
/// learner's names. The learner's are shared: those that exercises and solutions define, those that
/// the lesson assigns, and any that mean nothing else.
fn checking_env(vm: &mut Vm, lesson: &Lesson, at: usize, givens: &Givens) -> Result<Rc<Env>> {
    let (mut asked, mut own) = (FxHashSet::default(), Vec::new());
    for step in &lesson.steps[..=at] {
        let forms = forms_of(vm, step);
        if let Step::Exercise(exercise) = step {
            asked.extend(
                forms.iter().filter_map(defined_name).chain([&*exercise.name]).map(String::from),
            );
        } else {
            own.extend(forms.into_iter().filter(is_code));
        }
    }
    let is_shared =
        |name: &str| asked.contains(name) || lesson.source.text.contains(&format!("set! {name} "));
    own.retain(|form| !defined_name(form).is_some_and(is_shared));

    let env = Rc::new(Env::default());
    for (symbol, binding) in vm.names.interaction.bindings() {
        let ident = Ident::Plain(symbol);
        let name = ident.name();
        let is_own = own.iter().any(|form| defined_name(form) == Some(name));
        match givens.0.get(name) {
            _ if is_shared(name) => env.share(&ident, binding),
            _ if is_own => {}
            Some(value) => {
                let global = env.redeclare(&mut vm.heap, &ident);
                vm.define(&global, value.get());
            }
            None if vm.names.catalog.get(name).is_none() => env.share(&ident, binding),
            None => {}
        }
    }
    for form in own {
        _ = run(vm, Script::new(vec![form], &env))?;
    }
    Ok(env)
}

/// Whether `form` defines a procedure or a macro, and so makes no state.
pub fn is_code(form: &Syntax) -> bool {
    match (form.keyword(), form.parts().0) {
        ("define", [_, target, value, ..]) => {
            target.ident().is_none() || value.keyword() == "lambda"
        }
        (keyword, _) => matches!(keyword, "define-syntax" | "define-macro"),
    }
}

/// Runs `checks`, of the exercise at step `at`, on what is defined in `vm`.
pub fn first_miss(
    vm: &mut Vm,
    lesson: &Lesson,
    at: usize,
    givens: &Givens,
    checks: &[Check],
) -> Result<Option<Miss>> {
    let name = &exercise_at(lesson, at).name;
    // Otherwise the built-in of that name would answer.
    if vm.names.catalog.get(name).is_some() && !is_defined(vm, name) {
        let verdict = "is not defined by you".into();
        return Ok(Some(Miss {
            input: name.clone(),
            verdict,
            comment: String::new(),
            error: None,
        }));
    }
    let env = checking_env(vm, lesson, at, givens)?;
    for check in checks {
        let missed = match check.is_unseen {
            true => in_silence(vm, |vm| judge(vm, &env, check))?,
            false => judge(vm, &env, check)?,
        };
        if let Some((verdict, error)) = missed {
            let Exchange { input, comment, .. } = &check.exchange;
            return Ok(Some(Miss {
                input: input.clone(),
                verdict,
                comment: comment.trim().into(),
                error,
            }));
        }
    }
    Ok(None)
}

/// What is wrong with the answer to `check`, if anything is.
fn judge(vm: &mut Vm, env: &Rc<Env>, check: &Check) -> Result<Option<(String, Option<Fault>)>> {
    let (script, expected) = (read(vm, &check.exchange.input, env), check.exchange.output.trim());
    let (outcome, tally) = Tally::of(vm, &check.bounds, |vm| run(vm, script));
    let shown = crate::printer::cut(expected.into(), LONGEST_SHOWN, true);
    let wish =
        if expected.is_empty() { String::new() } else { format!(", but should give {shown}") };
    let value = match outcome? {
        Ok(value) => value,
        Err(fault) => {
            return Ok(Some(match fault.cause {
                Cause::Limit(Limit::Steps | Limit::Time) => {
                    (format!("takes too long, and may never end{wish}"), None)
                }
                Cause::Exit(_) => (format!("calls exit{wish}"), None),
                _ => (format!("ends in an error{wish}"), Some(fault)),
            }));
        }
    };
    let written = vm.written(value, LONGEST_VALUE);
    if !expected.is_empty() && !written.split_whitespace().eq(expected.split_whitespace()) {
        return Ok(Some((format!("gives {}{wish}", vm.written(value, LONGEST_SHOWN)), None)));
    }
    Ok(check.bounds.iter().find_map(|bound| tally.complaint(bound)).map(|verdict| (verdict, None)))
}
