//! Conversions of data that has parts: sequences, maps, pairs and multiple values.

use super::{Context, Error, FromScheme, IntoScheme, Result, Value};
use crate::builtins::tables::{new_equal_table, table_set};
use crate::heap::{self, Kind, table::Table};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

impl<T: FromScheme> FromScheme for Vec<T> {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Vec<T>> {
        let elements = context.elements(value)?;
        context.copy_out(elements.len().saturating_mul(size_of::<T>().saturating_sub(8)))?;
        elements.into_iter().map(|element| context.get(element)).collect()
    }
}

impl<T: IntoScheme> IntoScheme for Vec<T> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        context.list(self)
    }
}

impl<T: IntoScheme + Clone> IntoScheme for &[T] {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        context.list(self.iter().cloned())
    }
}

macro_rules! tuples {
    ($($len:literal: $($part:ident $type:ident),*;)*) => {$(
        impl<$($type: FromScheme),*> FromScheme for ($($type,)*) {
            fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Self> {
                match context.elements(value)?[..] {
                    [$($part),*] => Ok(($(context.get($part)?,)*)),
                    _ => Err(context.wrong_type(concat!("a list of length ", $len), value)),
                }
            }
        }

        impl<$($type: IntoScheme),*> IntoScheme for ($($type,)*) {
            fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
                let ($($part,)*) = self;
                let parts = [$(context.make($part)?),*].into_iter();
                Ok(parts.rfold(Value::NULL, |rest, part| context.cons(part, rest)))
            }
        }
    )*};
}

tuples! {
    1: a A;
    2: a A, b B;
    3: a A, b B, c C;
    4: a A, b B, c C, d D;
    5: a A, b B, c C, d D, e E;
    6: a A, b B, c C, d D, e E, f F;
    7: a A, b B, c C, d D, e E, f F, g G;
    8: a A, b B, c C, d D, e E, f F, g G, h H;
}

impl<T: FromScheme, const N: usize> FromScheme for [T; N] {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<[T; N]> {
        let items: Vec<T> = context.get(value)?;
        items.try_into().map_err(|_| context.wrong_type(&format!("a list of length {N}"), value))
    }
}

impl<T: IntoScheme, const N: usize> IntoScheme for [T; N] {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        context.list(self)
    }
}

impl<'c> Context<'c> {
    /// The keys and values of a hash table or an alist. As for `assoc`, an entry of an alist hides
    /// the later ones with its key.
    pub fn entries(&mut self, map: Value<'c>) -> Result<Vec<(Value<'c>, Value<'c>)>> {
        if let Some(table) = Table::of(map.raw) {
            self.copy_out(table.count() * 16)?;
            let entries = table.entries();
            return Ok(entries.map(|it| (self.view(it.key()), self.view(it.value()))).collect());
        }
        let is_alist = |_: &usize| map.raw.items().all(heap::Value::is_pair);
        let Some(len) = map.raw.list_len().filter(is_alist) else {
            return Err(self.wrong_type("an alist or a hash table", map));
        };
        self.copy_out(len * 16)?;
        let mut entries = Vec::<(Value, Value)>::with_capacity(len);
        // The fields of a struct are few, and are symbols. Other keys need a table to be told apart.
        let has_few_symbols = len <= 32
            && map.raw.items().all(|it| it.as_pair().is_some_and(|it| it.car().is_symbol()));
        let seen = (!has_few_symbols)
            .then(|| new_equal_table(self.vm))
            .transpose()
            .map_err(Error::plain)?;
        for entry in map.raw.items().filter_map(heap::Value::as_pair) {
            let (key, value) = (entry.car(), entry.cdr());
            let is_new = match seen {
                None => entries.iter().all(|entry| entry.0.raw != key),
                Some(seen) => {
                    self.make_room()?;
                    table_set(self.vm, seen, key, key).map_err(Error::plain)?;
                    seen.count() > entries.len()
                }
            };
            entries.extend(is_new.then(|| (self.view(key), self.view(value))));
        }
        Ok(entries)
    }

