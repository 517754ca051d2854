//! A run's events in words, each with its depth in the search.

use super::words;
use crate::source::Span;
use crate::vm::{Alternative, Event, Moment, Vm};
use rustc_hash::FxHashMap;

/// A deeper line is indented no further, and gives its depth as a number.
const DEEPEST_INDENT: usize = 30;
/// Nothing says when a continuation is dead, so all are forgotten once there are this many.
const MOST_REMEMBERED: usize = 1 << 18;

#[derive(Default)]
pub struct Narrator {
    depth: usize,
    /// The depth at which each choice, capture and collector was made.
    depths: FxHashMap<u64, usize>,
    /// Captures are called `k1`, `k2` and so on.
    numbers: FxHashMap<u64, usize>,
    captures: usize,
    /// Where each open collector is, and the newest choice: a solution is placed at one of them.
    collectors: Vec<Option<Span>>,
    newest_choice: Option<Span>,
}

pub struct Line {
    pub depth: usize,
    /// Its first word is the kind of event.
    pub text: String,
    pub span: Option<Span>,
}

impl Narrator {
    /// What to say of `moment`. Some only move the depth.
    pub fn follow(&mut self, vm: &Vm, moment: &Moment) -> Option<Line> {
        let depth = self.depth_of(moment.event);
        let span = self.span_of(moment);
        let form = || span.as_ref().map_or(String::new(), |span| format!(" {}", words::form(span)));
        let text = match moment.event {
            Event::Capture { id } => format!("capture {} by{}", self.name(id), form()),
            Event::Jump { id, value, .. } => {
                format!("jump to {} with {} from{}", self.name(id), vm.brief(value), form())
            }
            Event::Alternative { value, .. } => {
                let chosen = words::alternative(vm, Alternative::of(moment.frames, value));
                format!("choice{} → {chosen}", form())
            }
            Event::Failure => format!("failure{}", form()),
            Event::Undo { name, from, to, is_redo } => format!(
                "{} {}: {} → {}",
                if is_redo { "redo" } else { "undo" },
                name.map_or("a change".into(), |name| format!("set! {}", words::printable(name))),
                vm.brief(from),
                vm.brief(to),
            ),
            Event::Solution { value } => format!("solution {}", vm.brief(value)),
            _ => return None,
        };
        Some(Line { depth, text, span })
    }

    fn span_of(&mut self, moment: &Moment) -> Option<Span> {
        let span = moment.site.and_then(|site| site.span.clone());
        match moment.event {
            Event::Enter { .. } => self.collectors.push(span.clone()),
            Event::Leave { .. } => drop(self.collectors.pop()),
            Event::Alternative { .. } => self.newest_choice = span.clone(),
            Event::Solution { .. } => {
                return self.collectors.last().cloned().flatten().or(self.newest_choice.clone());
            }
            _ => {}
        }
        span
    }

    /// The depth of `event`. What follows a choice or a capture is one level further in.
    fn depth_of(&mut self, event: Event) -> usize {
        if self.depths.len().max(self.numbers.len()) > MOST_REMEMBERED {
            (self.depths, self.numbers) = Default::default();
        }
        let (id, inward) = match event {
            Event::Choice { id } | Event::Enter { id } => {
                self.depths.insert(id, self.depth);
                (id, 0)
            }
            Event::Capture { id } => {
                self.depths.insert(id, self.depth);
                (id, 1)
            }
            Event::Alternative { id, .. } => (id, 1),
            Event::Return { id, .. } | Event::Jump { id, .. } | Event::Leave { id } => (id, 0),
            Event::Failure | Event::Undo { .. } | Event::Solution { .. } => return self.depth,
        };
        let (before, made_at) = (self.depth, *self.depths.entry(id).or_default());
        self.depth = made_at + inward;
        if let Event::Jump { .. } = event { before } else { made_at }
    }

    fn name(&mut self, id: u64) -> String {
        let number = self.numbers.entry(id).or_insert_with(|| {
            self.captures += 1;
            self.captures
        });
        format!("k{number}")
    }
}

impl Line {
    /// As a line of a trace.
    pub fn indented(&self) -> String {
        let Line { depth, text, span } = self;
        let indent = "  ".repeat(DEEPEST_INDENT.min(*depth));
        let level = if *depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
        let place =
            span.as_ref().map_or(String::new(), |span| format!("  ; {}", words::place(span)));
        format!("{indent}{level}{text}{place}")
    }
}
