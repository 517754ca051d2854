//! Every built-in name: the special forms, the natives, and the definitions of the Scheme library.
//!
//! The definitions are found by binary search in tables that `grammar/index.rs` has sorted, so
//! start-up does no work for them.

use super::forms::{FORMS, Form};
use rustc_hash::FxHashMap;

/// A definition in `scheme/lib`, which is read when its name is first needed.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    pub doc: &'static str,
    pub source: &'static str,
}

/// A definition, as ranges of `TEXT`.
struct Row {
    name: (u32, u32),
    library: (u32, u32),
    doc: (u32, u32),
    source: (u32, u32),
    is_extra: bool,
}

// `ROWS` is in the order of the libraries, and `BY_NAME` lists its indices in that of the names.
include!(concat!(env!("OUT_DIR"), "/library.rs"));
static REEXPORTS: &str = include_str!("../../scheme/lib/reexports.txt");

fn text((start, end): (u32, u32)) -> &'static str {
    &TEXT[start as usize..end as usize]
}

impl Row {
    fn entry(&self) -> Entry {
        let (name, library) = (text(self.name), text(self.library));
        let item =
            Item::Scheme(Definition { name, doc: text(self.doc), source: text(self.source) });
        Entry { name, library, item, is_extra: self.is_extra }
    }
}

#[derive(Clone, Copy)]
pub enum Item {
    Form(&'static Form),
    /// An index into the VM's table of natives.
    Native(usize),
    Scheme(Definition),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub library: &'static str,
    pub item: Item,
    /// Whether it is in `scheme/lib/extra`. Programs and hosts often bring their own versions of
    /// those names and libraries, and then theirs come first.
    pub is_extra: bool,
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

    /// What an import calls it. Where a script sees another meaning of a name, the library's is
    /// declared with a prefix, as `srfi-13:string-trim` is.
    pub fn exported_name(&self) -> &'static str {
        let is_prefix = |it: &str| it.starts_with("srfi-") || matches!(it, "racket" | "rackunit");
        self.name.split_once(':').filter(|it| is_prefix(it.0)).map_or(self.name, |it| it.1)
    }
}

pub struct Catalog {
    /// Each native's name and library, in the order of the VM's table.
    natives: Vec<(&'static str, &'static str)>,
    /// Indices for `in_rust`.
    by_name: FxHashMap<&'static str, usize>,
}

impl Catalog {
    pub fn new(natives: Vec<(&'static str, &'static str)>) -> Catalog {
        let names = || natives.iter().map(|it| it.0).chain(FORMS.iter().map(|it| it.name)).zip(0..);
        let by_name: FxHashMap<_, _> = names().collect();
        debug_assert_eq!(
            names().find(|&(name, index)| by_name[name] != index || row(name).is_some()),
            None,
            "a name is declared twice"
        );
        Catalog { natives, by_name }
    }

    /// The natives are counted first, and then the special forms.
    fn in_rust(&self, index: usize) -> Entry {
        let (name, library, item) = match self.natives.get(index) {
            Some(&(name, library)) => (name, library, Item::Native(index)),
            None => {
                let form = &FORMS[index - self.natives.len()];
                (form.name, form.library, Item::Form(form))
            }
        };
        Entry { name, library, item, is_extra: false }
    }

    fn all_in_rust(&self) -> impl Iterator<Item = Entry> {
        (0..self.by_name.len()).map(|index| self.in_rust(index))
    }

    pub fn get(&self, name: &str) -> Option<Entry> {
        let in_rust = self.by_name.get(name).map(|&index| self.in_rust(index));
        in_rust.or_else(|| row(name).map(Row::entry))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.all_in_rust().chain(ROWS.iter().map(Row::entry))
    }

    /// What the built-in library `name`, written as in `(scheme base)`, exports.
    pub fn exports(&self, name: &str) -> Vec<Entry> {
        let name = listed(name, " = ").next().unwrap_or(name);
        let rows = &ROWS[ROWS.partition_point(|row| text(row.library) < name)..];
        let own = (self.all_in_rust().filter(|entry| entry.library == name))
            .chain(rows.iter().take_while(|row| text(row.library) == name).map(Row::entry));
        let borrowed = listed(name, ": ").flat_map(str::split_whitespace);
        own.filter(Entry::is_public).chain(borrowed.filter_map(|name| self.get(name))).collect()
    }
}

fn row(name: &str) -> Option<&'static Row> {
    let row = |index: u16| &ROWS[usize::from(index)];
    let found = BY_NAME.binary_search_by_key(&name, |&index| text(row(index).name));
    found.ok().map(|position| row(BY_NAME[position]))
}

/// What follows `library` and `mark` in the lines of `reexports.txt`: after `=` the library that it
/// is another name for, and after `:` the names that it takes from others.
fn listed(library: &str, mark: &str) -> impl Iterator<Item = &'static str> {
    REEXPORTS.lines().filter_map(move |line| line.strip_prefix(library)?.strip_prefix(mark))
}
