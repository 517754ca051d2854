//! Typed views of what values point to.
//!
//! A pair is two words. Everything else starts with a header word: `len << 24 | mark << 16 |
//! kind << 8 | 0xff`, where `len` counts the kind's own elements.
//!
//! Every `unsafe` block here relies on one fact: a view is made only from a value whose tag and
//! header were checked, and is not kept across a collection, so it points at a whole, live object.

use super::value::{CLOSURE, HEADER, OBJECT, PAIR};
use super::{Heap, Ref, Value};
use std::mem::replace;
use std::slice;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Kind {
    Vector,
    /// Zero, two or more values on their way to one continuation.
    Values,
    /// Its `RecordType`, then its fields.
    Record,
    /// Its name (a symbol), then its field names (a list of symbols).
    RecordType,
    /// An assigned variable.
    Cell,
    Parameter,
    /// An error object: see `fault::Condition`.
    Condition,
    /// A hash table.
    Table,
    /// A numerator and a denominator above one, in lowest terms.
    Ratio,
    /// A real part and an imaginary part.
    Complex,
    /// The closures of a `case-lambda`.
    Cases,
    /// The library's own bookkeeping.
    Internal,
    // The VM's own, each of which is declared by `record!`.
    Aside,
    Barrier,
    Bid,
    Choice,
    Decision,
    Domain,
    Dynamic,
    Entry,
    Gate,
    Journey,
    Parameters,
    Piece,
    Prompt,
    Propagator,
    Queue,
    Step,
    StoredSearch,
    Task,
    Term,
    TrailEntry,
    Unknown,
    Wind,
    /// The address of its procedure's code, then its free variables.
    Closure,
    /// Captured frames: see `stack`.
    Segment,
    String,
    Bytes,
    /// A float that `Value::small_float` cannot hold.
    Float,
    /// The magnitude of an integer above the fixnums, in words, least significant first.
    PositiveBignum,
    NegativeBignum,
    /// An index into the heap's table of Rust objects.
    External,
}

impl Kind {
    pub(super) fn holds_values(self) -> bool {
        self as u8 <= Kind::Closure as u8
    }

    /// The words that `len` elements take, with the header.
    #[inline(always)]
    pub(super) fn words(self, len: usize) -> usize {
        1 + match self {
            Kind::String => len.div_ceil(2),
            Kind::Bytes => len.div_ceil(8),
            _ => len,
        }
    }

    #[inline(always)]
    pub(super) fn header(self, len: usize) -> Value {
        Value((len as u64) << 24 | (self as u64) << 8 | HEADER)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pair(pub(super) *mut Value);

/// An object whose elements are values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Object(pub(super) *mut Value);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Closure(pub(super) *mut Value);

/// A mutable string: one `char` an element, so that indexing takes constant time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Str(pub(super) Object);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bytes(pub(super) Object);

impl Value {
    #[inline(always)]
    fn untag(self, tag: u64) -> Option<*mut Value> {
        let address = self.0.wrapping_sub(tag);
        (address & 7 == 0).then_some(address as *mut Value)
    }

    #[inline(always)]
    pub fn as_pair(self) -> Option<Pair> {
        self.untag(PAIR).map(Pair)
    }

    #[inline(always)]
    pub fn is_pair(self) -> bool {
        self.as_pair().is_some()
    }

    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        self.untag(CLOSURE).map(Closure)
    }

    /// The kind of an object with a header, other than a closure.
    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        self.untag(OBJECT).map(|address| Object(address).kind())
    }

    #[inline(always)]
    pub(super) fn with_kind(self, kind: Kind) -> Option<Object> {
        self.untag(OBJECT).map(Object).filter(|object| object.kind() == kind)
    }

    /// This value as an object of `kind`, which must be a kind that holds values.
    #[inline(always)]
    pub fn as_object(self, kind: Kind) -> Option<Object> {
        assert!(kind.holds_values());
        self.with_kind(kind)
    }

    /// This value as an object. Panics unless it is of a kind that holds values.
    #[inline(always)]
    pub fn object(self) -> Object {
        let object = self.untag(OBJECT).map(Object).filter(|it| it.kind().holds_values());
        object.expect("it is an object that holds values")
    }

