//! A Scheme value: one 64-bit word.
//!
//! ```text
//! ......00  fixnum, 62 bits            .....001  pair
//! ......10  float, self-tagged         .....011  object with a header
//! .....111  immediate (see low byte)   .....101  closure
//! ```
//!
//! A value that points into the heap is valid until the next collection. Only the VM collects, so
//! a builtin may hold values freely; whatever outlives a builtin holds a [`Root`](super::Root).

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Value(pub(super) u64);

pub(super) const PAIR: u64 = 0b001;
pub(super) const OBJECT: u64 = 0b011;
pub(super) const CLOSURE: u64 = 0b101;
const FLOAT: u64 = 0b10;

const CONSTANT: u64 = 0x07;
const CHAR: u64 = 0x0f;
const SYMBOL: u64 = 0x17;
const NATIVE: u64 = 0x1f;
pub(super) const FORWARDED: u64 = 0xf7;
pub(super) const HEADER: u64 = 0xff;

/// The immediates that an instruction can test for.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Tag {
    Char = CHAR as u8,
    Symbol = SYMBOL as u8,
    Native = NATIVE as u8,
}

/// Adding this and rotating leaves the float tag on zeros, infinities, NaN and all magnitudes from
/// 2^-127 to 2^129 (Melançon, Feeley and Serrano, "Float Self-Tagging").
const FLOAT_BIAS: u64 = (1 + 2 * FLOAT) << 59;

impl Value {
    pub const FALSE: Value = Value::immediate(CONSTANT, 0);
    pub const TRUE: Value = Value::immediate(CONSTANT, 1);
    pub const NIL: Value = Value::immediate(CONSTANT, 2);
    pub const UNSPECIFIED: Value = Value::immediate(CONSTANT, 3);
    pub const EOF: Value = Value::immediate(CONSTANT, 4);
    /// What a variable holds before its definition, and a missing entry. Scripts never see it.
    pub const ABSENT: Value = Value::immediate(CONSTANT, 5);

    pub const FIXNUM_MAX: i64 = (1 << 61) - 1;
    pub const FIXNUM_MIN: i64 = -(1 << 61);

    const fn immediate(tag: u64, payload: u64) -> Value {
        Value(payload << 8 | tag)
    }

    #[inline(always)]
    fn payload(self, tag: u64) -> Option<u64> {
        (self.0 & 0xff == tag).then_some(self.0 >> 8)
    }

    #[inline(always)]
    pub fn has_tag(self, tag: Tag) -> bool {
        self.payload(tag as u64).is_some()
    }

    /// The word itself. For a pointer it changes at each collection: see `Heap::identity`.
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn is_pointer(self) -> bool {
        self.0 & 1 == 1 && self.0 & 7 != 7
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        self != Value::FALSE
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Value::NIL
    }

    pub fn as_bool(self) -> Option<bool> {
        (self == Value::TRUE || self == Value::FALSE).then_some(self.is_true())
    }

    /// `n` must lie between `FIXNUM_MIN` and `FIXNUM_MAX`.
    #[inline(always)]
    pub const fn fixnum(n: i64) -> Value {
        debug_assert!(Value::FIXNUM_MIN <= n && n <= Value::FIXNUM_MAX);
        Value((n << 2) as u64)
    }

    #[inline(always)]
    pub fn try_fixnum(n: i64) -> Option<Value> {
        n.checked_mul(4).map(|word| Value(word as u64))
    }

    #[inline(always)]
    pub fn is_fixnum(self) -> bool {
        self.0 & 3 == 0
    }

    #[inline(always)]
    pub fn as_fixnum(self) -> Option<i64> {
        self.is_fixnum().then_some(self.assume_fixnum())
    }

    /// The number in a field that only ever holds fixnums.
    #[inline(always)]
    pub fn assume_fixnum(self) -> i64 {
        self.0 as i64 >> 2
    }

    /// A fixnum that is zero or more as itself, and anything else as a number above any length.
    #[inline(always)]
    pub fn as_index(self) -> usize {
        usize::try_from(self.0.rotate_right(2)).unwrap_or(usize::MAX)
    }

