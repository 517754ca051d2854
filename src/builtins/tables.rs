//! The native half of hash tables. The other half is `scheme/lib/tables.scm`.
//!
//! A table with a script's own equivalence is "custom". Scheme finds its keys, and hands the
//! builtins here `(hash stored . key)` in place of `key`, where `stored` is the very object that
//! the table has for it, if it has one.

use super::equality::{equal, equal_hash, eqv_hash};
use super::lists::reserve_pairs;
use crate::fault::{Fault, Result};
use crate::heap::table::{self, Entry, Table};
use crate::heap::{Heap, Pair, Str, Value};
use crate::number::eqv;
use crate::reader::folded;
use crate::vm::{Argument, Procedure, Vm, arguments, builtins};
use std::hash::{Hash, Hasher};

/// How a table compares its keys: its `test`.
const EQ: Value = Value::fixnum(0);
const EQV: Value = Value::fixnum(1);
const EQUAL: Value = Value::fixnum(2);
const STRING: Value = Value::fixnum(3);

/// What a hash must be below.
pub struct Bound(u64);

arguments! {
    Table, "a hash table", |_, value| Table::of(value);
    Bound, "an exact integer above zero", |_, value| match value.as_bignum() {
        Some((negative, _)) => (!negative).then_some(Bound(u64::MAX)),
        None => value.as_fixnum().filter(|&bound| bound > 0).map(|bound| Bound(bound as u64)),
    };
}

fn bounded(hash: u64, bound: Option<Bound>) -> Value {
    Value::fixnum((table::shorten(hash) % bound.map_or(u64::MAX, |bound| bound.0)) as i64)
}

/// Where a key is in a table, or would go.
struct Place {
    hash: u64,
    key: Value,
    /// It may be empty.
    entry: Option<Entry>,
}

#[inline(always)]
pub fn same_key(heap: &mut Heap, table: Table, a: Value, b: Value) -> Result<bool> {
    Ok(a == b
        || match table.test() {
            EQV => eqv(a, b),
            EQUAL | STRING => equal(heap, a, b)?,
            _ => false,
        })
}

#[inline(always)]
fn find(vm: &mut Vm, table: Table, key: Value) -> Result<Place> {
    let test = table.test();
    let (hash, stored, key) = match test {
        EQ | EQV => (eqv_hash(&mut vm.heap, key), key, key),
        EQUAL => (equal_hash(&mut vm.heap, key)?, key, key),
        STRING => (Str::check(vm, key).and_then(|_| equal_hash(&mut vm.heap, key))?, key, key),
        _ => {
            let found = Pair::check(vm, key)?;
            let keys = Pair::check(vm, found.cdr())?;
            (found.car().assume_fixnum() as u64, keys.car(), keys.cdr())
        }
    };
    for entry in table.candidates(hash) {
        if same_key(&mut vm.heap, table, stored, entry.key())? {
            return Ok(Place { hash, key, entry: Some(entry) });
        }
    }
    Ok(Place { hash, key, entry: None })
}

/// Gives `key` this `value`, or deletes it for `Value::ABSENT`, until backtracking undoes that.
fn change(vm: &mut Vm, table: Table, key: Value, value: Value) -> Result<Value> {
    table.make_room(&mut vm.heap)?;
    let Place { hash, key, entry } = find(vm, table, key)?;
    let entry = entry.unwrap_or_else(|| table.add(&mut vm.heap, hash, key, Value::ABSENT));
    vm.change_entry(table, entry, key, value);
    Ok(Value::UNSPECIFIED)
}

/// What `(make-hash-table)` returns.
pub fn new_equal_table(vm: &mut Vm) -> Result<Table> {
    let rules = [EQUAL, vm.library("equal?")?, vm.library("hash")?];
    Ok(Table::new(&mut vm.heap, rules)?)
}

/// A list of what `pick` makes of each entry, with at most one new pair.
fn listing(vm: &mut Vm, table: Table, pick: impl Fn(&mut Heap, Entry) -> Value) -> Result<Value> {
    reserve_pairs(&mut vm.heap, 2 * table.count())?;
    table.make_room(&mut vm.heap)?;
    Ok(table.entries().fold(Value::NIL, |rest, entry| {
        let item = pick(&mut vm.heap, entry);
        vm.heap.cons(item, rest)
    }))
}

