//! How each branch of a search ends.
//!
//! The built-in search says so itself. A home-made one only jumps, so this reads its jumps:
//!
//! - A branch is over when a capture gets a value that is not its first.
//! - It failed if it jumped from a helper or macro whose test had failed, as `(insist ok)` does.
//! - It was a solution if `mark-solution` said so, or if the run ended in it after it had passed
//!   the search's last test (with no tests, after it had made a choice), and it did not give up.
//!
//! Of any other branch, nothing is claimed.

use super::place::{Place, Places, Way};
use crate::compile::{Site, Verdict};

use crate::heap::{Frames, Value};
use crate::source::Span;
use crate::vm::{Call, Event, Moment, Vm, waiting_calls, waiting_site};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A failed test is looked for in so many of a jump's frames.
const SEARCHED_FRAMES: usize = 8;

/// The end of a branch that is not known to be a solution.
#[derive(Clone, Default)]
pub struct Cut {
    pub place: Option<Rc<Place>>,
    /// The form that ended it, and the user's call of the helper that this is in.
    pub site: Option<Span>,
    pub caller: Option<Span>,
    /// The call that decided the test, and the values of its operands.
    pub operands: Option<(Span, Vec<Operand>)>,
    pub is_failure: bool,
}

impl Cut {
    /// The form to show, if just one is.
    pub fn shown(&self) -> Option<&Span> {
        self.caller.as_ref().or(self.site.as_ref())
    }

    fn way(&self) -> Way {
        self.place.as_ref().map_or(Way::Plain, |place| place.way)
    }
}

/// The value of an operand. Most are small integers, and most failures are never shown.
#[derive(Clone)]
pub enum Operand {
    Integer(i64),
    Written(String),
}

impl Operand {
    fn of(vm: &Vm, value: Value) -> Operand {
        value.as_fixnum().map_or_else(|| Operand::Written(vm.brief(value)), Operand::Integer)
    }

    pub fn text(&self) -> String {
        match self {
            Operand::Integer(integer) => integer.to_string(),
            Operand::Written(text) => text.clone(),
        }
    }
}

pub enum Outcome {
    Solution(Value),
    Cut(Rc<Cut>),
}

/// What an event means.
#[derive(Default)]
pub struct News {
    /// A test, and whether it passed.
    pub verdict: Option<(Rc<Place>, bool)>,
    /// What a jump came from. It may be a mere escape, and end no branch.
    pub exit: Option<Rc<Cut>>,
    /// A branch has ended.
    pub outcome: Option<Outcome>,
}

/// The latest test that failed, and the call that waits for it if it has no frame of its own.
struct Failed(Rc<Cut>, Option<Span>);

impl Failed {
    /// Whether what it calls when it fails is still running, under the calls `waiting`.
    fn is_under(&self, waiting: &[Call]) -> bool {
        let is_it = |span| {
            self.1.as_ref() == Some(span)
                || self.0.place.as_ref().is_some_and(|it| it.site.contains(span))
        };
        waiting.iter().any(|(call, _)| call.source.span.as_ref().is_some_and(is_it))
    }
}

/// What has happened on the running branch.
#[derive(Default)]
struct Branch {
    failed: Option<Failed>,
    /// What the first of its latest jumps out came from.
    departure: Option<Rc<Cut>>,
    is_leaving: bool,
    is_marked: bool,
    /// The highest number among the tests that it has passed.
    passed: Option<usize>,
    has_chosen: bool,
    /// What an escape from it came from, and whether a procedure that backtracks made that.
    escape: Option<(Rc<Cut>, bool)>,
}

#[derive(Default)]
pub struct Follower {
    pub places: Places,
    branch: Branch,
    /// Whether the latest branch is one of a home-made search, and whether any was marked.
    is_home_made: bool,
    has_marks: bool,
    /// What has been seen to backtrack: tests' ways of failing, and the procedures that jump.
    ways: FxHashSet<Way>,
    jumpers: FxHashSet<Span>,
    capture_sites: FxHashSet<Span>,
    /// For each test that a helper makes among others, the one call of that helper, until it has two.
    only_calls: FxHashMap<Span, Option<Span>>,
}

