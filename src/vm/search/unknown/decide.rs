//! Making unknowns, and choosing their values.
//!
//! A decision cuts one domain in two. The loop that makes a choice of each is `%decide-each`, in
//! `scheme/lib/unknowns.scm`, so it is a choice like any other.

use super::arithmetic::{self, Answer, rounded};
use super::claim::variable;
use super::domain::{Range, Var};
use super::plain::{unknowns_in, unknowns_in_reach};
use super::sum::{Sum, is_unknown};
use super::{Store, failure};
use crate::fault::Result;
use crate::heap::{Value, record};
use crate::number::Rounding;
use crate::vm::Vm;

/// The options of `decide`.
#[derive(Clone, Copy)]
pub struct Strategy {
    pub in_order: bool,
    pub largest_first: bool,
    pub splits: bool,
    /// Whether the variable is the answer to a test, which is all that observers need to know.
    pub is_answer: bool,
}

record! {
    /// One side of a choice: that a variable is from `low` to `high`, or else that it is not.
    Decision(Decision) from NewDecision {
        var: Var,
        low: i64,
        high: i64,
        is_inside: bool,
        is_answer: bool,
        /// The agenda, less the variables at its front that have been decided.
        agenda: Value,
    }
}

impl Decision {
    pub fn take(self, vm: &mut Vm) -> Result<()> {
        let NewDecision { var, low, high, is_inside, .. } = self.fields();
        if is_inside { var.clip(vm, low, high) } else { var.remove(vm, low, high) }?;
        if is_inside {
            // The decision itself says as much.
            vm.unknowns.narrowed.clear();
        }
        vm.keep_costs_down()
    }
}

/// An agenda is a list of variables, each paired with whether the script's number falls as it rises.
fn entry(item: Value) -> (Var, bool) {
    let pair = item.as_pair().expect("an agenda holds pairs");
    (Var::at(pair.car()), pair.cdr().is_true())
}

impl Vm {
    pub fn new_unknown(&mut self, range: Range) -> Result<Var> {
        if range.0 > range.1 {
            return Err(failure());
        }
        self.grow_wary()?;
        let var = Var::new(self, range);
        let number = self.made().next().map_or(0, Var::number) + 1;
        var.set_number(&mut self.heap, number);
        self.add_to_store(Store::Made, var.into());
        if !self.stored(Store::Own).is_nil() {
            self.set_in_store(Store::Own, Value::NIL);
        }
        self.admit(var)
    }

    /// An unknown that is each of `values`, as often as that is listed.
    pub fn new_unknown_of(&mut self, mut values: Vec<i64>) -> Result<Value> {
        values.sort_unstable();
        let (Some(&low), Some(&high)) = (values.first(), values.last()) else {
            return Err(failure());
        };
        if values.is_sorted_by(|a, b| a < b) {
            let var = self.new_unknown((low, high))?;
            var.keep(self, &Vec::from_iter(values.iter().map(|&it| (it, it))))?;
            self.unknowns.narrowed.clear();
            return Ok(var.into());
        }
        let index = self.new_unknown((0, values.len() as i64 - 1))?;
        let items = Vec::from_iter(values.into_iter().map(Value::fixnum));
        let Answer::Value(element) = arithmetic::element(self, &items, index.into())? else {
            unreachable!("the index is open and in range")
        };
        // If this is the first unknown, its caller was not wary and will not run the propagator.
        self.propagate()?;
        Ok(element)
    }

    pub(super) fn made(&self) -> impl Iterator<Item = Var> + use<> {
        self.stored(Store::Made).items().map(Var::at)
    }

    /// What the running search has asked for since `time` and has not decided, oldest first.
    pub(super) fn open_since(&self, time: i64) -> Vec<Var> {
        let start = if self.is_collecting() { time } else { time.max(self.unknowns.run_began) };
        let own =
            self.made().take_while(|var| var.born() > start && var.owner() == self.search.barrier);
        let mut open = Vec::from_iter(own.filter(|var| var.is_open()));
        open.reverse();
        open
    }

    /// Whether the choices made since `time` may be deciding an unknown that is older. Then they
    /// stand for a choice that a definition made, and must stay open as that would.
    pub fn is_deciding_older(&self, time: Value) -> bool {
        let is_in_use = |var: Var| var.is_open() || time.is_before(var.stamp());
        self.is_wary() && self.made().any(|var| var.born() < time.assume_fixnum() && is_in_use(var))
    }

    /// The variables that must be decided for `unknowns` to have values.
    pub(super) fn open_variables(&mut self, unknowns: &[Value]) -> Result<Vec<Var>> {
        let mut open = Vec::new();
        for &unknown in unknowns {
            match Var::of(unknown) {
                Some(var) => open.extend(self.admit(var)?.is_open().then_some(var)),
                None => open.extend(Sum::of(self, unknown)?.terms.iter().map(|term| term.1)),
            }
        }
        Ok(open)
    }

