//! The source that an error quotes: a few short lines around each of its places, from any files.
//!
//! miette takes one text for each error, so the excerpts are laid end to end as that text. It is
//! refused any span that crosses two of them, which makes it draw each in a frame of its own.

use crate::printer::{one_line, push_visible};
use crate::source::Span;
use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use std::ops::Range;
use std::sync::Arc;

/// The bytes of a line that are shown.
const WIDTH: usize = 160;
/// Places that are at most this many lines apart share an excerpt.
const NEARBY: usize = 3;

pub struct Excerpts {
    text: String,
    excerpts: Vec<Excerpt>,
    marks: Vec<Mark>,
}

struct Excerpt {
    name: String,
    range: Range<usize>,
    first_line: usize,
}

/// The first line of a span.
struct Mark {
    span: Span,
    line: usize,
    column: usize,
    /// Where it is in the excerpts' text.
    shown: Range<usize>,
}

/// The line of `text` that holds the byte `at`, without its ending.
fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    start..start + text[start..].lines().next().unwrap_or_default().len()
}

impl Mark {
    fn whole_line(&self) -> Range<usize> {
        line_at(&self.span.source.text, self.span.range().start)
    }

    /// Whether the two can be drawn in one excerpt.
    fn goes_with(&self, other: &Mark) -> bool {
        let (own, others) = (self.span.range(), other.span.range());
        let is_apart = own.end <= others.start || others.end <= own.start;
        Arc::ptr_eq(&self.span.source, &other.span.source)
            && self.line.abs_diff(other.line) <= NEARBY
            && (self.line != other.line || (is_apart && self.whole_line().len() <= WIDTH))
    }
}

impl Excerpts {
    pub fn new<'a>(spans: impl Iterator<Item = &'a Span>) -> Excerpts {
        let (mut marks, mut groups) = (Vec::<Mark>::new(), Vec::<Vec<usize>>::new());
        for (index, span) in spans.enumerate() {
            let (line, column) = span.position();
            let mark = Mark { span: span.clone(), line, column, shown: 0..0 };
            match groups.iter_mut().find(|it| it.iter().all(|&at| mark.goes_with(&marks[at]))) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
            marks.push(mark);
        }
        let mut all = Excerpts { text: String::new(), excerpts: Vec::new(), marks };
        for mut group in groups {
            crate::sorting::sort_by_key(&mut group, |&index| all.marks[index].line);
            all.add_excerpt(&group);
        }
        all
    }

    /// Where each span is shown, in the order that they were given.
    pub fn marks(&self) -> impl Iterator<Item = Range<usize>> {
        self.marks.iter().map(|mark| mark.shown.clone())
    }

    /// Quotes the lines of the marks `group`, with one more on each side unless that is blank.
    fn add_excerpt(&mut self, group: &[usize]) {
        let (top, bottom) = (&self.marks[group[0]], &self.marks[group[group.len() - 1]]);
        let (source, start, last) = (top.span.source.clone(), self.text.len(), bottom.line);
        let (text, mut at, mut first_line) = (&source.text, top.whole_line().start, top.line);
        let before = at.checked_sub(1).map(|newline| line_at(text, newline));
        if let Some(before) = before.filter(|line| !text[line.clone()].trim().is_empty()) {
            (at, first_line) = (before.start, first_line - 1);
        }
        for number in first_line..=last + 1 {
            let line = line_at(text, at);
            if number > last && text[line.clone()].trim().is_empty() {
                break;
            }
            let here = group.iter().copied().filter(|&index| self.marks[index].line == number);
            self.add_line(text, line, &here.collect::<Vec<_>>());
            let Some(newline) = text[at..].find('\n') else { break };
            at += newline + 1;
        }
        let (name, range) = (one_line(&source.name, usize::MAX), start..self.text.len());
        self.excerpts.push(Excerpt { name, range, first_line });
    }

    /// Quotes the `line` of `text` that holds the marks `here`, or just the part around them.
    fn add_line(&mut self, text: &str, line: Range<usize>, here: &[usize]) {
        let focus = here.first().map_or(line.start, |&index| self.marks[index].span.range().start);
        let start = focus.saturating_sub(WIDTH / 4).min(line.end.saturating_sub(WIDTH));
        let start = text.floor_char_boundary(start.max(line.start));
        let end = text.floor_char_boundary(line.end.min(start + WIDTH));
        let quote = |until: usize| {
            let mut quoted = String::from(if start > line.start { "…" } else { "" });
            for c in text[start..until.clamp(start, end)].chars() {
                if c == '\t' { quoted.push(c) } else { push_visible(c, &mut quoted) }
            }
            quoted
        };
        for &index in here {
            let range = self.marks[index].span.range();
            let [from, to] = [range.start, range.end].map(|at| self.text.len() + quote(at).len());
            self.marks[index].shown = from..to;
        }
        self.text += &quote(end);
        self.text += if end < line.end { "…\n" } else { "\n" };
    }
}

impl SourceCode for Excerpts {
    /// With no lines around it, a mark. With any, the whole of its excerpt.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let wanted = span.offset()..span.offset() + span.len();
        let holds = |it: &&Excerpt| it.range.contains(&wanted.start) && wanted.end <= it.range.end;
        let excerpt = self.excerpts.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let (range, line, column) = match self.marks.iter().find(|mark| mark.shown == wanted) {
            Some(mark) if lines_before == 0 && lines_after == 0 => (wanted, mark.line, mark.column),
            _ => (excerpt.range.clone(), excerpt.first_line, 1),
        };
        let text = &self.text[range.clone()];
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.name.clone(),
            text.as_bytes(),
            range.into(),
            line - 1,
            column - 1,
            text.lines().count(),
        )))
    }
}
