//! Exact integers: the border between fixnums and bignums, the size limit, and division.

use super::limbs::{unsigned, words_of};
use super::{
    ONE, ZERO, division_by_zero, exact, fixnums, inexact, is_exact_integer, is_integer, magnitude,
};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Value};
use dashu_int::ops::{DivRem, Gcd, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, Sign};

/// One operation on bignums cannot be interrupted, so these keep it to a few seconds.
const MAX_BITS: usize = 1 << 24;
/// For the smaller of two integers, since the time to find their common divisor is quadratic.
const MAX_GCD_BITS: usize = 3_400_000;

#[cold]
fn too_large(subject: &str, bits: usize) -> Fault {
    let digits = bits as f64 * std::f64::consts::LOG10_2 / 1e6;
    let message = format!("the limit on {subject} is {bits} bits ({digits:.1} million digits)");
    Fault::of(Cause::TooLarge, format!("the number is too large: {message}"))
}

/// Refuses a result that will have at least `bits` bits.
pub fn check_size(bits: usize) -> Result<()> {
    if bits > MAX_BITS { Err(too_large("the size of an integer", MAX_BITS)) } else { Ok(()) }
}

#[inline(always)]
pub fn from_i64(heap: &mut Heap, n: i64) -> Result<Value> {
    Value::try_fixnum(n).map_or_else(|| from_words(heap, n < 0, &[n.unsigned_abs()]), Ok)
}

#[inline]
pub fn integer(heap: &mut Heap, n: IBig) -> Result<Value> {
    let (sign, limbs) = n.as_sign_words();
    from_words(heap, sign == Sign::Negative, &words_of(limbs))
}

pub(super) fn from_words(heap: &mut Heap, negative: bool, words: &[u64]) -> Result<Value> {
    let words = &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)];
    match *words {
        [] => Ok(ZERO),
        [word] if word <= Value::FIXNUM_MAX as u64 + u64::from(negative) => {
            Ok(Value::fixnum(if negative { -(word as i64) } else { word as i64 }))
        }
        _ => {
            check_size(words.len() * 64)?;
            heap.tick(words.len())?;
            heap.fit(words.len() * 8)?;
            Ok(heap.bignum(negative, words)?)
        }
    }
}

pub fn to_integer(value: Value) -> Option<IBig> {
    is_exact_integer(value).then(|| big(value))
}

/// `n` must be an exact integer.
#[inline]
pub(super) fn big(n: Value) -> IBig {
    let Some((negative, words)) = n.as_bignum() else { return n.assume_fixnum().into() };
    IBig::from_parts(Sign::from(negative), unsigned(words))
}

/// The bits in the magnitude of an exact integer.
#[inline]
pub fn bit_len(n: Value) -> usize {
    let (below, top) = match n.as_bignum() {
        Some((_, [below @ .., top])) => (below.len(), *top),
        _ => (0, n.assume_fixnum().unsigned_abs()),
    };
    64 * below + (64 - top.leading_zeros() as usize)
}

/// Accounts for the time to multiply numbers of these sizes, which is nearly linear for long ones.
pub(super) fn tick_product(heap: &mut Heap, bits: usize, other_bits: usize) -> Result<()> {
    let (short, long) = (bits.min(other_bits) / 64, bits.max(other_bits) / 64);
    Ok(heap.tick(long * short.min(256) / 2)?)
}

/// The exact integer that equals `value`, which may be a float.
#[inline]
fn integral(heap: &mut Heap, value: Value) -> Result<Value> {
    if is_integer(value) { exact(heap, value) } else { Err(Fault::wrong_type("an integer", value)) }
}

/// Extends an operation on exact integers to the floats that are whole.
fn on_integers(
    heap: &mut Heap,
    a: Value,
    b: Value,
    operation: &dyn Fn(&mut Heap, Value, Value) -> Result<Value>,
) -> Result<Value> {
    let (m, n) = (integral(heap, a)?, integral(heap, b)?);
    let result = operation(heap, m, n)?;
    Ok(if (m, n) == (a, b) { result } else { inexact(heap, result) })
}

