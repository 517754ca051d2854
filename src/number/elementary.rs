//! Exponentials, logarithms, trigonometry and the polar form.

use super::convert::{complex, float, from_complex, scaled_float};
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
    real: fn(f64) -> f64,
    complex: fn(Complex64) -> Complex64,
}

macro_rules! elementary {
    ($($name:ident: $function:ident, $exact:expr, $real_within:expr;)*) => {$(
        pub const $name: Elementary = Elementary {
            exact: $exact,
            real_within: $real_within,
            real: f64::$function,
            complex: Complex64::$function,
        };
    )*};
}

impl Elementary {
    elementary! {
        EXP: exp, (ZERO, ONE), f64::INFINITY;
        SIN: sin, (ZERO, ZERO), f64::INFINITY;
        COS: cos, (ZERO, ONE), f64::INFINITY;
        TAN: tan, (ZERO, ZERO), f64::INFINITY;
        ASIN: asin, (ZERO, ZERO), 1.0;
        ACOS: acos, (ONE, ZERO), 1.0;
        ATAN: atan, (ZERO, ZERO), f64::INFINITY;
    }

    #[inline(always)]
    pub fn at(&self, heap: &mut Heap, number: Value) -> Value {
        match to_f64(number) {
            _ if number == self.exact.0 => self.exact.1,
            Some(x) if x.abs() <= self.real_within || x.is_nan() => heap.float((self.real)(x)),
            _ => from_complex(heap, (self.complex)(complex(number))),
        }
    }
}

pub(super) fn complex_log(number: Value) -> Complex64 {
    if !is_real(number) {
        return complex(number).ln();
    }
    let (x, power) = scaled_float(number);
    Complex64::from(x).ln() + f64::from(power) * LN_2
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
pub fn atan2(heap: &mut Heap, y: Value, x: Value) -> Result<Value> {
    if (y, x) == (ZERO, ZERO) {
        return Err(Fault::new("the point (0, 0) has no angle"));
    }
    if y == ZERO && is_exact(x) && !is_negative(x) {
        return Ok(ZERO);
    }
    let ((y, y_power), (x, x_power)) = (scaled_float(y), scaled_float(x));
    let scale = |power: i32| 2_f64.powi(power - y_power.max(x_power));
    Ok(heap.float((y * scale(y_power)).atan2(x * scale(x_power))))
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
