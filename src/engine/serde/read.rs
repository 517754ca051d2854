//! From Scheme's data to serde's.

use super::{Mismatch, NULL, Outcome, ends_in_null};
use crate::engine::{Context, Symbol, Value};
use crate::heap::{self, Kind};
use crate::number;
use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

pub struct Reader<'a, 'c> {
    pub context: &'a mut Context<'c>,
    pub value: Value<'c>,
}

type Names = &'static [&'static str];

impl<'c> Reader<'_, 'c> {
    fn refuse<T>(self, expected: &str) -> Outcome<T> {
        Err(self.context.wrong_type(expected, self.value).into())
    }

    /// Reads `value`, which is a part of this one.
    fn part<T>(
        &mut self,
        value: Value<'c>,
        read: impl FnOnce(Reader<'_, 'c>) -> Outcome<T>,
    ) -> Outcome<T> {
        self.context.copy_out(size_of::<T>())?;
        self.context.deeper(|context| read(Reader { context, value }))?
    }

    /// The same for the part that has this `key`.
    fn entry<T>(
        &mut self,
        key: Value<'c>,
        value: Value<'c>,
        read: impl FnOnce(Reader<'_, 'c>) -> Outcome<T>,
    ) -> Outcome<T> {
        self.part(value, read).map_err(|mismatch| match self.context.symbol_name(key) {
            Some(name) => mismatch.within(format_args!(".{name}")),
            None => mismatch.within(format_args!("[{}]", self.context.vm.brief(key.raw))),
        })
    }

    fn is_null(&self) -> bool {
        self.context.symbol_name(self.value) == Some(NULL)
            || self.value.raw == heap::Value::UNSPECIFIED
    }

    /// Whether it is a list of entries, and not one of lists.
    fn is_alist(&self) -> bool {
        let is_entry = |item: heap::Value| {
            item.as_pair().is_some_and(|it| {
                it.car().is_symbol() || !(it.cdr().is_pair() || it.cdr().is_nil())
            })
        };
        self.value.raw.list_len().is_some_and(|len| len > 0) && self.value.raw.items().all(is_entry)
    }

    /// The entries of a record, a hash table or an alist.
    fn entries(&mut self) -> Outcome<Vec<(Value<'c>, Value<'c>)>> {
        let Some(record) = self.value.raw.as_object(Kind::Record) else {
            return Ok(self.context.entries(self.value)?);
        };
        let (type_, fields) = record.as_slice().split_first().expect("a record has a type");
        let names = type_.as_object(Kind::RecordType).expect("a record has a type").get(1).items();
        let view = |raw| self.context.view(raw);
        Ok(names.map(view).zip(fields.iter().copied().map(view)).collect())
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            if number::is_exact_integer(self.value.raw) { visitor.$visit(self.context.get(self.value)?) } else { self.refuse("an integer") }
        }
    )*};
}

