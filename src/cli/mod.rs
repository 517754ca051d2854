//! The `ambit` command.

mod arguments;
mod console;
mod editor;
mod keys;
mod layout;
mod mark;
mod outline;
mod progress;
mod repl;
mod report;
mod signals;
mod stepper;
mod streams;
mod submission;
mod terminal;

use crate::builtins::output;
use crate::engine::Engine;
use crate::explain::check;
use crate::fault::{Cause, Result};
use crate::heap::{Kind, Value};
use crate::session::lesson::Lesson;
use crate::session::{Shell, audit, examples, read_named, tutor};
use crate::source::Source;
use crate::vm::Vm;
pub use arguments::command;
use arguments::{Job, Options};
use report::report;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use terminal::Terminal;

/// Does what the command line asks.
pub fn main() -> ExitCode {
    let options = Options::parse();
    let mut vm = Engine::builder().memory_limit(options.max_memory).build().into_vm();
    options.configure(&mut vm);
    streams::attach(&mut vm);
    let terminal = Rc::new(Terminal::new());
    let has_prompt = terminal.is_interactive
        && matches!(options.job, Job::Repl(_) | Job::Lesson(_) | Job::ListLessons);
    signals::catch(&vm.heap.meter.interrupt, has_prompt);
    let outcome =
        options.watch.around(&mut vm, terminal.clone(), |vm| run(vm, &options, &terminal));
    let failed_aside = terminal.failed_aside.get().filter(|_| !has_prompt);
    let outcome = failed_aside.cloned().map_or(outcome, Err);
    progress::make_way(None);
    let flushed = vm.world.ports.flush_all();
    let has_error = outcome.as_ref().is_err_and(|fault| !matches!(fault.cause, Cause::Exit(_)));
    let is_seen_together = || io::stdout().is_terminal() || *streams::ARE_MERGED;
    if has_error && !vm.world.ports.at_line_start() && is_seen_together() {
        _ = writeln!(io::stdout());
    }
    let status = [outcome, flushed]
        .into_iter()
        .filter_map(Result::err)
        .map(|fault| report(&vm, &fault))
        .max();
    let is_script = matches!(options.job, Job::File(_) | Job::Forms(_));
    let status = status.or((is_script && vm.world.has_failed_test).then_some(1));
    signals::die_if_asked();
    // The process is about to end, which frees the heap faster than dropping it would.
    std::mem::forget(vm);
    ExitCode::from(status.unwrap_or(0))
}

fn run(vm: &mut Vm, options: &Options, terminal: &Rc<Terminal>) -> Result<()> {
    let run_source =
        |vm: &mut Vm, source, is_program| options.watch.run(vm, &**terminal, source, is_program);
    match &options.job {
        Job::Check(path) => {
            let source = read_program(vm, path)?;
            let mistakes =
                match Lesson::is_in(&source) || path.extension().is_some_and(|it| it == "md") {
                    true => audit::mistakes(vm, &Lesson::parse(&source)?)?,
                    false => check::mistakes(vm, source)?,
                };
            report::mistakes(vm, &mistakes)
        }
        Job::Example(source) => run_source(vm, source.clone(), true).map(drop),
        Job::ListExamples => terminal.write(vm, &examples::list()),
        Job::File(path) => {
            let source = read_program(vm, path)?;
            run_source(vm, source, true).map(drop)
        }
        Job::Repl(first) => repl::converse(vm, terminal, |repl| {
            repl::greet(repl.vm, terminal)?;
            first
                .as_ref()
                .map_or(Ok(()), |path| read_named(repl.vm, path).and_then(|it| repl.load(it)))
        }),
        Job::Lesson(choice) => learn(vm, terminal, choice),
        Job::ListLessons => {
            let (list, unfinished) = tutor::list(&terminal.progress())?;
            terminal.write(vm, &list)?;
            let Some(index) = unfinished else { return Ok(()) };
            if !terminal.is_interactive || !io::stdout().is_terminal() {
                return terminal.say(vm, &format!("Go on with ambit --learn {}.", index + 1));
            }
            terminal.say(vm, "")?;
            learn(vm, terminal, &tutor::Choice::BuiltIn(index))
        }
        Job::Mark(marking) => mark::mark(vm, terminal, marking),
        Job::Forms(text) => {
            let value = run_source(vm, Source::new("<command line>", text), false)?;
            value.unpack(Kind::Values).iter().filter(|&&it| it != Value::UNSPECIFIED).try_for_each(
                |&it| {
                    output::write(vm, it, None)?;
                    output::newline(vm, None).map(drop)
                },
            )
        }
    }
}

fn learn(vm: &mut Vm, terminal: &Rc<Terminal>, choice: &tutor::Choice) -> Result<()> {
    let (lesson, next) = choice.open(|path| read_named(vm, path))?;
    repl::converse(vm, terminal, |repl| tutor::begin(repl, lesson, next))
}

/// The source in the file at `path`, or on stdin for `-`.
fn read_program(vm: &mut Vm, path: &Path) -> Result<Arc<Source>> {
    if path != "-" {
        return read_named(vm, path);
    }
    let (stdin, wanted) = (vm.world.ports.stdin().clone(), vm.longest_source() + 1);
    let bytes = stdin.borrow_mut().peek_bytes(&mut vm.heap, wanted)?.to_vec();
    stdin.borrow_mut().skip_bytes(bytes.len());
    vm.decode_source("<stdin>", None, &bytes)
}
