//! Which test an event is of, and which tests a program has.
//!
//! A test inside a helper is a different test at each place that calls the helper.

use crate::compile::trial::{self, Test};
use crate::compile::{Proto, Unit};
use crate::expand::{Expr, ExprKind};
use crate::heap::{Ref, Value};
use crate::source::Span;
use crate::vm::Call;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A place at which branches end.
pub struct Place {
    /// The places of a run are numbered in the order that they were first met.
    pub number: usize,
    /// The `require`, or whatever else failed.
    pub site: Span,
    /// The user's line: the outermost call of a helper that makes just this test, or else `site`.
    pub form: Span,
    /// The outermost call of a helper that makes this test among others.
    pub within: Option<Span>,
    pub way: Way,
}

/// How a place ends a branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    /// It is a test that uses the built-in `fail`.
    Require,
    /// It is a test that calls the procedure or macro of this name, which may backtrack.
    Call(Value),
    /// It is no test, and so is heard of only when it fails.
    Plain,
}

impl Place {
    /// Whether `span` is a part of the test, or of the user's line.
    pub fn holds(&self, span: &Span) -> bool {
        self.site.contains(span) || self.form.contains(span)
    }
}

/// Each place is made once, since a search may come to it millions of times.
#[derive(Default)]
pub struct Places {
    pub all: Vec<Rc<Place>>,
    /// A span is known here by where its text lies, which the place keeps alive.
    numbers: FxHashMap<([Option<*const str>; 3], Way), usize>,
}

impl Places {
    fn get(&mut self, site: &Span, form: &Span, within: Option<&Span>, way: Way) -> Rc<Place> {
        let texts = [Some(site), Some(form), within].map(|it| it.map(|it| &raw const *it.text()));
        let number = *self.numbers.entry((texts, way)).or_insert(self.all.len());
        if number == self.all.len() {
            let (site, form, within) = (site.clone(), form.clone(), within.cloned());
            self.all.push(Rc::new(Place { number, site, form, within, way }));
        }
        self.all[number].clone()
    }

    /// The place of a form that is in no helper.
    pub fn at(&mut self, site: &Span, way: Way) -> Rc<Place> {
        self.get(site, site, None, way)
    }

    fn of_test(&mut self, test: &Test, form: &Expr, within: Option<&Expr>) -> Option<Rc<Place>> {
        let [site, form, within] =
            [Some(test.expr), Some(form), within].map(|it| it?.source.span.as_ref());
        let way = test.way_to_fail().map_or(Way::Require, |name| Way::Call(name.value()));
        Some(self.get(site?, form?, within, way))
    }

    /// The place of the first of `calls`, which is a test or the call of a helper that makes one.
    pub fn of(&mut self, calls: &[Call]) -> Option<Rc<Place>> {
        let (&(mut form, _), mut within) = (calls.first()?, None);
        let test = Test::of(form)
            .or_else(|| <[_; 1]>::try_from(tests_of(calls[0])).ok().map(|[it]| it))?;
        for &call in &calls[1..] {
            match &tests_of(call)[..] {
                tests if !tests.iter().any(|it| std::ptr::eq(it.expr, test.expr)) => break,
                [_] => form = call.0,
                _ => within = Some(call.0),
            }
        }
        self.of_test(&test, form, within)
    }
}

fn tests_of<'a>((call, proto): Call<'a>) -> Vec<Test<'a>> {
    Test::of_helper(call, Ref::to(&*proto.unit()).get())
}

/// The top-level forms that a run has met.
#[derive(Default)]
pub struct Forms {
    units: Vec<Rc<Unit>>,
    seen: FxHashSet<Ref<Unit>>,
}

impl Forms {
    pub fn add(&mut self, proto: &Proto) {
        let unit = proto.unit();
        if !unit.is_library && self.seen.insert(Ref::to(&unit)) {
            self.units.push(unit);
        }
    }

    /// Adds every test in them, and in the procedures that they mention.
    pub fn add_tests_to(mut self, places: &mut Places) {
        let mut index = 0;
        while let Some(unit) = self.units.get(index).cloned() {
            self.visit(&unit.protos[0].lambda.body, &unit, None, places);
            index += 1;
        }
    }

    fn visit(&mut self, expr: &Expr, unit: &Unit, within: Option<&Expr>, places: &mut Places) {
        let tests = Test::of(expr).map_or_else(|| Test::of_helper(expr, unit), |it| vec![it]);
        match (&tests[..], trial::callee(expr, unit)) {
            ([test], _) => _ = places.of_test(test, expr, within),
            ([_, ..], Some((body, unit))) => self.visit(body, unit, within.or(Some(expr)), places),
            _ => {}
        }
        if let Some(closure) = expr.global().and_then(|it| it.slot.get().as_closure()) {
            self.add(&Proto::of(closure));
        }
        // A helper's tests are listed where it is called.
        let lambdas = match &expr.kind {
            ExprKind::Fix(group, _) => group.iter().map(|(_, lambda)| lambda).collect(),
            _ => Vec::from_iter(expr.clauses()),
        };
        expr.each_child(|child| {
            let owner = lambdas.iter().find(|it| std::ptr::eq(&it.body, child));
            if !owner.is_some_and(|it| trial::is_helper(it, unit)) {
                self.visit(child, unit, within, places);
            }
        });
    }
}