impl Follower {
    pub fn follow(&mut self, vm: &Vm, moment: &Moment) -> News {
        let mut news = News::default();
        let was_leaving = std::mem::take(&mut self.branch.is_leaving);
        match moment.event {
            Event::Test { calls, verdict, operands } => {
                let (passed, is_tail) =
                    (verdict == Verdict::Passed, verdict == Verdict::FailedInTail);
                let Some(place) = self.places.of(calls) else { return news };
                if let Some(within) = &place.within {
                    let call = self.only_calls.entry(place.form.clone());
                    call.or_insert_with(|| Some(within.clone())).take_if(|it| it != within);
                }
                match passed {
                    true => self.pass(&place),
                    false => self.fail(vm, &place, calls, is_tail, operands),
                }
                news.verdict = Some((place, passed));
            }
            Event::Failure => {
                let failed = self.branch.failed.take().filter(|it| it.0.way() == Way::Require);
                let mut cut = failed.map_or_else(|| self.plain_cut(moment.site, true), |it| it.0);
                if cut.site.as_ref() != moment.site {
                    let own = Rc::make_mut(&mut cut);
                    own.site = moment.site.cloned();
                    own.caller.take_if(|it| moment.site == Some(it));
                }
                news.outcome = self.end(Outcome::Cut(cut), false);
            }
            Event::Solution { value } => news.outcome = self.end(Outcome::Solution(value), false),
            Event::Mark { value } => {
                (self.has_marks, self.branch.is_marked) = (true, true);
                news.outcome = Some(Outcome::Solution(value));
            }
            Event::Alternative { .. } => (self.branch, self.is_home_made) = Default::default(),
            Event::Capture { .. } => {
                self.branch.has_chosen |=
                    moment.site.is_some_and(|it| !self.capture_sites.insert(it.clone()));
            }
            Event::Jump { again, target, procedure, .. } => {
                let exit = self.exit(moment, target);
                news.exit = Some(exit.clone());
                let branch = &mut self.branch;
                if moment.frames.has_tail(target) {
                    let gave_up = procedure.is_some_and(|it| self.jumpers.contains(it));
                    let went_on_leaving = branch.departure.clone().filter(|_| was_leaving);
                    branch.escape = Some(went_on_leaving.map_or((exit, gave_up), |it| (it, true)));
                    branch.failed = None;
                } else {
                    self.jumpers.extend(procedure.cloned());
                    let is_better = exit.way() != Way::Plain
                        || !(was_leaving
                            || branch.departure.as_ref().is_some_and(|it| it.way() != Way::Plain));
                    branch.departure = if is_better { Some(exit) } else { branch.departure.take() };
                    branch.is_leaving = true;
                }
                news.outcome = again.then(|| self.backtrack()).flatten();
            }
            Event::Return { again: true, .. } => news.outcome = self.backtrack(),
            // No way of failing gets a value from a capture, so that was no test.
            Event::Return { .. } => self.branch.failed = None,
            _ => {}
        }
        news
    }

    fn pass(&mut self, place: &Place) {
        if self.ways.contains(&place.way) {
            self.branch.passed = self.branch.passed.max(Some(place.number));
        }
        self.branch
            .failed
            .take_if(|it| it.0.place.as_ref().is_some_and(|it| it.site == place.site));
    }

