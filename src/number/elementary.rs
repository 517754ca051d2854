//! Exponentials, logarithms, trigonometry and the polar form.

use super::complex;
use super::convert::{complex, float, from_complex, scaled_complex};
use super::{
    ONE, TWO, ZERO, add, div, is_exact, is_negative, is_real, mul, negate, parts, sqrt, to_f64,
};
use crate::fault::{Fault, Result};
use crate::heap::{Heap, Value};
use num_complex::Complex64;
use std::f64::consts::LN_2;

/// A function that is inexact at all points but one.
pub struct Elementary {
    /// That point, and the value there.
    exact: (Value, Value),
    /// The value is real for real arguments up to this magnitude.
    real_within: f64,
    /// Whether its branch cuts lie on the imaginary axis.
    has_upright_cuts: bool,
    real: fn(f64) -> f64,
    complex: fn(Complex64) -> Complex64,
}

impl Elementary {
    const ANY: f64 = f64::INFINITY;

    pub const EXP: Self = Self::new((ZERO, ONE), Self::ANY, f64::exp, complex::exp);
    pub const SIN: Self = Self::new((ZERO, ZERO), Self::ANY, f64::sin, complex::sin);
    pub const COS: Self = Self::new((ZERO, ONE), Self::ANY, f64::cos, complex::cos);
    pub const TAN: Self = Self::new((ZERO, ZERO), Self::ANY, f64::tan, complex::tan);
    pub const ASIN: Self = Self::new((ZERO, ZERO), 1.0, f64::asin, complex::asin);
    pub const ACOS: Self = Self::new((ONE, ZERO), 1.0, f64::acos, complex::acos);
    pub const ATAN: Self = Self {
        has_upright_cuts: true,
        ..Self::new((ZERO, ZERO), Self::ANY, f64::atan, complex::atan)
    };

    const fn new(
        exact: (Value, Value),
        real_within: f64,
        real: fn(f64) -> f64,
        complex: fn(Complex64) -> Complex64,
    ) -> Self {
        Self { exact, real_within, has_upright_cuts: false, real, complex }
    }

    #[inline(always)]
    pub fn at(&self, heap: &mut Heap, number: Value) -> Value {
        match number.as_float() {
            Some(x) if x.abs() <= self.real_within => heap.float((self.real)(x)),
            _ => self.at_any(heap, number),
        }
    }

    #[inline(never)]
    fn at_any(&self, heap: &mut Heap, number: Value) -> Value {
        match to_f64(number) {
            _ if number == self.exact.0 => self.exact.1,
            Some(x) if x.abs() <= self.real_within || x.is_nan() => heap.float((self.real)(x)),
            // The sign of this zero picks the report's side of the branch cut.
            Some(x) => from_complex(heap, (self.complex)(Complex64::new(x, 0_f64.copysign(-x)))),
            None => {
                let mut z = complex(number);
                // So does this one, for the cuts of `atan`.
                if self.has_upright_cuts && parts(number).0 == ZERO && z.im.abs() > 1.0 {
                    z.re = 0_f64.copysign(z.im);
                }
                from_complex(heap, (self.complex)(z))
            }
        }
    }
}

pub(super) fn complex_log(number: Value) -> Complex64 {
    let (z, power) = scaled_complex(number);
    complex::ln(z) + f64::from(power) * LN_2
}

/// The logarithm to `base`, or the natural one.
pub fn log(heap: &mut Heap, number: Value, base: Option<Value>) -> Result<Value> {
    const TEN: Value = Value::fixnum(10);
    let in_range = to_f64(number).filter(|&x| x.is_normal() && x > 0.0 && number != ONE);
    Ok(match (in_range, base) {
        (Some(x), None) => heap.float(x.ln()),
        // A quotient of logarithms would miss the whole numbers at powers of these bases.
        (Some(x), Some(TWO)) => heap.float(x.log2()),
        (Some(x), Some(TEN)) => heap.float(x.log10()),
        (_, Some(base)) => {
            let (top, bottom) = (log(heap, number, None)?, log(heap, base, None)?);
            div(heap, top, bottom)?
        }
        _ if number == ONE => ZERO,
        _ if is_real(number) && !is_negative(number) => heap.float(complex_log(number).re),
        _ => from_complex(heap, complex_log(number)),
    })
}

/// The angle of the point with these real coordinates.
pub fn atan2(heap: &mut Heap, mut y: Value, mut x: Value) -> Result<Value> {
    if (y, x) == (ZERO, ZERO) {
        return Err(Fault::new("the point (0, 0) has no angle"));
    }
    if y == ZERO && is_exact(x) && !is_negative(x) {
        return Ok(ZERO);
    }
    let fits = |real: Value| float(real).is_normal();
    if is_exact(y) && is_exact(x) && !(fits(y) && fits(x)) {
        // The angle is the same at any scale, so take one at which floats can hold the point.
        let (height, width) = (magnitude(heap, y)?, magnitude(heap, x)?);
        let scale = add(heap, height, width)?;
        (y, x) = (div(heap, y, scale)?, div(heap, x, scale)?);
    }
    Ok(heap.float(float(y).atan2(float(x))))
}

pub fn angle(heap: &mut Heap, number: Value) -> Result<Value> {
    let (re, im) = parts(number);
    if number == ZERO { Ok(ZERO) } else { atan2(heap, im, re) }
}

/// The absolute value of any number.
#[inline]
pub fn magnitude(heap: &mut Heap, number: Value) -> Result<Value> {
    match parts(number) {
        _ if let Some(x) = number.as_float() => Ok(heap.float(x.abs())),
        (_, ZERO) if is_negative(number) => negate(heap, number),
        (_, ZERO) => Ok(number),
        (re, im) if is_exact(re) => {
            let squares = (mul(heap, re, re)?, mul(heap, im, im)?);
            add(heap, squares.0, squares.1).and_then(|sum| sqrt(heap, sum))
        }
        _ => Ok(heap.float(complex(number).norm())),
    }
}

/// The number with this magnitude and angle, which are real.
pub fn polar(heap: &mut Heap, magnitude: Value, angle: Value) -> Value {
    if angle == ZERO || magnitude == ZERO {
        return magnitude;
    }
    from_complex(heap, Complex64::from_polar(float(magnitude), float(angle)))
}