    /// A new hash table of `entries`, which compares keys by `equal?`.
    pub fn table(
        &mut self,
        entries: impl IntoIterator<Item = (impl IntoScheme, impl IntoScheme)>,
    ) -> Result<Value<'c>> {
        let table = new_equal_table(self.vm).map_err(Error::plain)?;
        for (key, value) in entries {
            self.make_room()?;
            let (key, value) = (self.make(key)?, self.make(value)?);
            table_set(self.vm, table, key.raw, value.raw).map_err(Error::plain)?;
        }
        Ok(self.view(table.into()))
    }

    fn map<K: FromScheme, V: FromScheme, Map: FromIterator<(K, V)>>(
        &mut self,
        value: Value<'c>,
    ) -> Result<Map> {
        let entries = self.entries(value)?;
        self.copy_out(entries.len().saturating_mul(size_of::<(K, V)>()))?;
        entries.into_iter().map(|(key, value)| Ok((self.get(key)?, self.get(value)?))).collect()
    }
}

impl<K: FromScheme + Eq + Hash, V: FromScheme, S: BuildHasher + Default> FromScheme
    for HashMap<K, V, S>
{
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Self> {
        context.map(value)
    }
}

impl<K: FromScheme + Ord, V: FromScheme> FromScheme for BTreeMap<K, V> {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Self> {
        context.map(value)
    }
}

impl<K: IntoScheme, V: IntoScheme, S> IntoScheme for HashMap<K, V, S> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        context.table(self)
    }
}

impl<K: IntoScheme, V: IntoScheme> IntoScheme for BTreeMap<K, V> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        context.table(self)
    }
}

/// A bytevector. A bare `Vec<u8>` is a list, which takes sixteen times the room.
///
/// To Scheme, it may hold anything that is `AsRef<[u8]>`, such as a slice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bytes<T = Vec<u8>>(pub T);

impl<'c> Context<'c> {
    /// The contents of the bytevector `value`, which are not copied.
    pub fn bytes(&mut self, value: Value<'c>) -> Result<&'c [u8]> {
        // While a context exists, nothing moves a bytevector or writes to one.
        let bytes = value.raw.as_bytes().map(|it| it.bytes());
        bytes.ok_or_else(|| self.wrong_type("a bytevector", value))
    }
}

impl FromScheme for Bytes {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Bytes> {
        let bytes = context.bytes(value)?;
        context.copy_out(bytes.len())?;
        Ok(Bytes(bytes.to_vec()))
    }
}

impl<T: AsRef<[u8]>> IntoScheme for Bytes<T> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        let bytes = context.vm.heap.bytes(self.0.as_ref()).map_err(Error::plain)?;
        Ok(context.view(bytes))
    }
}

/// A pair, as in `(figs . 3)`. So a `Vec` of them is an alist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair<Car, Cdr>(pub Car, pub Cdr);

impl<Car: FromScheme, Cdr: FromScheme> FromScheme for Pair<Car, Cdr> {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Self> {
        let (car, cdr) = value.as_pair().ok_or_else(|| context.wrong_type("a pair", value))?;
        context.copy_out(size_of::<Self>())?;
        Ok(Pair(context.get(car)?, context.get(cdr)?))
    }
}

impl<Car: IntoScheme, Cdr: IntoScheme> IntoScheme for Pair<Car, Cdr> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        let (car, cdr) = (context.make(self.0)?, context.make(self.1)?);
        Ok(context.cons(car, cdr))
    }
}

/// Multiple values, as a tuple or a `Vec`.
///
/// ```
/// use ambit::{Engine, Values};
///
/// let Values((root, rest)) = Engine::new().eval::<Values<(u8, u8)>>("(exact-integer-sqrt 17)")?;
/// assert_eq!((root, rest), (4, 1));
/// # Ok::<(), ambit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Values<T>(pub T);

impl<T: FromScheme> FromScheme for Values<T> {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Self> {
        let list = context.vm.heap.list(value.raw.unpack(Kind::Values));
        context.get(context.view(list)).map(Values)
    }
}

impl<T: IntoScheme> IntoScheme for Values<T> {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        let list = context.arguments(self.0)?;
        let items: Vec<_> = context.elements(list)?.iter().map(|item| item.raw).collect();
        let values = context.vm.heap.values(&items).map_err(Error::plain)?;
        Ok(context.view(values))
    }
}
