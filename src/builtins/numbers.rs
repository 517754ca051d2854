//! Arithmetic, comparison, rounding and conversion.

use crate::fault::Result;
use crate::heap::{Heap, Str, Value};
use crate::number::{self, ONE, Rounding, ZERO};
use crate::vm::{Argument, Vm, arguments, builtins};
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Number(pub Value);

#[derive(Clone, Copy)]
pub struct Real(pub Value);

#[derive(Clone, Copy)]
pub struct Rational(Value);

#[derive(Clone, Copy)]
pub struct Integer;

#[derive(Clone, Copy)]
pub struct ExactInteger(pub Value);

/// An exact integer, zero or more, of any size.
#[derive(Clone, Copy)]
pub struct Natural(pub Value);

#[derive(Clone, Copy)]
pub struct Radix(u32);

arguments! {
    Number, "a number", |_, value| number::is_number(value).then_some(Number(value));
    Real, "a real number", |_, value| number::is_real(value).then_some(Real(value));
    Rational, "a rational number", |_, value| number::is_rational(value).then_some(Rational(value));
    Integer, "an integer", |_, value| number::is_integer(value).then_some(Integer);
    ExactInteger, "an exact integer", |_, value| {
        number::is_exact_integer(value).then_some(ExactInteger(value))
    };
    Natural, "an exact integer, zero or more", |_, value| {
        (number::is_exact_integer(value) && !number::is_negative(value)).then_some(Natural(value))
    };
    Radix, "a radix, from 2 to 36", |_, value| {
        value.as_fixnum().filter(|radix| (2..=36).contains(radix)).map(|radix| Radix(radix as u32))
    };
}

pub trait Operation: Fn(&mut Heap, Value, Value) -> Result<Value> + Copy {}
impl<F: Fn(&mut Heap, Value, Value) -> Result<Value> + Copy> Operation for F {}

/// Past this many operands, the order of work starts to matter.
const FEW: usize = 8;

#[inline(always)]
fn fold(heap: &mut Heap, operation: impl Operation, first: Value, rest: &[Value]) -> Result<Value> {
    rest.iter().try_fold(first, |result, &next| {
        heap.tick(1)?;
        operation(heap, result, next)
    })
}

/// Combines operands of type `T` by an associative operation.
#[inline(always)]
pub fn reduce<T: Argument>(
    vm: &mut Vm,
    operation: impl Operation,
    identity: Value,
    operands: &[Value],
) -> Result<Value> {
    if let &[a, b] = operands
        && Value::scaled_fixnums(a, b).is_some()
    {
        return operation(&mut vm.heap, a, b);
    }
    let Some(&first) = operands.first() else { return Ok(identity) };
    T::check(vm, first)?;
    if operands.len() <= FEW {
        return fold(&mut vm.heap, operation, first, &operands[1..]);
    }
    // Floats round, so they are taken strictly from left to right.
    let exact = operands.iter().take_while(|&&operand| number::is_exact(operand)).count();
    let (front, back) = operands.split_at(exact.max(1));
    let front = reduce_by_halves(&mut vm.heap, &operation, front)?;
    fold(&mut vm.heap, operation, front, back)
}

/// Partial results are not collected until the builtin returns. Halving keeps most of them small.
fn reduce_by_halves(
    heap: &mut Heap,
    operation: &dyn Fn(&mut Heap, Value, Value) -> Result<Value>,
    operands: &[Value],
) -> Result<Value> {
    if operands.len() <= FEW {
        return fold(heap, operation, operands[0], &operands[1..]);
    }
    let (left, right) = operands.split_at(operands.len() / 2);
    let left = reduce_by_halves(heap, operation, left)?;
    let right = reduce_by_halves(heap, operation, right)?;
    operation(heap, left, right)
}

/// Whether `related` holds between all neighbours. It sees every operand, to check its type.
#[inline(always)]
fn chain(
    vm: &mut Vm,
    first: Value,
    rest: &[Value],
    related: impl Fn(&mut Heap, Value, Value) -> Result<bool>,
) -> Result<Value> {
    if let &[second] = rest {
        return Ok(related(&mut vm.heap, first, second)?.into());
    }
    let (mut holds, mut previous) = (true, first);
    for &next in rest {
        vm.heap.tick(1)?;
        holds &= related(&mut vm.heap, previous, next)?;
        previous = next;
    }
    Ok(holds.into())
}

#[inline(always)]
fn ordered(vm: &mut Vm, x: Real, rest: &[Value], test: fn(Ordering) -> bool) -> Result<Value> {
    chain(vm, x.0, rest, |heap, a, b| Ok(number::compare(heap, a, b)?.is_some_and(test)))
}

#[inline(always)]
fn extreme(vm: &mut Vm, x: Real, rest: &[Value], wanted: Ordering) -> Result<Value> {
    let better = |heap: &mut Heap, best: Value, next: Value| {
        let Some(order) = number::compare(heap, next, best)? else {
            return Ok(heap.float(f64::NAN));
        };
        let (winner, loser) = if order == wanted { (next, best) } else { (best, next) };
        Ok(if number::is_exact(loser) { winner } else { number::inexact(heap, winner) })
    };
    fold(&mut vm.heap, better, x.0, rest)
}

