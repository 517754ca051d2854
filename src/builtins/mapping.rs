//! `map` of a pure builtin, as in `(map car alist)`, which needs no frames.

use crate::fault::{Cause, Result};
use crate::heap::{Pair, Value};
use crate::vm::{Native, Vm, builtins};

/// Gives up, with `#f`, on anything unusual, and when the nursery is full: so on a cycle too.
#[inline(always)]
fn map_rows<const N: usize>(vm: &mut Vm, native: &Native, mut lists: [Value; N]) -> Result<Value> {
    let (mut head, mut last) = (Value::NIL, None::<Pair>);
    let mut row = [Value::NIL; N];
    while lists[0].is_pair() && vm.heap.has_room(2) {
        for (item, list) in row.iter_mut().zip(&mut lists) {
            let Some(pair) = list.as_pair() else { return Ok(Value::FALSE) };
            (*item, *list) = (pair.car(), pair.cdr());
        }
        let next = match (native.call)(vm, &row) {
            Ok(item) => vm.heap.cons(item, Value::NIL),
            Err(fault) if matches!(fault.cause, Cause::Limit(_)) => return Err(fault),
            Err(_) => return Ok(Value::FALSE),
        };
        match last {
            Some(last) => last.set_cdr(&mut vm.heap, next),
            None => head = next,
        }
        last = next.as_pair();
        vm.heap.meter.spend(1);
    }
    Ok(if lists.iter().all(|list| list.is_nil()) { head } else { Value::FALSE })
}

builtins! {
    library = "(scheme base)";

    /// Says whether `value` is a native builtin.
    "%native?" => fn is_native(_, value: Value) { Ok(value.native_index().is_some().into()) }

    /// What `map` would return, or `#f` if it must do the work itself.
    "%map-native" => fn map_native(vm, procedure: Value, lists: &[Value]) {
        let fits = |it: &&Native| it.is_pure && it.accepts(lists.len());
        match (vm.native(procedure).filter(fits), lists) {
            (Some(native), &[a]) => map_rows(vm, native, [a]),
            (Some(native), &[a, b]) => map_rows(vm, native, [a, b]),
            (Some(native), &[a, b, c]) => map_rows(vm, native, [a, b, c]),
            _ => Ok(Value::FALSE),
        }
    }
}
