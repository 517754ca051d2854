//! Random numbers and their sources, for SRFI 27.

use super::numbers::Natural;
use crate::fault::{Fault, Result};
use crate::heap::{Bytes, External, Heap, Value};
use crate::number::{self, Random, ZERO};
use crate::vm::{Argument, Vm, arguments, builtins};
use std::cell::RefCell;
use std::rc::Rc;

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
        self.with(vm, |random, _| *random = state.map_or_else(Random::default, Random::seeded));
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
        vm.world.random.integer(&mut vm.heap, n.0)
    }

    /// Returns a random float strictly between 0 and 1.
    "random-real" => fn random_real(vm) {
        Ok(vm.heap.float(vm.world.random.real()))
    }

    /// Returns a new random source. Each one starts in the same state.
    "make-random-source" => fn make_source(vm) {
        Ok(vm.heap.external(Rc::new(Source(Some(Random::seeded(0).into())))))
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
            words.iter().fold(state, |state, word| Random::seeded(state ^ word).word())
        };
        source.replace(vm, Some([i, j].iter().fold(0, absorb)))
    }

    /// Returns a source that stands for the engine's generator.
    "%default-random-source" => fn default_source(vm) {
        Ok(vm.heap.external(Rc::new(Source(None))))
    }

    /// `random-integer`, drawn from `source`.
    "%source-integer" => fn source_integer(vm, source: Rc<Source>, n: Bound) {
        source.with(vm, |random, heap| random.integer(heap, n.0))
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
