//! Random numbers and their sources, for SRFI 27. They are not fit for cryptography.

use super::numbers::Natural;
use crate::fault::{Fault, Result};
use crate::heap::{Bytes, External, Heap, Value};
use crate::number::{self, ZERO};
use crate::vm::{Argument, Vm, arguments, builtins};
use dashu_int::{IBig, UBig};
use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

/// SplitMix64 (Steele, Lea and Flood). Unless it is given a seed, it asks the system for one at
/// its first use.
#[derive(Default)]
pub struct Random(Option<u64>);

impl Random {
    pub fn seed(&mut self, seed: u64) {
        self.0 = Some(seed);
    }

    fn state(&mut self) -> &mut u64 {
        self.0.get_or_insert_with(|| RandomState::new().hash_one(()))
    }

    fn word(&mut self) -> u64 {
        let state = self.state();
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// An integer below `n`, which is above zero, with each one equally likely (Lemire's method).
    pub fn below(&mut self, n: u64) -> u64 {
        loop {
            let wide = u128::from(self.word()) * u128::from(n);
            if wide as u64 >= n || wide as u64 >= n.wrapping_neg() % n {
                return (wide >> 64) as u64;
            }
        }
    }

    fn integer(&mut self, heap: &mut Heap, bound: Bound) -> Result<Value> {
        let Some((_, [lower @ .., top])) = bound.0.as_bignum() else {
            return Ok(Value::fixnum(self.below(bound.0.assume_fixnum() as u64) as i64));
        };
        let bound = number::to_integer(bound.0);
        loop {
            let mut words: Vec<u64> = lower.iter().map(|_| self.word()).collect();
            words.push(self.word() >> top.leading_zeros());
            let candidate = IBig::from(UBig::from_words(&words));
            if Some(&candidate) < bound.as_ref() {
                return number::integer(heap, candidate);
            }
        }
    }

    /// A float strictly between zero and one.
    fn real(&mut self) -> f64 {
        ((self.word() >> 12) as f64 + 0.5) * f64::EPSILON
    }
}

/// A generator of its own, or `None` for the engine's.
pub struct Source(Option<RefCell<Random>>);

impl External for Source {
    fn describe(&self) -> String {
        "random-source".into()
    }
}

impl Source {
    fn with<T>(&self, vm: &mut Vm, action: impl FnOnce(&mut Random, &mut Heap) -> T) -> T {
        match &self.0 {
            Some(own) => action(&mut own.borrow_mut(), &mut vm.heap),
            None => action(&mut vm.world.random, &mut vm.heap),
        }
    }

    fn replace(&self, vm: &mut Vm, state: Option<u64>) -> Result<Value> {
        self.with(vm, |random, _| random.0 = state);
        Ok(Value::UNSPECIFIED)
    }
}

#[derive(Clone, Copy)]
pub struct Bound(Value);

#[derive(Clone, Copy)]
pub struct State(u64);

arguments! {
    Rc<Source>, "a random source", |vm, value| vm.heap.as_external(value);
    Bound, "an exact integer above zero", |vm, value| {
        Natural::from_value(vm, value).filter(|n| n.0 != ZERO).map(|n| Bound(n.0))
    };
    State, "the state of a random source", |_, value| {
        value.as_bytes().map(Bytes::bytes)?.try_into().ok().map(u64::from_le_bytes).map(State)
    };
}

builtins! {
    library = "(srfi 27)";

    /// Returns a random integer from 0 to `n` - 1.
    "random-integer" => fn random_integer(vm, n: Bound) {
        vm.world.random.integer(&mut vm.heap, n)
    }

    /// Returns a random float strictly between 0 and 1.
    "random-real" => fn random_real(vm) {
        Ok(vm.heap.float(vm.world.random.real()))
    }

    /// Returns a new random source. Each one starts in the same state.
    "make-random-source" => fn make_source(vm) {
        Ok(vm.heap.external(Rc::new(Source(Some(Random(Some(0)).into())))))
    }

    /// Returns whether `obj` is a random source.
    "random-source?" => fn is_source(vm, obj: Value) {
        Ok(vm.heap.as_external::<Source>(obj).is_some().into())
    }

    /// Returns the state of `source`, which can be written and read back.
    "random-source-state-ref" => fn source_state(vm, source: Rc<Source>) {
        Ok(source.with(vm, |random, heap| heap.bytes(&random.state().to_le_bytes()))?)
    }

    /// Puts `source` in a `state` that came from `random-source-state-ref`.
    "random-source-state-set!" => fn set_source_state(vm, source: Rc<Source>, state: State) {
        source.replace(vm, Some(state.0))
    }

    /// Puts `source` in a state that differs from run to run.
    "random-source-randomize!" => fn randomize(vm, source: Rc<Source>) {
        source.replace(vm, None)
    }

    /// Puts `source` in a state that depends only on the integers `i` and `j`.
    "random-source-pseudo-randomize!" => fn pseudo_randomize(vm, source: Rc<Source>, i: Natural, j: Natural) {
        let absorb = |state: u64, n: &Natural| {
            let small = [n.0.bits()];
            let words = n.0.as_bignum().map_or(&small[..], |(_, words)| words);
            words.iter().fold(state, |state, word| Random(Some(state ^ word)).word())
        };
        source.replace(vm, Some([i, j].iter().fold(0, absorb)))
    }

    /// Returns a source that stands for the engine's generator.
    "%default-random-source" => fn default_source(vm) {
        Ok(vm.heap.external(Rc::new(Source(None))))
    }

    /// `random-integer`, drawn from `source`.
    "%source-integer" => fn source_integer(vm, source: Rc<Source>, n: Bound) {
        source.with(vm, |random, heap| random.integer(heap, n))
    }

    /// `random-real`, drawn from `source`.
    "%source-real" => fn source_real(vm, source: Rc<Source>) {
        Ok(source.with(vm, |random, heap| heap.float(random.real())))
    }

    library = "(ambit sicp)";

    /// Returns a random number from 0 up to, but not including, `n`: an integer if `n` is an
    /// exact one, or else a float.
    "random" => fn random(vm, n: Value) {
        if let Some(bound) = Bound::from_value(vm, n) {
            return random_integer(vm, bound);
        }
        let bound = number::to_f64(n).filter(|x| x.is_finite() && *x > 0.0);
        let bound = bound.ok_or_else(|| Fault::wrong_type("a finite number above zero", n))?;
        Ok(vm.heap.float((vm.world.random.real() * bound).min(bound.next_down())))
    }
}