    fn fail(
        &mut self,
        vm: &Vm,
        place: &Rc<Place>,
        calls: &[Call],
        is_tail: bool,
        operands: Option<(&Span, Value)>,
    ) {
        let waiting = &calls[1..];
        // The procedure that backtracks may have tests of its own.
        let is_outer = |it: &Failed| self.ways.contains(&it.0.way()) && it.is_under(waiting);
        if place.way != Way::Require && self.branch.failed.as_ref().is_some_and(is_outer) {
            return;
        }
        let operands = operands.filter(|(call, _)| place.holds(call)).map(|(call, values)| {
            (call.clone(), values.items().map(|it| Operand::of(vm, it)).collect())
        });
        // A bare `(when more? (backtrack))` may as well follow a solution.
        let is_failure = place.way == Way::Require
            || place.form != place.site
            || calls[0].0.source.made_by.is_some();
        let waiting = waiting.first().filter(|_| is_tail).and_then(|it| it.0.source.span.clone());
        let is_shared = |_: &&Span| self.only_calls.get(&place.form) == Some(&None);
        let form = Some(&place.form).filter(|&form| *form != place.site);
        let caller = form.or(place.within.as_ref().filter(is_shared)).cloned();
        let cut = Cut {
            place: Some(place.clone()),
            site: Some(place.site.clone()),
            caller,
            operands,
            is_failure,
        };
        self.branch.failed = Some(Failed(Rc::new(cut), waiting));
    }

    /// The test that a jump comes from, or else the call.
    fn exit(&mut self, moment: &Moment, target: Frames) -> Rc<Cut> {
        match &self.branch.failed {
            Some(failed) if failed.is_under(&waiting_calls(moment.frames, SEARCHED_FRAMES)) => {
                failed.0.clone()
            }
            _ => self.plain_cut(direct_caller(moment.frames, target).or(moment.site), false),
        }
    }

    /// The end of a branch at `site`, which is no test.
    fn plain_cut(&mut self, site: Option<&Span>, is_failure: bool) -> Rc<Cut> {
        let place = site.map(|site| self.places.at(site, Way::Plain));
        Rc::new(Cut { place, site: site.cloned(), is_failure, ..Cut::default() })
    }

    /// A capture has another value. With no jump before it, that came through a built-in choice.
    fn backtrack(&mut self) -> Option<Outcome> {
        let cut = self.branch.departure.take()?;
        self.ways.extend(Some(cut.way()).filter(|way| matches!(way, Way::Call(_))));
        self.end(Outcome::Cut(cut), true)
    }

    /// `outcome`, unless the branch has been counted already.
    fn end(&mut self, outcome: Outcome, is_home_made: bool) -> Option<Outcome> {
        self.is_home_made = is_home_made;
        (!std::mem::take(&mut self.branch).is_marked).then_some(outcome)
    }

    /// How the branch of a home-made search in which the run ended fared, if that is known.
    pub fn last_outcome(&self, ended_well: bool) -> Option<Outcome> {
        let branch = Some(&self.branch).filter(|it| self.is_home_made && !it.is_marked)?;
        let backtracks = |cut: &Cut| self.ways.contains(&cut.way());
        let failed = branch.failed.as_ref().filter(|it| backtracks(&it.0));
        let gave_up = branch.escape.as_ref().filter(|it| it.1 || backtracks(&it.0)).map(|it| &it.0);
        let departure = branch.departure.as_ref().filter(|it| !ended_well || backtracks(it));
        if let Some(cut) = failed.map(|it| &it.0).or(gave_up).or(departure) {
            return Some(Outcome::Cut(cut.clone()));
        }
        let tests = self.places.all.iter().filter(|place| self.ways.contains(&place.way));
        let has_succeeded = match tests.map(|place| place.number).max() {
            None => branch.has_chosen && branch.escape.is_none(),
            last => branch.passed == last,
        };
        (ended_well && has_succeeded && !self.has_marks)
            .then_some(Outcome::Solution(Value::UNSPECIFIED))
    }
}

/// The call that `frames` wait for, unless it is the library's, or says nothing of this branch
/// because `target` waits for it too.
fn direct_caller<'a>(frames: Frames, target: Frames) -> Option<&'a Span> {
    let (_, point) = { frames }.next()?;
    let is_shared = target.take(SEARCHED_FRAMES).any(|(_, other)| other == point);
    waiting_site(frames).filter(|_| !is_shared && !Site::of(point).proto.unit().is_library)
}
