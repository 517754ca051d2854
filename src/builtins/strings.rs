//! Strings.

use super::lists::list_of;
use super::sequences::{afford, chain, concatenate, destination, part, place, range, total_len};
use crate::fault::{Fault, Result};
use crate::heap::{Str, Value};
use crate::reader::folded;
use crate::vm::{Argument, List, Vm, builtins};
use std::cmp::Ordering;

#[inline]
fn new_string(vm: &mut Vm, len: usize, fill: char) -> Result<Str> {
    afford::<char>(&mut vm.heap, len)?;
    Ok(vm.heap.filled_string(len, fill)?)
}

/// A new string of `items`, which must be `len` characters.
pub fn string_of(vm: &mut Vm, len: usize, items: impl Iterator<Item = Value>) -> Result<Value> {
    let string = new_string(vm, len, ' ')?;
    for (place, item) in string.chars_mut().iter_mut().zip(items) {
        *place = char::check(vm, item)?;
    }
    Ok(string.into())
}

/// `chars` in UTF-8, once it is known that there is time and room for that.
pub fn encode(vm: &mut Vm, chars: &[char]) -> Result<String> {
    vm.heap.fit(size_of_val(chars))?;
    vm.heap.tick(chars.len())?;
    Ok(chars.iter().collect())
}

#[inline(always)]
fn ordered(vm: &mut Vm, first: Str, rest: &[Value], holds: fn(Ordering) -> bool) -> Result<Value> {
    chain(vm, first, rest, |vm, a, b| {
        let (a, b) = (a.chars(), b.chars());
        let shared = a.iter().zip(b).take_while(|(x, y)| x == y).count();
        vm.heap.tick(shared / 8)?;
        Ok(holds(a.get(shared).cmp(&b.get(shared))))
    })
}

fn ordered_folded(
    vm: &mut Vm,
    first: Str,
    rest: &[Value],
    holds: fn(Ordering) -> bool,
) -> Result<Value> {
    chain(vm, first, rest, |vm, a, b| {
        vm.heap.tick(a.chars().len().min(b.chars().len()))?;
        Ok(holds(folded(a.chars()).cmp(folded(b.chars()))))
    })
}

/// `string` cut or filled to `len`, with its characters at the end or else at the start.
fn pad(vm: &mut Vm, string: Str, len: usize, fill: Option<char>, at_end: bool) -> Result<Value> {
    let (chars, padded) = (string.chars(), new_string(vm, len, fill.unwrap_or(' '))?);
    let kept = len.min(chars.len());
    let (from, to) = if at_end { (chars.len() - kept, len - kept) } else { (0, 0) };
    padded.chars_mut()[to..to + kept].copy_from_slice(&chars[from..from + kept]);
    Ok(padded.into())
}

/// Where `pattern` first occurs in `text`, in linear time (Knuth, Morris and Pratt).
fn search(vm: &mut Vm, text: &[char], pattern: &[char]) -> Result<Option<usize>> {
    if pattern.is_empty() || pattern.len() > text.len() {
        return Ok(pattern.is_empty().then_some(0));
    }
    vm.heap.fit(pattern.len() * size_of::<usize>())?;
    // For each count of matched characters, the longest end of them that also starts the pattern.
    let mut borders = vec![0; pattern.len() + 1];
    let extend = |borders: &[usize], mut matched: usize, next: char| {
        while matched > 0 && pattern[matched] != next {
            matched = borders[matched];
        }
        matched + usize::from(pattern[matched] == next)
    };
    for count in 1..pattern.len() {
        borders[count + 1] = extend(&borders, borders[count], pattern[count]);
    }
    let mut matched = 0;
    let last = text.iter().position(|&next| {
        matched = extend(&borders, matched, next);
        matched == pattern.len()
    });
    vm.heap.tick(last.unwrap_or(text.len()))?;
    Ok(last.map(|last| last + 1 - pattern.len()))
}

