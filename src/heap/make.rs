//! Making each kind of object.

use super::{Bytes, Closure, Heap, Kind, Limit, Object, Pair, Ref, Str, Value};
use std::hint::black_box;

impl Heap {
    #[inline(always)]
    fn filled<T: Copy>(&mut self, kind: Kind, len: usize, fill: T) -> Result<Object, Limit> {
        let object = self.allocate_object(kind, len)?;
        for index in 0..len {
            // SAFETY: each caller passes the element type of `kind`, so there is room for `len`.
            unsafe { object.slot(0).cast::<T>().add(index).write(fill) }
        }
        Ok(object)
    }

    #[inline(always)]
    fn copied<T: Copy>(&mut self, kind: Kind, elements: &[T]) -> Result<Object, Limit> {
        let object = self.allocate_object(kind, elements.len())?;
        // SAFETY: as in `filled`, and the new object overlaps nothing.
        unsafe { elements.as_ptr().copy_to_nonoverlapping(object.slot(0).cast(), elements.len()) };
        Ok(object)
    }

    /// Not `generate`, whose loop a build for size keeps: that slows generators by a tenth.
    #[inline(always)]
    pub(super) fn with_fields<const N: usize>(&mut self, kind: Kind, fields: [Value; N]) -> Object {
        self.build(
            1 + N,
            #[inline(always)]
            move |start| {
                // SAFETY: there is room for the header and the fields.
                unsafe {
                    start.write(kind.header(N));
                    start.add(1).cast::<[Value; N]>().write(fields);
                }
                Object(start)
            },
        )
    }

    #[inline(always)]
    pub fn cons(&mut self, car: Value, cdr: Value) -> Value {
        self.build(2, move |start| {
            // SAFETY: there is room for two words.
            unsafe { start.cast::<[Value; 2]>().write([car, cdr]) };
            Pair(start).into()
        })
    }

    /// The first `count` of `items` in front of `tail`, if the nursery has room for them at once.
    #[inline(always)]
    pub fn pairs_in_a_row(
        &mut self,
        count: usize,
        items: impl Iterator<Item = Value>,
        tail: Value,
    ) -> Option<Value> {
        if !self.has_room(count.checked_mul(2)?) {
            return None;
        }
        let (mut head, mut next) = (tail, self.next);
        let mut link = &raw mut head;
        for item in items.take(count) {
            // SAFETY: there is room for `count` pairs, and `link` is `head` or the last one's cdr.
            unsafe {
                next.cast::<[Value; 2]>().write([item, tail]);
                link.write(Pair(next).into());
            }
            (link, next) = (next.wrapping_add(1), next.wrapping_add(2));
        }
        self.next = next;
        Some(head)
    }

    /// `items` in front of `tail`. For a long list, `reserve` first.
    #[inline]
    pub fn list_onto(&mut self, items: &[Value], tail: Value) -> Value {
        items.iter().rev().fold(tail, |rest, &item| self.cons(item, rest))
    }

    #[inline]
    pub fn list(&mut self, items: &[Value]) -> Value {
        self.list_onto(items, Value::NIL)
    }

    /// Every NaN becomes the one that the processor makes in the VM's own arithmetic, so that
    /// immediates are `eqv?` just when their bits are the same.
    #[inline(always)]
    pub fn float(&mut self, x: f64) -> Value {
        let x = if x.is_nan() { black_box(black_box(0.0) * f64::INFINITY) } else { x };
        Value::small_float(x)
            .unwrap_or_else(|| self.with_fields(Kind::Float, [Value(x.to_bits())]).into())
    }

    /// A small object of a kind that holds values.
    #[inline(always)]
    pub fn tuple<const N: usize>(&mut self, kind: Kind, fields: [Value; N]) -> Object {
        assert!(kind.holds_values());
        self.with_fields(kind, fields)
    }

    /// An object of a kind that holds values, with these elements.
    #[inline]
    pub fn object(&mut self, kind: Kind, elements: &[Value]) -> Result<Object, Limit> {
        assert!(kind.holds_values());
        self.copied(kind, elements)
    }

    #[inline]
    pub fn vector(&mut self, len: usize, fill: Value) -> Result<Object, Limit> {
        self.filled(Kind::Vector, len, fill)
    }

    /// What `(values item ...)` returns.
    pub fn values(&mut self, items: &[Value]) -> Result<Value, Limit> {
        match items {
            [only] => Ok(*only),
            _ => Ok(self.copied(Kind::Values, items)?.into()),
        }
    }

    #[inline]
    pub fn filled_string(&mut self, len: usize, fill: char) -> Result<Str, Limit> {
        self.filled(Kind::String, len, fill).map(Str)
    }

    #[inline]
    pub fn string_of_chars(&mut self, chars: &[char]) -> Result<Value, Limit> {
        Ok(self.copied(Kind::String, chars)?.into())
    }

    pub fn string(&mut self, text: &str) -> Result<Value, Limit> {
        let string = self.filled_string(text.chars().count(), '\0')?;
        string.chars_mut().iter_mut().zip(text.chars()).for_each(|(place, c)| *place = c);
        Ok(string.into())
    }

    pub fn filled_bytes(&mut self, len: usize, fill: u8) -> Result<Bytes, Limit> {
        self.filled(Kind::Bytes, len, fill).map(Bytes)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<Value, Limit> {
        Ok(self.copied(Kind::Bytes, bytes)?.into())
    }

    /// `magnitude` has no leading zero word, and is too large for a fixnum.
    pub fn bignum(&mut self, negative: bool, magnitude: &[u64]) -> Result<Value, Limit> {
        let kind = if negative { Kind::NegativeBignum } else { Kind::PositiveBignum };
        Ok(self.copied(kind, magnitude)?.into())
    }

    /// An object of `len` words, fewer than `MAX_REGISTERS`, which `element` gives.
    #[inline(always)]
    pub fn generate(
        &mut self,
        kind: Kind,
        len: usize,
        mut element: impl FnMut(usize) -> Value,
    ) -> Object {
        self.build(
            1 + len,
            #[inline(always)]
            move |start| {
                // SAFETY: there is room for the header and `len` words.
                unsafe {
                    start.write(kind.header(len));
                    (0..len).for_each(|index| start.add(1 + index).write(element(index)));
                }
                Object(start)
            },
        )
    }

    /// A closure of `count` free variables. `code` starts with a `FrameInfo`, whose mark the
    /// closure sets.
    #[inline(always)]
    pub fn closure<T>(
        &mut self,
        code: Ref<T>,
        count: usize,
        mut free: impl FnMut(usize) -> Value,
    ) -> Closure {
        self.build(
            2 + count,
            #[inline(always)]
            move |start| {
                // SAFETY: there is room for these. `code` is aligned, so it looks like a fixnum.
                unsafe {
                    start
                        .cast::<[Value; 2]>()
                        .write([Kind::Closure.header(1 + count), Value(code.as_ptr() as u64)]);
                    (0..count).for_each(|index| start.add(2 + index).write(free(index)));
                }
                Closure(start)
            },
        )
    }
}