    /// One more than a fixnum that is not the largest.
    #[inline(always)]
    pub fn successor(self) -> Value {
        Value(self.0.wrapping_add(4))
    }

    /// `<` on two fixnums.
    #[inline(always)]
    pub fn is_before(self, other: Value) -> bool {
        (self.0 as i64) < other.0 as i64
    }

    /// The magnitude of a fixnum or an immediate float, if that is one too.
    #[inline(always)]
    pub fn small_abs(self) -> Option<Value> {
        match self.as_small_float() {
            Some(x) => Value::small_float(x.abs()).filter(|_| !x.is_nan()),
            None if self.is_fixnum() => (self.0 as i64).checked_abs().map(Value::from_scaled),
            None => None,
        }
    }

    /// How they compare, if both are characters.
    #[inline(always)]
    pub fn char_order(a: Value, b: Value) -> Option<std::cmp::Ordering> {
        (a.is_char() && b.is_char()).then(|| a.0.cmp(&b.0))
    }

    /// Both fixnums, still scaled by four: they add, subtract and compare as they are.
    #[inline(always)]
    pub fn scaled_fixnums(a: Value, b: Value) -> Option<(i64, i64)> {
        ((a.0 | b.0) & 3 == 0).then_some((a.0 as i64, b.0 as i64))
    }

    /// The inverse of `scaled_fixnums`: `scaled` must be a multiple of four.
    #[inline(always)]
    pub fn from_scaled(scaled: i64) -> Value {
        debug_assert!(scaled & 3 == 0);
        Value(scaled as u64)
    }

    /// `x` as an immediate, if it is one of the common floats. `Heap::float` takes them all.
    #[inline(always)]
    pub fn small_float(x: f64) -> Option<Value> {
        let word = x.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(4);
        (word.wrapping_sub(FLOAT) & 3 == 0).then_some(Value(word))
    }

    #[inline(always)]
    pub fn as_small_float(self) -> Option<f64> {
        (self.0 & 3 == FLOAT)
            .then_some(f64::from_bits(self.0.rotate_right(4).wrapping_sub(FLOAT_BIAS)))
    }

    #[inline(always)]
    pub fn small_floats(a: Value, b: Value) -> Option<(f64, f64)> {
        let float = |it: Value| f64::from_bits(it.0.rotate_right(4).wrapping_sub(FLOAT_BIAS));
        (a.0.wrapping_sub(FLOAT) & 3 == 0 && b.0.wrapping_sub(FLOAT) & 3 == 0)
            .then(|| (float(a), float(b)))
    }

    #[inline(always)]
    pub fn is_char(self) -> bool {
        self.has_tag(Tag::Char)
    }

    #[inline(always)]
    pub fn as_char(self) -> Option<char> {
        char::from_u32(self.payload(CHAR)? as u32)
    }

    pub(super) fn symbol(index: usize) -> Value {
        Value::immediate(SYMBOL, index as u64)
    }

    #[inline(always)]
    pub(super) fn symbol_index(self) -> Option<usize> {
        self.payload(SYMBOL).map(|index| index as usize)
    }

    #[inline(always)]
    pub fn is_symbol(self) -> bool {
        self.has_tag(Tag::Symbol)
    }

    /// The builtin at `index` in the table of declarations.
    pub fn native(index: usize) -> Value {
        Value::immediate(NATIVE, index as u64)
    }

    #[inline(always)]
    pub fn native_index(self) -> Option<usize> {
        self.payload(NATIVE).map(|index| index as usize)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        Value::immediate(CONSTANT, u64::from(truth))
    }
}

impl From<char> for Value {
    #[inline(always)]
    fn from(c: char) -> Value {
        Value::immediate(CHAR, u64::from(c))
    }
}

/// A length, index or count, which always fits a fixnum.
impl From<usize> for Value {
    #[inline(always)]
    fn from(n: usize) -> Value {
        Value::fixnum(n as i64)
    }
}

impl From<u8> for Value {
    #[inline(always)]
    fn from(byte: u8) -> Value {
        Value::fixnum(i64::from(byte))
    }
}