#[inline]
pub fn is_odd(heap: &mut Heap, value: Value) -> Result<bool> {
    let n = integral(heap, value)?;
    Ok(n.as_bignum().map_or(n.assume_fixnum() as u64, |(_, words)| words[0]) & 1 == 1)
}

#[inline(always)]
fn divide(
    heap: &mut Heap,
    (a, b): (Value, Value),
    small: impl Fn(i64, i64) -> i64,
    large: fn(IBig, IBig) -> IBig,
) -> Result<Value> {
    if let Some((m, n)) = fixnums(a, b)
        && n != 0
    {
        return from_i64(heap, small(m, n));
    }
    divide_large(heap, a, b, large)
}

#[inline(never)]
fn divide_large(
    heap: &mut Heap,
    a: Value,
    b: Value,
    large: fn(IBig, IBig) -> IBig,
) -> Result<Value> {
    on_integers(heap, a, b, &|heap, a, b| {
        if b == ZERO {
            return Err(division_by_zero());
        }
        tick_product(heap, bit_len(a).saturating_sub(bit_len(b)), bit_len(b) + 128)?;
        integer(heap, large(big(a), big(b)))
    })
}

pub fn quotient(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    if b == ONE && is_exact_integer(a) {
        return Ok(a);
    }
    divide(heap, (a, b), |m, n| m / n, |m, n| m / n)
}

pub fn remainder(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    divide(heap, (a, b), |m, n| m % n, |m, n| m % n)
}

/// Whether a truncated division by `n` that left `rest` rounded up.
fn rounded_up<T: Ord + Default>(rest: &T, n: &T) -> bool {
    let zero = T::default();
    *rest != zero && (*rest < zero) != (*n < zero)
}

pub fn floor_quotient(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    let small = |m: i64, n: i64| m / n - i64::from(rounded_up(&(m % n), &n));
    divide(heap, (a, b), small, |m, n| {
        let (whole, rest) = m.div_rem(&n);
        whole - u8::from(rounded_up(&rest, &n))
    })
}

pub fn modulo(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    fn floored<T: Ord + Default + std::ops::Add<Output = T>>(rest: T, n: T) -> T {
        if rounded_up(&rest, &n) { rest + n } else { rest }
    }
    divide(heap, (a, b), |m, n| floored(m % n, n), |m, n| floored(m % &n, n))
}

pub fn gcd(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    on_integers(heap, a, b, &|heap, a, b| match (a, b) {
        (ZERO, other) | (other, ZERO) => magnitude(heap, other),
        (ONE, _) | (_, ONE) => Ok(ONE),
        _ if let Some((m, n)) = fixnums(a, b) => {
            from_i64(heap, m.unsigned_abs().gcd(n.unsigned_abs()) as i64)
        }
        _ => {
            let shorter = bit_len(a).min(bit_len(b));
            if shorter > MAX_GCD_BITS {
                return Err(too_large("a fraction or common divisor", MAX_GCD_BITS));
            }
            heap.tick((shorter / 64 + 1).saturating_mul(bit_len(a).max(bit_len(b)) / 64))?;
            integer(heap, big(a).gcd(big(b)).into())
        }
    })
}

pub fn lcm(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    on_integers(heap, a, b, &|heap, a, b| {
        if a == ZERO {
            return Ok(ZERO);
        }
        let common = gcd(heap, a, b)?;
        let rest = quotient(heap, a, common)?;
        let multiple = super::mul(heap, rest, b)?;
        magnitude(heap, multiple)
    })
}

/// The whole part of the square root of an exact integer, zero or more, and what is left over.
pub fn integer_sqrt(heap: &mut Heap, n: Value) -> Result<[Value; 2]> {
    if let Some(n) = n.as_fixnum() {
        let root = n.isqrt();
        return Ok([root, n - root * root].map(Value::fixnum));
    }
    tick_product(heap, bit_len(n), bit_len(n))?;
    let (root, rest) = big(n).unsigned_abs().sqrt_rem();
    Ok([integer(heap, root.into())?, integer(heap, rest.into())?])
}