/// The numerator or denominator, which is as exact as `q`.
fn fraction_part(vm: &mut Vm, q: Rational, pick: fn((Value, Value)) -> Value) -> Result<Value> {
    let part = pick(number::fraction(number::exact(&mut vm.heap, q.0)?));
    Ok(if number::is_exact(q.0) { part } else { number::inexact(&mut vm.heap, part) })
}

builtins! {
    library = "(scheme base)";

    /// Returns whether `obj` is a number.
    "number?" => fn is_number(_, obj: Value) {
        Ok(number::is_number(obj).into())
    }

    /// Returns whether `obj` is a complex number, as every number is.
    "complex?" => fn is_complex(vm, obj: Value) {
        is_number(vm, obj)
    }

    /// Returns whether `obj` is a number whose imaginary part is an exact zero.
    "real?" => fn is_real(_, obj: Value) {
        Ok(number::is_real(obj).into())
    }

    /// Returns whether `obj` is a real number other than an infinity or NaN.
    "rational?" => fn is_rational(_, obj: Value) {
        Ok(number::is_rational(obj).into())
    }

    /// Returns whether `obj` is a whole number, exact or not.
    "integer?" => fn is_integer(_, obj: Value) {
        Ok(number::is_integer(obj).into())
    }

    /// Returns whether `obj` is an integer and exact.
    "exact-integer?" => fn is_exact_integer(_, obj: Value) {
        Ok(number::is_exact_integer(obj).into())
    }

    /// Returns whether `z` is exact.
    "exact?" => fn is_exact(_, z: Number) {
        Ok(number::is_exact(z.0).into())
    }

    /// Returns whether `z` is inexact.
    "inexact?" => fn is_inexact(_, z: Number) {
        Ok((!number::is_exact(z.0)).into())
    }

    /// Returns whether the numbers are all equal, whatever their exactness.
    "=", pure => fn equal(vm, z: Number, others: &[Value]) {
        chain(vm, z.0, others, number::equals)
    }

    /// Returns whether each number is less than the next.
    "<", pure => fn less(vm, x: Real, others: &[Value]) {
        ordered(vm, x, others, Ordering::is_lt)
    }

    /// Returns whether each number is greater than the next.
    ">", pure => fn greater(vm, x: Real, others: &[Value]) {
        ordered(vm, x, others, Ordering::is_gt)
    }

    /// Returns whether each number is less than or equal to the next.
    "<=" => fn at_most(vm, x: Real, others: &[Value]) {
        ordered(vm, x, others, Ordering::is_le)
    }

    /// Returns whether each number is greater than or equal to the next.
    ">=" => fn at_least(vm, x: Real, others: &[Value]) {
        ordered(vm, x, others, Ordering::is_ge)
    }

    /// Returns whether `z` equals zero.
    "zero?" => fn is_zero(vm, z: Value) {
        Ok(number::equals(&mut vm.heap, z, ZERO)?.into())
    }

    /// Returns whether `x` is greater than zero.
    "positive?" => fn is_positive(vm, x: Real) {
        Ok((number::compare(&mut vm.heap, x.0, ZERO)? == Some(Ordering::Greater)).into())
    }

    /// Returns whether `x` is less than zero.
    "negative?" => fn is_negative(_, x: Real) {
        Ok(number::is_negative(x.0).into())
    }

    /// Returns whether the integer `n` is odd.
    "odd?", pure => fn is_odd(vm, n: Value) {
        Ok(number::is_odd(&mut vm.heap, n)?.into())
    }

    /// Returns whether the integer `n` is even.
    "even?", pure => fn is_even(vm, n: Value) {
        Ok((!number::is_odd(&mut vm.heap, n)?).into())
    }

    /// Returns the greatest of the numbers, made inexact if any of them is.
    "max", pure => fn max(vm, x: Real, others: &[Value]) {
        extreme(vm, x, others, Ordering::Greater)
    }

    /// Returns the least of the numbers, made inexact if any of them is.
    "min", pure => fn min(vm, x: Real, others: &[Value]) {
        extreme(vm, x, others, Ordering::Less)
    }

    /// Returns the sum of the numbers.
    "+", pure => fn add(vm, z: &[Value]) {
        reduce::<Number>(vm, number::add, ZERO, z)
    }

    /// Returns the product of the numbers.
    "*", pure => fn multiply(vm, z: &[Value]) {
        reduce::<Number>(vm, number::mul, ONE, z)
    }

    /// Subtracts the others from `z`, or negates `z` if it is alone.
    "-", pure => fn subtract(vm, z: Value, others: &[Value]) {
        match others {
            [] => number::negate(&mut vm.heap, z),
            _ => fold(&mut vm.heap, number::sub, z, others),
        }
    }

    /// Divides `z` by the others, or divides 1 by `z` if it is alone.
    "/", pure => fn divide(vm, z: Value, others: &[Value]) {
        match others {
            [] => number::div(&mut vm.heap, ONE, z),
            _ => fold(&mut vm.heap, number::div, z, others),
        }
    }

    /// Returns the absolute value of `x`.
    "abs", pure => fn abs(vm, x: Real) {
        number::magnitude(&mut vm.heap, x.0)
    }

    /// Divides the integer `n` by `d`, rounding towards zero.
    "quotient" => fn quotient(vm, n: Value, d: Value) {
        number::quotient(&mut vm.heap, n, d)
    }

    /// Returns what `quotient` leaves over, which has the sign of `n`.
    "remainder" => fn remainder(vm, n: Value, d: Value) {
        number::remainder(&mut vm.heap, n, d)
    }

    /// Returns what `floor-quotient` leaves over, which has the sign of `d`.
    "modulo" => fn modulo(vm, n: Value, d: Value) {
        number::modulo(&mut vm.heap, n, d)
    }

    /// Divides the integer `n` by `d`, rounding down.
    "floor-quotient" => fn floor_quotient(vm, n: Value, d: Value) {
        number::floor_quotient(&mut vm.heap, n, d)
    }

    /// Returns two values: the `floor-quotient` and the `floor-remainder`.
    "floor/" => fn floor_divide(vm, n: Value, d: Value) {
        let both = [floor_quotient(vm, n, d)?, modulo(vm, n, d)?];
        Ok(vm.heap.values(&both)?)
    }

    /// Returns two values: the `truncate-quotient` and the `truncate-remainder`.
    "truncate/" => fn truncate_divide(vm, n: Value, d: Value) {
        let both = [quotient(vm, n, d)?, remainder(vm, n, d)?];
        Ok(vm.heap.values(&both)?)
    }

    /// Returns the greatest common divisor of the integers.
    "gcd" => fn gcd(vm, n: &[Value]) {
        let divisor = reduce::<Integer>(vm, number::gcd, ZERO, n)?;
        number::magnitude(&mut vm.heap, divisor)
    }

    /// Returns the least common multiple of the integers.
    "lcm" => fn lcm(vm, n: &[Value]) {
        let multiple = reduce::<Integer>(vm, number::lcm, ONE, n)?;
        number::magnitude(&mut vm.heap, multiple)
    }

    /// Returns the numerator of `q` in lowest terms.
    "numerator" => fn numerator(vm, q: Rational) {
        fraction_part(vm, q, |(top, _)| top)
    }

    /// Returns the denominator of `q` in lowest terms, which is positive.
    "denominator" => fn denominator(vm, q: Rational) {
        fraction_part(vm, q, |(_, bottom)| bottom)
    }

    /// Rounds `x` down to an integer.
    "floor" => fn floor(vm, x: Real) {
        number::round(&mut vm.heap, x.0, Rounding::Floor)
    }

    /// Rounds `x` up to an integer.
    "ceiling" => fn ceiling(vm, x: Real) {
        number::round(&mut vm.heap, x.0, Rounding::Ceiling)
    }

    /// Rounds `x` towards zero, to an integer.
    "truncate" => fn truncate(vm, x: Real) {
        number::round(&mut vm.heap, x.0, Rounding::Truncate)
    }

    /// Rounds `x` to the nearest integer, and a tie to the even one.
    "round" => fn round(vm, x: Real) {
        number::round(&mut vm.heap, x.0, Rounding::Nearest)
    }

    /// Returns `z` times itself.
    "square", pure => fn square(vm, z: Value) {
        number::mul(&mut vm.heap, z, z)
    }

    /// Returns two values: the square root of `n`, rounded down, and what is left over.
    "exact-integer-sqrt" => fn exact_integer_sqrt(vm, n: Natural) {
        let both = number::integer_sqrt(&mut vm.heap, n.0)?;
        Ok(vm.heap.values(&both)?)
    }

    /// Raises `base` to `power`.
    "expt" => fn expt(vm, base: Number, power: Number) {
        number::expt(&mut vm.heap, base.0, power.0)
    }

    /// Returns the exact number that equals `z`.
    "exact", pure => fn exact(vm, z: Number) {
        number::exact(&mut vm.heap, z.0)
    }

    /// Returns the inexact number nearest to `z`.
    "inexact", pure => fn inexact(vm, z: Number) {
        Ok(number::inexact(&mut vm.heap, z.0))
    }

    /// Returns the shortest text that reads back as `z`, in `radix` (2 to 36, or else 10).
    "number->string", pure => fn number_to_string(vm, z: Number, radix: Option<Radix>) {
        number::to_string(&mut vm.heap, z.0, radix.map_or(10, |radix| radix.0))
    }

    /// Returns the number that `string` spells in `radix` (2 to 36, or else 10), or `#f`.
    "string->number", pure => fn string_to_number(vm, string: Str, radix: Option<Radix>) {
        let radix = radix.map_or(10, |radix| radix.0);
        Ok(number::from_chars(&mut vm.heap, string.chars(), radix)?.unwrap_or(Value::FALSE))
    }
}
