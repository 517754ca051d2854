//! The numeric tower: integers, ratios, floats and complex numbers.
//!
//! Invariant: a number has one representation. An integer that fits a fixnum is one; a ratio is in
//! lowest terms, with a denominator above one; the parts of a complex number are both exact, with
//! an imaginary part other than zero, or both floats.

mod arithmetic;
mod complex;
mod convert;
mod elementary;
mod format;
mod integer;
mod limbs;
mod parse;
mod power;
mod random;
#[cfg(test)]
mod tests;
mod words;

pub use arithmetic::{add, compare, div, equals, mul, negate, sub};
pub use convert::{Rounding, exact, inexact, round, to_f64};
pub use elementary::{Elementary, angle, atan2, log, magnitude, polar};
pub use format::{format, to_string};
pub use integer::{
    bit_len, check_size, floor_quotient, from_i64, gcd, integer, integer_sqrt, is_odd, lcm, modulo,
    quotient, remainder, to_integer,
};
pub use limbs::unsigned;
pub use parse::{from_chars, looks_like_number, parse};
pub use power::{expt, sqrt};
pub use random::Random;

use crate::fault::{Fault, Result};
use crate::heap::{Heap, Kind, Value};
use std::hash::BuildHasher;

pub const ZERO: Value = Value::fixnum(0);
pub const ONE: Value = Value::fixnum(1);
const TWO: Value = Value::fixnum(2);

/// An operation works at the higher of its operands' levels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Integer,
    Ratio,
    Float,
    Complex,
}

impl Level {
    #[inline(always)]
    fn of(value: Value) -> Option<Level> {
        if value.is_fixnum() {
            return Some(Level::Integer);
        }
        if value.as_small_float().is_some() {
            return Some(Level::Float);
        }
        match value.kind()? {
            Kind::PositiveBignum | Kind::NegativeBignum => Some(Level::Integer),
            Kind::Ratio => Some(Level::Ratio),
            Kind::Float => Some(Level::Float),
            Kind::Complex => Some(Level::Complex),
            _ => None,
        }
    }

    #[inline(always)]
    fn check(value: Value) -> Result<Level> {
        Level::of(value).ok_or_else(|| Fault::wrong_type("a number", value))
    }

    #[inline(always)]
    fn common(a: Value, b: Value) -> Result<Level> {
        Ok(Level::check(a)?.max(Level::check(b)?))
    }
}

#[inline]
pub fn is_number(value: Value) -> bool {
    Level::of(value).is_some()
}

#[inline]
pub fn is_real(value: Value) -> bool {
    Level::of(value).is_some_and(|level| level != Level::Complex)
}

pub fn is_rational(value: Value) -> bool {
    value.as_float().map_or_else(|| is_real(value), f64::is_finite)
}

#[inline]
pub fn is_integer(value: Value) -> bool {
    is_exact_integer(value) || value.as_float().is_some_and(|x| x.fract() == 0.0)
}

#[inline]
pub fn is_exact_integer(value: Value) -> bool {
    Level::of(value) == Some(Level::Integer)
}

/// Whether `value` is an exact number.
#[inline]
pub fn is_exact(value: Value) -> bool {
    matches!(Level::of(parts(value).0), Some(Level::Integer | Level::Ratio))
}

/// Whether a real number is below zero.
#[inline]
pub fn is_negative(real: Value) -> bool {
    let top = fraction(real).0;
    match (top.as_fixnum(), top.as_float()) {
        (Some(n), _) => n < 0,
        (_, Some(x)) => x < 0.0,
        _ => top.kind() == Some(Kind::NegativeBignum),
    }
}

#[inline(always)]
pub fn fixnums(a: Value, b: Value) -> Option<(i64, i64)> {
    a.as_fixnum().zip(b.as_fixnum())
}

#[inline(always)]
fn halves(value: Value, kind: Kind) -> Option<(Value, Value)> {
    value.as_object(kind).map(|object| (object.get(0), object.get(1)))
}

/// The numerator and denominator of an exact rational.
#[inline]
pub fn fraction(rational: Value) -> (Value, Value) {
    halves(rational, Kind::Ratio).unwrap_or((rational, ONE))
}

/// The real and imaginary parts of a number.
#[inline]
pub fn parts(number: Value) -> (Value, Value) {
    halves(number, Kind::Complex).unwrap_or((number, ZERO))
}

/// `top` and `bottom` have no common factor, and `bottom` is positive.
fn ratio(heap: &mut Heap, top: Value, bottom: Value) -> Value {
    if bottom == ONE { top } else { heap.tuple(Kind::Ratio, [top, bottom]).into() }
}

/// The number with these parts, which are real.
pub fn rectangular(heap: &mut Heap, re: Value, im: Value) -> Value {
    match (im, is_exact(re) == is_exact(im)) {
        (ZERO, _) => re,
        (_, true) => heap.tuple(Kind::Complex, [re, im]).into(),
        (_, false) => {
            let floats = [re, im].map(|part| inexact(heap, part));
            heap.tuple(Kind::Complex, floats).into()
        }
    }
}

#[cold]
fn division_by_zero() -> Fault {
    Fault::new("division by zero")
}

/// `eqv?` on any two values.
#[inline]
pub fn eqv(a: Value, b: Value) -> bool {
    a == b || a.is_pointer() && Level::of(a).is_some_and(|level| same_number(level, a, b))
}

fn same_number(level: Level, a: Value, b: Value) -> bool {
    let same = |(a, b), (c, d)| eqv(a, c) && eqv(b, d);
    match level {
        Level::Integer => a.as_bignum() == b.as_bignum(),
        Level::Ratio => same(fraction(a), fraction(b)),
        Level::Float => a.as_float().map(f64::to_bits) == b.as_float().map(f64::to_bits),
        Level::Complex => same(parts(a), parts(b)),
    }
}

/// A hash on which numbers that are `eqv` agree.
pub fn hash(number: Value) -> u64 {
    let hasher = rustc_hash::FxBuildHasher;
    if let Some(bignum) = number.as_bignum() {
        hasher.hash_one(bignum)
    } else if let Some((a, b)) = halves(number, Kind::Ratio).or(halves(number, Kind::Complex)) {
        hasher.hash_one((hash(a), hash(b)))
    } else {
        hasher.hash_one(number.as_float().map_or(number.bits(), f64::to_bits))
    }
}
