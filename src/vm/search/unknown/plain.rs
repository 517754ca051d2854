//! Finding the unknowns in data, and copying the data with integers in their place.

use super::domain::Var;
use super::sum::{Sum, is_unknown};
use crate::compile::Proto;

use crate::fault::Result;
use crate::heap::table::Table;
use crate::heap::{Heap, Kind, Value};
use crate::vm::Vm;
use rustc_hash::{FxHashMap, FxHashSet};

/// A walk through data looks out for cycles only after this many objects.
const SMALL: usize = 1000;

/// The objects, besides pairs, that a plain copy is made of.
const CONTAINERS: [Kind; 4] = [Kind::Vector, Kind::Values, Kind::Record, Kind::Condition];

fn add_elements(value: Value, parts: &mut Vec<Value>) {
    match value.as_pair() {
        Some(pair) => parts.extend([pair.car(), pair.cdr()]),
        None => parts.extend(
            CONTAINERS.iter().filter_map(|&it| value.as_object(it)).flat_map(|it| it.as_slice()),
        ),
    }
}

/// The same for all that code can read through `value`.
fn add_reachable(value: Value, parts: &mut Vec<Value>) {
    if let Some(closure) = value.as_closure() {
        parts.extend((0..closure.free_count()).map(|index| closure.free(index)));
        if !Proto::of(closure).unit().is_library {
            Proto::of(closure).lambda.body.add_globals(parts);
        }
    } else if let Some(entries) = Table::of(value).map(Table::entries) {
        parts.extend(entries.flat_map(|entry| [entry.key(), entry.value()]));
    } else {
        let holders = [Kind::Cell, Kind::Cases, Kind::Parameter, Kind::Parameters];
        parts.extend(
            holders.iter().filter_map(|&it| value.as_object(it)).flat_map(|it| it.as_slice()),
        );
        add_elements(value, parts);
    }
}

fn find(
    heap: &mut Heap,
    root: Value,
    small: usize,
    add_parts: fn(Value, &mut Vec<Value>),
) -> Result<Vec<Value>> {
    let (mut waiting, mut found, mut seen, mut count) =
        (vec![root], Vec::new(), FxHashSet::default(), 0);
    while let Some(value) = waiting.pop() {
        heap.tick(1)?;
        if is_unknown(value) {
            found.push(value);
        } else if value.is_pointer() && (count < small || seen.insert(value)) {
            let start = waiting.len();
            add_parts(value, &mut waiting);
            count += waiting.len() - start;
            waiting[start..].reverse();
        }
    }
    Ok(found)
}

/// The unknowns in `data`, from left to right.
pub fn unknowns_in(heap: &mut Heap, data: Value) -> Result<Vec<Value>> {
    if data.is_pointer() { find(heap, data, SMALL, add_elements) } else { Ok(Vec::new()) }
}

/// The unknowns that the procedures in `data` could come upon, by their variables and globals.
pub fn unknowns_in_reach(heap: &mut Heap, data: Value) -> Result<Vec<Value>> {
    find(heap, data, 0, add_reachable)
}

fn integer_of(vm: &mut Vm, unknown: Value) -> Result<Value> {
    Ok(Value::fixnum(match Var::of(unknown) {
        Some(var) => vm.admit(var)?.low(),
        None => Sum::of(vm, unknown)?.constant,
    }))
}

/// `data` with an integer for each of its unknowns, which have all been decided. It copies just the
/// objects that lead to one, and keeps their sharing and their cycles.
pub fn plain(vm: &mut Vm, data: Value) -> Result<Value> {
    if is_unknown(data) {
        return integer_of(vm, data);
    }
    // Each object gets a number, and each link from a part to its holder is noted.
    let (mut objects, mut numbers) = (vec![data], FxHashMap::from_iter([(data, 0)]));
    let (mut links, mut parts, mut holder) = (Vec::new(), Vec::new(), 0);
    while let Some(&object) = objects.get(holder) {
        add_elements(object, &mut parts);
        vm.heap.tick(parts.len())?;
        for (index, part) in parts.drain(..).enumerate().filter(|(_, part)| part.is_pointer()) {
            let number = *numbers.entry(part).or_insert(objects.len());
            objects.extend((number == objects.len()).then_some(part));
            links.push((number, holder, index));
        }
        holder += 1;
    }
    vm.heap.reserve(size_of_val(&links[..]))?;
    links.sort_unstable();

    let mut changed = Vec::from_iter((0..objects.len()).filter(|&it| is_unknown(objects[it])));
    let mut copies = objects.clone();
    for &unknown in &changed {
        copies[unknown] = integer_of(vm, objects[unknown])?;
    }
    while let Some(part) = changed.pop() {
        let from_here = &links[links.partition_point(|link| link.0 < part)..];
        for &(_, holder, index) in from_here.iter().take_while(|link| link.0 == part) {
            if copies[holder] == objects[holder] {
                add_elements(objects[holder], &mut parts);
                copies[holder] = match objects[holder].kind() {
                    Some(kind) => vm.heap.object(kind, &parts)?.into(),
                    None => vm.heap.cons(parts[0], parts[1]),
                };
                parts.clear();
                changed.push(holder);
            }
            copies[holder].swap_element(&mut vm.heap, index, copies[part]);
        }
    }
    Ok(copies[0])
}
