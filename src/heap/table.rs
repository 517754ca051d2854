//! The storage of hash tables: a vector of buckets, each a chain of entries.
//!
//! Each entry keeps its key's hash, so nothing here hashes or runs a script's code. Adding an entry
//! cannot fail: growing is a step of its own, and a table that skips it is only slower.

use super::{Heap, Kind, Limit, Object, Value};

const BUCKETS: usize = 0;
const COUNT: usize = 1;
/// What the table's maker wants kept with it: how to compare and hash its keys.
const RULES: usize = 2;

const HASH: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;
/// The next entry in the bucket, or `#f`.
const NEXT: usize = 3;

/// A count of buckets is prime, so that keys in any regular pattern spread out, and neighbouring
/// hashes still stay neighbours in memory.
const FIRST_BUCKETS: usize = 7;

#[derive(Clone, Copy)]
pub struct Entry(Object);

impl Entry {
    pub fn key(self) -> Value {
        self.0.field(KEY)
    }

    pub fn value(self) -> Value {
        self.0.field(VALUE)
    }

    pub fn set_value(self, heap: &mut Heap, value: Value) {
        self.0.set_field(heap, VALUE, value);
    }

    pub fn hash(self) -> u64 {
        self.0.field(HASH).assume_fixnum() as u64
    }

    #[inline(always)]
    fn at(link: Value) -> Option<Entry> {
        link.is_true().then(|| Entry(link.assume_object()))
    }

    #[inline(always)]
    fn next(self) -> Option<Entry> {
        Entry::at(self.0.field(NEXT))
    }
}

/// The part of `hash` that a table keeps, which fits a fixnum.
#[inline(always)]
pub fn shorten(hash: u64) -> u64 {
    hash & Value::FIXNUM_MAX as u64
}

pub fn new(heap: &mut Heap, rules: [Value; 3]) -> Result<Object, Limit> {
    let buckets = heap.vector(FIRST_BUCKETS, Value::FALSE)?.into();
    Ok(heap.tuple(Kind::Table, [buckets, Value::fixnum(0), rules[0], rules[1], rules[2]]))
}

#[inline(always)]
pub fn rules(table: Object) -> [Value; 3] {
    std::array::from_fn(|index| table.field(RULES + index))
}

pub fn count(table: Object) -> usize {
    table.field(COUNT).assume_fixnum() as usize
}

fn buckets(table: Object) -> Object {
    table.field(BUCKETS).assume_object()
}

#[inline(always)]
fn bucket_of(buckets: Object, hash: u64) -> usize {
    (shorten(hash) % buckets.len() as u64) as usize
}

#[inline(always)]
fn chain(first: Value) -> impl Iterator<Item = Entry> {
    // `successors` reads an entry's link before it yields the entry, so the caller may relink it.
    std::iter::successors(Entry::at(first), |entry| entry.next())
}

pub fn entries(table: Object) -> impl Iterator<Item = Entry> {
    buckets(table).as_slice().iter().flat_map(|&first| chain(first))
}

/// The entries whose keys have this `hash`.
#[inline(always)]
pub fn candidates(table: Object, hash: u64) -> impl Iterator<Item = Entry> {
    let buckets = buckets(table);
    chain(buckets.get(bucket_of(buckets, hash))).filter(move |entry| entry.hash() == shorten(hash))
}

/// Grows the table if one more entry would crowd it, and shrinks it if it is mostly empty.
#[inline]
pub fn make_room(heap: &mut Heap, table: Object) -> Result<(), Limit> {
    let (count, len) = (count(table), buckets(table).len());
    if count >= len || count + FIRST_BUCKETS < len / 8 { resize(heap, table) } else { Ok(()) }
}

#[cold]
fn resize(heap: &mut Heap, table: Object) -> Result<(), Limit> {
    let mut len = 2 * count(table) + FIRST_BUCKETS;
    while (2..=len.isqrt()).any(|factor| len.is_multiple_of(factor)) {
        len += 2;
    }
    heap.tick(len)?;
    let resized = heap.vector(len, Value::FALSE)?;
    for entry in entries(table) {
        let index = bucket_of(resized, entry.hash());
        entry.0.set_field(heap, NEXT, resized.get(index));
        resized.set(heap, index, entry.0.into());
    }
    table.set_field(heap, BUCKETS, resized.into());
    Ok(())
}

/// Adds an entry for a `key` that the table does not hold.
#[inline]
pub fn add(heap: &mut Heap, table: Object, hash: u64, key: Value, value: Value) {
    let buckets = buckets(table);
    let index = bucket_of(buckets, hash);
    let hash = Value::fixnum(shorten(hash) as i64);
    let entry = heap.tuple(Kind::Internal, [hash, key, value, buckets.get(index)]);
    buckets.set(heap, index, entry.into());
    table.set_field(heap, COUNT, (count(table) + 1).into());
}

/// Takes out one of the table's own entries.
pub fn remove(heap: &mut Heap, table: Object, entry: Entry) {
    let buckets = buckets(table);
    let (index, next) = (bucket_of(buckets, entry.hash()), entry.0.field(NEXT));
    match chain(buckets.get(index)).find(|other| other.0.field(NEXT) == entry.0.into()) {
        Some(previous) => previous.0.set_field(heap, NEXT, next),
        None => buckets.set(heap, index, next),
    }
    table.set_field(heap, COUNT, (count(table) - 1).into());
}

/// Gives `key`, the very object that the table holds or is to hold, a new `value`, and returns its
/// old one. `Value::ABSENT` stands for no entry, so a second swap undoes the first.
pub fn swap(heap: &mut Heap, table: Object, hash: u64, key: Value, value: Value) -> Value {
    let found = candidates(table, hash).find(|entry| entry.key() == key);
    let old = found.map_or(Value::ABSENT, Entry::value);
    match found {
        Some(entry) if value == Value::ABSENT => remove(heap, table, entry),
        Some(entry) => entry.set_value(heap, value),
        None if value == Value::ABSENT => {}
        None => add(heap, table, hash, key, value),
    }
    old
}
