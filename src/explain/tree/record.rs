//! The observer that records a search. Which captures are branch points is known only later.

use super::{Counts, NODE_LIMIT, Tree, fold, shape};
use crate::explain::alternative::Alternative;
use crate::explain::binding::bound_name;
use crate::explain::outcome::{Cut, Follower, Outcome};
use crate::explain::{continuation, words};
use crate::heap::{Frames, Value};
use crate::source::Span;
use crate::vm::unknown::Decision;
use crate::vm::{Event, Moment, Vm, waiting_site};
use rustc_hash::FxHashMap;

use std::rc::Rc;

const DETAIL_CHARS: usize = 400;
/// A capture that is jumped to at once may never get a second value and still be a branch point, so
/// its continuation is written out on a guess. That is slow, so only so many guesses may be wrong.
const MOST_GUESSES: usize = 100;
/// So many solutions are never folded, at each depth of collectors inside each other.
const KEPT_SOLUTIONS: usize = 100;

pub enum What {
    /// A value that its parent, a choice or a capture, gave. The first record is a branch too.
    Branch {
        /// What the last jump from it came from.
        exit: Option<Rc<Cut>>,
    },
    Choice {
        has_more: bool,
    },
    Capture {
        values: usize,
        was_jumped_to: bool,
    },
    Collector,
    Cut(Rc<Cut>),
    Solution {
        is_kept: bool,
    },
    Unfinished,
    Fold(Box<Fold>),
}

/// What is left of some records that had the same parent, and of all beneath them.
#[derive(Default)]
pub struct Fold {
    pub branches: u64,
    pub counts: Counts,
    pub cuts: FxHashMap<Span, u64>,
    /// False if they were all collectors, after which their branch went on.
    pub ends_branch: bool,
}

/// Something that happened. Its parent is an earlier record.
pub struct Record {
    pub what: What,
    pub parent: usize,
    pub site: Option<Span>,
    /// A value, or a continuation.
    pub text: String,
    /// The variable that gets the values of a choice or a capture.
    pub name: String,
}

impl Record {
    pub fn new(what: What, parent: usize) -> Record {
        Record { what, parent, site: None, text: String::new(), name: String::new() }
    }
}

/// Where the run is.
#[derive(Clone, Copy, Default)]
struct Position {
    /// A branch, or a collector that has made no choice yet.
    branch: usize,
    /// The latest branch of a built-in choice. A capture from before it gets its values through
    /// that choice, which is already in the tree.
    alternative: usize,
    /// The latest branch that began with a capture's second value, or a later one.
    retried: usize,
}

pub struct Recorder {
    records: Vec<Record>,
    follower: Follower,
    /// The record of each choice, capture and collector that may be heard of again.
    ids: FxHashMap<u64, usize>,
    here: Position,
    /// The positions around the collectors that are running.
    outside: Vec<Position>,
    /// The solutions so far, by the count of collectors around them.
    solutions: FxHashMap<usize, usize>,
    guesses: usize,
    /// The count of records at which to fold. Most nodes are made of two.
    next_fold: usize,
    /// Once it has, most choices will be folded too, so their continuations are not written out.
    has_folded: bool,
    /// Whether the latest event was a decision of an unknown, whose label says what it narrows.
    has_just_decided: bool,
}

impl Default for Recorder {
    fn default() -> Recorder {
        Recorder {
            records: vec![Record::new(What::Branch { exit: None }, 0)],
            follower: Follower::default(),
            ids: FxHashMap::default(),
            here: Position::default(),
            outside: Vec::new(),
            solutions: FxHashMap::default(),
            guesses: 0,
            next_fold: 2 * NODE_LIMIT,
            has_folded: false,
            has_just_decided: false,
        }
    }
}

impl Recorder {
    /// The tree of a run that ended well, or else with the message `error`.
    pub fn finish(self, error: Option<String>) -> Tree {
        let last = match self.follower.last_outcome(error.is_none()) {
            Some(Outcome::Solution(_)) => What::Solution { is_kept: true },
            Some(Outcome::Cut(cut)) => What::Cut(cut),
            None if error.is_none() => What::Cut(Rc::default()),
            None => What::Unfinished,
        };
        shape::tree(self.records, (self.here.retried, last), error)
    }

    fn add(&mut self, what: What, parent: usize, text: String) -> usize {
        self.records.push(Record { text, ..Record::new(what, parent) });
        self.records.len() - 1
    }

    /// The record of `id`, which is added to the current branch if this is the first news of it.
    fn point(&mut self, id: u64, what: What, site: Option<&Span>) -> usize {
        *self.ids.entry(id).or_insert_with(|| {
            self.records
                .push(Record { site: site.cloned(), ..Record::new(what, self.here.branch) });
            self.records.len() - 1
        })
    }

    fn describe(&mut self, point: usize, vm: &Vm, frames: Frames) {
        let record = &mut self.records[point];
        record.name = bound_name(frames).unwrap_or_default().into();
        if record.text.is_empty() && !self.has_folded {
            record.text = continuation::text(vm, frames, DETAIL_CHARS);
        }
    }

