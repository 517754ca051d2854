//! What observers hear of unknowns: their names, what narrows them, and which test was to blame.
//!
//! A constraint fails long after its `require` has returned. So while a run is watched, each
//! propagator keeps the calls that stated it, and its failure is told as if that test had failed.

use super::decide::Decision;
use super::domain::{Range, Var};
use super::sum::{bounds_of, is_unknown};
use crate::compile::{Place, Site, Unit, Verdict};
use crate::expand::{Binding, Ident};
use crate::heap::{External, Frames, Ref, Value};
use crate::sorting::sort_by_key;
use crate::vm::frames::calls_at;
use crate::vm::{At, Event, Vm};
use std::rc::Rc;

/// The most ranges, variables and frames that are shown or searched.
const FEW: usize = 8;

/// The test that stated a constraint, and then the calls that waited for it.
pub struct Origin {
    sites: Vec<Ref<Site>>,
    _units: Vec<Rc<Unit>>,
}

impl External for Origin {
    fn describe(&self) -> String {
        "origin".into()
    }
}

/// As in `1..3 7 9`.
fn text(ranges: &[Range]) -> String {
    let words = ranges.iter().take(FEW).map(|(first, last)| match last - first {
        0 => format!("{first}"),
        1 => format!("{first} {last}"),
        _ => format!("{first}..{last}"),
    });
    Vec::from_iter(words.chain((ranges.len() > FEW).then(|| "…".into()))).join(" ")
}

impl Vm {
    /// An unknown or a decision as text, for those who only look.
    pub fn describe_unknown(&self, value: Value) -> Option<String> {
        if let Some(decision) = Decision::of(value) {
            let (low, high, is_inside) = (decision.low(), decision.high(), decision.is_inside());
            let relation =
                [["≠", "="], ["∉", "∈"]][usize::from(low < high)][usize::from(is_inside)];
            let values = if low < high { format!("{low}..{high}") } else { low.to_string() };
            return Some(match decision.is_answer() {
                true => if is_inside { "#t" } else { "#f" }.into(),
                false => format!("{} {relation} {values}", self.name_of(decision.var())),
            });
        }
        is_unknown(value).then(|| match bounds_of(value, &mut 100) {
            Some((low, high)) if low == high => low.to_string(),
            Some(bounds) => {
                format!("#<unknown {}>", text(&Var::of(value).map_or(vec![bounds], Var::ranges)))
            }
            None => "#<unknown>".into(),
        })
    }

    fn name_of(&self, var: Var) -> String {
        match (self.heap.as_symbol(var.name()), var.number()) {
            (Some(name), _) => name.name().into(),
            (None, 0) => "?".into(),
            (None, number) => format!("?{number}"),
        }
    }

    /// Names each unknown among `args` after a variable that holds it. A parameter holds too many.
    pub(super) fn name_unknowns(&mut self, at: At, args: &[Value]) {
        for var in args.iter().filter_map(|&it| Var::of(it)).filter(|it| !it.name().is_true()) {
            let local = self.stack.callers(at.fp).take(FEW).find_map(|(frame, point)| {
                let site = Some(Site::of(point)).filter(|it| !it.proto.unit().is_library)?;
                let is_parameter = |it: &_| {
                    site.proto.lambda.parameters.iter().any(|other| std::ptr::eq(&**other, it))
                };
                let holder = site.holder(frame, var.into(), |it, place| {
                    matches!((&it.name, place), (Ident::Plain(_), Place::Register(_)))
                        && !is_parameter(it)
                });
                Some(holder?.name.name().to_string())
            });
            let holds =
                |it: &Binding| matches!(it, Binding::Global(it) if it.slot.get() == var.into());
            let global = || self.names.interaction.bindings().into_iter().find(|it| holds(&it.1));
            if let Some(name) = local.or_else(|| Some(global()?.0.name().to_string())) {
                let name = self.heap.intern(&name);
                var.set_name(&mut self.heap, name);
            }
        }
    }

    /// Tells of the program's own unknowns that have been narrowed.
    pub(super) fn tell_narrowed(&mut self) {
        let mut vars = std::mem::take(&mut self.unknowns.narrowed);
        sort_by_key(&mut vars, |var| var.born());
        vars.dedup();
        let shown = vars
            .iter()
            .take(FEW)
            .map(|&var| format!("{} to {}", self.name_of(var), text(&var.ranges())));
        let more = (vars.len() > FEW).then(|| format!("and {} more", vars.len() - FEW));
        let domains = Vec::from_iter(shown.chain(more)).join(", ");
        if !vars.is_empty() {
            self.tell(Event::Narrowed { domains: &domains }, None, Frames::NONE);
        }
    }

    pub(super) fn new_origin(&mut self, sites: Vec<Ref<Site>>) -> Value {
        let _units = sites.iter().map(|site| site.proto.unit()).collect();
        self.heap.external(Rc::new(Origin { sites, _units }))
    }

    /// Fails from `at`, for which the constraint of `origin` is to blame, if that is known.
    pub(super) fn fail_for(&mut self, origin: Option<Rc<Origin>>, at: At) -> At {
        let calls = calls_at(origin.iter().flat_map(|it| &it.sites).map(|site| site.get()));
        let Some(&(test, _)) = calls.first() else { return self.fail(at) };
        self.statistics.failures += 1;
        self.tell(
            Event::Test { calls: &calls, verdict: Verdict::Failed, operands: None },
            None,
            Frames::NONE,
        );
        self.tell(Event::Failure, test.source.span.as_ref(), Frames::NONE);
        self.backtrack(at)
    }
}
