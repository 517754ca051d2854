//! The virtual machine.

mod native;

pub use native::{Argument, List, Native, Parameter, Presence, Procedure, Vector};
pub(crate) use native::{arguments, builtins};

use crate::heap::{Heap, Value};

pub struct Vm {
    pub heap: Heap,
    /// What the builtins keep between calls.
    pub world: crate::builtins::World,
    /// No files, environment or exit.
    pub sandboxed: bool,
}

impl Vm {
    pub fn new(cap: usize) -> Vm {
        Vm { heap: Heap::new(cap), world: Default::default(), sandboxed: false }
    }

    pub fn is_procedure(&self, value: Value) -> bool {
        value.as_closure().is_some() || value.native_index().is_some()
    }

    /// What the innermost `parameterize` gave the parameter whose key is `key`.
    pub fn parameter(&self, _key: Value) -> Option<Value> {
        None
    }

    /// How to print a procedure or a continuation, as in `#<procedure car>`.
    pub fn describe(&self, _value: Value) -> Option<String> {
        None
    }
}
