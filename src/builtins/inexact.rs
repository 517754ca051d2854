//! Transcendental functions, and the parts of complex numbers.

use super::numbers::{Number, Real};
use crate::heap::Value;
use crate::number::{self, Elementary};
use crate::vm::{Argument, builtins};

/// Whether either part of `z` is a float that passes `test`.
fn has_float(z: Number, test: fn(f64) -> bool) -> bool {
    let (re, im) = number::parts(z.0);
    [re, im].into_iter().filter_map(Value::as_float).any(test)
}

builtins! {
    library = "(scheme inexact)";

    /// Returns whether neither part of `z` is an infinity or NaN.
    "finite?" => fn is_finite(_, z: Number) {
        Ok((!has_float(z, |x| !x.is_finite())).into())
    }

    /// Returns whether either part of `z` is an infinity.
    "infinite?" => fn is_infinite(_, z: Number) {
        Ok(has_float(z, f64::is_infinite).into())
    }

    /// Returns whether either part of `z` is NaN.
    "nan?" => fn is_nan(_, z: Number) {
        Ok(has_float(z, f64::is_nan).into())
    }

    /// Returns the principal square root of `z`, which is exact if it can be.
    "sqrt", pure => fn sqrt(vm, z: Number) {
        number::sqrt(&mut vm.heap, z.0)
    }

    /// Raises e to the power `z`.
    "exp" => fn exp(vm, z: Number) {
        Ok(Elementary::EXP.at(&mut vm.heap, z.0))
    }

    /// Returns the logarithm of `z` to `base`, or else the natural one.
    "log" => fn log(vm, z: Number, base: Option<Number>) {
        number::log(&mut vm.heap, z.0, base.map(|base| base.0))
    }

    /// Returns the sine of `z` radians.
    "sin" => fn sin(vm, z: Number) {
        Ok(Elementary::SIN.at(&mut vm.heap, z.0))
    }

    /// Returns the cosine of `z` radians.
    "cos" => fn cos(vm, z: Number) {
        Ok(Elementary::COS.at(&mut vm.heap, z.0))
    }

    /// Returns the tangent of `z` radians.
    "tan" => fn tan(vm, z: Number) {
        Ok(Elementary::TAN.at(&mut vm.heap, z.0))
    }

    /// Returns the angle whose sine is `z`.
    "asin" => fn asin(vm, z: Number) {
        Ok(Elementary::ASIN.at(&mut vm.heap, z.0))
    }

    /// Returns the angle whose cosine is `z`.
    "acos" => fn acos(vm, z: Number) {
        Ok(Elementary::ACOS.at(&mut vm.heap, z.0))
    }

    /// Returns the angle whose tangent is `y`, or the angle of the point (`x`, `y`).
    "atan" => fn atan(vm, y: Number, x: Option<Real>) {
        let Some(x) = x else { return Ok(Elementary::ATAN.at(&mut vm.heap, y.0)) };
        let y = Real::check(vm, y.0)?;
        number::atan2(&mut vm.heap, y.0, x.0)
    }

    library = "(scheme complex)";

    /// Returns the complex number with these real and imaginary parts.
    "make-rectangular" => fn make_rectangular(vm, real: Real, imaginary: Real) {
        Ok(number::rectangular(&mut vm.heap, real.0, imaginary.0))
    }

    /// Returns the complex number with this magnitude and angle.
    "make-polar" => fn make_polar(vm, magnitude: Real, angle: Real) {
        Ok(number::polar(&mut vm.heap, magnitude.0, angle.0))
    }

    /// Returns the real part of `z`.
    "real-part" => fn real_part(_, z: Number) {
        Ok(number::parts(z.0).0)
    }

    /// Returns the imaginary part of `z`.
    "imag-part" => fn imag_part(_, z: Number) {
        Ok(number::parts(z.0).1)
    }

    /// Returns the distance of `z` from zero.
    "magnitude" => fn magnitude(vm, z: Number) {
        number::magnitude(&mut vm.heap, z.0)
    }

    /// Returns the angle of `z` from the positive real axis, from -π to π.
    "angle" => fn angle(vm, z: Number) {
        number::angle(&mut vm.heap, z.0)
    }
}