builtins! {
    library = "(scheme base)";

    /// Says whether `value` is a string.
    "string?" => fn is_string(_, value: Value) { Ok(value.as_string().is_some().into()) }

    /// Returns a new string of `len` characters, each of them `fill`.
    "make-string" => fn make_string(vm, len: usize, fill: Option<char>) {
        Ok(new_string(vm, len, fill.unwrap_or(' '))?.into())
    }

    /// Returns a new string of `chars`.
    "string", pure => fn string(vm, chars: &[Value]) { string_of(vm, chars.len(), chars.iter().copied()) }

    /// Returns the number of characters in `string`.
    "string-length", pure => fn string_length(_, string: Str) { Ok(string.chars().len().into()) }

    /// Returns the character of `string` at `index`, counting from 0.
    "string-ref" => fn string_ref(_, string: Str, index: Value) {
        Ok(string.chars()[place(index, string.chars().len())?].into())
    }

    /// Stores `char` in `string` at `index`.
    "string-set!" => fn string_set(_, string: Str, index: Value, char: char) {
        let index = place(index, string.chars().len())?;
        string.chars_mut()[index] = char;
        Ok(Value::UNSPECIFIED)
    }

    /// Says whether the strings are all the same.
    "string=?" => fn equal(vm, string: Str, others: &[Value]) {
        ordered(vm, string, others, Ordering::is_eq)
    }

    /// Says whether the strings are in increasing order.
    "string<?" => fn increasing(vm, string: Str, others: &[Value]) {
        ordered(vm, string, others, Ordering::is_lt)
    }

    /// Says whether the strings are in decreasing order.
    "string>?" => fn decreasing(vm, string: Str, others: &[Value]) {
        ordered(vm, string, others, Ordering::is_gt)
    }

    /// Says whether the strings never decrease.
    "string<=?" => fn nondecreasing(vm, string: Str, others: &[Value]) {
        ordered(vm, string, others, Ordering::is_le)
    }

    /// Says whether the strings never increase.
    "string>=?" => fn nonincreasing(vm, string: Str, others: &[Value]) {
        ordered(vm, string, others, Ordering::is_ge)
    }

    /// Returns a new string of the characters of `string` from `start` up to `end`.
    "substring" => fn substring(vm, string: Str, start: usize, end: Option<usize>) {
        string_copy(vm, string, Some(start), end)
    }

    /// Returns a new string of the characters of all the `strings`.
    "string-append", pure => fn string_append(vm, strings: &[Value]) {
        let len = total_len(vm, strings, |string: Str| string.chars().len())?;
        let whole = new_string(vm, len, '\0')?;
        concatenate(whole.chars_mut(), strings.iter().filter_map(|part| Some(part.as_string()?.chars())));
        Ok(whole.into())
    }

    /// Returns a list of the characters of `string` from `start` up to `end`.
    "string->list", pure => fn string_to_list(vm, string: Str, start: Option<usize>, end: Option<usize>) {
        let chars = part(vm, string.chars(), start, end)?;
        list_of(&mut vm.heap, chars.iter().map(|&c| c.into()))
    }

    /// Returns a new string of the characters in `list`.
    "list->string", pure => fn list_to_string(vm, list: List) { string_of(vm, list.len, list.head.items()) }

    /// Returns a new string of the characters of `string` from `start` up to `end`.
    "string-copy" => fn string_copy(vm, string: Str, start: Option<usize>, end: Option<usize>) {
        let chars = part(vm, string.chars(), start, end)?;
        Ok(vm.heap.string_of_chars(chars)?)
    }

    /// Copies the characters of `from`, from `start` up to `end`, into `to` at index `at`.
    "string-copy!" => fn string_copy_into(
        vm, to: Str, at: usize, from: Str, start: Option<usize>, end: Option<usize>,
    ) {
        let source = range(from.chars().len(), start, end)?;
        let target = destination(to.chars().len(), at, source.len())?;
        vm.heap.meter.prepay(source.len() / 8)?;
        if to == from {
            to.chars_mut().copy_within(source, at);
        } else {
            to.chars_mut()[target].copy_from_slice(&from.chars()[source]);
        }
        Ok(Value::UNSPECIFIED)
    }

    /// Stores `fill` in `string` from `start` up to `end`.
    "string-fill!" => fn string_fill(vm, string: Str, fill: char, start: Option<usize>, end: Option<usize>) {
        let target = range(string.chars().len(), start, end)?;
        vm.heap.meter.prepay(target.len() / 8)?;
        string.chars_mut()[target].fill(fill);
        Ok(Value::UNSPECIFIED)
    }

    library = "(scheme char)";

    /// Says whether the strings are all the same, ignoring case.
    "string-ci=?" => fn folded_equal(vm, string: Str, others: &[Value]) {
        ordered_folded(vm, string, others, Ordering::is_eq)
    }

    /// Says whether the strings are in increasing order, ignoring case.
    "string-ci<?" => fn folded_increasing(vm, string: Str, others: &[Value]) {
        ordered_folded(vm, string, others, Ordering::is_lt)
    }

    /// Says whether the strings are in decreasing order, ignoring case.
    "string-ci>?" => fn folded_decreasing(vm, string: Str, others: &[Value]) {
        ordered_folded(vm, string, others, Ordering::is_gt)
    }

    /// Says whether the strings never decrease, ignoring case.
    "string-ci<=?" => fn folded_nondecreasing(vm, string: Str, others: &[Value]) {
        ordered_folded(vm, string, others, Ordering::is_le)
    }

    /// Says whether the strings never increase, ignoring case.
    "string-ci>=?" => fn folded_nonincreasing(vm, string: Str, others: &[Value]) {
        ordered_folded(vm, string, others, Ordering::is_ge)
    }

    /// Returns `string` in upper case, which may be longer.
    "string-upcase" => fn string_upcase(vm, string: Str) {
        let text = encode(vm, string.chars())?.to_uppercase();
        Ok(vm.heap.string(&text)?)
    }

    /// Returns `string` in lower case.
    "string-downcase" => fn string_downcase(vm, string: Str) {
        let text = encode(vm, string.chars())?.to_lowercase();
        Ok(vm.heap.string(&text)?)
    }

    /// Returns `string` in the case that is used to compare without regard to case.
    "string-foldcase" => fn string_foldcase(vm, string: Str) {
        vm.heap.tick(string.chars().len())?;
        string_of(vm, folded(string.chars()).count(), folded(string.chars()).map(Value::from))
    }

    library = "(ambit string)";

    /// Raises an error unless `start` and `end` name a part of `string`.
    "%check-range" => fn check_range(_, string: Str, start: usize, end: usize) {
        range(string.chars().len(), Some(start), Some(end))?;
        Ok(Value::UNSPECIFIED)
    }

    /// Says whether `string` is empty.
    "string-null?" => fn is_empty(_, string: Str) { Ok(string.chars().is_empty().into()) }

    /// Says whether `string` starts with `prefix`.
    "string-prefix?" => fn is_prefix(vm, prefix: Str, string: Str) {
        vm.heap.tick(prefix.chars().len() / 8)?;
        Ok(string.chars().starts_with(prefix.chars()).into())
    }

    /// Says whether `string` ends with `suffix`.
    "string-suffix?" => fn is_suffix(vm, suffix: Str, string: Str) {
        vm.heap.tick(suffix.chars().len() / 8)?;
        Ok(string.chars().ends_with(suffix.chars()).into())
    }

    /// Returns the first index at which `pattern` occurs in `string`, between `start` and `end`,
    /// or `#f`.
    "string-contains" => fn string_contains(
        vm, string: Str, pattern: Str, start: Option<usize>, end: Option<usize>,
    ) {
        let within = range(string.chars().len(), start, end)?;
        let found = search(vm, &string.chars()[within.clone()], pattern.chars())?;
        Ok(found.map_or(Value::FALSE, |at| (within.start + at).into()))
    }

    /// Returns the list of `strings` as one string, with `separator`, or else a space, between them.
    "string-join" => fn string_join(vm, strings: List, separator: Option<Str>) {
        let separator = separator.map_or(&[' '][..], Str::chars);
        let mut len = separator.len().saturating_mul(strings.len.saturating_sub(1));
        for item in strings.head.items() {
            let string = item.as_string().ok_or_else(|| Fault::wrong_type("a list of strings", strings.head))?;
            len = len.saturating_add(string.chars().len());
        }
        vm.heap.tick(strings.len)?;
        let whole = new_string(vm, len, '\0')?;
        let parts = strings.head.items().filter_map(Value::as_string);
        concatenate(whole.chars_mut(), parts.flat_map(|part| [separator, part.chars()]).skip(1));
        Ok(whole.into())
    }

    /// Returns a new string of the characters of `string`, last first.
    "string-reverse" => fn string_reverse(vm, string: Str) {
        string_of(vm, string.chars().len(), string.chars().iter().rev().map(|&c| c.into()))
    }

    /// Returns `string` at length `len`: filled with `fill`, or else spaces, or cut, on the left.
    "string-pad-left" => fn string_pad_left(vm, string: Str, len: usize, fill: Option<char>) {
        pad(vm, string, len, fill, true)
    }

    /// Returns `string` at length `len`: filled with `fill`, or else spaces, or cut, on the right.
    "string-pad-right" => fn string_pad_right(vm, string: Str, len: usize, fill: Option<char>) {
        pad(vm, string, len, fill, false)
    }
}