    /// # Safety
    /// It is an object of a kind that holds values.
    #[inline(always)]
    pub unsafe fn assume_object(self) -> Object {
        debug_assert!(self.kind().is_some_and(Kind::holds_values));
        Object(self.0.wrapping_sub(OBJECT) as *mut Value)
    }

    /// # Safety
    /// It is a closure.
    #[inline(always)]
    pub unsafe fn assume_closure(self) -> Closure {
        debug_assert!(self.as_closure().is_some());
        Closure(self.0.wrapping_sub(CLOSURE) as *mut Value)
    }

    #[inline(always)]
    pub fn as_vector(self) -> Option<Object> {
        self.with_kind(Kind::Vector)
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<Str> {
        self.with_kind(Kind::String).map(Str)
    }

    #[inline(always)]
    pub fn as_bytes(self) -> Option<Bytes> {
        self.with_kind(Kind::Bytes).map(Bytes)
    }

    /// The count of elements, if this is an object of `kind`.
    #[inline(always)]
    pub fn len_of(self, kind: Kind) -> Option<usize> {
        self.with_kind(kind).map(Object::len)
    }

    /// Any float, immediate or not.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        self.as_small_float()
            .or_else(|| self.with_kind(Kind::Float).map(|boxed| f64::from_bits(boxed.get(0).0)))
    }

    /// Whether a bignum is negative, and its magnitude.
    pub fn as_bignum<'a>(self) -> Option<(bool, &'a [u64])> {
        let object = Object(self.untag(OBJECT)?);
        let negative = object.kind() == Kind::NegativeBignum;
        (negative || object.kind() == Kind::PositiveBignum).then(|| {
            // SAFETY: `len` words were written when the bignum was made, and never change.
            (negative, unsafe { slice::from_raw_parts(object.slot(0).cast(), object.len()) })
        })
    }

    /// Puts `new` at `index` in a pair, a string, a bytevector or an object of values, and returns
    /// what was there. Panics unless that place exists and can hold `new`.
    pub fn swap_element(self, heap: &mut Heap, index: usize, new: Value) -> Value {
        if let Some(pair) = self.as_pair() {
            let old = if index == 0 { pair.car() } else { pair.cdr() };
            if index == 0 {
                pair.set_car(heap, new)
            } else {
                pair.set_cdr(heap, new)
            }
            old
        } else if let Some(string) = self.as_string() {
            replace(&mut string.chars_mut()[index], new.as_char().expect("a character")).into()
        } else if let Some(bytes) = self.as_bytes() {
            usize::from(replace(&mut bytes.bytes_mut()[index], new.as_index() as u8)).into()
        } else {
            let object = self.object();
            let old = object.get(index);
            object.set(heap, index, new);
            old
        }
    }

    /// Its fields if it is of this `kind`, as several values or clauses are, or else just itself.
    #[inline]
    pub fn unpack(&self, kind: Kind) -> &[Value] {
        self.as_object(kind).map_or(std::slice::from_ref(self), |it| it.as_slice())
    }
}

impl Pair {
    #[inline(always)]
    pub fn car(self) -> Value {
        // SAFETY: a live pair has two words.
        unsafe { self.0.read() }
    }

    #[inline(always)]
    pub fn cdr(self) -> Value {
        // SAFETY: a live pair has two words.
        unsafe { self.0.add(1).read() }
    }

    #[inline(always)]
    pub fn set_car(self, heap: &mut Heap, value: Value) {
        heap.store(self.0, value);
    }

    #[inline(always)]
    pub fn set_cdr(self, heap: &mut Heap, value: Value) {
        heap.store(self.0.wrapping_add(1), value);
    }
}

impl Object {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: `Kind::header` put a `Kind` in the header's second byte.
        unsafe {
            self.0.cast::<Kind>().add(if cfg!(target_endian = "little") { 1 } else { 6 }).read()
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: a live object has a header.
        unsafe { (self.0.read().0 >> 24) as usize }
    }