    /// The same for all that `procedures` could come upon, unknowns of closed searches aside.
    pub(super) fn open_in_reach(&mut self, procedures: &[Value]) -> Result<Vec<Var>> {
        if !self.made().any(Var::is_open) {
            return Ok(Vec::new());
        }
        let parameters = self.dynamic.parameters().map_or(Value::NIL, Value::from);
        let roots = self.heap.list_onto(procedures, parameters);
        let reached = unknowns_in_reach(&mut self.heap, roots)?;
        Ok(reached.iter().filter_map(|&it| self.open_variables(&[it]).ok()).flatten().collect())
    }

    pub(super) fn agenda(
        &mut self,
        entries: impl DoubleEndedIterator<Item = (Var, bool)>,
    ) -> Value {
        entries.rfold(Value::NIL, |rest, (var, falls)| {
            let entry = self.heap.cons(var.into(), falls.into());
            self.heap.cons(entry, rest)
        })
    }

    /// The agenda for `decide` of `data`. A sum is decided as itself, not by its parts.
    pub fn agenda_of(&mut self, data: Value) -> Result<Value> {
        let mut entries = Vec::new();
        for unknown in unknowns_in(&mut self.heap, data)? {
            let sum = Sum::of(self, unknown)?;
            match sum.terms[..] {
                [] => {}
                [(factor, var)] => entries.push((var, factor < 0)),
                _ => entries.push((variable(self, &sum)?, false)),
            }
        }
        Ok(self.agenda(entries.into_iter()))
    }

    /// A list of both sides of the next decision of `agenda`, if anything is left.
    pub fn next_decision(&mut self, agenda: Value, strategy: Strategy) -> Option<Value> {
        let decided = agenda.items().take_while(|&item| !entry(item).0.is_open()).count();
        let agenda = agenda.skip(decided).1;
        let mut open = agenda.items().map(entry).filter(|(var, _)| var.is_open());
        let (mut var, mut falls) = open.next()?;
        if !strategy.in_order {
            let mut fewest = var.size();
            while fewest > 2
                && let Some(other) = open.next()
            {
                self.heap.meter.spend(1);
                if other.0.size() < fewest {
                    ((var, falls), fewest) = (other, other.0.size());
                }
            }
        }
        let (low, high) = var.bounds();
        let reach = if strategy.splits { (high - low - 1) / 2 } else { 0 };
        let (low, high) =
            if strategy.largest_first != falls { (high - reach, high) } else { (low, low + reach) };
        let is_answer = strategy.is_answer;
        let side = |is_inside| NewDecision { var, low, high, is_inside, is_answer, agenda };
        let sides = [true, false].map(|it| side(it).make(&mut self.heap).into());
        Some(self.heap.list(&sides))
    }

    /// The values that `number` has left, in order. For a sum of several unknowns, that is all that
    /// their bounds allow.
    pub fn possible_values(&mut self, number: Value) -> Result<Value> {
        let sum = Sum::of(self, number)?;
        let (step, (least, most)) = (sum.common_factor().max(1), sum.bounds());
        let (factor, offset, ranges) = match sum.terms[..] {
            [(factor, var)] => (factor, sum.constant, var.ranges()),
            _ => (step, least, vec![(0, (most - least) / step)]),
        };
        let count: i64 = ranges.iter().map(|(first, last)| last - first + 1).sum();
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.heap.reserve(count.saturating_mul(3 * size_of::<Value>()))?;
        self.heap.tick(count)?;
        let values = ranges.into_iter().flat_map(|(first, last)| first..=last);
        let mut values = Vec::from_iter(values.map(|it| Value::fixnum(factor * it + offset)));
        if factor < 0 {
            values.reverse();
        }
        Ok(self.heap.list(&values))
    }

    /// From now on, each decision keeps `cost` below the price in `best`: see `%best`.
    pub fn keep_below(&mut self, cost: Value, best: Value) -> Result<()> {
        if is_unknown(cost) {
            let sum = Sum::of(self, cost)?;
            let var = variable(self, &sum)?;
            let entry = self.heap.cons(var.into(), best);
            self.add_to_store(Store::Costs, entry);
        }
        Ok(())
    }

    fn keep_costs_down(&mut self) -> Result<()> {
        let first = |value: Value| value.as_pair().map(|pair| pair.car());
        for entry in self.stored(Store::Costs).items().filter_map(Value::as_pair) {
            let cost = Var::at(entry.car());
            if let Some(price) = first(entry.cdr()).and_then(first)
                && cost.owner() == self.search.barrier
                && let Some(price) =
                    rounded(self, price, Rounding::Ceiling)?.and_then(Value::as_fixnum)
            {
                cost.clip(self, cost.low(), price - 1)?;
            }
        }
        Ok(())
    }
}