    fn choice(&mut self, id: u64, vm: &Vm, moment: &Moment) -> usize {
        let count = self.records.len();
        let choice = self.point(id, What::Choice { has_more: true }, moment.site);
        if choice == count {
            self.describe(choice, vm, moment.frames);
        }
        choice
    }

    /// The capture `id` receives `value`, by a jump if there is a `target`.
    fn receive(&mut self, id: u64, value: Value, target: Option<Frames>, vm: &Vm, moment: &Moment) {
        let Some(&capture) = self.ids.get(&id).filter(|&&it| self.here.alternative < it) else {
            return;
        };
        let What::Capture { values, was_jumped_to } = &mut self.records[capture].what else {
            return;
        };
        (*values, *was_jumped_to) = (*values + 1, *was_jumped_to || target.is_some());
        let (is_again, is_second) = (*values > 1, *values == 2);
        let is_guess = !is_again
            && target.is_some()
            && self.guesses < MOST_GUESSES
            && self.records[capture].parent == self.here.branch;
        if is_second && !self.records[capture].text.is_empty() {
            self.guesses = self.guesses.saturating_sub(1);
        }
        if is_second || is_guess {
            self.guesses += usize::from(is_guess);
            self.describe(capture, vm, target.unwrap_or(moment.frames));
        }
        // `(call/cc (lambda (k) k))` gives a value that says nothing of the branch.
        let label = match vm.continuation(value) {
            Some(_) => if is_again { "again" } else { "first" }.into(),
            None => words::alternative(vm, Alternative::of_thunk(value)),
        };
        self.here.branch = self.add(What::Branch { exit: None }, capture, label);
        if is_again {
            self.here.retried = self.here.branch;
        }
    }

    fn end_branch(&mut self, outcome: Outcome, vm: &Vm, event: Event) {
        match outcome {
            Outcome::Solution(value) => {
                let count = self.solutions.entry(self.outside.len()).or_default();
                *count += 1;
                let is_kept = *count <= KEPT_SOLUTIONS;
                let is_shown = value != Value::UNSPECIFIED && (is_kept || !self.has_folded);
                let text = if is_shown { vm.written(value, DETAIL_CHARS) } else { String::new() };
                self.add(What::Solution { is_kept }, self.here.branch, text);
            }
            Outcome::Cut(cut) if matches!(event, Event::Failure) => {
                self.add(What::Cut(cut), self.here.branch, String::new());
            }
            // The branch that a jump left gets its leaf once its shape is known.
            Outcome::Cut(_) => {}
        }
    }

    /// Folds all that the run cannot come back to, but for the ways to its first solutions.
    fn fold(&mut self, vm: &Vm) {
        let living = vm.heap.living_identities();
        self.ids.retain(|id, _| living.contains(id));
        let positions = self.outside.iter_mut().chain([&mut self.here]);
        let places =
            positions.flat_map(|it| [&mut it.branch, &mut it.alternative, &mut it.retried]);
        fold::fold(&mut self.records, places.chain(self.ids.values_mut()).collect());
        self.next_fold = self.next_fold.max(2 * self.records.len());
        self.has_folded = true;
    }

    pub fn notice(&mut self, vm: &Vm, moment: &Moment) {
        let news = self.follower.follow(vm, moment);
        let follows_decision = self.has_just_decided;
        self.has_just_decided = matches!(moment.event, Event::Alternative { value, .. } if Decision::of(value).is_some());
        news.outcome.into_iter().for_each(|it| self.end_branch(it, vm, moment.event));
        match moment.event {
            Event::Capture { id } => {
                // If the program's `amb` ends in the capture, this is the call of that `amb`.
                let call = waiting_site(moment.frames).or(moment.site);
                self.point(id, What::Capture { values: 0, was_jumped_to: false }, call);
            }
            Event::Return { id, value, .. } => self.receive(id, value, None, vm, moment),
            Event::Jump { id, value, target, .. } => {
                if let What::Branch { exit } = &mut self.records[self.here.branch].what {
                    *exit = news.exit;
                }
                self.receive(id, value, Some(target), vm, moment)
            }
            Event::Narrowed { domains } if follows_decision => {
                self.records[self.here.branch].text += &format!(": {}", words::printable(domains));
            }
            Event::Choice { id } => _ = self.choice(id, vm, moment),
            Event::Alternative { id, value, is_last } => {
                let choice = self.choice(id, vm, moment);
                self.records[choice].what = What::Choice { has_more: !is_last };
                if is_last {
                    self.ids.remove(&id);
                }
                let label = words::alternative(vm, Alternative::of(moment.frames, value));
                let branch = self.add(What::Branch { exit: None }, choice, label);
                self.here = Position { branch, alternative: branch, ..self.here };
            }
            Event::Solution { .. } if self.outside.is_empty() => self.here = Position::default(),
            Event::Enter { id } => {
                self.outside.push(self.here);
                self.here.branch = self.point(id, What::Collector, moment.site);
            }
            Event::Leave { .. } => self.here = self.outside.pop().unwrap_or_default(),
            _ => {}
        }
        if self.records.len() > self.next_fold {
            self.fold(vm);
        }
    }
}
