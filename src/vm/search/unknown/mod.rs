//! Unknowns: integers that are chosen as late as possible.
//!
//! That is their whole meaning. A program has the solutions that it would have if `an-unknown` were
//! `an-integer-between`, each as often. All that changes here is on the one trail, so collectors,
//! orders and streams need to know nothing of it.
//!
//! From the bottom up:
//! - `domain`: a variable, and the values that it has left.
//! - `propagate`, with `linear`, `function` and `distinct`: constraints, which narrow domains.
//! - `sum`, `claim` and `arithmetic`: what arithmetic and tests make of unknowns.
//! - `decide` and `plain`: choosing values, and putting them in data.
//! - `natives` and `call`: how a builtin meets an unknown.
//! - `own`: objects that are made between an unknown and its decision.
//! - `tell`: what observers hear.
//! - `foresee`: how `require` states a test with no choice.
//!
//! Until an engine makes its first unknown, none of this runs. That makes dispatch *wary*, for good.

mod arithmetic;
mod call;
mod claim;
mod decide;
mod distinct;
mod domain;
mod foresee;
mod function;
mod linear;
mod natives;
mod own;
mod plain;
mod propagate;
mod sum;
mod tell;

pub use decide::{Decision, Strategy};
pub use domain::{LIMIT, Var};
pub use natives::{objection, undecided};
pub use sum::is_unknown;

use crate::fault::{Cause, Fault, Result};
use crate::heap::{Kind, Object, Root, Value};
use crate::vm::Vm;
use crate::vm::search::trail::UNSEEN;
use natives::Treatment;
use propagate::Propagator;
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Default)]
pub struct Unknowns {
    /// A vector with an element for each `Store`, once there has been an unknown.
    store: Option<Root>,
    /// One for each native.
    treatments: Vec<Treatment>,
    /// The propagators that are to run: the quick ones, and the slow.
    queues: [VecDeque<Propagator>; 2],
    /// How often a domain has changed.
    narrowings: u64,
    /// The time when the host last started a run.
    run_began: i64,
    /// For observers, and only while propagation runs: what it has narrowed, and the test that
    /// stated the latest constraint to run.
    narrowed: Vec<Var>,
    blamed: Option<Rc<tell::Origin>>,
    /// What new propagators keep as their origin, while a test is stated.
    origin: Option<Value>,
}

/// What a branch knows of its unknowns as a whole.
#[derive(Clone, Copy)]
enum Store {
    /// A list of the variables that the program has asked for, newest first.
    Made,
    /// A list of the costs that `require-cheaper` keeps down, each paired with what is best so far.
    Costs,
    /// A tree of the propagators that `known_result` finds.
    Results,
    /// A list of the objects that have been made since the newest unknown: see `own`.
    Own,
}

#[cold]
fn outlived() -> Fault {
    Fault::new("this unknown belongs to a search that has closed or gone back").help(
        "keep what `decide` returns, or give the unknown to the collector in a list, a vector or a record",
    )
}

#[cold]
fn failure() -> Fault {
    Fault::of(Cause::Fail, "")
}

/// The integer in a place that holds only fixnums.
#[inline(always)]
fn integer(value: Value) -> i64 {
    value.assume_fixnum()
}

#[inline(always)]
fn vector(value: Value) -> Object {
    value.as_vector().expect("it was made as a vector")
}

impl Vm {
    /// Whether this engine has ever made an unknown.
    #[inline(always)]
    pub fn is_wary(&self) -> bool {
        self.unknowns.store.is_some()
    }

    fn grow_wary(&mut self) -> Result<()> {
        if !self.is_wary() {
            let store = self.heap.vector(Store::Own as usize + 1, Value::NIL)?;
            self.unknowns.store = Some(self.heap.root(store.into()));
            self.unknowns.treatments = self.natives.iter().copied().map(Treatment::of).collect();
            self.forget_handlers();
        }
        Ok(())
    }

    fn store(&self) -> Value {
        self.unknowns.store.as_ref().expect("there has been an unknown").get()
    }

    fn stored(&self, what: Store) -> Value {
        vector(self.store()).get(what as usize)
    }

    /// Adds `item` to a list in the store, until backtracking undoes that.
    fn add_to_store(&mut self, what: Store, item: Value) {
        let list = self.heap.cons(item, self.stored(what));
        self.set_in_store(what, list);
    }

    fn set_in_store(&mut self, what: Store, value: Value) {
        self.change(self.store(), value, (what as usize).into(), UNSEEN);
    }

    /// Notes that the host starts a run, and forgets what earlier ones left if it is all decided.
    pub fn begin_with_unknowns(&mut self) {
        self.unknowns.run_began = self.search.clock.assume_fixnum();
        if self.is_wary() && !self.made().any(Var::is_open) {
            (0..=Store::Own as usize)
                .for_each(|what| vector(self.store()).set(&mut self.heap, what, Value::NIL));
        }
    }

    /// The store, or `#f`, and when the run began. A paused task keeps these, so that no other run
    /// takes its unknowns for its own to decide.
    pub fn run_unknowns(&self) -> (Value, i64) {
        (self.unknowns.store.as_ref().map_or(Value::FALSE, |it| it.get()), self.unknowns.run_began)
    }

    /// `#f` stands for an empty store.
    pub fn set_run_unknowns(&mut self, (mut store, began): (Value, i64)) {
        self.unknowns.run_began = began;
        let Some(current) = &self.unknowns.store else { return };
        if !store.is_true() {
            store = self.heap.tuple(Kind::Vector, [Value::NIL; Store::Own as usize + 1]).into();
        }
        current.set(&mut self.heap, store);
    }

    /// Checks that the running code may use `var`. What it computes then depends on a choice, even
    /// if that has yet to be made, and a promise must know that.
    #[inline]
    fn admit(&mut self, var: Var) -> Result<Var> {
        if var.is_undone() {
            return Err(outlived());
        } else if var.is_open() && var.owner() != self.search.barrier {
            return Err(Fault::new(
                "this unknown was made outside the running collector, which cannot decide it",
            )
            .help("call `decide` on it before the collector starts"));
        }
        self.depend_on_choice(Value::fixnum(var.born()));
        Ok(var)
    }
}
