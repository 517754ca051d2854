//! The totals of a run, how each test fared, and where the furthest branch died.

use super::outcome::{Cut, Follower, Operand, Outcome};
use super::place::{Forms, Place, Way};
use super::quote::Quote;
use crate::expand::Syntax;
use crate::sorting::sort_by_key;
use crate::source::Span;
use crate::vm::{Event, Moment, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use std::rc::Rc;
use std::time::Duration;

/// The counts of a watched run. It displays as `--stats` does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// The branches that ended. Some of a home-made search's may be neither of the next two.
    pub tries: u64,
    /// The branches that are known to have failed.
    pub failures: u64,
    /// The branches that are known to be solutions.
    pub solutions: u64,
    /// The built-in choices that had more than one alternative.
    pub choices: u64,
    /// The program's own calls of `call/cc`.
    pub captures: u64,
    /// The calls of those continuations.
    pub jumps: u64,
    /// With the cost of counting.
    pub time: Duration,
    /// Each test, and each other place that ended a branch, in the order of the source.
    pub tests: Vec<Test>,
    /// The failure of the branch that passed the most tests, if the last search found nothing.
    pub furthest: Option<Failure>,
}

/// A row of the table of tests. A test in a helper has one for each call of the helper.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Test {
    /// The test, or the call of the helper that makes it.
    pub quote: Quote,
    /// Which test is meant, if that helper makes several.
    pub part: Option<Quote>,
    /// How often it was made. `None` for what is no test, such as `(fail)`.
    pub reached: Option<u64>,
    /// How often it held.
    pub passed: u64,
    /// The branches that it ended.
    pub cut: u64,
}

/// Where a branch died.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The test, or the call of the helper that makes it.
    pub quote: Quote,
    /// The call that decided it, such as `(= (+ ann bob) 9)`.
    pub call: Option<Quote>,
    /// The values of that call's operands, as written.
    pub operands: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    reached: u64,
    passed: u64,
    cut: u64,
}

/// How far a branch has got: a bit for each test that it has passed, and a count of its passes.
#[derive(Clone, Copy, Default)]
struct Progress(u128, u64);

impl Progress {
    fn rank(self) -> (u32, u64) {
        (self.0.count_ones(), self.1)
    }
}

type Furthest = Option<(Progress, Rc<Cut>)>;

#[derive(Default)]
pub struct Counter {
    totals: Statistics,
    follower: Follower,
    /// By the numbers of their places.
    tallies: Vec<Tally>,
    forms: Forms,
    /// The forms of the first script, and how many of them have begun.
    script: Vec<Syntax>,
    begun: usize,
    progress: Progress,
    /// The progress at each open choice.
    at_choices: FxHashMap<u64, Progress>,
    furthest: Furthest,
    /// Whether the latest failure left no choice.
    is_exhausted: bool,
    /// The same two outside each open collector, and whether that has had a solution.
    outside: Vec<(Progress, Furthest, bool)>,
}

impl Counter {
    pub fn notice(&mut self, vm: &Vm, moment: &Moment) {
        let news = self.follower.follow(vm, moment);
        if let Some((place, passed)) = news.verdict {
            let tally = self.tally(&place);
            (tally.reached, tally.passed) = (tally.reached + 1, tally.passed + u64::from(passed));
            let bit = u128::from(passed) << (place.number % 128);
            self.progress = Progress(self.progress.0 | bit, self.progress.1 + u64::from(passed));
        }
        news.outcome.into_iter().for_each(|outcome| self.count(outcome));
        match moment.event {
            Event::Capture { .. } => self.totals.captures += 1,
            Event::Jump { .. } => self.totals.jumps += 1,
            Event::Choice { id } => {
                self.totals.choices += 1;
                // A collector may close its choices before they have given their last.
                if self.at_choices.len() == self.at_choices.capacity().max(1 << 16) {
                    let living = vm.heap.living_identities();
                    self.at_choices.retain(|id, _| living.contains(id));
                    self.at_choices.reserve(self.at_choices.len());
                }
                self.at_choices.insert(id, self.progress);
            }
            Event::Alternative { id, is_last, .. } => {
                let known = if is_last {
                    self.at_choices.remove(&id)
                } else {
                    self.at_choices.get(&id).copied()
                };
                self.progress = known.unwrap_or_default();
            }
            Event::Failure => self.is_exhausted = !vm.has_open_choice(),
            Event::Enter { .. } => self.outside.push((self.progress, self.furthest.clone(), false)),
            Event::Leave { .. } => {
                let (progress, furthest, has_solution) = self.outside.pop().unwrap_or_default();
                self.progress = progress;
                self.furthest = if has_solution { furthest } else { self.furthest.take() };
            }
            Event::Form { code, script, index } => {
                self.forms.add(code);
                if self.script.is_empty() {
                    self.script = script.to_vec();
                }
                if self.script[0].is(&script[0]) {
                    self.begun = self.begun.max(index + 1);
                }
                if std::mem::take(&mut self.is_exhausted) {
                    (self.progress, self.furthest) = Default::default();
                }
            }
            _ => {}
        }
    }

