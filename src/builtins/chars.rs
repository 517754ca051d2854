//! Characters, with Unicode's classes.

use super::sequences::chain;
use crate::fault::{Fault, Result};
use crate::heap::Value;
use crate::reader::{downcase, foldcase, upcase};
use crate::vm::{Vm, builtins};
use std::cmp::Ordering;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup as Group, UnicodeGeneralCategory};

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || !c.is_ascii() && c.general_category() == GeneralCategory::DecimalNumber
}

#[inline(always)]
fn ordered(vm: &mut Vm, first: char, rest: &[Value], holds: fn(Ordering) -> bool) -> Result<Value> {
    chain(vm, first, rest, |_, a, b| Ok(holds(a.cmp(b))))
}

fn ordered_folded(
    vm: &mut Vm,
    first: char,
    rest: &[Value],
    holds: fn(Ordering) -> bool,
) -> Result<Value> {
    chain(vm, first, rest, |_, &a, &b| Ok(holds(foldcase(a).cmp(&foldcase(b)))))
}

builtins! {
    library = "(scheme base)";

    /// Says whether `value` is a character.
    "char?" => fn is_char(_, value: Value) { Ok(value.is_char().into()) }

    /// Returns the Unicode code point of `char`.
    "char->integer", pure => fn char_to_integer(_, char: char) { Ok((char as usize).into()) }

    /// Returns the character whose Unicode code point is `code`.
    "integer->char", pure => fn integer_to_char(_, code: Value) {
        let found = code.as_fixnum().and_then(|code| char::from_u32(code.try_into().ok()?));
        found.map(Value::from).ok_or_else(|| Fault::wrong_type("the code of a Unicode character", code))
    }

    /// Says whether the characters are all the same.
    "char=?" => fn equal(vm, char: char, others: &[Value]) {
        ordered(vm, char, others, Ordering::is_eq)
    }

    /// Says whether the characters are in increasing order.
    "char<?" => fn increasing(vm, char: char, others: &[Value]) {
        ordered(vm, char, others, Ordering::is_lt)
    }

    /// Says whether the characters are in decreasing order.
    "char>?" => fn decreasing(vm, char: char, others: &[Value]) {
        ordered(vm, char, others, Ordering::is_gt)
    }

    /// Says whether the characters never decrease.
    "char<=?" => fn nondecreasing(vm, char: char, others: &[Value]) {
        ordered(vm, char, others, Ordering::is_le)
    }

    /// Says whether the characters never increase.
    "char>=?" => fn nonincreasing(vm, char: char, others: &[Value]) {
        ordered(vm, char, others, Ordering::is_ge)
    }

    library = "(scheme char)";

    /// Says whether the characters are all the same, ignoring case.
    "char-ci=?" => fn folded_equal(vm, char: char, others: &[Value]) {
        ordered_folded(vm, char, others, Ordering::is_eq)
    }

    /// Says whether the characters are in increasing order, ignoring case.
    "char-ci<?" => fn folded_increasing(vm, char: char, others: &[Value]) {
        ordered_folded(vm, char, others, Ordering::is_lt)
    }

    /// Says whether the characters are in decreasing order, ignoring case.
    "char-ci>?" => fn folded_decreasing(vm, char: char, others: &[Value]) {
        ordered_folded(vm, char, others, Ordering::is_gt)
    }

    /// Says whether the characters never decrease, ignoring case.
    "char-ci<=?" => fn folded_nondecreasing(vm, char: char, others: &[Value]) {
        ordered_folded(vm, char, others, Ordering::is_le)
    }

    /// Says whether the characters never increase, ignoring case.
    "char-ci>=?" => fn folded_nonincreasing(vm, char: char, others: &[Value]) {
        ordered_folded(vm, char, others, Ordering::is_ge)
    }

    /// Says whether `char` is a letter.
    "char-alphabetic?" => fn is_alphabetic(_, char: char) { Ok(char.is_alphabetic().into()) }

    /// Says whether `char` is a decimal digit, of any script.
    "char-numeric?" => fn is_numeric(_, char: char) { Ok(is_digit(char).into()) }

    /// Says whether `char` is white space.
    "char-whitespace?" => fn is_whitespace(_, char: char) { Ok(char.is_whitespace().into()) }

    /// Says whether `char` is in upper case.
    "char-upper-case?" => fn is_upper_case(_, char: char) { Ok(char.is_uppercase().into()) }

    /// Says whether `char` is in lower case.
    "char-lower-case?" => fn is_lower_case(_, char: char) { Ok(char.is_lowercase().into()) }

    /// Returns which group of Unicode's general categories `char` is in, as SRFI 14 needs them.
    "%char-category" => fn char_category(vm, char: char) {
        Ok(vm.heap.intern(match char.general_category_group() {
            Group::Punctuation => "punctuation",
            Group::Symbol => "symbol",
            Group::Separator | Group::Other => "unseen",
            _ if char.general_category() == GeneralCategory::TitlecaseLetter => "title",
            _ => "other",
        }))
    }

    /// Returns the value of a decimal digit of any script, or `#f` for any other character.
    "digit-value", pure => fn digit_value(_, char: char) {
        // Unicode keeps each script's digits in a run from 0 to 9, and some runs touch.
        let run = ('0'..=char).rev().take_while(|&c| is_digit(c)).count();
        Ok(if run == 0 { Value::FALSE } else { ((run - 1) % 10).into() })
    }

    /// Returns `char` in upper case.
    "char-upcase", pure => fn char_upcase(_, char: char) { Ok(upcase(char).into()) }

    /// Returns `char` in lower case.
    "char-downcase", pure => fn char_downcase(_, char: char) { Ok(downcase(char).into()) }

    /// Returns `char` in the case that is used to compare without regard to case.
    "char-foldcase" => fn char_foldcase(_, char: char) { Ok(foldcase(char).into()) }
}