/// Writes methods of `Deserializer`: `name(parameters) => body;`.
macro_rules! methods {
    ($self:ident, $visitor:ident: $($name:ident($($type:ty),*) => $body:expr;)*) => {$(
        fn $name<V: Visitor<'de>>($self, $(_: $type,)* $visitor: V) -> Outcome<V::Value> {
            $body
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Mismatch;

    integers! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_i128 visit_i128,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32,
        deserialize_u64 visit_u64, deserialize_u128 visit_u128
    }

    methods! { self, visitor:
        deserialize_bool() => visitor.visit_bool(self.context.get(self.value)?);
        deserialize_char() => visitor.visit_char(self.context.get(self.value)?);
        deserialize_f32() => visitor.visit_f32(self.context.get(self.value)?);
        deserialize_f64() => visitor.visit_f64(self.context.get(self.value)?);
        deserialize_string() => self.deserialize_str(visitor);
        deserialize_identifier() => if self.value.raw.is_symbol() { self.deserialize_str(visitor) } else { self.deserialize_any(visitor) };
        deserialize_byte_buf() => self.deserialize_bytes(visitor);
        deserialize_unit() => if self.is_null() { visitor.visit_unit() } else { self.refuse(NULL) };
        deserialize_unit_struct(&'static str) => self.deserialize_unit(visitor);
        deserialize_tuple(usize) => self.deserialize_seq(visitor);
        deserialize_tuple_struct(&'static str, usize) => self.deserialize_seq(visitor);
        deserialize_map() => self.deserialize_struct("", &[], visitor);
        deserialize_ignored_any() => visitor.visit_unit();
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let raw = self.value.raw;
        if let Some(n) = number::to_integer(raw) {
            return match n {
                n if i64::try_from(&n).is_ok() && n < 0.into() => self.deserialize_i64(visitor),
                n if u64::try_from(&n).is_ok() => self.deserialize_u64(visitor),
                n if n < 0.into() => self.deserialize_i128(visitor),
                _ => self.deserialize_u128(visitor),
            };
        }
        match raw.kind() {
            _ if self.is_null() => visitor.visit_unit(),
            _ if ends_in_null(self.context, self.value) => self.deserialize_option(visitor),
            _ if raw.is_symbol() => self.deserialize_str(visitor),
            _ if raw.as_bool().is_some() => self.deserialize_bool(visitor),
            _ if raw.is_char() => self.deserialize_char(visitor),
            _ if number::is_number(raw) => self.deserialize_f64(visitor),
            _ if self.is_alist() => self.deserialize_map(visitor),
            _ if raw.is_pair() || raw.is_nil() => self.deserialize_seq(visitor),
            Some(Kind::Vector) => self.deserialize_seq(visitor),
            Some(Kind::String) => self.deserialize_str(visitor),
            Some(Kind::Bytes) => self.deserialize_bytes(visitor),
            Some(Kind::Table | Kind::Record) => self.deserialize_map(visitor),
            _ => self.refuse("plain data"),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_string(match self.value.raw.is_symbol() {
            true => self.context.get::<Symbol>(self.value)?.0,
            false => self.context.get(self.value)?,
        })
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let Some(bytes) = self.value.raw.as_bytes() else { return self.deserialize_seq(visitor) };
        self.context.copy_out(bytes.bytes().len())?;
        visitor.visit_bytes(bytes.bytes())
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Outcome<V::Value> {
        if self.is_null() {
            return visitor.visit_none();
        }
        let wrapped =
            self.value.raw.items().nth(1).filter(|_| ends_in_null(self.context, self.value));
        let inner = wrapped.map_or(self.value, |raw| self.context.view(raw));
        self.part(inner, |reader| visitor.visit_some(reader))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        visitor: V,
    ) -> Outcome<V::Value> {
        self.part(self.value, |reader| visitor.visit_newtype_struct(reader))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if let Some(bytes) = self.value.raw.as_bytes() {
            self.context.copy_out(bytes.bytes().len())?;
            return SeqDeserializer::new(bytes.bytes().iter().copied()).deserialize_any(visitor);
        }
        let items = self.context.elements(self.value)?;
        let mut elements = Elements { reader: self, items, taken: 0 };
        let sequence = visitor.visit_seq(&mut elements)?;
        if elements.taken < elements.items.len() {
            return elements.reader.refuse(&format!("a list of length {}", elements.taken));
        }
        Ok(sequence)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Outcome<V::Value> {
        let left = self.entries()?.into_iter();
        visitor.visit_map(Entries { reader: self, left, fields })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        _: Names,
        visitor: V,
    ) -> Outcome<V::Value> {
        let raw = self.value.raw;
        let (name, contents, is_spread) = match self.value.as_pair() {
            Some((name, parts)) if name.raw.is_symbol() => (name, parts, true),
            _ if raw.is_symbol() || raw.as_string().is_some() => (self.value, Value::NULL, true),
            _ => match self.entries().as_deref() {
                Ok(&[(name, contents)]) => (name, contents, false),
                _ => return self.refuse("the name of a variant, or a list that starts with one"),
            },
        };
        visitor.visit_enum(Variant { reader: self, name, contents, is_spread })
    }
}

struct Elements<'a, 'c> {
    reader: Reader<'a, 'c>,
    items: Vec<Value<'c>>,
    taken: usize,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<Option<T::Value>> {
        let index = self.taken;
        let Some(&item) = self.items.get(index) else { return Ok(None) };
        self.taken += 1;
        let element = self.reader.part(item, |reader| seed.deserialize(reader));
        element.map(Some).map_err(|it| it.within(format_args!("[{index}]")))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.taken)
    }
}

struct Entries<'a, 'c> {
    reader: Reader<'a, 'c>,
    left: std::vec::IntoIter<(Value<'c>, Value<'c>)>,
    /// Those of a struct. A map has none.
    fields: Names,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Mismatch;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<Option<T::Value>> {
        let Some(&(key, _)) = self.left.as_slice().first() else { return Ok(None) };
        match self.reader.context.symbol_name(key).and_then(|name| field_named(self.fields, name)) {
            Some(field) => seed.deserialize(field.into_deserializer()).map(Some),
            None => self.reader.part(key, |reader| seed.deserialize(reader)).map(Some),
        }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<T::Value> {
        let (key, value) = self.left.next().expect("serde asks for a key first");
        self.reader.entry(key, value, |reader| seed.deserialize(reader))
    }
}

/// The one of `fields` that a script means by `name`, in which it may write `-` for `_`.
fn field_named(fields: Names, name: &str) -> Option<&'static str> {
    let find = |name: &str| fields.iter().copied().find(|&field| field == name);
    find(name).or_else(|| find(&name.replace('-', "_")))
}

struct Variant<'a, 'c> {
    reader: Reader<'a, 'c>,
    name: Value<'c>,
    contents: Value<'c>,
    /// Whether it was written as `(name part ...)`, where `contents` is the list of the parts.
    is_spread: bool,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(mut self, seed: T) -> Outcome<(T::Value, Self)> {
        Ok((self.reader.part(self.name, |reader| seed.deserialize(reader))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Outcome<()> {
        if self.contents == Value::NULL {
            Ok(())
        } else {
            self.reader.refuse("the variant's name alone")
        }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(mut self, seed: T) -> Outcome<T::Value> {
        let contents = match self.contents.as_pair() {
            _ if !self.is_spread => self.contents,
            Some((only, end)) if end == Value::NULL => only,
            _ => return self.reader.refuse("a list of the variant's name and one value"),
        };
        self.reader.entry(self.name, contents, |reader| seed.deserialize(reader))
    }

    fn tuple_variant<V: Visitor<'de>>(mut self, _: usize, visitor: V) -> Outcome<V::Value> {
        self.reader.entry(self.name, self.contents, |reader| reader.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(mut self, fields: Names, visitor: V) -> Outcome<V::Value> {
        self.reader.entry(self.name, self.contents, |it| it.deserialize_struct("", fields, visitor))
    }
}