    fn tally(&mut self, place: &Place) -> &mut Tally {
        self.tallies.resize(self.follower.places.all.len(), Tally::default());
        &mut self.tallies[place.number]
    }

    fn count(&mut self, outcome: Outcome) {
        self.totals.tries += 1;
        let Outcome::Cut(cut) = outcome else {
            self.totals.solutions += 1;
            return match self.outside.last_mut() {
                Some(collector) => collector.2 = true,
                None => self.furthest = None,
            };
        };
        self.totals.failures += u64::from(cut.is_failure);
        let Some(place) = &cut.place else { return };
        let is_built_in = cut.is_failure && !matches!(place.way, Way::Call(_));
        self.tally(place).cut += 1;
        if is_built_in && self.furthest.as_ref().is_none_or(|it| it.0.rank() < self.progress.rank())
        {
            self.furthest = Some((self.progress, cut));
        }
    }

    /// The counts of a run that `ended_well` or not, and the place of each of their tests.
    pub fn finish(mut self, ended_well: bool) -> (Statistics, Vec<Rc<Place>>) {
        self.follower.last_outcome(ended_well).into_iter().for_each(|it| self.count(it));
        self.add_unreached();
        let mut places = self.follower.places.all;
        self.tallies.resize(places.len(), Tally::default());
        let has_cut = |place: &Place| self.tallies[place.number].cut > 0;
        // A call is known to be a way of failing once it has ended some branch.
        let ways: FxHashSet<Way> =
            places.iter().filter(|it| has_cut(it)).map(|it| it.way).collect();
        places.retain(|place| match place.way {
            Way::Require => true,
            Way::Call(_) => ways.contains(&place.way),
            Way::Plain => has_cut(place),
        });
        // A helper that is called from one place is just a part of the program.
        let mut uses = FxHashMap::<Span, usize>::default();
        for place in &places {
            *uses.entry(place.form.clone()).or_default() += usize::from(place.within.is_some());
        }
        let quotes = |place: &Place| match place.within.clone().filter(|_| uses[&place.form] > 1) {
            Some(call) => (Quote(call), Some(Quote(place.form.clone()))),
            None => (Quote(place.form.clone()), None),
        };
        sort_by_key(&mut places, |place| (quotes(place), place.site.range().start));
        let tests = places.iter().map(|place| {
            let ((quote, part), Tally { reached, passed, cut }) =
                (quotes(place), self.tallies[place.number]);
            Test { quote, part, reached: (place.way != Way::Plain).then_some(reached), passed, cut }
        });
        let furthest = self.furthest.and_then(|(_, cut)| {
            let (call, operands) = cut.operands.clone().unzip();
            let operands = operands.iter().flatten().map(Operand::text).collect();
            Some(Failure { quote: quotes(cut.place.as_ref()?).0, call: call.map(Quote), operands })
        });
        (Statistics { tests: tests.collect(), furthest, ..self.totals }, places)
    }

    fn add_unreached(&mut self) {
        let places = &mut self.follower.places;
        std::mem::take(&mut self.forms).add_tests_to(places);
        // A form that never began is taken for a test if it starts as one that did.
        let head = |span: &Span| span.text().split_whitespace().next().map(str::to_string);
        let tests = places.all.iter().filter(|it| it.way != Way::Plain);
        let heads: FxHashMap<_, _> = tests.map(|it| (head(&it.form), it.way)).collect();
        for span in self.script.iter().skip(self.begun).filter_map(|form| form.span.as_ref()) {
            if let Some(&way) = heads.get(&head(span)) {
                places.at(span, way);
            }
        }
    }
}