builtins! {
    library = "(srfi 69)";

    /// A new table. `test` is the position of `same` among `eq?`, `eqv?`, `equal?` and `string=?`,
    /// or `#f` for a custom table.
    "%make-table" => fn make_table(vm, test: Value, same: Procedure, hash: Procedure) {
        Ok(Table::new(&mut vm.heap, [test, same.0, hash.0])?.into())
    }

    /// Says whether Scheme must find the keys of `table`.
    "%table-custom?" => fn is_custom(_, table: Table) { Ok(table.is_custom().into()) }

    /// Says whether `hash` cannot be called on a key alone.
    "%needs-bound?" => fn needs_bound(vm, hash: Value) {
        let clauses = Vm::clauses(hash);
        let refuses_one = !clauses.is_empty() && !clauses.iter().any(|it| it.lambda.accepts(1));
        Ok(vm.native(hash).map_or(refuses_one, |native| native.least > 1).into())
    }

    /// Given what a custom table's hash function returned, a list of the hash to use and then the
    /// stored keys that have it.
    "%table-candidates" => fn candidates(vm, table: Table, hash: Value) {
        if !crate::number::is_number(hash) {
            return Err(Fault::wrong_type("a number from the hash function", hash));
        }
        let hash = eqv_hash(&mut vm.heap, hash);
        let found = table.candidates(hash);
        let keys = found.fold(Value::NIL, |rest, entry| vm.heap.cons(entry.key(), rest));
        Ok(vm.heap.cons(bounded(hash, None), keys))
    }

    /// `%table-set!`, until backtracking undoes it.
    "%undoable-table-set!" => fn undoable_set(vm, table: Table, key: Value, value: Value) { change(vm, table, key, value) }

    /// `%table-delete!`, until backtracking undoes it.
    "%undoable-table-delete!" => fn undoable_delete(vm, table: Table, key: Value) { change(vm, table, key, Value::ABSENT) }

    /// The value of `key`, or `default`.
    "%table-ref" => fn table_ref(vm, table: Table, key: Value, default: Value) {
        Ok(find(vm, table, key)?.entry.filter(|it| !it.is_empty()).map_or(default, Entry::value))
    }

    /// Gives `key` this `value`.
    "%table-set!" => fn table_set(vm, table: Table, key: Value, value: Value) {
        let place = find(vm, table, key)?;
        match place.entry {
            Some(entry) => _ = table.swap(&mut vm.heap, entry, place.key, value),
            None => {
                table.make_room(&mut vm.heap)?;
                table.add(&mut vm.heap, place.hash, place.key, value);
            }
        }
        Ok(Value::UNSPECIFIED)
    }

    /// Removes `key`, if it is there.
    "%table-delete!" => fn table_delete(vm, table: Table, key: Value) {
        if let Some(entry) = find(vm, table, key)?.entry {
            table.swap(&mut vm.heap, entry, entry.key(), Value::ABSENT);
        }
        Ok(Value::UNSPECIFIED)
    }

    /// Says whether `value` is a hash table.
    "hash-table?" => fn is_table(_, value: Value) { Ok(Table::of(value).is_some().into()) }

    /// Returns the number of keys in `table`.
    "hash-table-size" => fn size(_, table: Table) { Ok(table.count().into()) }

    /// Returns the procedure with which `table` compares keys.
    "hash-table-equivalence-function" => fn equivalence(_, table: Table) { Ok(table.same()) }

    /// Returns the hash function of `table`.
    "hash-table-hash-function" => fn hash_function(_, table: Table) { Ok(table.hasher()) }

    /// Returns a list of the keys of `table`, in no set order.
    "hash-table-keys" => fn keys(vm, table: Table) { listing(vm, table, |_, entry| entry.key()) }

    /// Returns a list of the values of `table`, in no set order.
    "hash-table-values" => fn values(vm, table: Table) { listing(vm, table, |_, entry| entry.value()) }

    /// Returns a list of new `(key . value)` pairs, in no set order.
    "hash-table->alist" => fn to_alist(vm, table: Table) {
        listing(vm, table, |heap, entry| heap.cons(entry.key(), entry.value()))
    }

    /// Returns a new table with the same keys, values and equivalence as `table`. Every table is
    /// mutable, whatever `mutable` says.
    "hash-table-copy" => fn copy(vm, table: Table, _mutable: Option<Value>) {
        reserve_pairs(&mut vm.heap, 3 * table.count())?;
        let copy = Table::new(&mut vm.heap, [table.test(), table.same(), table.hasher()])?;
        for entry in table.entries() {
            copy.make_room(&mut vm.heap)?;
            copy.add(&mut vm.heap, entry.hash() as u64, entry.key(), entry.value());
        }
        Ok(copy.into())
    }

    /// Returns a hash of `value`, below `bound`, that agrees with `equal?`.
    "hash" => fn hash(vm, value: Value, bound: Option<Bound>) {
        Ok(bounded(equal_hash(&mut vm.heap, value)?, bound))
    }

    /// Returns a hash of `string`, below `bound`, that agrees with `string=?`.
    "string-hash" => fn string_hash(vm, string: Str, bound: Option<Bound>) { hash(vm, string.into(), bound) }

    /// Returns a hash of `string`, below `bound`, that agrees with `string-ci=?`.
    "string-ci-hash" => fn string_ci_hash(vm, string: Str, bound: Option<Bound>) {
        vm.heap.tick(string.chars().len())?;
        let mut hasher = rustc_hash::FxHasher::default();
        folded(string.chars()).for_each(|c| c.hash(&mut hasher));
        Ok(bounded(hasher.finish(), bound))
    }

    /// Returns a hash of `value`, below `bound`, that agrees with `eq?` and `eqv?`.
    "hash-by-identity" => fn hash_by_identity(vm, value: Value, bound: Option<Bound>) {
        Ok(bounded(eqv_hash(&mut vm.heap, value), bound))
    }
}
