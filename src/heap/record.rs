//! Records: the objects in which the VM keeps its own books, such as a choice or a wind.
//!
//! `record!` names a record's fields once, each with its type. Each record has a `Kind` of its own,
//! so a view of one comes only from making it, from a typed field, or from a check of the kind.

use super::{Heap, Kind, Tracer, Value};
use std::num::NonZeroU64;

/// What a record's field can hold.
pub trait Field: Copy {
    /// False if the collector need not hear of a store.
    const MAY_POINT: bool = true;

    fn to_value(self) -> Value;

    /// # Safety
    /// `value` is what `to_value` gave for this same type, or is where the collector moved that.
    unsafe fn from_value(value: Value) -> Self;
}

impl Field for Value {
    #[inline(always)]
    fn to_value(self) -> Value {
        self
    }

    #[inline(always)]
    unsafe fn from_value(value: Value) -> Value {
        value
    }
}

impl Field for i64 {
    const MAY_POINT: bool = false;

    #[inline(always)]
    fn to_value(self) -> Value {
        Value::fixnum(self)
    }

    #[inline(always)]
    unsafe fn from_value(value: Value) -> i64 {
        value.assume_fixnum()
    }
}

impl Field for bool {
    const MAY_POINT: bool = false;

    #[inline(always)]
    fn to_value(self) -> Value {
        self.into()
    }

    #[inline(always)]
    unsafe fn from_value(value: Value) -> bool {
        value.is_true()
    }
}

/// `None` is the word zero, in Rust as in the heap, so to convert costs nothing.
impl<T: Field + Into<Record>> Field for Option<T> {
    #[inline(always)]
    fn to_value(self) -> Value {
        self.map_or(Value(0), T::to_value)
    }

    #[inline(always)]
    unsafe fn from_value(value: Value) -> Option<T> {
        // SAFETY: the caller's promise, and no record is at address zero.
        (value.0 != 0).then(|| unsafe { T::from_value(value) })
    }
}

/// A record of any kind. Like every view, it is good until the next collection.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Record(NonZeroU64);

impl Record {
    /// # Safety
    /// `value` is an object of `kind`, with `len` fields.
    #[inline(always)]
    pub unsafe fn assume(value: Value, kind: Kind, len: usize) -> Record {
        debug_assert_eq!(value.len_of(kind), Some(len), "this is no {kind:?}");
        // SAFETY: an object's address is not zero.
        Record(unsafe { NonZeroU64::new_unchecked(value.0) })
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        Value(self.0.get())
    }

    /// # Safety
    /// The record has a field at `index`, and that holds a `T`.
    #[inline(always)]
    pub unsafe fn read<T: Field>(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { T::from_value(self.value().assume_object().field(index)) }
    }

    /// # Safety
    /// As for `read`.
    #[inline(always)]
    pub unsafe fn write<T: Field>(self, heap: &mut Heap, index: usize, field: T) {
        // SAFETY: the caller's promise. What cannot point needs no write barrier.
        unsafe {
            let object = self.value().assume_object();
            match T::MAY_POINT {
                true => object.set_field(heap, index, field.to_value()),
                false => object.slot(index).write(field.to_value()),
            }
        }
    }
}

impl Tracer<'_> {
    /// Traces a typed register of the VM.
    pub fn field<T: Field>(&mut self, field: &mut T) {
        let mut value = field.to_value();
        self.value(&mut value);
        // SAFETY: this is where the collector moved it.
        *field = unsafe { T::from_value(value) };
    }
}

/// Declares a view `Name` of the objects of a `Kind`, and a plain struct from which to make one.
/// A field that can change names its setter after a slash.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident($kind:ident) from $fields:ident {
        $($(#[$field_doc:meta])* $field:ident $(/ $setter:ident)?: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name($crate::heap::Record);

        #[derive(Clone, Copy)]
        pub struct $fields {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        #[allow(dead_code, non_camel_case_types)]
        const _: () = {
            use $crate::heap::{Field, Heap, Kind, Record, Value};
            enum Index { $($field,)* Count }

            impl $fields {
                #[inline(always)]
                pub fn make(self, heap: &mut Heap) -> $name {
                    let made = heap.tuple(Kind::$kind, [$(self.$field.to_value()),*]);
                    // SAFETY: it has just been made with this kind and these fields.
                    unsafe { $name::from_value(made.into()) }
                }
            }

            impl $name {
                pub const WORDS: usize = 1 + Index::Count as usize;

                /// `value`, if it is one of these.
                #[inline(always)]
                pub fn of(value: Value) -> Option<$name> {
                    // SAFETY: only `make` makes objects of this kind.
                    (value.kind() == Some(Kind::$kind)).then(|| unsafe { $name::from_value(value) })
                }

                #[inline(always)]
                pub fn fields(self) -> $fields {
                    $fields { $($field: self.$field(),)* }
                }

                $(
                    #[inline(always)]
                    pub fn $field(self) -> $type {
                        // SAFETY: `make` and the setter put only this type at this index.
                        unsafe { self.0.read(Index::$field as usize) }
                    }

                    $(
                        #[inline(always)]
                        pub fn $setter(self, heap: &mut Heap, $field: $type) {
                            // SAFETY: as for the getter.
                            unsafe { self.0.write(heap, Index::$field as usize, $field) }
                        }
                    )?
                )*
            }

            impl Field for $name {
                #[inline(always)]
                fn to_value(self) -> Value {
                    self.0.value()
                }

                #[inline(always)]
                unsafe fn from_value(value: Value) -> $name {
                    // SAFETY: the caller's promise.
                    $name(unsafe { Record::assume(value, Kind::$kind, Index::Count as usize) })
                }
            }

            impl From<$name> for Record {
                fn from(view: $name) -> Record {
                    view.0
                }
            }

            impl From<$name> for Value {
                #[inline(always)]
                fn from(view: $name) -> Value {
                    view.0.value()
                }
            }
        };
    };
}
pub(crate) use record;
