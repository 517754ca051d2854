//! A run's events in words, each with its depth in the search.

use super::alternative::{Alternative, variable_name};
use super::outcome::{Follower, Outcome};
use super::quote::Quote;
use super::words;
use crate::source::Span;
use crate::vm::{self, Moment, Vm, indentation};
use rustc_hash::FxHashMap;
use std::fmt;

/// Nothing says when a continuation is dead, so all are forgotten once there are this many.
const MOST_REMEMBERED: usize = 1 << 18;

#[derive(Default)]
pub struct Narrator {
    follower: Follower,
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

/// What sort of [`Event`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// `call/cc` made a continuation.
    Capture,
    /// A continuation was called.
    Jump,
    /// A choice gave its first or its next alternative.
    Choice,
    /// A branch failed, in a built-in search or a home-made one.
    Failure,
    /// Backtracking restored a variable, or assigned it again for a branch that had waited.
    Undo,
    /// A decision or a test left some unknowns fewer values.
    Narrowing,
    /// A search came to a value, or the program marked one.
    Solution,
}

/// Something that happened in a run. It displays as a line of `--trace` does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// What sort it is.
    pub kind: EventKind,
    /// The choices on its branch, and the calls of `call/cc` that have not returned.
    pub depth: usize,
    /// What happened, in words.
    pub text: String,
    /// The value that was chosen, jumped with, restored or found, as written.
    pub value: Option<String>,
    /// The form that it happened at.
    pub quote: Option<Quote>,
}

impl Narrator {
    /// What to say of `moment`. Some only move the depth, and a jump may also be a failure.
    pub fn follow(&mut self, vm: &Vm, moment: &Moment) -> impl Iterator<Item = Event> + use<> {
        let (depth, outcome) = (self.depth, self.follower.follow(vm, moment).outcome);
        let ending = outcome.and_then(|outcome| self.ending(vm, outcome, depth));
        ending.into_iter().chain(self.happening(vm, moment))
    }

    fn ending(&self, vm: &Vm, outcome: Outcome, depth: usize) -> Option<Event> {
        let (kind, text, value, span) = match outcome {
            Outcome::Solution(value) => {
                let span = self.collectors.last().cloned().flatten().or(self.newest_choice.clone());
                let value = vm.brief(value);
                (EventKind::Solution, format!("solution {value}"), Some(value), span)
            }
            Outcome::Cut(cut) => {
                let span = cut.is_failure.then_some(cut.shown())?.cloned();
                (EventKind::Failure, format!("failure{}", form(&span)), None, span)
            }
        };
        Some(Event { kind, depth, text, value, quote: span.map(Quote) })
    }

    fn happening(&mut self, vm: &Vm, moment: &Moment) -> Option<Event> {
        let (depth, span) = (self.depth_of(moment.event), self.span_of(moment));
        let (kind, text, value) = match moment.event {
            vm::Event::Capture { id } => {
                (EventKind::Capture, format!("capture {} by{}", self.name(id), form(&span)), None)
            }
            vm::Event::Jump { id, value, .. } => {
                let value = vm.brief(value);
                let text = format!("jump to {} with {value} from{}", self.name(id), form(&span));
                (EventKind::Jump, text, Some(value))
            }
            vm::Event::Alternative { value, .. } => {
                let chosen = words::alternative(vm, Alternative::of(moment.frames, value));
                (EventKind::Choice, format!("choice{} → {chosen}", form(&span)), Some(chosen))
            }
            vm::Event::Narrowed { domains } => {
                (EventKind::Narrowing, format!("narrow {}", words::printable(domains)), None)
            }
            vm::Event::Undo { place, from, to, is_redo } => {
                let name = variable_name(vm, place, moment.frames);
                let verb = if is_redo { "redo" } else { "undo" };
                let what =
                    name.map_or("a change".into(), |it| format!("set! {}", words::printable(&it)));
                let (from, to) = (vm.brief(from), vm.brief(to));
                (EventKind::Undo, format!("{verb} {what}: {from} → {to}"), Some(to))
            }
            _ => return None,
        };
        Some(Event { kind, depth, text, value, quote: span.map(Quote) })
    }

    fn span_of(&mut self, moment: &Moment) -> Option<Span> {
        let span = moment.site.cloned();
        match moment.event {
            vm::Event::Enter { .. } => self.collectors.push(span.clone()),
            vm::Event::Leave { .. } => drop(self.collectors.pop()),
            vm::Event::Alternative { .. } => self.newest_choice = span.clone(),
            _ => {}
        }
        span
    }

    /// The depth of `event`. What follows a choice or a capture is one level further in.
    fn depth_of(&mut self, event: vm::Event) -> usize {
        if self.depths.len().max(self.numbers.len()) > MOST_REMEMBERED {
            (self.depths, self.numbers) = Default::default();
        }
        let (id, inward) = match event {
            vm::Event::Choice { id } | vm::Event::Enter { id } => {
                self.depths.insert(id, self.depth);
                (id, 0)
            }
            vm::Event::Capture { id } => {
                self.depths.insert(id, self.depth);
                (id, 1)
            }
            vm::Event::Alternative { id, .. } => (id, 1),
            vm::Event::Return { id, .. } | vm::Event::Jump { id, .. } | vm::Event::Leave { id } => {
                (id, 0)
            }
            _ => return self.depth,
        };
        let (before, made_at) = (self.depth, *self.depths.entry(id).or_default());
        self.depth = made_at + inward;
        if let vm::Event::Jump { .. } = event { before } else { made_at }
    }

    fn name(&mut self, id: u64) -> String {
        let number = self.numbers.entry(id).or_insert_with(|| {
            self.captures += 1;
            self.captures
        });
        format!("k{number}")
    }
}

fn form(span: &Option<Span>) -> String {
    span.as_ref().map_or(String::new(), |span| format!(" {}", words::form(span)))
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Event { depth, text, quote, .. } = self;
        write!(out, "{}{text}", indentation(*depth))?;
        quote.iter().try_for_each(|it| write!(out, "  ; {}", words::place(&it.0)))
    }
}
