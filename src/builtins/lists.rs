//! Pairs and lists.

use crate::heap::{Pair, Value};
use crate::vm::builtins;

builtins! {
    library = "(scheme base)";

    /// Returns the first part of `pair`.
    "car" => fn car(_, pair: Pair) { Ok(pair.car()) }

    /// Returns a new list of `items`.
    "list" => fn list(vm, items: &[Value]) { Ok(vm.heap.list(items)) }
}
