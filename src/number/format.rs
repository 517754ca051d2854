//! Numbers as text that reads back as the same number.

use super::convert::float_quotient;
use super::integer::big;
use super::{ONE, ZERO, fraction, parts};
use crate::fault::Result;
use crate::heap::{Heap, Value};
use dashu_int::IBig;
use dashu_ratio::RBig;

/// What `format` gives, as a Scheme string.
pub fn to_string(heap: &mut Heap, number: Value, radix: u32) -> Result<Value> {
    let Some(n) = number.as_fixnum().filter(|_| radix == 10) else {
        let text = format(number, radix);
        heap.tick(text.len())?;
        return Ok(heap.string(&text)?);
    };
    let mut rest = n.unsigned_abs();
    let (sign, digits) = (usize::from(n < 0), rest.max(1).ilog10() as usize + 1);
    let string = heap.filled_string(sign + digits, '-')?;
    for place in string.chars_mut()[sign..].iter_mut().rev() {
        *place = char::from(b'0' + (rest % 10) as u8);
        rest /= 10;
    }
    Ok(string.into())
}

/// `radix` is from 2 to 36.
pub fn format(number: Value, radix: u32) -> String {
    let (re, im) = parts(number);
    if im == ZERO {
        return format_real(re, radix);
    }
    // Where `i` is a digit, an imaginary part on its own would read as an integer.
    let re = if re == ZERO && !'i'.is_digit(radix) { String::new() } else { format(re, radix) };
    match format_real(im, radix) {
        im if im == "1" => format!("{re}+i"),
        im if im == "-1" => format!("{re}-i"),
        im if im.starts_with(['+', '-']) => format!("{re}{im}i"),
        im => format!("{re}+{im}i"),
    }
}

fn format_real(real: Value, radix: u32) -> String {
    let digits = |n: Value| match n.as_fixnum() {
        Some(n) if radix == 10 => n.to_string(),
        _ => big(n).in_radix(radix as u8).to_string(),
    };
    match (real.as_float(), fraction(real)) {
        (Some(x), _) => format_float(x, radix),
        (_, (n, ONE)) => digits(n),
        (_, (top, bottom)) => format!("{}/{}", digits(top), digits(bottom)),
    }
}

fn format_float(x: f64, radix: u32) -> String {
    match x {
        f64::INFINITY => "+inf.0".into(),
        f64::NEG_INFINITY => "-inf.0".into(),
        _ if x.is_nan() => "+nan.0".into(),
        _ if x.is_sign_negative() && radix != 10 => format!("-{}", positional(-x, radix)),
        _ if radix != 10 => positional(x, radix),
        _ if x != 0.0 && !(1e-6..1e21).contains(&x.abs()) => match format!("{x:e}") {
            text if text.contains('.') => text,
            text => text.replace('e', ".0e"),
        },
        _ if x.fract() == 0.0 => format!("{x}.0"),
        _ => x.to_string(),
    }
}

/// A finite float, zero or more, with the fewest places after the point that read back as it.
fn positional(x: f64, radix: u32) -> String {
    let exact = RBig::try_from(x).unwrap_or_default();
    let (mut places, mut scale) = (0, IBig::ONE);
    loop {
        places += 1;
        scale *= radix;
        let scaled = (&exact * &scale).round();
        if float_quotient(scaled.clone(), scale.clone()) == x {
            let digits = scaled.in_radix(radix as u8).to_string();
            let mut text = format!("{digits:0>width$}", width = places + 1);
            text.insert(text.len() - places, '.');
            return text;
        }
    }
}
