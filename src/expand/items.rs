//! The items of a list of source code, which may share its end with another list.
//!
//! A macro that recurs over its operands makes a list for each, of all that are left. With sharing,
//! and with `walk` to read them, a step costs only the items that its rule names.

use super::syntax::Syntax;
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Items {
    own: Vec<Syntax>,
    shared: Option<Rc<Shared>>,
}

/// The `count` items of `list` that start with its own item number `from`.
struct Shared {
    list: Syntax,
    from: usize,
    count: usize,
    /// The whole of the `Items` that end in these, once somebody has wanted them side by side.
    whole: OnceCell<Vec<Syntax>>,
}

impl Items {
    /// `own`, and then all but the first `skipped` items of `list`.
    pub fn joined(own: Vec<Syntax>, mut list: &Syntax, skipped: usize) -> Items {
        let (mut from, count) = (skipped, list.items().map_or(0, Items::len) - skipped);
        while let Some(Items { own, shared: Some(next) }) = list.items()
            && from >= own.len()
        {
            (list, from) = (&next.list, next.from + from - own.len());
        }
        let shared = || Rc::new(Shared { list: list.clone(), from, count, whole: OnceCell::new() });
        Items { own, shared: (count > 0).then(shared) }
    }

    pub fn len(&self) -> usize {
        self.own.len() + self.shared.as_ref().map_or(0, |shared| shared.count)
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.shared.is_none()
    }

    /// Each item in turn, without putting them side by side as a slice does.
    pub fn walk(&self) -> impl Iterator<Item = &Syntax> {
        let runs = std::iter::successors(Some((self, 0)), |(items, _)| {
            let next = items.shared.as_ref()?;
            Some((next.list.items()?, next.from))
        });
        runs.flat_map(|(items, from)| &items.own[from..])
    }
}

impl std::ops::Deref for Items {
    type Target = [Syntax];

    fn deref(&self) -> &[Syntax] {
        match &self.shared {
            None => &self.own,
            Some(shared) => shared.whole.get_or_init(|| self.walk().cloned().collect()),
        }
    }
}

impl From<Vec<Syntax>> for Items {
    fn from(own: Vec<Syntax>) -> Items {
        Items { own, shared: None }
    }
}
