//! Procedures, multiple values, errors and records, and the parts of the dynamic state that
//! `scheme/lib/control.scm` is built from.

use crate::fault::{Cause, Fault, Result, condition};
use crate::heap::{Kind, Object, Str, Value};
use crate::printer::type_name;
use crate::vm::{StoredFault, Vm, arguments, builtins};

pub struct ErrorObject(Object);

arguments! {
    ErrorObject, "an error object", |_, value| value.as_object(Kind::Condition).map(ErrorObject);
}

fn cause(vm: &Vm, value: Value) -> Option<Cause> {
    let details = value.as_object(Kind::Condition)?.field(condition::DETAILS);
    Some(vm.heap.as_external::<StoredFault>(details)?.0.cause.clone())
}

fn record_of(vm: &Vm, record: Value, type_: Value) -> Result<Object> {
    let found = record.as_object(Kind::Record).filter(|it| it.field(0) == type_);
    found.ok_or_else(|| {
        Fault::wrong_type(&format!("a record of type {}", type_name(&vm.heap, type_)), record)
    })
}

builtins! {
    library = "(scheme base)";

    /// Returns whether `value` can be called.
    "procedure?" => fn is_procedure(vm, value: Value) { Ok(vm.is_procedure(value).into()) }

    /// Returns all of `items` at once, to `call-with-values` or `let-values`.
    "values" => fn values(vm, items: &[Value]) { Ok(vm.heap.values(items)?) }

    /// Returns whether `value` was made by `error`, or by a builtin that failed.
    "error-object?" => fn is_error_object(_, value: Value) { Ok((value.kind() == Some(Kind::Condition)).into()) }

    /// Returns the message of `error`.
    "error-object-message" => fn error_message(_, error: ErrorObject) { Ok(error.0.field(condition::MESSAGE)) }

    /// Returns the list of values that follow the message of `error`.
    "error-object-irritants" => fn error_irritants(_, error: ErrorObject) { Ok(error.0.field(condition::IRRITANTS)) }

    /// Returns whether `value` is an error from opening or using a file.
    "file-error?" => fn is_file_error(vm, value: Value) { Ok(matches!(cause(vm, value), Some(Cause::File)).into()) }

    /// Returns whether `value` is an error from `read`.
    "read-error?" => fn is_read_error(vm, value: Value) { Ok(matches!(cause(vm, value), Some(Cause::Read)).into()) }

    library = "(ambit base)";

    /// Raises the error for an argument `got` that is not what `expected` describes.
    "%wrong-type" => fn wrong_type(_, expected: Str, got: Value) { Err(Fault::wrong_type(&expected.text(), got)) }

    /// Checks `values` against a parameter list, and returns an object with a field for each name.
    "%spread-values" => fn spread_values(vm, values: Value, required: usize, variadic: Value) {
        let several = values.as_object(Kind::Values);
        let items = several.map_or(std::slice::from_ref(&values), Object::as_slice);
        if items.len() < required || (items.len() > required && !variadic.is_true()) {
            let bound = if variadic.is_true() { "at least " } else { "" };
            let noun = if required == 1 { "value" } else { "values" };
            return Err(Fault::new(format!("expected {bound}{required} {noun}, but got {}", items.len())));
        }
        if several.is_some() && !variadic.is_true() {
            return Ok(values);
        }
        let rest = vm.heap.list(&items[required..]);
        Ok(vm.heap.object(Kind::Internal, &[&items[..required], &[rest]].concat())?.into())
    }

    /// Returns an object of the library's own, with these fields.
    "%internal" => fn internal(vm, fields: &[Value]) { Ok(vm.heap.object(Kind::Internal, fields)?.into()) }

    /// Returns a field of an object that the library has made or checked.
    "%field" => fn field(_, object: Value, index: usize) { Ok(object.assume_object().get(index)) }

    /// Returns a new record type.
    "%make-record-type" => fn make_record_type(vm, name: Value, fields: Value) {
        Ok(vm.heap.tuple(Kind::RecordType, [name, fields]).into())
    }

    /// Returns a record, given its type and then its fields.
    "%make-record" => fn make_record(vm, parts: &[Value]) { Ok(vm.heap.object(Kind::Record, parts)?.into()) }

    /// Returns whether `value` is a record of `type`.
    "%record?" => fn is_record(_, value: Value, type_: Value) {
        Ok(value.as_object(Kind::Record).is_some_and(|it| it.field(0) == type_).into())
    }

    /// Returns a field of `record`, which must be of `type`.
    "%record-ref" => fn record_ref(vm, record: Value, type_: Value, index: usize) {
        Ok(record_of(vm, record, type_)?.get(index + 1))
    }

    /// Sets a field of `record`, which must be of `type`.
    "%record-set!" => fn record_set(vm, record: Value, type_: Value, index: usize, value: Value) {
        record_of(vm, record, type_)?.set(&mut vm.heap, index + 1, value);
        Ok(Value::UNSPECIFIED)
    }

    /// Returns a field of a record of any type.
    "%record-field" => fn record_field(_, record: Value, index: usize) {
        let field = record.as_object(Kind::Record).and_then(|it| it.as_slice().get(index + 1));
        field.copied().ok_or_else(|| Fault::wrong_type(&format!("a record of at least {} fields", index + 1), record))
    }

    /// Returns a parameter. Natives find it by `key`, if it has one.
    "%make-parameter" => fn make_parameter(vm, default: Value, converter: Value, key: Option<Value>) {
        let parameter = vm.heap.tuple(Kind::Parameter, [Value::FALSE, default, converter]);
        parameter.set(&mut vm.heap, 0, key.unwrap_or(parameter.into()));
        Ok(parameter.into())
    }

    /// Returns whether `value` is a parameter.
    "%parameter?" => fn is_parameter(_, value: Value) { Ok((value.kind() == Some(Kind::Parameter)).into()) }

    /// Returns the dynamic state.
    "%dynamic" => fn dynamic(vm) { Ok(vm.dynamic) }

    /// Sets the dynamic state, and runs no thunks.
    "%set-dynamic!" => fn set_dynamic(vm, state: Value) {
        vm.dynamic = state;
        Ok(Value::UNSPECIFIED)
    }

    /// Changes one field of the dynamic state, and returns the state as it was.
    "%change-dynamic!" => fn change_dynamic(vm, field: usize, value: Value) {
        let changed = vm.dynamic_with(field, value);
        Ok(std::mem::replace(&mut vm.dynamic, changed))
    }

    /// Returns the handlers in force, innermost first.
    "%handlers" => fn handlers(vm) { Ok(vm.handlers()) }

    /// Returns a wind inside the current dynamic state.
    "%make-wind" => fn make_wind(vm, before: Value, after: Value) { Ok(vm.new_wind(before, after)) }

    /// Returns a dynamic state inside a new wind, which `%enter-movable!` can enter from anywhere.
    "%movable-state" => fn movable_state(vm, before: Value, after: Value) { Ok(vm.movable_state(before, after)) }

    /// Moves `state` inside the current dynamic state, until backtracking undoes that, and enters it.
    "%enter-movable!" => fn enter_movable(vm, state: Value) {
        vm.enter_movable_state(state, true);
        Ok(Value::UNSPECIFIED)
    }

    /// Returns a pair of the winds to leave and the winds to enter, on a jump to `target`.
    "%jump-path" => fn jump_path(vm, target: Value) {
        let (leaving, entering) = vm.jump_path(target)?;
        let (leaving, entering) = (vm.heap.list(&leaving), vm.heap.list(&entering));
        Ok(vm.heap.cons(leaving, entering))
    }

    /// Returns whether a jump to the dynamic state `target` is allowed.
    "%reachable?" => fn is_reachable(vm, target: Value) { Ok(vm.jump_path(target).is_ok().into()) }
}
