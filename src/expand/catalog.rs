//! Every built-in name: the special forms, the natives, and the definitions of the Scheme library.

use super::forms::{FORMS, Form};
use rustc_hash::FxHashMap;

/// A definition in `scheme/lib`, which is read when its name is first needed.
pub struct Definition {
    pub name: &'static str,
    pub library: &'static str,
    pub doc: &'static str,
    pub source: &'static str,
}

static DEFINITIONS: &[Definition] = include!(concat!(env!("OUT_DIR"), "/library.rs"));
static REEXPORTS: &str = include_str!("../../scheme/lib/reexports.txt");

#[derive(Clone, Copy)]
pub enum Item {
    Form(&'static Form),
    /// An index into the VM's table of natives.
    Native(usize),
    Scheme(&'static Definition),
}

pub struct Entry {
    pub name: &'static str,
    pub library: &'static str,
    pub item: Item,
}

impl Entry {
    /// A name that starts with `%` is for the library alone.
    pub fn is_public(&self) -> bool {
        !self.name.starts_with('%')
    }

    pub fn is_syntax(&self) -> bool {
        match self.item {
            Item::Form(_) => true,
            Item::Native(_) => false,
            Item::Scheme(definition) => definition.source.starts_with("(define-syntax"),
        }
    }
}

pub struct Catalog {
    pub entries: Vec<Entry>,
    by_name: FxHashMap<&'static str, u32>,
}

impl Catalog {
    /// `natives` gives each native's name and library, in the order of the VM's table.
    pub fn new(natives: impl Iterator<Item = (&'static str, &'static str)>) -> Catalog {
        let natives = natives
            .enumerate()
            .map(|(index, (name, library))| (name, library, Item::Native(index)));
        let forms = FORMS.iter().map(|form| (form.name, form.library, Item::Form(form)));
        let definitions = DEFINITIONS.iter().map(|it| (it.name, it.library, Item::Scheme(it)));
        let entries: Vec<_> = (natives.chain(forms).chain(definitions))
            .map(|(name, library, item)| Entry { name, library, item })
            .collect();
        let by_name: FxHashMap<_, _> = entries.iter().map(|entry| entry.name).zip(0..).collect();
        debug_assert_eq!(
            entries
                .iter()
                .zip(0..)
                .find(|(entry, index)| by_name[entry.name] != *index)
                .map(|it| it.0.name),
            None,
            "a name is declared twice"
        );
        Catalog { entries, by_name }
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name.get(name).map(|&index| &self.entries[index as usize])
    }

    /// What the built-in library `name`, written as in `(scheme base)`, exports.
    pub fn exports(&self, name: &str) -> Vec<&Entry> {
        let own = self.entries.iter().filter(|entry| entry.library == name && entry.is_public());
        let borrowed = (REEXPORTS.lines())
            .filter_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
            .flat_map(str::split_whitespace)
            .filter_map(|name| self.get(name));
        own.chain(borrowed).collect()
    }
}
