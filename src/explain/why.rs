//! Why a search found nothing: a smallest set of its tests that cannot hold together.
//!
//! The program is run again and again, with some tests turned off inside that search. A rerun finds
//! the search by counting forms and collectors, since all that comes before it happens as it did.

use super::place::{Place, Places, Way};
use super::quote::Quote;
use super::stats::{Counter, Failure, Test};
use super::words::{self, counted};
use crate::fault::{Cause, Fault, Result};
use crate::heap::Limit;
use crate::vm::{Call, Event, Moment, Observer, Vm};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;

/// Once a set has no test to spare, a smaller one is looked for in no more reruns than this, and
/// only for as long as all so far have taken fewer steps than this.
const MOST_RERUNS: usize = 400;
const MOST_STEPS: u64 = 5_000_000;

/// Why a search has no solution. It displays as `--why` does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Why {
    /// The collector, or `None` for a search at top level.
    pub search: Option<Quote>,
    /// Tests that cannot hold together. Without any one, and with the rest off, there is a solution.
    pub clash: Vec<Test>,
    /// The tests that stayed on beside those, since without each a rerun raised or ran too long.
    pub undecided: Vec<Test>,
    /// The failure of the branch that passed the most tests.
    pub furthest: Option<Failure>,
}

/// Which of a run's searches it is: the one at top level that began with the nth form, or the nth
/// collector.
#[derive(Clone, Copy, Default, PartialEq)]
enum Search {
    #[default]
    None,
    TopLevel(u64),
    Collector(u64),
}

/// Follows the searches of a run, to find the last that found nothing.
#[derive(Default)]
pub struct Seeker {
    forms: u64,
    /// The form with which the search at top level began, and whether that has made a choice.
    first_form: u64,
    is_searching: bool,
    entered: u64,
    newest_collector: u64,
    /// Each open collector, unless it has had a solution.
    open: Vec<Option<(Search, Option<Quote>)>>,
    has_just_failed: bool,
    is_marked: bool,
    has_unknowns: bool,
    barren: Option<(Search, Option<Quote>)>,
}

