//! How an instruction reads its operands, computes with them, and leaves its result.

use super::step::{Flow, Step};
use crate::compile::{Args, Dst, Src, To};
use crate::heap::{Frame, Kind, Object, Value};
use crate::vm::At;
use std::hint::cold_path;

/// Where an operand's value comes from.
pub trait Operand: Copy {
    const IS_CONSTANT: bool;

    fn read(self, fp: Frame) -> Value;
}

impl Operand for Src {
    const IS_CONSTANT: bool = false;

    #[inline(always)]
    fn read(self, fp: Frame) -> Value {
        fp.get(usize::from(self.0))
    }
}

impl Operand for Value {
    const IS_CONSTANT: bool = true;

    #[inline(always)]
    fn read(self, _: Frame) -> Value {
        self
    }
}

/// Both as floats, if one is an immediate float and the other is a modest fixnum.
#[inline(always)]
pub fn mixed(a: Value, b: Value) -> Option<(f64, f64)> {
    let modest = |value: Value| i32::try_from(value.as_fixnum()?).ok().map(f64::from);
    match a.as_small_float() {
        Some(x) => Some((x, modest(b)?)),
        None => Some((modest(a)?, b.as_small_float()?)),
    }
}

impl At {
    #[inline(always)]
    pub fn get(self, operand: impl Operand) -> Value {
        operand.read(self.fp)
    }

    #[inline(always)]
    pub fn free(self, index: usize) -> Value {
        // SAFETY: code that reads a free variable runs with its own closure in register 0.
        unsafe { self.fp.get(0).assume_closure().assume_free(index) }
    }

    #[inline(always)]
    pub fn part(self, source: i32) -> Value {
        match source {
            register @ 0.. => self.fp.get(register as usize),
            free => self.free(!free as usize),
        }
    }

    #[inline(always)]
    pub fn set(self, Dst(register): Dst, value: impl Into<Value>) -> Step {
        self.fp.set(usize::from(register), value.into());
        Some(Flow::Next)
    }

    #[inline(always)]
    pub fn after(self, To(bytes): To) -> At {
        At { ip: self.ip.offset(bytes as isize), ..self }
    }

    #[inline(always)]
    pub fn jump(self, to: To, taken: bool) -> Step {
        if taken {
            // The compiler puts the likelier way next. This also keeps it a branch: as a
            // conditional move, it would stall the next dispatch.
            cold_path();
            return Some(Flow::Go(self.after(to)));
        }
        Some(Flow::Next)
    }

    /// Does `fixnums` on two that are still scaled. Only a wide step does `floats`.
    #[inline(always)]
    fn numbers<const WIDE: bool, B: Operand>(
        self,
        (a, b): (Src, B),
        fixnums: impl FnOnce(i64, i64) -> Step,
        floats: impl FnOnce(f64, f64) -> Step,
    ) -> Step {
        let (a, b) = (self.get(a), self.get(b));
        if WIDE && let Some((x, y)) = Value::small_floats(a, b) {
            return floats(x, y);
        }
        // A step whose constant is no fixnum is wide from the start.
        if if B::IS_CONSTANT && !WIDE {
            a.is_fixnum()
        } else {
            Value::scaled_fixnums(a, b).is_some()
        } {
            return fixnums(a.bits() as i64, b.bits() as i64);
        }
        cold_path();
        if WIDE { mixed(a, b).and_then(|(x, y)| floats(x, y)) } else { Some(Flow::Widen) }
    }

    #[inline(always)]
    pub fn arithmetic<const WIDE: bool>(
        self,
        dst: Dst,
        a: Src,
        b: impl Operand,
        (scaled, float): Arithmetic,
    ) -> Step {
        self.numbers::<WIDE, _>(
            (a, b),
            #[inline(always)]
            |m, n| self.set(dst, Value::from_scaled(scaled(m, n)?)),
            #[inline(always)]
            |x, y| self.set(dst, Value::small_float(float(x, y))?),
        )
    }

