//! The syntax of numbers. Text is first scanned, which needs no heap, and then built.

use super::convert::{float, float_quotient};
use super::integer::{big, tick_product};
use super::{
    ZERO, check_size, div, exact, expt, from_i64, inexact, integer, is_rational, mul, negate,
    parts, polar, rectangular, sub,
};
use crate::fault::Result;
use crate::heap::{Heap, Value};
use dashu_int::UBig;

/// The number that `text` spells, if any. `radix`, from 2 to 36, yields to a prefix.
pub fn parse(heap: &mut Heap, text: &str, radix: u32) -> Result<Option<Value>> {
    if let Ok(n) = i64::from_str_radix(text, radix) {
        return from_i64(heap, n).map(Some);
    }
    let Some((notation, shape)) = scan(text, radix) else { return Ok(None) };
    let (first, second, is_polar) = match shape {
        Shape::Real(real) => return notation.build(heap, real),
        Shape::Rectangular(re, im) => (re, im, false),
        Shape::Polar(magnitude, angle) => (magnitude, angle, true),
    };
    let (Some(a), Some(b)) = (notation.build(heap, first)?, notation.build(heap, second)?) else {
        return Ok(None);
    };
    let number = if is_polar { polar(heap, a, b) } else { rectangular(heap, a, b) };
    if notation.exact != Some(true) {
        return Ok(Some(number));
    }
    let (re, im) = parts(number);
    (is_rational(re) && is_rational(im)).then(|| exact(heap, number)).transpose()
}

/// `parse` for a Scheme string. A short run of digits is read in place.
pub fn from_chars(heap: &mut Heap, chars: &[char], radix: u32) -> Result<Option<Value>> {
    heap.tick(chars.len())?;
    let append =
        |n: i64, c: &char| n.checked_mul(radix.into())?.checked_add(c.to_digit(radix)?.into());
    match chars.iter().try_fold(0, append) {
        Some(n) if !chars.is_empty() => from_i64(heap, n).map(Some),
        _ => parse(heap, &String::from_iter(chars), radix),
    }
}

/// Whether `text` has the shape of a number. `1/0` and `#e+inf.0` do, though they have no value.
pub fn looks_like_number(text: &str) -> bool {
    scan(text, 10).is_some()
}

/// What the prefixes say.
#[derive(Clone, Copy)]
struct Notation {
    radix: u32,
    exact: Option<bool>,
}

enum Shape<'a> {
    Real(Real<'a>),
    Rectangular(Real<'a>, Real<'a>),
    Polar(Real<'a>, Real<'a>),
}

struct Real<'a> {
    negative: bool,
    size: Size<'a>,
}

