//! Defining and reading globals.

use super::{Engine, FromScheme, IntoScheme, Result};
use crate::compile::Linker;
use crate::expand::{Binding, Expander, Ident};
use crate::fault::{Cause, Fault};
use crate::heap::Value;
use crate::vm::Vm;

impl Engine {
    /// Gives the global `name` a value, as `define` would.
    ///
    /// ```
    /// let mut engine = ambit::Engine::new();
    /// engine.define("prices", vec![3, 4, 5])?;
    /// engine.eval::<()>("(define total (apply + prices))")?;
    /// assert_eq!(engine.get::<u32>("total")?, 12);
    /// # Ok::<(), ambit::Error>(())
    /// ```
    pub fn define(&mut self, name: &str, value: impl IntoScheme) -> Result<()> {
        let value = self.make(value)?;
        define(&mut self.vm, name, value);
        self.metered(|vm| {
            vm.tidy();
            Ok(())
        })
    }

    /// The value of the global `name`, which may be a built-in.
    pub fn get<T: FromScheme>(&mut self, name: &str) -> Result<T> {
        let value = self.metered(|vm| {
            hide_guesses(vm);
            let env = vm.names.interaction.clone();
            let (Binding::Global(global) | Binding::Imported(global)) =
                Expander::new(vm).lookup(name, &env)?
            else {
                return Err(Fault::of(Cause::Syntax, format!("`{name}` is syntax, not a value")));
            };
            match vm.value(&global)? {
                Value::ABSENT => {
                    Err(Fault::of(Cause::Unbound(name.into()), format!("`{name}` is not defined")))
                }
                value => Ok(value),
            }
        })?;
        self.convert(value)
    }
}

pub(super) fn define(vm: &mut Vm, name: &str, value: Value) {
    hide_guesses(vm);
    let name = Ident::spelt(&mut vm.heap, name);
    let global = vm.names.interaction.redeclare(&mut vm.heap, &name);
    vm.define(&global, value);
}

/// The host must neither see nor change a variable as a task's collector has it.
fn hide_guesses(vm: &mut Vm) {
    if vm.pause().is_some_and(|pause| pause.is_task) {
        vm.leave_paused_run();
    }
}