impl Observer for Seeker {
    fn notice(&mut self, vm: &Vm, moment: &Moment) -> ControlFlow<()> {
        let has_just_failed = self.has_just_failed;
        self.has_unknowns |= vm.is_wary();
        self.has_just_failed &= matches!(moment.event, Event::Undo { .. });
        match moment.event {
            Event::Form { .. } => {
                self.forms += 1;
                if self.open.is_empty() && !self.is_searching {
                    (self.first_form, self.is_marked) = (self.forms, false);
                }
            }
            Event::Choice { .. } => self.is_searching |= self.open.is_empty(),
            Event::Enter { id } => {
                self.entered += 1;
                // A stream is entered again only after a solution.
                let is_new = id > self.newest_collector;
                self.newest_collector = self.newest_collector.max(id);
                let site = moment.site.cloned().map(Quote);
                self.open.push(is_new.then_some((Search::Collector(self.entered), site)));
            }
            Event::Solution { .. } | Event::Mark { .. } => match self.open.last_mut() {
                Some(collector) => *collector = None,
                None if matches!(moment.event, Event::Mark { .. }) => self.is_marked = true,
                None => self.is_searching = false,
            },
            Event::Failure => {
                self.has_just_failed = true;
                if !self.is_marked && !vm.has_open_choice() {
                    (self.barren, self.is_searching) =
                        (Some((Search::TopLevel(self.first_form), None)), false);
                }
            }
            Event::Leave { .. } => {
                self.barren =
                    self.open.pop().flatten().filter(|_| has_just_failed).or(self.barren.take());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// A test, in a form that is the same in every rerun.
type Key = (Quote, Quote, Option<Quote>);

fn key(place: &Place) -> Key {
    (Quote(place.form.clone()), Quote(place.site.clone()), place.within.clone().map(Quote))
}

/// Watches one rerun, and stops it as soon as `search` has a solution or has none.
#[derive(Default)]
struct Trial {
    search: Search,
    seeker: Seeker,
    /// Whether the rerun has yet to enter a collector of its own, which stands for the top level.
    is_wrapped: bool,
    /// The tests that are on. In the first rerun all are, and are counted.
    on: Option<Vec<Key>>,
    places: Places,
    /// Whether each of those that has been met is off.
    switches: Vec<bool>,
    counter: Counter,
    /// How many collectors are open inside the search, once it has begun.
    depth: Option<usize>,
    has_solution: Option<bool>,
    has_left: bool,
    /// Whether it has stopped the rerun.
    is_over: bool,
}

impl Observer for Trial {
    fn notice(&mut self, vm: &Vm, moment: &Moment) -> ControlFlow<()> {
        if self.has_left && !self.is_over {
            self.is_over = !matches!(moment.event, Event::Leave { .. } | Event::Undo { .. });
            return if self.is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        }
        let is_wrapper = matches!(moment.event, Event::Enter { .. }) && self.is_wrapped;
        self.is_wrapped &= !is_wrapper;
        if self.is_over || is_wrapper {
            return ControlFlow::Continue(());
        }
        let has_just_failed = self.seeker.has_just_failed;
        _ = self.seeker.notice(vm, moment);
        let Some(depth) = self.depth else {
            let now = [Search::TopLevel(self.seeker.forms), Search::Collector(self.seeker.entered)];
            self.depth = now.contains(&self.search).then_some(0);
            return ControlFlow::Continue(());
        };
        match moment.event {
            Event::Solution { .. } | Event::Mark { .. } if depth == 0 => {
                self.has_solution = Some(true)
            }
            Event::Leave { .. } if depth == 0 && has_just_failed => self.has_solution = Some(false),
            // An escape settles nothing. It may be an error's, when the run is past stopping.
            Event::Leave { .. } if depth == 0 => self.has_left = true,
            Event::Enter { .. } => self.depth = Some(depth + 1),
            Event::Leave { .. } => self.depth = Some(depth - 1),
            Event::Failure if !vm.has_open_choice() => self.has_solution = Some(false),
            _ => {}
        }
        if self.on.is_none() {
            self.counter.notice(vm, moment);
        }
        self.is_over |= self.has_solution.is_some();
        if self.is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn turns_off(&mut self, calls: &[Call]) -> bool {
        let (Some(on), Some(_)) = (&self.on, self.depth) else { return false };
        let Some(place) = self.places.of(calls) else { return false };
        if place.number == self.switches.len() {
            self.switches.push(place.way == Way::Require && !on.contains(&key(&place)));
        }
        self.switches[place.number]
    }
}

/// Runs the program again under an observer, and gives its outcome and the steps that it took.
pub type Rerun<'a> = dyn FnMut(Rc<RefCell<dyn Observer>>) -> (Result<()>, u64) + 'a;

struct Inquiry<'a> {
    search: Search,
    is_wrapped: bool,
    rerun: &'a mut Rerun<'a>,
    /// The tests that cut some branch. The others cannot be why there is no solution.
    suspects: Vec<(Key, Test)>,
    /// Whether there is a solution with just these suspects on, if that could be decided.
    known: FxHashMap<Vec<usize>, Option<bool>>,
    steps: u64,
}

impl Seeker {
    /// Why the last search that found nothing did so. If `is_wrapped`, `rerun` runs the program
    /// inside a collector.
    pub fn why<'a>(self, is_wrapped: bool, rerun: &'a mut Rerun<'a>) -> Result<Option<Why>> {
        let Some((search, site)) = self.barren else { return Ok(None) };
        let (suspects, known, steps) = Default::default();
        let mut inquiry = Inquiry { search, is_wrapped, rerun, suspects, known, steps };
        let (Some(false), counter) = inquiry.run(None)? else {
            return Err(Fault::new(
                "the search found nothing, but it went another way when it was run again",
            )
            .help(
                "does it depend on the clock, on input, or on what an earlier run has changed?",
            ));
        };
        let (statistics, places) = counter.finish(false);
        // A constraint may be part of a clash by only narrowing.
        let is_suspect = |place: &Place, test: &Test| {
            place.way == Way::Require && (test.cut > 0 || (self.has_unknowns && test.passed > 0))
        };
        let tests =
            places.iter().zip(statistics.tests).filter(|(place, test)| is_suspect(place, test));
        inquiry.suspects = tests.map(|(place, test)| (key(place), test)).collect();

        let mut set = inquiry.shrink((0..inquiry.suspects.len()).collect())?;
        for size in 1..set.len() {
            if let Some(smaller) = inquiry.extend(Vec::new(), size)? {
                set = inquiry.shrink(smaller)?;
                break;
            }
        }
        let (mut clash, mut undecided) = (Vec::new(), Vec::new());
        for &test in &set {
            let is_needed = inquiry.has_solution(&without(&set, test))?.is_some();
            if is_needed { &mut clash } else { &mut undecided }
                .push(inquiry.suspects[test].1.clone());
        }
        Ok(Some(Why { search: site, clash, undecided, furthest: statistics.furthest }))
    }
}

fn without(set: &[usize], test: usize) -> Vec<usize> {
    set.iter().copied().filter(|&it| it != test).collect()
}

fn with(set: &[usize], test: usize) -> Vec<usize> {
    let (before, after) = set.split_at(set.partition_point(|&it| it < test));
    [before, &[test], after].concat()
}

impl Inquiry<'_> {
    fn run(&mut self, on: Option<Vec<Key>>) -> Result<(Option<bool>, Counter)> {
        let Inquiry { search, is_wrapped, .. } = *self;
        let trial = Rc::new(RefCell::new(Trial { search, is_wrapped, on, ..Trial::default() }));
        let (outcome, steps) = (self.rerun)(trial.clone());
        self.steps += steps;
        let trial = &mut *trial.borrow_mut();
        let ran_to_its_end = matches!(search, Search::TopLevel(_)) && trial.depth.is_some();
        let has_solution = match outcome {
            _ if trial.is_over => trial.has_solution,
            Err(fault) if matches!(fault.cause, Cause::Limit(Limit::Interrupt | Limit::Time)) => {
                return Err(fault);
            }
            Err(fault) if !matches!(fault.cause, Cause::Exit(_)) => None,
            _ => ran_to_its_end.then_some(true),
        };
        Ok((has_solution, std::mem::take(&mut trial.counter)))
    }

    fn has_solution(&mut self, set: &[usize]) -> Result<Option<bool>> {
        if !self.known.contains_key(set) {
            let (found, _) =
                self.run(Some(set.iter().map(|&it| self.suspects[it].0.clone()).collect()))?;
            self.known.insert(set.to_vec(), found);
        }
        Ok(self.known[set])
    }

    /// `set`, which has no solution, less each test that it has none without. The earliest tests
    /// prune the most, so they go last.
    fn shrink(&mut self, mut set: Vec<usize>) -> Result<Vec<usize>> {
        loop {
            let size = set.len();
            for test in set.clone().into_iter().rev() {
                if self.has_solution(&without(&set, test))? == Some(false) {
                    set = without(&set, test);
                }
            }
            if set.len() == size {
                return Ok(set);
            }
        }
    }

    /// A set with no solution, made of `set` and at most `more` other tests.
    ///
    /// Such a set cannot lie inside one that has a solution. So this grows `set` for as long as it
    /// has one, and only the tests that are left over need be tried.
    fn extend(&mut self, set: Vec<usize>, more: usize) -> Result<Option<Vec<usize>>> {
        let is_spent = |it: &Self| it.known.len() > MOST_RERUNS || it.steps > MOST_STEPS;
        let holds_set = |(it, found): &(&Vec<usize>, &Option<bool>)| {
            **found == Some(true) && set.iter().all(|test| it.contains(test))
        };
        let largest = self
            .known
            .iter()
            .filter(holds_set)
            .map(|it| it.0)
            .max_by_key(|&it| (it.len(), it))
            .cloned();
        if is_spent(self) {
            return Ok(None);
        }
        self.steps += self.known.len() as u64;
        if largest.is_none() && self.has_solution(&set)? == Some(false) {
            return Ok(Some(set));
        }
        let (mut grown, mut left_over) = (largest.unwrap_or(set.clone()), Vec::new());
        for test in 0..self.suspects.len() {
            if more == 0 || is_spent(self) || grown.contains(&test) {
                continue;
            }
            match self.has_solution(&with(&grown, test))? {
                Some(true) => grown = with(&grown, test),
                _ => left_over.push(test),
            }
        }
        for test in left_over {
            if let Some(found) = self.extend(with(&set, test), more - 1)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Why {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = |test: &Test| words::place(&test.quote.0);
        let at = self.search.as_ref().map(|it| format!(" at {}", words::place(&it.0)));
        write!(out, "The search{} has no solution", at.unwrap_or_default())?;
        match self.clash.len() {
            0 if self.undecided.is_empty() => write!(out, ", even with every test off.")?,
            0 => write!(out, ", and no test was shown to be why.")?,
            1 => write!(out, ", since this test cannot hold:")?,
            count => write!(out, ", since these {count} tests cannot hold together:")?,
        }
        let width = self.clash.iter().map(|it| place(it).chars().count()).max().unwrap_or(0);
        self.clash.iter().try_for_each(|it| write!(out, "\n  {:width$} │ {it}", place(it)))?;
        match self.clash.len() {
            0 => {}
            1 => write!(out, "\nWithout it, and with the other tests off, there is a solution.")?,
            _ => write!(
                out,
                "\nWithout any one of them, and with the other tests off, there is a solution."
            )?,
        }
        if self.undecided.is_empty() {
            return Ok(());
        }
        write!(
            out,
            "\n{} undecided and stayed on, since a rerun without it raised an error or passed its budget of steps: {}",
            counted(self.undecided.len() as u64, "test is", "tests are"),
            self.undecided.iter().map(place).collect::<Vec<_>>().join(", ")
        )
    }
}
