//! The core of SRFI 151, which sees an integer as an endless row of two's complement bits.

use super::numbers::{ExactInteger, Operation, reduce};
use crate::fault::{Fault, Result};
use crate::heap::{Heap, Value};
use crate::number::{self, ZERO};
use crate::vm::{Argument, AtMost, List, builtins};
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use std::ops::{BitAnd, BitOr, BitXor};

const ALL_ONES: Value = Value::fixnum(-1);

fn big(heap: &mut Heap, n: Value) -> Result<IBig> {
    let big = number::to_integer(n).ok_or_else(|| Fault::wrong_type(ExactInteger::EXPECTED, n))?;
    heap.tick(number::bit_len(n) / 64)?;
    Ok(big)
}

#[inline(always)]
fn logical(small: fn(i64, i64) -> i64, large: fn(IBig, IBig) -> IBig) -> impl Operation {
    move |heap: &mut Heap, a, b| match number::fixnums(a, b) {
        Some((m, n)) => Ok(Value::fixnum(small(m, n))),
        None => on_big(heap, a, b, large),
    }
}

#[inline(never)]
fn on_big(heap: &mut Heap, a: Value, b: Value, operation: fn(IBig, IBig) -> IBig) -> Result<Value> {
    let result = operation(big(heap, a)?, big(heap, b)?);
    number::integer(heap, result)
}

/// The bits of `n` that differ from its sign.
fn significant_bits(heap: &mut Heap, n: ExactInteger) -> Result<UBig> {
    let bits = big(heap, n.0)?;
    Ok(if number::is_negative(n.0) { !bits } else { bits }.unsigned_abs())
}

builtins! {
    library = "(srfi 151)";

    /// Flips every bit of `n`.
    "bitwise-not" => fn bitwise_not(vm, n: ExactInteger) {
        number::sub(&mut vm.heap, ALL_ONES, n.0)
    }

    /// Returns the bits that are set in all of the integers.
    "bitwise-and" => fn bitwise_and(vm, n: &[Value]) {
        reduce::<ExactInteger>(vm, logical(i64::bitand, IBig::bitand), ALL_ONES, n)
    }

    /// Returns the bits that are set in any of the integers.
    "bitwise-ior" => fn bitwise_ior(vm, n: &[Value]) {
        reduce::<ExactInteger>(vm, logical(i64::bitor, IBig::bitor), ZERO, n)
    }

    /// Returns the bits that are set in an odd number of the integers.
    "bitwise-xor" => fn bitwise_xor(vm, n: &[Value]) {
        reduce::<ExactInteger>(vm, logical(i64::bitxor, IBig::bitxor), ZERO, n)
    }

    /// Returns the bits that are clear in an even number of the integers.
    "bitwise-eqv" => fn bitwise_eqv(vm, n: &[Value]) {
        reduce::<ExactInteger>(vm, logical(|a, b| !(a ^ b), |a, b| !(a ^ b)), ALL_ONES, n)
    }

    /// Shifts `n` left by `count` bits, or right if `count` is negative.
    "arithmetic-shift" => fn arithmetic_shift(vm, n: ExactInteger, count: ExactInteger) {
        let heap = &mut vm.heap;
        let distance = count.0.as_fixnum().unwrap_or(Value::FIXNUM_MAX).unsigned_abs();
        let distance = distance.min(usize::MAX as u64 / 2) as usize;
        match (n.0.as_fixnum(), number::is_negative(count.0)) {
            (Some(0), _) => Ok(ZERO),
            (Some(n), true) => Ok(Value::fixnum(n >> distance.min(63))),
            (Some(small), false) if number::bit_len(n.0) + distance < 64 => {
                number::from_i64(heap, small << distance)
            }
            (None, true) => big(heap, n.0).and_then(|n| number::integer(heap, n >> distance)),
            (_, false) => {
                number::check_size(number::bit_len(n.0) + distance)?;
                big(heap, n.0).and_then(|n| number::integer(heap, n << distance))
            }
        }
    }

    /// Counts the set bits of `n`, or the clear ones if it is negative.
    "bit-count" => fn bit_count(vm, n: ExactInteger) {
        Ok(significant_bits(&mut vm.heap, n)?.count_ones().into())
    }

    /// Returns how many bits `n` needs, besides its sign.
    "integer-length" => fn integer_length(vm, n: ExactInteger) {
        Ok(significant_bits(&mut vm.heap, n)?.bit_len().into())
    }

    /// Returns whether the bit at `index` is set in `n`. The lowest bit has index 0.
    "bit-set?" => fn is_bit_set(vm, index: AtMost, n: ExactInteger) {
        let AtMost(index) = index;
        let word = match (n.0.as_fixnum(), n.0.as_bignum()) {
            (Some(n), _) => (n >> index.min(63)) as u64,
            (_, Some((false, words))) => words.get(index / 64).map_or(0, |word| word >> (index % 64)),
            _ => (!significant_bits(&mut vm.heap, n)?.bit(index)).into(),
        };
        Ok((word & 1 == 1).into())
    }

    /// Returns the index of the lowest set bit of `n`, or -1 if `n` is 0.
    "first-set-bit" => fn first_set_bit(vm, n: ExactInteger) {
        Ok(big(&mut vm.heap, n.0)?.trailing_zeros().map_or(Value::fixnum(-1), Value::from))
    }

    /// Returns the integer whose bits, lowest first, are the booleans in `list`.
    "list->bits" => fn list_to_bits(vm, list: List) {
        vm.heap.tick(list.len)?;
        let mut bits = UBig::ZERO;
        for (index, _) in list.head.items().enumerate().filter(|(_, bit)| bit.is_true()) {
            bits.set_bit(index);
        }
        number::integer(&mut vm.heap, bits.into())
    }
}
