//! Writing values, characters and bytes.

use super::ports::output;
use super::sequences::part;
use crate::fault::{Fault, Result};
use crate::heap::{Bytes, Str, Value};
use crate::number;
use crate::port::Content;
use crate::printer::{self, Style};
use crate::vm::{Argument, Vm, builtins};

/// The scratch text that is worth keeping for the next call.
const SCRATCH_KEPT: usize = 1 << 12;
const PRETTY_WIDTH: usize = 79;

/// Writes to `port` the text that `compose` makes. If that fails, nothing is written.
fn emit(
    vm: &mut Vm,
    port: Option<Value>,
    compose: impl FnOnce(&mut Vm, &mut String) -> Result<()>,
) -> Result<Value> {
    let port = output(vm, port, Content::Text)?;
    let mut text = std::mem::take(&mut vm.world.ports.scratch);
    compose(vm, &mut text)?;
    port.borrow_mut().write(&mut vm.heap, text.as_bytes())?;
    if text.capacity() <= SCRATCH_KEPT {
        text.clear();
        vm.world.ports.scratch = text;
    }
    Ok(Value::UNSPECIFIED)
}

fn emit_value(vm: &mut Vm, port: Option<Value>, value: Value, style: Style) -> Result<Value> {
    emit(vm, port, |vm, text| printer::print(vm, value, style, text))
}

#[inline(always)]
fn emit_bytes(vm: &mut Vm, port: Option<Value>, content: Content, bytes: &[u8]) -> Result<Value> {
    output(vm, port, content)?.borrow_mut().write(&mut vm.heap, bytes)?;
    Ok(Value::UNSPECIFIED)
}

/// Adds `template` to `text`, with its directives carried out on `values`.
fn fill_in(vm: &mut Vm, template: Str, values: &[Value], text: &mut String) -> Result<()> {
    let fault = |message: &str| Fault::new(message).with(template.into());
    let mut values = values.iter().copied();
    let mut next = || values.next().ok_or_else(|| fault("there are too few values for"));
    let mut chars = part(vm, template.chars(), None, None)?.iter().copied();
    while let Some(c) = chars.next() {
        if c != '~' {
            text.push(c);
            continue;
        }
        match chars.next().map(|directive| directive.to_ascii_lowercase()) {
            Some('a' | 'c' | 'd') => printer::print(vm, next()?, Style::Display, text)?,
            Some('s') => printer::print(vm, next()?, Style::Write, text)?,
            Some('b') => in_radix(vm, next()?, 2, text)?,
            Some('o') => in_radix(vm, next()?, 8, text)?,
            Some('x') => in_radix(vm, next()?, 16, text)?,
            Some('%' | 'n') => text.push('\n'),
            Some('~') => text.push('~'),
            _ => {
                return Err(fault("there is an unknown directive in").help(
                    "`~a` displays a value, `~s` writes one, `~%` is a newline and `~~` a tilde",
                ));
            }
        }
    }
    match values.next() {
        Some(_) => Err(fault("there are too many values for")),
        None => Ok(()),
    }
}

fn in_radix(vm: &mut Vm, value: Value, radix: u32, text: &mut String) -> Result<()> {
    if !number::is_number(value) {
        return Err(Fault::wrong_type("a number", value));
    }
    let digits = number::format(value, radix);
    vm.heap.tick(digits.len())?;
    vm.heap.fit(2 * (text.len() + digits.len()))?;
    *text += &digits;
    Ok(())
}

builtins! {
    library = "(scheme write)";

    /// Prints `value` for people: strings and characters appear as they are.
    "display" => fn display(vm, value: Value, port: Option<Value>) {
        emit_value(vm, port, value, Style::Display)
    }

    /// Prints `value` so that `read` gives it back, with labels where it has cycles.
    "write" => fn write(vm, value: Value, port: Option<Value>) {
        emit_value(vm, port, value, Style::Write)
    }

    /// As `write`, with a label on each pair or vector that appears twice.
    "write-shared" => fn write_shared(vm, value: Value, port: Option<Value>) {
        emit_value(vm, port, value, Style::Shared)
    }

    /// As `write`, with no labels. A cycle is an error.
    "write-simple" => fn write_simple(vm, value: Value, port: Option<Value>) {
        emit_value(vm, port, value, Style::Simple)
    }

    library = "(scheme base)";

    /// Ends the line.
    "newline" => fn newline(vm, port: Option<Value>) { emit_bytes(vm, port, Content::Text, b"\n") }

    /// Writes the character `char` as it is.
    "write-char" => fn write_char(vm, char: char, port: Option<Value>) {
        emit_bytes(vm, port, Content::Text, char.encode_utf8(&mut [0; 4]).as_bytes())
    }

    /// Writes the characters of `string` from `start` to `end`, as they are.
    "write-string" => fn write_string(
        vm, string: Str, port: Option<Value>, start: Option<usize>, end: Option<usize>,
    ) {
        emit(vm, port, |vm, text| {
            let chars = part(vm, string.chars(), start, end)?;
            vm.heap.fit(chars.len())?;
            printer::push_chars(chars, text);
            Ok(())
        })
    }

    /// Writes one byte.
    "write-u8" => fn write_u8(vm, byte: u8, port: Option<Value>) {
        emit_bytes(vm, port, Content::Binary, &[byte])
    }

    /// Writes the bytes of `bytevector` from `start` to `end`.
    "write-bytevector" => fn write_bytevector(
        vm, bytevector: Bytes, port: Option<Value>, start: Option<usize>, end: Option<usize>,
    ) {
        let bytes = part(vm, bytevector.bytes(), start, end)?;
        emit_bytes(vm, port, Content::Binary, bytes)
    }

    /// Sends on all that waits in the buffer of `port`.
    "flush-output-port" => fn flush_output_port(vm, port: Option<Value>) {
        output(vm, port, Content::Either)?.borrow_mut().flush()?;
        Ok(Value::UNSPECIFIED)
    }

    library = "(ambit io)";

    /// Displays each of `values`, then ends the line.
    "print" => fn print(vm, values: &[Value]) {
        emit(vm, None, |vm, text| {
            values.iter().try_for_each(|&value| printer::print(vm, value, Style::Display, text))?;
            text.push('\n');
            Ok(())
        })
    }

    /// Writes `value` indented like code, in lines of `width` characters, then ends the line.
    "pretty-print" => fn pretty_print(vm, value: Value, port: Option<Value>, width: Option<usize>) {
        emit(vm, port, |vm, text| {
            printer::print(vm, value, Style::Pretty(width.unwrap_or(PRETTY_WIDTH)), text)?;
            text.push('\n');
            Ok(())
        })
    }

    library = "(srfi 28)";

    /// Returns `template` with `values` filled in: `~a` displays one, `~s` writes one, and `~b`,
    /// `~o`, `~d` and `~x` give a number in that base; `~%` is a newline and `~~` a tilde. With a
    /// port or `#t` before the template it prints the text instead, and `#f` there changes nothing.
    "format" => fn format(vm, template: Value, values: &[Value]) {
        let (destination, template, values) = match values {
            [first, rest @ ..] if template.as_string().is_none() => (template, *first, rest),
            _ => (Value::FALSE, template, values),
        };
        let template = Str::check(vm, template)?;
        if destination.is_true() {
            let port = (destination != Value::TRUE).then_some(destination);
            return emit(vm, port, |vm, text| fill_in(vm, template, values, text));
        }
        let mut text = String::new();
        fill_in(vm, template, values, &mut text)?;
        Ok(vm.heap.string(&text)?)
    }
}