    /// Divides by a positive fixnum. `pick` is given the quotient and the remainder where those
    /// are quick to find, and `signed` does the other cases. All these numbers are still scaled.
    #[inline(always)]
    pub fn divide<B: Operand>(self, dst: Dst, a: Src, b: B, (pick, signed): Division) -> Step {
        let (m, n) = Value::scaled_fixnums(self.get(a), self.get(b)).filter(|&(_, n)| n > 0)?;
        let scaled = if B::IS_CONSTANT && n & (n - 1) == 0 && m >= 0 {
            pick((m >> n.trailing_zeros()) << 2, m & (n - 1))
        } else if let (Ok(m), Ok(n @ 1..)) = (u32::try_from(m), u32::try_from(n)) {
            // Many processors do this in a third of the time.
            pick(i64::from(m / n) << 2, i64::from(m % n))
        } else {
            signed(m, n)
        };
        self.set(dst, Value::from_scaled(scaled))
    }

    #[inline(always)]
    pub fn compare<const WIDE: bool>(
        self,
        to: To,
        a: Src,
        (scaled, float): Comparison,
        b: impl Operand,
    ) -> Step {
        self.numbers::<WIDE, _>(
            (a, b),
            #[inline(always)]
            |m, n| self.jump(to, scaled(&m, &n)),
            #[inline(always)]
            |x, y| x.partial_cmp(&y).and_then(|_| self.jump(to, float(&x, &y))),
        )
    }

    #[inline(always)]
    pub fn element<T: Copy + Into<Value>>(
        self,
        dst: Dst,
        elements: &[T],
        index: impl Operand,
    ) -> Step {
        self.set(dst, *elements.get(self.get(index).as_index())?)
    }

    #[inline(always)]
    pub fn record(self, a: Src, type_: Value) -> Option<Object> {
        // SAFETY: a record's first field is its type.
        self.get(a).as_object(Kind::Record).filter(|record| unsafe { record.field(0) } == type_)
    }

    /// The frame of the call that this instruction makes.
    #[inline(always)]
    pub fn push_frame(self, args: Args) -> At {
        let fp = self.fp.above(usize::from(args.base));
        fp.set_return_point(self.ip.next().cast());
        At { fp, ..self }
    }
}

#[inline(always)]
fn product(m: i64, n: i64) -> Option<i64> {
    // WebAssembly finds an overflow only by a call that makes all 128 bits.
    let spare = |n: i64| n.unsigned_abs().leading_zeros();
    match cfg!(target_family = "wasm") {
        true => (spare(m) + spare(n) > 64).then(|| m * n),
        false => m.checked_mul(n),
    }
}

/// An operation on two fixnums that are still scaled, and the same on floats.
type Arithmetic = (fn(i64, i64) -> Option<i64>, fn(f64, f64) -> f64);
type Division = (fn(i64, i64) -> i64, fn(i64, i64) -> i64);
type Comparison = (fn(&i64, &i64) -> bool, fn(&f64, &f64) -> bool);

pub const ADD: Arithmetic = (i64::checked_add, |x, y| x + y);
pub const SUB: Arithmetic = (i64::checked_sub, |x, y| x - y);
pub const MUL: Arithmetic = (|m, n| product(m, n >> 2), |x, y| x * y);
pub const QUOTIENT: Division = (|quotient, _| quotient, |m, n| (m / n) << 2);
pub const REMAINDER: Division = (|_, remainder| remainder, |m, n| m % n);
pub const MODULO: Division = (REMAINDER.0, i64::rem_euclid);
pub const LESS: Comparison = (i64::lt, f64::lt);
pub const GREATER: Comparison = (i64::gt, f64::gt);
pub const AT_MOST: Comparison = (i64::le, f64::le);
pub const AT_LEAST: Comparison = (i64::ge, f64::ge);
pub const EQUALS: Comparison = (i64::eq, f64::eq);
pub const DIFFERS: Comparison = (i64::ne, f64::ne);
