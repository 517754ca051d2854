//! The natives of `(ambit search)`, and the parts that `scheme/lib/search.scm` is built from.

use super::equality::{equal, equal_hash};
use crate::compile::Proto;
use crate::expand::ExprKind;
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Bytes, Heap, Pair, Str, Value};
use crate::number;
use crate::vm::{Barrier, List, Variable, Vector, Vm, arguments, builtins};

pub struct Cost(Value);

arguments! {
    Cost, "a real number, zero or more", |_, value| {
        let is_cost = number::is_real(value) && !number::is_negative(value);
        (is_cost && !value.as_float().is_some_and(f64::is_nan)).then_some(Cost(value))
    };
    Barrier, "a collector", |_, value| Barrier::of(value);
    Variable, "a cell", |_, value| Variable::of(value);
}

/// Up to this many elements, comparing every two is quicker than hashing them.
const FEW: usize = 32;

fn all_differ(heap: &mut Heap, mut items: impl Iterator<Item = Value> + Clone) -> Result<bool> {
    while let Some(item) = items.next() {
        for other in items.clone() {
            if equal(heap, item, other)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn change_element(
    vm: &mut Vm,
    place: Value,
    index: usize,
    len: usize,
    value: Value,
) -> Result<Value> {
    if index >= len {
        return Err(Fault::bad_index(index.into(), len));
    }
    vm.change(place, value, index.into(), Value::FALSE);
    Ok(Value::UNSPECIFIED)
}

/// The field that a record's setter sets. Its whole body is a call of the native that sets one.
fn field_of(vm: &Vm, setter: Value) -> Option<Value> {
    let code = Proto::of(setter.as_closure()?);
    let ExprKind::Call(parts) = &code.lambda.body.kind else { return None };
    match [&parts[0].kind, &parts.get(3)?.kind] {
        [ExprKind::Global(operator), ExprKind::Constant(field)] => {
            (vm.native(operator.slot.get())?.name == "%record-set!").then(|| field.get())
        }
        _ => None,
    }
}

builtins! {
    library = "(ambit search)";

    /// Backtracks to the latest choice that has an alternative left.
    "fail" => fn fail(_) { Err(Fault::of(Cause::Fail, "")) }

    /// Fails if `test` is `#f`.
    "require" => fn require(vm, test: Value) { if test.is_true() { Ok(Value::UNSPECIFIED) } else { fail(vm) } }

    /// Returns whether no two elements of `list` are `equal?`.
    "distinct?" => fn is_distinct(vm, list: List) {
        let heap = &mut vm.heap;
        if list.len <= FEW {
            return Ok(all_differ(heap, list.head.items())?.into());
        }
        heap.reserve(list.len * size_of::<(u64, Value)>())?;
        heap.tick(list.len)?;
        let mut hashed = Vec::with_capacity(list.len);
        for item in list.head.items() {
            hashed.push((equal_hash(heap, item)?, item));
        }
        hashed.sort_unstable_by_key(|&(hash, _)| hash);
        for alike in hashed.chunk_by(|a, b| a.0 == b.0) {
            if !all_differ(heap, alike.iter().map(|&(_, item)| item))? {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Returns an alist of the `choices` made and the `failures` met so far.
    "search-statistics" => fn search_statistics(vm) {
        let counts = [("choices", vm.statistics.choices), ("failures", vm.statistics.failures)];
        let entries = counts.map(|(name, count)| {
            let name = vm.heap.intern(name);
            vm.heap.cons(name, Value::fixnum(count as i64))
        });
        Ok(vm.heap.list(&entries))
    }

    /// Returns the order that `search-order` starts with.
    "%default-order" => fn default_order(vm) {
        Ok(vm.heap.intern(vm.world.order.as_deref().unwrap_or("depth-first")))
    }

    /// Counts `value` as a solution of `collector`, which must be open, and returns it.
    "%solution" => fn solution(vm, collector: Barrier, value: Value) {
        vm.return_to_collector(collector)?;
        vm.statistics.solutions += 1;
        vm.tell_solution(value);
        Ok(value)
    }

    /// Makes `collector`, which must be open, the innermost.
    "%return-to-collector!" => fn return_to_collector(vm, collector: Barrier) {
        vm.return_to_collector(collector).map(|()| Value::UNSPECIFIED)
    }

    /// Closes `collector`, whose own code is running, and leaves it.
    "%close-collector!" => fn close_collector(vm, collector: Barrier) {
        vm.close_collector(collector);
        vm.leave_state(collector.dynamic());
        Ok(Value::UNSPECIFIED)
    }

    /// Closes the collectors that were opened after the tag `since` was made, and left open by a jump.
    "%close-abandoned!" => fn close_abandoned(vm, since: Value) {
        vm.close_abandoned_collectors(since.assume_fixnum());
        Ok(Value::UNSPECIFIED)
    }

    /// Returns the table of `require-new`, or `#f`. Given a `new` one, the collector keeps that.
    "%seen" => fn seen(vm, new: Option<Value>) {
        let collector = vm.collectors().next().ok_or_else(|| Fault::new("this is not inside a collector"))?;
        new.inspect(|&table| collector.set_seen(&mut vm.heap, table));
        Ok(collector.seen())
    }

    /// Returns what the running branch has spent, if its search counts that, and otherwise 0.
    "%spent" => fn spent(vm) { Ok(vm.spent()) }

    /// Adds to that, and returns whether the branch must now wait its turn.
    "%spend!" => fn spend(vm, cost: Cost, estimate: Cost) { Ok(vm.spend(cost.0, estimate.0)?.into()) }

    /// Returns a time that is later than every choice so far.
    "%now" => fn now(vm) { Ok(vm.tick_clock()) }

    /// Closes the choices made since `time`, by forms of which the last gave `value`.
    "%drop-choices!" => fn drop_choices(vm, time: Value, value: Value) {
        if !vm.is_deciding_older(time) {
            vm.drop_choices_since(time);
        }
        vm.tell_top_level_value(value, time);
        Ok(Value::UNSPECIFIED)
    }

    /// Returns a time that changes whenever what is being computed comes to depend on a choice.
    "%choice-count" => fn choice_count(vm) { Ok(vm.last_choice()) }

    /// Notes that what is being computed depends on the choice made at `time`.
    "%depend-on-choice!" => fn depend_on_choice(vm, time: Value) {
        vm.depend_on_choice(time);
        Ok(Value::UNSPECIFIED)
    }

    /// Returns a cell, which is a variable that observers do not hear of.
    "%make-cell" => fn make_cell(vm, value: Value) { Ok(vm.new_variable(value).into()) }

    /// Returns a cell that counts as made at the time `stamp`.
    "%make-stamped-cell" => fn make_stamped_cell(vm, value: Value, stamp: Value) {
        let cell = vm.new_variable(value);
        cell.set_stamp(&mut vm.heap, stamp);
        Ok(cell.into())
    }

    /// Assigns `cell` for good.
    "%settle-cell!" => fn settle_cell(vm, cell: Variable, value: Value) {
        set_cell(vm, cell, value, Value::FALSE)
    }

    /// Returns the value of `cell`.
    "%cell-ref" => fn cell_ref(_, cell: Variable) { Ok(cell.value()) }

    /// Assigns `cell`, as `set!` would if it is `undoable` and otherwise for good.
    "%set-cell!" => fn set_cell(vm, cell: Variable, value: Value, undoable: Value) {
        vm.set_variable(cell, value, undoable.is_true(), None);
        Ok(Value::UNSPECIFIED)
    }

    /// Sets the car (at index 0) or the cdr of `pair`, until backtracking undoes it.
    "%undoable-pair-set!" => fn undoable_pair_set(vm, pair: Pair, index: usize, value: Value) {
        change_element(vm, pair.into(), index, 2, value)
    }

    /// Sets an element of `vector`, until backtracking undoes it.
    "%undoable-vector-set!" => fn undoable_vector_set(vm, vector: Vector, index: usize, value: Value) {
        change_element(vm, vector.0.into(), index, vector.0.len(), value)
    }

    /// The same for a `string`.
    "%undoable-string-set!" => fn undoable_string_set(vm, string: Str, index: usize, value: char) {
        change_element(vm, string.into(), index, string.chars().len(), value.into())
    }

    /// The same for `bytes`.
    "%undoable-byte-set!" => fn undoable_byte_set(vm, bytes: Bytes, index: usize, value: u8) {
        change_element(vm, bytes.into(), index, bytes.bytes().len(), usize::from(value).into())
    }

    /// The same for a field that `record` is known to have.
    "%undoable-field-set!" => fn undoable_field_set(vm, record: Value, field: usize, value: Value) {
        change_element(vm, record, 1 + field, usize::MAX, value)
    }

    /// Returns which field `setter` sets, if `define-record-type` made it.
    "%field-set-by" => fn field_set_by(vm, setter: Value) {
        field_of(vm, setter).ok_or_else(|| Fault::wrong_type("the setter of a record's field", setter))
    }
}