    #[inline(always)]
    pub(super) fn slot(self, index: usize) -> *mut Value {
        self.0.wrapping_add(1 + index)
    }

    #[inline(always)]
    fn elements<'a, T>(self) -> &'a mut [T] {
        // SAFETY: each caller names the element type of its kind, of which `len` were written when
        // the object was made. Callers do not hold two views of one object while they write.
        unsafe { slice::from_raw_parts_mut(self.slot(0).cast(), self.len()) }
    }

    /// The elements. Do not keep the slice across a `set` on the same object.
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [Value] {
        // SAFETY: `len` values were written when the object was made.
        unsafe { slice::from_raw_parts(self.slot(0), self.len()) }
    }

    /// Panics if `index` is out of range.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.as_slice()[index]
    }

    /// Panics if `index` is out of range.
    #[inline(always)]
    pub fn set(self, heap: &mut Heap, index: usize, value: Value) {
        assert!(index < self.len());
        heap.store(self.slot(index), value);
    }

    /// `get`, with no check but in test builds.
    ///
    /// # Safety
    /// `index` is in range.
    #[inline(always)]
    pub unsafe fn field(self, index: usize) -> Value {
        debug_assert!(index < self.len());
        // SAFETY: the caller's promise.
        unsafe { self.slot(index).read() }
    }

    /// `set`, likewise.
    ///
    /// # Safety
    /// `index` is in range.
    #[inline(always)]
    pub unsafe fn set_field(self, heap: &mut Heap, index: usize, value: Value) {
        debug_assert!(index < self.len());
        heap.store(self.slot(index), value);
    }
}

impl Closure {
    /// The address that `Heap::closure` was given.
    #[inline(always)]
    pub fn code<T>(self) -> Ref<T> {
        // SAFETY: every closure has that field.
        Ref::from_address(unsafe { Object(self.0).field(0) }.0)
    }

    /// Panics if `index` is out of range.
    #[inline(always)]
    pub fn free(self, index: usize) -> Value {
        Object(self.0).get(1 + index)
    }

    /// # Safety
    /// `index` is in range.
    #[inline(always)]
    pub unsafe fn assume_free(self, index: usize) -> Value {
        // SAFETY: the caller's promise.
        unsafe { Object(self.0).field(1 + index) }
    }

    pub fn free_count(self) -> usize {
        Object(self.0).len() - 1
    }

    /// Panics if `index` is out of range.
    #[inline(always)]
    pub fn set_free(self, heap: &mut Heap, index: usize, value: Value) {
        Object(self.0).set(heap, 1 + index, value);
    }
}

impl Str {
    #[inline(always)]
    pub fn chars<'a>(self) -> &'a [char] {
        // SAFETY: `len` chars were written when the string was made.
        unsafe { slice::from_raw_parts(self.0.slot(0).cast(), self.0.len()) }
    }

    /// No other slice of this string may be in use meanwhile.
    #[inline(always)]
    pub fn chars_mut<'a>(self) -> &'a mut [char] {
        self.0.elements()
    }

    pub fn text(self) -> String {
        self.chars().iter().collect()
    }
}

impl Bytes {
    #[inline(always)]
    pub fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: `len` bytes were written when the bytevector was made.
        unsafe { slice::from_raw_parts(self.0.slot(0).cast(), self.0.len()) }
    }

    /// No other slice of this bytevector may be in use meanwhile.
    #[inline(always)]
    pub fn bytes_mut<'a>(self) -> &'a mut [u8] {
        self.0.elements()
    }
}

macro_rules! tagged {
    ($($view:ident $it:ident => $address:expr, $tag:ident;)*) => {$(
        impl From<$view> for Value {
            #[inline(always)]
            fn from($it: $view) -> Value {
                Value($address as u64 + $tag)
            }
        }
    )*};
}

tagged! {
    Pair pair => pair.0, PAIR;
    Object object => object.0, OBJECT;
    Closure closure => closure.0, CLOSURE;
    Str string => string.0.0, OBJECT;
    Bytes bytes => bytes.0.0, OBJECT;
}
