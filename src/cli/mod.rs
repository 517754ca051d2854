//! The `ambit` command.

mod arguments;
mod commands;
mod repl;

use crate::engine::{Engine, Error};
use crate::expand::{Host, Script};
use crate::fault::{Cause, Fault, Result};
use crate::heap::Value;
use crate::source::Source;
use crate::vm::{Program, Vm};
use arguments::{Job, Options};
use std::io::{Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

/// Does what the command line asks.
pub fn main() -> ExitCode {
    let options = Options::parse();
    let mut vm = Engine::builder().memory_limit(options.max_memory).build().into_vm();
    options.configure(&mut vm);
    let outcome = run(&mut vm, &options.job);
    let flushed = vm.world.ports.flush_all();
    let status = [outcome, flushed]
        .into_iter()
        .filter_map(Result::err)
        .map(|fault| report(&vm, &fault))
        .max();
    // The process is about to end, which frees the heap faster than dropping it would.
    std::mem::forget(vm);
    ExitCode::from(status.unwrap_or(0))
}

fn run(vm: &mut Vm, job: &Job) -> Result<()> {
    match job {
        Job::File(path) => {
            let source = vm.read_source(path)?;
            run_source(vm, source, true).map(drop)
        }
        Job::Repl => repl::Repl::new(vm).converse(),
        Job::Stdin => {
            let mut bytes = Vec::new();
            std::io::stdin()
                .read_to_end(&mut bytes)
                .map_err(|error| crate::port::failure("read", "stdin", &error))?;
            run_source(vm, crate::reader::decode("<stdin>", None, &bytes)?, true).map(drop)
        }
        Job::Forms(text) => {
            let value = run_source(vm, Source::new("<command line>", text), false)?;
            if value == Value::UNSPECIFIED {
                return Ok(());
            }
            let show = vm.library("%write-result")?;
            vm.call(show, &[value]).map(drop)
        }
    }
}

fn run_source(vm: &mut Vm, source: Arc<Source>, is_program: bool) -> Result<Value> {
    let script = Script::read(&mut vm.heap, source, &vm.names.interaction, is_program);
    vm.run(Program::new(script, false))
}

/// Shows `fault` on stderr, and returns the exit status that it calls for.
fn report(vm: &Vm, fault: &Fault) -> u8 {
    if let Cause::Exit(status) = fault.cause {
        return status as u8;
    }
    _ = writeln!(std::io::stderr(), "{:?}", miette::Report::new(Error::new(vm, fault)));
    1
}
