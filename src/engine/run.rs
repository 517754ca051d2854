//! Running code: once, many times, or a budget of steps at a time.

use super::{Context, Engine, Error, FromScheme, Handle, IntoScheme, Result};
use crate::fault::{self, Cause, Fault};
use crate::heap::Value;
use crate::source::Source;
use crate::vm::{Program, Vm};
use std::rc::Rc;

/// Code that one engine has read, and can run many times.
///
/// Each form is expanded and compiled when it first runs, since it may use the macros before it.
///
/// ```
/// let mut engine = ambit::Engine::new();
/// let script = engine.compile("(* price 2)")?;
/// for price in 1..4 {
///     engine.define("price", price)?;
///     assert_eq!(engine.run::<i32>(&script)?, price * 2);
/// }
/// # Ok::<(), ambit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script(Handle);

impl Engine {
    /// Runs the forms of `code`, and converts the last one's value. `()` takes any value.
    pub fn eval<T: FromScheme>(&mut self, code: &str) -> Result<T> {
        let value = self.metered(|vm| evaluate(vm, code))?;
        self.convert(value)
    }

    /// Reads `code` for [`run`](Engine::run).
    pub fn compile(&mut self, code: &str) -> Result<Script> {
        self.compile_named("<script>", code)
    }

    /// As [`compile`](Engine::compile), with a `name` for errors to show, such as a file's.
    pub fn compile_named(&mut self, name: &str, code: &str) -> Result<Script> {
        self.metered(|vm| {
            vm.tidy();
            let program = read(vm, name, code, true)?;
            let program = vm.heap.external(program);
            Ok(Script(Handle::new(vm, program)))
        })
    }

    /// Runs `script`, and converts its last form's value.
    pub fn run<T: FromScheme>(&mut self, script: &Script) -> Result<T> {
        let value = self.metered(|vm| {
            let driver = vm.library("%run")?;
            vm.call(driver, &[script.0.value(vm)?])
        })?;
        self.convert(value)
    }

    /// Calls `procedure` on `args`: a tuple such as `()`, `(1,)` or `(1, "two")`, or a `Vec`.
    pub fn call<T: FromScheme>(&mut self, procedure: &Handle, args: impl IntoScheme) -> Result<T> {
        let args = self.make(args)?;
        let value = self.metered(|vm| {
            let args = if args == Value::UNSPECIFIED { Value::NIL } else { args };
            // By way of `apply`, even the call of a builtin passes a safe point.
            let apply = vm.library("apply")?;
            vm.call(apply, &[procedure.value(vm)?, args])
        })?;
        self.convert(value)
    }

    /// Goes on with the run that reached the step limit, with a fresh budget.
    ///
    /// That run is given up if another starts, if garbage is collected or a procedure is redefined
    /// by the host, or if it stopped inside a macro's or a library's body.
    ///
    /// ```
    /// use ambit::{Engine, ErrorKind};
    ///
    /// let mut engine = Engine::builder().step_limit(1000).build();
    /// let mut outcome = engine.eval::<i64>("(do ((i 0 (+ i 1))) ((= i 5000) i))");
    /// while outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::StepLimit) {
    ///     outcome = engine.resume();
    /// }
    /// assert_eq!(outcome?, 5000);
    /// # Ok::<(), ambit::Error>(())
    /// ```
    pub fn resume<T: FromScheme>(&mut self) -> Result<T> {
        let value = self.metered(resume)?;
        self.convert(value)
    }

    /// Frees all that scripts and handles can no longer reach, which drops its host objects.
    pub fn collect_garbage(&mut self) -> Result<()> {
        self.metered(Vm::collect_while_idle)
    }

    /// Does `work` as one run: with a budget of its own, and with its output written at the end.
    pub(super) fn metered<T>(
        &mut self,
        work: impl FnOnce(&mut Vm) -> fault::Result<T>,
    ) -> Result<T> {
        self.vm()?.kept.release();
        let vm = &mut self.vm;
        vm.heap.meter.allow(self.step_limit, self.timeout);
        self.is_poisoned = true;
        let (outcome, flushed) = (work(vm), vm.world.ports.flush_all());
        self.is_poisoned = false;
        outcome.and_then(|it| flushed.map(|()| it)).map_err(|fault| {
            let mut error = Error::keeping(vm, fault);
            error.0.is_final = true;
            error
        })
    }

    /// `value`, which the VM has just given, as a `T`.
    pub(super) fn convert<T: FromScheme>(&mut self, value: Value) -> Result<T> {
        let mut context = Context::new(self.vm()?);
        context.get(context.view(value))
    }

    /// `data` as a value, which the VM must be given before it next collects.
    pub(super) fn make(&mut self, data: impl IntoScheme) -> Result<Value> {
        let vm = self.vm()?;
        vm.heap.meter.deadline = None;
        let mut context = Context::new(vm);
        let value = context.make(data)?;
        context.plain(value)
    }
}

/// `code` as a program. None of it runs if any of it is unreadable.
fn read(vm: &mut Vm, name: &str, code: &str, keeps_code: bool) -> fault::Result<Rc<Program>> {
    if u32::try_from(code.len()).is_err() {
        return Err(Fault::of(Cause::TooLarge, "the limit on the size of source is 4 GiB"));
    }
    let source = Source::new(name, code);
    vm.heap.may_overdraw = true;
    let mut script =
        crate::expand::Script::read(&mut vm.heap, source, &vm.names.interaction, false);
    vm.heap.may_overdraw = false;
    script.unreadable.take().map_or_else(|| Ok(Program::new(script, keeps_code)), Err)
}

pub(super) fn evaluate(vm: &mut Vm, code: &str) -> fault::Result<Value> {
    vm.abandon_run();
    vm.tidy();
    let program = read(vm, "<eval>", code, false)?;
    vm.run(program)
}

pub(super) fn resume(vm: &mut Vm) -> fault::Result<Value> {
    vm.resume_run().unwrap_or_else(|| Err(Fault::new("there is no run to resume")))
}
