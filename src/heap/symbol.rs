//! Symbols. A symbol value is an index into this table, so it never moves.
//!
//! A full collection frees each symbol that no value and no [`Symbol`] mentions.

use super::{Heap, Value};
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

struct Entry {
    name: Rc<str>,
    value: Value,
    interned: bool,
    marked: Cell<bool>,
}

/// A symbol that Rust code may keep across collections.
#[derive(Clone)]
pub struct Symbol(Rc<Entry>);

impl Symbol {
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn value(&self) -> Value {
        self.0.value
    }

    pub fn is_interned(&self) -> bool {
        self.0.interned
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Symbol {}

impl std::hash::Hash for Symbol {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    entries: Vec<Option<Symbol>>,
    vacant: Vec<usize>,
    by_name: HashMap<Rc<str>, Value, rustc_hash::FxBuildHasher>,
}

fn footprint(name: &str) -> usize {
    name.len() + 128
}

impl Symbols {
    fn entry(&self, index: usize) -> &Symbol {
        self.entries[index].as_ref().expect("a reachable symbol is never freed")
    }

    pub(super) fn mark(&self, index: usize) {
        self.entry(index).0.marked.set(true);
    }

    /// Frees the unmarked symbols, and returns the bytes that the others take.
    pub(super) fn sweep(&mut self) -> usize {
        let mut bytes = 0;
        for (index, place) in self.entries.iter_mut().enumerate() {
            let Some(Symbol(entry)) = place else { continue };
            if entry.marked.replace(false) || Rc::strong_count(entry) > 1 {
                bytes += footprint(&entry.name);
                continue;
            }
            if entry.interned {
                self.by_name.remove(&entry.name);
            }
            *place = None;
            self.vacant.push(index);
        }
        bytes
    }
}

impl Heap {
    /// The symbol spelt `name`.
    pub fn intern(&mut self, name: &str) -> Value {
        match self.symbols.by_name.get(name) {
            Some(&value) => value,
            None => self.add_symbol(name, true),
        }
    }

    /// A new symbol that is `eq?` to no other, whatever its spelling.
    pub fn uninterned(&mut self, name: &str) -> Value {
        self.add_symbol(name, false)
    }

    /// `intern`, for a symbol that Rust code will keep.
    pub fn symbol(&mut self, name: &str) -> Symbol {
        let value = self.intern(name);
        self.as_symbol(value).expect("intern gives a symbol").clone()
    }

    pub fn as_symbol(&self, value: Value) -> Option<&Symbol> {
        value.symbol_index().map(|index| self.symbols.entry(index))
    }

    fn add_symbol(&mut self, name: &str, interned: bool) -> Value {
        self.charge(footprint(name));
        let symbols = &mut self.symbols;
        let index = symbols.vacant.pop().unwrap_or_else(|| {
            symbols.entries.push(None);
            symbols.entries.len() - 1
        });
        let (name, value) = (Rc::<str>::from(name), Value::symbol(index));
        if interned {
            symbols.by_name.insert(name.clone(), value);
        }
        let entry = Entry { name, value, interned, marked: Cell::new(false) };
        symbols.entries[index] = Some(Symbol(Rc::new(entry)));
        value
    }
}
