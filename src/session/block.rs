//! Inputs that go on from a definition which left a choice open, as the forms of a script do.
//!
//! A block is a list of programs. Each runs with the choices of those before it open, so a failure
//! goes back into one of them, and the rest of the list then runs again.

use super::Repl;
use crate::expand::{Script, Syntax};
use crate::fault::{Cause, Result};
use crate::heap::Value;
use crate::vm::Program;

#[derive(PartialEq)]
pub enum Role {
    /// It defines a variable, so it may begin a block or go on with one.
    Value,
    Test,
    /// It defines what looks at variables only later, so it runs apart and leaves a block open.
    Apart,
    Other,
}

pub fn role(form: &Syntax) -> Role {
    match (form.keyword(), form.parts().0) {
        ("define", [_, name, init]) if name.ident().is_some() && init.keyword() != "lambda" => {
            Role::Value
        }
        ("define-values", _) => Role::Value,
        ("require" | "assert", _) => Role::Test,
        (keyword, _) if keyword.starts_with("define") => Role::Apart,
        _ => Role::Other,
    }
}

/// Runs `script` as the next part of the open block, or else as the first of a new one.
pub fn run(repl: &mut Repl, script: Script) -> Result<Value> {
    let (driver, vm) = (repl.vm.library("%run-block")?, &mut *repl.vm);
    let program = vm.heap.external(Program::new(script, false));
    let link = vm.heap.cons(program, Value::NIL);
    let (last, failures) = (vm.heap.root(link), vm.statistics.failures);
    let Some((before, open)) = repl.block.take().zip(repl.open.as_ref()) else {
        let value = vm.call(driver, &[link])?;
        repl.block = vm.has_open_choice().then_some(last);
        return Ok(value);
    };
    let follow = |vm: &mut crate::vm::Vm, next| {
        before.get().as_pair().expect("a link is a pair").set_cdr(&mut vm.heap, next)
    };
    follow(vm, link);
    let outcome = vm.call_within(open, driver, link);
    match &outcome {
        Ok(_) => (repl.open, repl.block) = (vm.open_search(), Some(last)),
        // An error that came before any backtracking has left the block as it was.
        Err(_) if vm.statistics.failures == failures => {
            follow(vm, Value::NIL);
            repl.block = Some(before);
        }
        Err(fault) if matches!(fault.cause, Cause::Exhausted) => repl.open = None,
        Err(fault) => repl.end_search(fault),
    }
    outcome
}
