//! The stepper on a terminal or a pipe: how a step looks, and the keys.

use super::console::{self, Style};
use super::layout::folded;
use super::terminal::Terminal;
use crate::explain::words;
use crate::fault::Result;
use crate::printer::{cut, lay_out_code};
use crate::session::step::{Step, Stride};
use crate::source::Span;
use crate::vm::Vm;
use ::console::{Key, Term};

use std::ops::Range;

const KEYS: &str = "[n]ext, [o]ver, [b]ack, [e]nd, [q]uit? ";
const SEARCH_KEYS: &str = "[n]ext event, next [s]olution, [i]nto, [o]ver, [b]ack, [e]nd, [q]uit? ";

fn stride_of(key: char) -> Option<Stride> {
    match key {
        'n' | ' ' | '\n' | '\r' => Some(Stride::Next),
        'i' => Some(Stride::Into),
        'o' => Some(Stride::Over),
        'b' => Some(Stride::Back),
        's' => Some(Stride::Solution),
        'e' => Some(Stride::End),
        'q' => Some(Stride::Quit),
        _ => None,
    }
}

pub fn ask(terminal: &Terminal, vm: &Vm, step: &Step) -> Result<Stride> {
    terminal.say(vm, &view(step))?;
    if !terminal.is_interactive {
        return read_line(terminal, vm);
    }
    terminal.write(vm, if step.searches { SEARCH_KEYS } else { KEYS })?;
    if !console::takes_keys() {
        return read_line(terminal, vm);
    }
    let stride = read_key();
    terminal
        .write(vm, if step.words.is_empty() { "\r\x1b[K" } else { "\r\x1b[K\n" })
        .map(|()| stride)
}

fn view(step: &Step) -> String {
    let substep = if step.substep > 0 { format!(".{}", step.substep) } else { String::new() };
    let heading = format!("step {}{substep}: ", words::number(step.number));
    let mut lines = vec![format!("{heading}{}", step.words)];
    if step.words.is_empty() {
        return marked(&heading, &step.code, &step.marked);
    }
    lines.extend(step.span.iter().flat_map(|it| underlined(it, console::columns().unwrap_or(80))));
    lines.extend(step.label.map(|label| format!("{label}: {}", step.code)));
    if step.searches {
        lines.push(format!("open choices:{}", if step.choices.is_empty() { " none" } else { "" }));
        lines.extend(step.choices.iter().cloned());
    }
    folded(&lines.join("\n  "))
}

/// `code` after `heading`, laid out to fit, with the bytes `part` in colour or else underlined.
fn marked(heading: &str, code: &str, part: &Range<usize>) -> String {
    let margin = " ".repeat(heading.len());
    let width = console::columns().map(|columns| columns.saturating_sub(margin.len() + 1));
    let laid_out = width.map_or(code.into(), |width| lay_out_code(code, width));
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in laid_out.lines() {
        // Each break stands for one space of `code`.
        let (indent, text) = line.split_at(line.len() - line.trim_start().len());
        let [from, to] = [part.start, part.end].map(|at| at.saturating_sub(start).min(text.len()));
        let lead =
            format!("{}{indent}{}", if start == 0 { heading } else { &margin }, &text[..from]);
        let (inside, after) = (&text[from..to], &text[to..]);
        let shown = if inside.is_empty() { String::new() } else { Style::LIT.paint(inside) };
        lines.push(format!("{lead}{shown}{after}"));
        if !inside.is_empty() && !console::has_colour() {
            lines.push(" ".repeat(lead.chars().count()) + &"^".repeat(inside.chars().count()));
        }
        start += text.len() + 1;
    }
    lines.join("\n")
}

/// Takes a line that is empty or one key. Any other is left for the REPL, and means the end.
fn read_line(terminal: &Terminal, vm: &Vm) -> Result<Stride> {
    let (mut stdin, heap) = (vm.world.ports.stdin().borrow_mut(), &mut *terminal.heap(vm));
    let first = stdin.peek_bytes(heap, 1)?.first().copied();
    let Some(stride) = first.and_then(|byte| stride_of(byte.into())) else {
        return Ok(Stride::End);
    };
    if first != Some(b'\n') && !matches!(stdin.peek_bytes(heap, 2)?, [_] | [_, b'\n' | b'\r']) {
        return Ok(Stride::End);
    }
    stdin.read_line(heap, |_, _| Ok(())).map(|_| stride)
}

fn read_key() -> Stride {
    loop {
        let stride = match Term::stdout().read_key_raw() {
            Ok(Key::Enter | Key::ArrowRight | Key::ArrowDown) => Some(Stride::Next),
            Ok(Key::ArrowLeft | Key::ArrowUp | Key::Backspace) => Some(Stride::Back),
            Ok(Key::Escape | Key::CtrlC | Key::Char('\x04')) | Err(_) => Some(Stride::Quit),
            Ok(Key::Char(key)) => stride_of(key),
            Ok(_) => None,
        };
        if let Some(stride) = stride {
            return stride;
        }
    }
}

/// The line on which `span` starts, and a line that marks it there.
fn underlined(span: &Span, width: usize) -> [String; 2] {
    let (place, (line, column)) = (words::place(span), span.position());
    let room = width.saturating_sub(place.chars().count() + 5).max(20);
    let text =
        span.source.text.lines().nth(line - 1 - span.source.lines_before).unwrap_or_default();
    let indent = text.chars().take_while(|c| c.is_whitespace()).count();
    let marked = span.text().lines().next().unwrap_or_default().chars().count().min(room);
    let skipped = (column - 1 + marked).saturating_sub(room).max(indent).min(column - 1);
    let shown = cut(words::printable(text).chars().skip(skipped).collect(), room, true);
    let (margin, before) = (place.chars().count(), column - 1 - skipped);
    [format!("{place} │ {shown}"), format!("{:margin$} │ {:before$}{}", "", "", "^".repeat(marked))]
}
