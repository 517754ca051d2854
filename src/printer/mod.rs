//! The printer: from values to text.
//!
//! `survey` finds the cycles, `walk` makes one line of text, and `pretty` may then break it. Shared
//! structure can make the text exponentially long, so it is either held to the heap's limits or
//! cut short.

mod atom;
mod pretty;
mod survey;
#[cfg(test)]
pub mod tests;
mod walk;

pub use atom::{push_chars, push_visible, type_name};
pub use pretty::{heading, lay_out_code};

use crate::fault::{Fault, Result};
use crate::heap::{Heap, Value};
use survey::{Survey, is_small};
use walk::Walk;

/// The work that is done between two looks at the limits.
const STRIDE: usize = 1 << 12;

/// What the printer needs from the machine whose values it prints.
pub trait Subject {
    fn heap(&self) -> &Heap;
    /// The whole text of a procedure or a continuation.
    fn describe(&self, value: Value) -> Option<String>;
    /// If `value` is to be printed as a stream, its elements so far, and whether those are all.
    fn stream(&self, _value: Value) -> Option<(Vec<Value>, bool)> {
        None
    }
}

/// A subject whose limits the printer keeps to.
pub trait Limited: Subject {
    fn heap_mut(&mut self) -> &mut Heap;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Display,
    Write,
    /// As `Write`, with a label on all that is shared.
    Shared,
    /// As `Write`, but a cycle is an error.
    Simple,
    /// As `Write`, in lines of this width.
    Pretty(usize),
}

impl Style {
    fn walk(self, value: Value, out: &mut String) -> Walk<'_> {
        let mut walk = Walk::new(value, self != Style::Display, out);
        walk.marks = matches!(self, Style::Pretty(_)).then(Vec::new);
        walk
    }

    /// `None` if `value` surely needs no label.
    fn survey(self, heap: &Heap, value: Value) -> Option<Survey> {
        let shared = self == Style::Shared;
        (shared || !is_small(heap, value)).then(|| Survey::new(value, shared))
    }

    /// Breaks the text that `walk` has added since the byte `start`, if this style does.
    fn finish(self, walk: Walk, start: usize) {
        if let (Style::Pretty(width), Some(mut marks)) = (self, walk.marks) {
            marks.iter_mut().for_each(|mark| mark.0 -= start);
            let line = walk.out.split_off(start);
            *walk.out += &pretty::lay_out(&line, &marks, width);
        }
    }
}

/// Adds the whole text of `value` to `out`, within the heap's limits.
pub fn print(
    subject: &mut dyn Limited,
    value: Value,
    style: Style,
    out: &mut String,
) -> Result<()> {
    let start = out.len();
    let mut walk = style.walk(value, out);
    if let Some(mut survey) = style.survey(subject.heap(), value) {
        while !survey.advance(subject.heap(), STRIDE) {
            subject.heap_mut().tick(STRIDE)?;
            subject.heap().fit(survey.bytes())?;
        }
        if style == Style::Simple && !survey.labels.is_empty() {
            return Err(Fault::wrong_type("a value with no cycle", value)
                .help("`write` prints a cycle with labels"));
        }
        subject.heap().fit(survey.size.saturating_mul(2))?;
        walk.labels = survey.labels;
    }
    loop {
        let before = walk.out.len();
        let whole = walk.advance(subject, STRIDE, before + STRIDE);
        subject.heap_mut().tick(1 + (walk.out.len() - before) / 4)?;
        if walk.out.len() > STRIDE {
            subject.heap().fit(2 * walk.bytes())?;
        }
        if whole {
            break;
        }
    }
    if let (Style::Pretty(width), Some(marks)) = (style, &walk.marks) {
        subject.heap().fit(marks.len().saturating_mul(width))?;
    }
    style.finish(walk, start);
    Ok(())
}

/// The text of `value`, ending in `…` if it has more than `most` characters. The work that this
/// takes follows `most`, whatever the value.
pub fn excerpt(subject: &dyn Subject, value: Value, style: Style, most: usize) -> String {
    let mut text = String::new();
    let mut walk = style.walk(value, &mut text);
    walk.most_digits = most.saturating_add(10_000);
    let work = most.saturating_add(1).saturating_mul(4);
    if let Some(mut survey) = style.survey(subject.heap(), value) {
        survey.advance(subject.heap(), work);
        walk.labels = survey.labels;
    }
    let whole = walk.advance(subject, work.saturating_mul(2), work);
    style.finish(walk, 0);
    cut(text, most, whole)
}

/// An excerpt that is safe to put in a line of a message.
pub fn brief(subject: &dyn Subject, value: Value) -> String {
    const MOST: usize = 80;
    one_line(&excerpt(subject, value, Style::Write, MOST), usize::MAX)
}

/// The first `most` characters of `text`, with its control characters escaped.
pub fn one_line(text: &str, most: usize) -> String {
    let (mut chars, mut line) = (text.chars(), String::new());
    chars.by_ref().take(most).for_each(|c| push_visible(c, &mut line));
    line.extend(chars.next().map(|_| '…'));
    line
}

/// `text` in `most` characters, ending in `…` unless it fits and is `whole`.
pub fn cut(mut text: String, most: usize, whole: bool) -> String {
    if !whole || text.chars().nth(most).is_some() {
        let kept = text.char_indices().nth(most.saturating_sub(1));
        text.truncate(kept.map_or(text.len(), |(end, _)| end));
        text.push('…');
    }
    text
}