enum Size<'a> {
    Integer(&'a str),
    Ratio(&'a str, &'a str),
    Decimal { whole: &'a str, places: &'a str, exponent: &'a str },
    NotFinite(f64),
}

fn scan(mut text: &str, default_radix: u32) -> Option<(Notation, Shape<'_>)> {
    let (mut radix, mut exact) = (None, None);
    while let [b'#', letter, ..] = text.as_bytes() {
        let repeated = match letter.to_ascii_lowercase() {
            b'b' => radix.replace(2).is_some(),
            b'o' => radix.replace(8).is_some(),
            b'd' => radix.replace(10).is_some(),
            b'x' => radix.replace(16).is_some(),
            b'e' => exact.replace(true).is_some(),
            b'i' => exact.replace(false).is_some(),
            _ => return None,
        };
        if repeated {
            return None;
        }
        text = &text[2..];
    }
    let notation = Notation { radix: radix.unwrap_or(default_radix), exact };
    Some((notation, notation.shape(text)?))
}

/// Whether the sign is a minus, and what follows the sign.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

impl Notation {
    fn shape(self, text: &str) -> Option<Shape<'_>> {
        let imaginary_only = || {
            let zero = Real { negative: false, size: Size::Integer("0") };
            Some(Shape::Rectangular(zero, self.imaginary(text)?))
        };
        match self.real(text) {
            Some((real, "")) => Some(Shape::Real(real)),
            Some((magnitude, rest)) if let Some(angle) = rest.strip_prefix('@') => {
                Some(Shape::Polar(magnitude, self.whole_real(angle)?))
            }
            Some((re, rest)) if let Some(im) = self.imaginary(rest) => {
                Some(Shape::Rectangular(re, im))
            }
            _ => imaginary_only(),
        }
    }

    fn imaginary(self, text: &str) -> Option<Real<'_>> {
        match text.strip_suffix(['i', 'I']).filter(|text| text.starts_with(['+', '-']))? {
            sign @ ("+" | "-") => Some(Real { negative: sign == "-", size: Size::Integer("1") }),
            real => self.whole_real(real),
        }
    }

    fn whole_real(self, text: &str) -> Option<Real<'_>> {
        self.real(text).and_then(|(real, rest)| rest.is_empty().then_some(real))
    }

    /// The real number that `text` starts with, and what follows it.
    fn real(self, text: &str) -> Option<(Real<'_>, &str)> {
        let (negative, unsigned) = split_sign(text);
        let (size, rest) = match unsigned.split_at_checked(5).filter(|_| unsigned != text) {
            Some((name, rest)) if name.eq_ignore_ascii_case("inf.0") => {
                (Size::NotFinite(f64::INFINITY), rest)
            }
            Some((name, rest)) if name.eq_ignore_ascii_case("nan.0") => {
                (Size::NotFinite(f64::NAN), rest)
            }
            _ => self.size(unsigned)?,
        };
        Some((Real { negative, size }, rest))
    }

    fn size(self, text: &str) -> Option<(Size<'_>, &str)> {
        let (whole, after_whole) = self.digits(text);
        if let Some(below) = after_whole.strip_prefix('/') {
            let (bottom, rest) = self.digits(below);
            let complete = !whole.is_empty() && !bottom.is_empty();
            return complete.then_some((Size::Ratio(whole, bottom), rest));
        }
        let (places, rest) =
            after_whole.strip_prefix('.').map_or(("", after_whole), |text| self.digits(text));
        if whole.is_empty() && places.is_empty() {
            return None;
        }
        let (exponent, rest) = self.exponent(rest).unwrap_or(("0", rest));
        let is_plain = rest.len() == after_whole.len();
        Some((
            if is_plain { Size::Integer(whole) } else { Size::Decimal { whole, places, exponent } },
            rest,
        ))
    }

    fn exponent(self, text: &str) -> Option<(&str, &str)> {
        let signed = text.strip_prefix(|c| self.radix == 10 && "esfdlESFDL".contains(c))?;
        let (digits, rest) = self.digits(split_sign(signed).1);
        (!digits.is_empty()).then(|| signed.split_at(signed.len() - rest.len()))
    }

    fn digits(self, text: &str) -> (&str, &str) {
        text.split_at(
            text.bytes().take_while(|&byte| char::from(byte).is_digit(self.radix)).count(),
        )
    }

    fn build(self, heap: &mut Heap, real: Real) -> Result<Option<Value>> {
        let size = match real.size {
            Size::NotFinite(_) if self.exact == Some(true) => return Ok(None),
            Size::NotFinite(x) => heap.float(x),
            Size::Integer(digits) => self.integer(heap, digits)?,
            Size::Ratio(top, bottom) => {
                match (self.integer(heap, top)?, self.integer(heap, bottom)?) {
                    (top, ZERO) if self.exact == Some(false) => heap.float(float(top) / 0.0),
                    (_, ZERO) => return Ok(None),
                    (top, bottom) => div(heap, top, bottom)?,
                }
            }
            Size::Decimal { whole, places, exponent } => {
                self.decimal(heap, whole, places, exponent)?
            }
        };
        let size = if self.exact == Some(false) { inexact(heap, size) } else { size };
        if real.negative { negate(heap, size).map(Some) } else { Ok(Some(size)) }
    }

    fn integer(self, heap: &mut Heap, digits: &str) -> Result<Value> {
        let digits = digits.trim_start_matches('0');
        let bits = (digits.len().saturating_sub(1) as f64 * f64::from(self.radix).log2()) as usize;
        check_size(bits)?;
        tick_product(heap, bits, bits)?;
        // The digits were scanned, so only an empty run of them is refused.
        integer(heap, UBig::from_str_radix(digits, self.radix).unwrap_or_default().into())
    }

    fn decimal(self, heap: &mut Heap, whole: &str, places: &str, exponent: &str) -> Result<Value> {
        if self.radix == 10
            && self.exact != Some(true)
            && let Ok(x) = [whole, ".", places, "e", exponent].concat().parse()
        {
            return Ok(heap.float(x));
        }
        let digits = self.integer(heap, &[whole, places].concat())?;
        let radix = Value::fixnum(self.radix.into());
        if self.exact != Some(true) {
            let scale = expt(heap, radix, places.len().into())?;
            return Ok(heap.float(float_quotient(big(digits), big(scale))));
        }
        if digits == ZERO {
            return Ok(ZERO);
        }
        let exponent = parse(heap, exponent, 10)?.unwrap_or(ZERO);
        let power = sub(heap, exponent, places.len().into())?;
        let scale = expt(heap, radix, power)?;
        mul(heap, digits, scale)
    }
}
