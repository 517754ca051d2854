//! Sums, products and order of exact integers, worked on their words where they lie.
//!
//! dashu owns its operands, and for short ones the copies in and out cost more than the arithmetic.

use super::integer::{big, bit_len, check_size, from_words, integer, tick_product};
use crate::fault::Result;
use crate::heap::{Heap, Value};
use dashu_int::Sign;
use std::cmp::Ordering;

/// The most words of a result that is worked out here, on the stack.
const SHORT: usize = 32;

/// Whether an exact integer is negative, and its magnitude, for which a fixnum borrows `spare`.
#[inline(always)]
fn sign_and_words(n: Value, spare: &mut u64) -> (bool, &[u64]) {
    n.as_bignum().unwrap_or_else(|| {
        *spare = n.assume_fixnum().unsigned_abs();
        (n.assume_fixnum() < 0, std::slice::from_ref(spare))
    })
}

fn compare_magnitudes(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

pub fn compare(a: Value, b: Value) -> Ordering {
    match (sign_and_words(a, &mut 0), sign_and_words(b, &mut 0)) {
        ((false, a), (false, b)) => compare_magnitudes(a, b),
        ((true, a), (true, b)) => compare_magnitudes(b, a),
        ((a_negative, _), (b_negative, _)) => b_negative.cmp(&a_negative),
    }
}

/// `a + b` or `a - b`.
pub fn sum(heap: &mut Heap, a: Value, b: Value, sign: Sign) -> Result<Value> {
    let spares = (&mut 0, &mut 0);
    let (mut larger, mut smaller) = (sign_and_words(a, spares.0), sign_and_words(b, spares.1));
    smaller.0 ^= sign == Sign::Negative;
    if compare_magnitudes(larger.1, smaller.1).is_lt() {
        std::mem::swap(&mut larger, &mut smaller);
    }
    let len = larger.1.len();
    if len >= SHORT {
        return integer(heap, big(a) + big(b) * sign);
    }
    let step = if larger.0 == smaller.0 { u64::carrying_add } else { u64::borrowing_sub };
    let (mut result, mut carry) = ([0; SHORT], false);
    for (index, &word) in larger.1.iter().enumerate() {
        (result[index], carry) = step(word, smaller.1.get(index).copied().unwrap_or(0), carry);
    }
    result[len] = carry.into();
    from_words(heap, larger.0, &result[..=len])
}

pub fn product(heap: &mut Heap, a: Value, b: Value) -> Result<Value> {
    let spares = (&mut 0, &mut 0);
    let (mut longer, mut shorter) = (sign_and_words(a, spares.0), sign_and_words(b, spares.1));
    let len = longer.1.len() + shorter.1.len();
    if len > SHORT {
        check_size((bit_len(a) + bit_len(b)).saturating_sub(1))?;
        tick_product(heap, bit_len(a), bit_len(b))?;
        return integer(heap, if a == b { big(a).sqr().into() } else { big(a) * big(b) });
    }
    if longer.1.len() < shorter.1.len() {
        std::mem::swap(&mut longer, &mut shorter);
    }
    let mut result = [0; SHORT];
    for (offset, &factor) in shorter.1.iter().enumerate() {
        let mut carry = 0;
        for (place, &word) in result[offset..].iter_mut().zip(longer.1) {
            (*place, carry) = word.carrying_mul_add(factor, *place, carry);
        }
        result[offset + longer.1.len()] = carry;
    }
    from_words(heap, longer.0 != shorter.0, &result[..len])
}
