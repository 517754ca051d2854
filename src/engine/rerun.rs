//! Running a program again, in silence, to learn more of a search that found nothing.

use super::Engine;
use crate::expand::Script;
use crate::explain::watch::Watch;
use crate::explain::why::{Seeker, Why};
use crate::fault::{Cause, Fault, Result};
use crate::heap::Value;
use crate::port::Rehearsal;
use crate::source::Source;
use crate::vm::{Program, Vm};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// A rerun may take so many times the steps of the first run, and so many more.
const STEPS_FACTOR: u64 = 10;
const SPARE_STEPS: u64 = 2_000_000;
/// A run of more steps than this is not repeated just to improve its error.
const QUICK_STEPS: u64 = 500_000;

/// A run that is about to be made, with what it takes to repeat it.
pub struct Rerun {
    source: Arc<Source>,
    /// A program starts again in a new VM. An input needs the definitions in its own.
    is_fresh: bool,
    is_program: bool,
    seed: u64,
    steps_before: u64,
    seeker: Rc<RefCell<Seeker>>,
    /// What the run read from stdin. Without it, a rerun that reads from there raises an error.
    input: Option<Vec<u8>>,
}

impl Rerun {
    pub fn program(vm: &mut Vm, source: Arc<Source>, is_program: bool) -> Rerun {
        Rerun { is_fresh: true, is_program, ..Rerun::input(vm, source) }
    }

    pub fn input(vm: &mut Vm, source: Arc<Source>) -> Rerun {
        let (seed, steps_before) = (*vm.world.random.state(), vm.heap.meter.steps());
        Rerun {
            source,
            is_fresh: false,
            is_program: false,
            seed,
            steps_before,
            seeker: Rc::default(),
            input: None,
        }
    }

    fn read(&self, vm: &mut Vm) -> Rc<Program> {
        let script =
            Script::read(&mut vm.heap, self.source.clone(), &vm.names.interaction, self.is_program);
        Program::new(script, false)
    }

    /// Makes the first run itself.
    pub fn run(&self, vm: &mut Vm) -> Result<Value> {
        let program = self.read(vm);
        vm.run(program)
    }

    /// Follows the first run, for `why`.
    pub fn follow(&mut self, vm: &mut Vm) {
        vm.watch.observers.push(self.seeker.clone());
        if self.is_fresh {
            vm.world.ports.stdin().borrow_mut().transcript = Some(Vec::new());
        }
    }

    /// Why the last search of the first run that found nothing did so, if one did.
    pub fn why(mut self, vm: &mut Vm) -> Result<Option<Why>> {
        vm.watch.observers.pop();
        self.input = vm.world.ports.stdin().borrow_mut().transcript.take();
        let budget = self.steps(vm).saturating_mul(STEPS_FACTOR).saturating_add(SPARE_STEPS);
        self.seeker.take().why(!self.is_fresh, &mut |observer| {
            self.again(vm, budget, |vm, run| {
                vm.watch.observers.push(observer);
                run(vm)
            })
        })
    }

    /// If `fault` says that no choice is left, points it at where the furthest branch died.
    pub fn improve(&self, vm: &mut Vm, mut fault: Fault) -> Fault {
        if !matches!(fault.cause, Cause::Exhausted) || self.steps(vm) > QUICK_STEPS {
            return fault;
        }
        let (furthest, _) = self.again(vm, 2 * QUICK_STEPS, |vm, run| {
            let watching = Watch::new().statistics().start(vm);
            let is_the_same = run(vm).is_err_and(|it| it.message == fault.message);
            watching.finish(vm, None).statistics.filter(|_| is_the_same)?.furthest
        });
        let Some(furthest) = furthest else { return fault };
        fault.label = Some(match furthest.call {
            Some(_) => format!("the furthest branch died here, at {furthest}"),
            None => "the furthest branch died here".into(),
        });
        fault.span = Some(furthest.quote.0);
        fault.backtrace.clear();
        fault
    }

    fn steps(&self, vm: &Vm) -> u64 {
        vm.heap.meter.steps() - self.steps_before
    }

    /// Gives `watch` a VM and a way to run the program in it. Also gives the steps that it took.
    fn again<T>(
        &self,
        vm: &mut Vm,
        budget: u64,
        watch: impl FnOnce(&mut Vm, &dyn Fn(&mut Vm) -> Result<()>) -> T,
    ) -> (T, u64) {
        let mut twin = self.is_fresh.then(|| twin(vm));
        let vm = twin.as_mut().unwrap_or(vm);
        let (start, seed) = (vm.heap.meter.steps(), *vm.world.random.state());
        let limit = vm.heap.meter.step_limit.replace(start.saturating_add(budget));
        let (observers, statistics) = (std::mem::take(&mut vm.watch.observers), vm.statistics);
        vm.world.random.seed(self.seed);
        vm.world.ports.rehearsal = Some(Rehearsal::new(self.input.clone()));
        let seen = watch(vm, &|vm| {
            if self.is_fresh {
                return self.run(vm).map(drop);
            }
            let (driver, program) = (vm.library("%rehearse")?, self.read(vm));
            let program = vm.heap.external(program);
            vm.call(driver, &[program]).map(drop)
        });
        vm.watch.observers.clear();
        vm.leave_paused_run();
        let steps = vm.heap.meter.steps() - start;
        (vm.watch.observers, vm.statistics, vm.world.ports.rehearsal) =
            (observers, statistics, None);
        vm.heap.meter.step_limit = limit.map(|limit| limit.saturating_add(steps));
        vm.world.random.seed(seed);
        (seen, steps)
    }
}

/// A new VM with the settings of `vm`, which stops when that would.
pub fn twin(vm: &Vm) -> Vm {
    let mut twin = Engine::builder().memory_limit(vm.heap.cap()).sandbox(vm.sandboxed).build().vm;
    twin.world.command_line.clone_from(&vm.world.command_line);
    twin.world.order.clone_from(&vm.world.order);
    twin.names.interaction.folds_case.set(vm.names.interaction.folds_case.get());
    twin.names.search_path.replace(vm.names.search_path.borrow().clone());
    twin.heap.meter.interrupt = vm.heap.meter.interrupt.clone();
    twin.heap.meter.allowance = vm.heap.meter.allowance;
    twin.heap.meter.deadline = vm.heap.meter.deadline;
    twin
}
