//! Between the VM and the stages before it: compiling forms, loading the library as it is
//! needed, and outdating the code that relied on a global.

use super::dispatch::UNCHOSEN;
use super::slow::RecentSites;
use crate::compile::{Linker, Proto, Unit};
use crate::expand::{Assignment, Expander, Expr, ExprKind, Global, Item, Lambda};
use crate::fault::Result;
use crate::heap::{Kind, Ref, Value};
use crate::vm::Vm;
use crate::vm::stepping::Stepper;
use rustc_hash::FxHashMap;
use std::rc::{Rc, Weak};

/// A procedure, which is there for as long as its unit is.
type Reliant = (Weak<Unit>, Ref<Proto>);

#[derive(Default)]
pub struct Links {
    units: Vec<Weak<Unit>>,
    /// The procedures whose code relies on each global's value.
    reliant: FxHashMap<Ref<Global>, Vec<Reliant>>,
    /// The user's procedures that have code, and whether that has probes.
    compiled: Vec<Reliant>,
    has_probes: bool,
    /// The procedures whose entry is in their stepped code.
    stepped: Vec<Reliant>,
    /// Whether `parallel-execute` is running, which needs stepped code too.
    pub switches_threads: bool,
    /// The globals that code may `set!`. They are never freed, since a trail may hold their addresses.
    assigned: FxHashMap<Ref<Global>, Rc<Global>>,
    /// The library's procedures that the VM itself has called.
    library: FxHashMap<&'static str, Rc<Global>>,
    /// The code of every continuation.
    pub throw: Option<Ref<Proto>>,
    pub recent: RecentSites,
}

impl Links {
    /// Follows each full collection, which may have freed code.
    pub fn forget_freed_code(&mut self) {
        self.recent = RecentSites::default();
        self.units.retain(|unit| unit.strong_count() > 0);
        self.compiled.retain(|(unit, _)| unit.strong_count() > 0);
        self.reliant.retain(|_, reliant| {
            reliant.retain(|(unit, _)| unit.strong_count() > 0);
            !reliant.is_empty()
        });
    }
}

impl Vm {
    /// The value of one of the library's own names.
    pub fn library(&mut self, name: &'static str) -> Result<Value> {
        if let Some(global) = self.links.library.get(name) {
            return Ok(global.slot.get());
        }
        let global = Expander::new(self).library_global(name)?;
        let value = self.value(&global)?;
        self.links.library.insert(name, global);
        Ok(value)
    }

    pub fn define(&mut self, global: &Global, value: Value) {
        if global.slot.get() != value && self.links.reliant.contains_key(&Ref::to(global)) {
            self.expect_change(global);
        }
        global.builtin.set(None);
        global.slot.set(&mut self.heap, value);
    }

    /// Stops code from relying on `global`, now and later.
    fn expect_change(&mut self, global: &Global) {
        global.changeable.set(true);
        let reliant = self.links.reliant.remove(&Ref::to(global));
        self.outdate(reliant.unwrap_or_default());
    }

    /// Has the user's procedures compiled again, unless they already have probes or lack them.
    pub fn set_probes(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.links.has_probes, wanted) != wanted {
            self.outdate_all();
        }
    }

    pub(in crate::vm) fn outdate_all(&mut self) {
        let compiled = std::mem::take(&mut self.links.compiled);
        self.outdate(compiled);
    }

    /// From now on the user's procedures begin in stepped code if there is a `stepper`.
    pub fn set_stepper(&mut self, stepper: Option<Stepper>) {
        self.stepper = stepper;
        let stepped = std::mem::take(&mut self.links.stepped);
        for (unit, proto) in self.links.compiled.iter().chain(&stepped) {
            if unit.strong_count() > 0 {
                proto.forget_entry();
            }
        }
    }

    /// Has the handler of every instruction chosen again.
    pub fn forget_handlers(&self) {
        self.links.units.iter().filter_map(Weak::upgrade).for_each(|unit| unit.forget_handlers());
    }

    fn outdate(&mut self, procedures: Vec<Reliant>) {
        for (unit, proto) in procedures {
            if unit.strong_count() > 0 {
                proto.outdate();
            }
        }
    }

    fn unit(&mut self, expr: Expr, is_library: bool) -> Result<Rc<Unit>> {
        let mut assigned = Vec::new();
        let unit = Unit::new(expr, is_library, UNCHOSEN, &mut assigned)?;
        self.links.units.push(Rc::downgrade(&unit));
        for global in assigned {
            self.expect_change(&global);
            self.links.assigned.insert(Ref::to(&global), global);
        }
        self.heap.adopt(unit.clone());
        Ok(unit)
    }

    /// `expr` as a procedure of no arguments.
    pub fn thunk(&mut self, expr: Expr) -> Result<Value> {
        let unit = self.unit(expr, false)?;
        Ok(self.closed_procedure(&unit, &unit.protos[0].lambda))
    }

    fn closed_procedure(&mut self, unit: &Unit, lambda: &Lambda) -> Value {
        self.heap.closure(Ref::to(unit.proto(lambda)), 0, |_| Value::FALSE).into()
    }

    /// Gives a value to the library's own global `name`.
    fn load(&mut self, name: &'static str) -> Result<Value> {
        let global = Expander::new(self).library_global(name)?;
        if let (Value::ABSENT, Some(Item::Scheme(definition))) =
            (global.slot.get(), self.names.catalog.get(name).map(|it| it.item))
        {
            let budget = self.heap.meter.set_budget_aside();
            let expr = Expander::new(self).library_definition(&definition);
            self.heap.meter.restore_budget(budget);
            let unit = self.unit(expr?, true)?;
            self.initialise(&unit, &unit.protos[0].lambda.body)?;
        }
        Ok(global.slot.get())
    }

    /// Carries out a top-level form of the library. These are kept so simple that they need no
    /// stack, since one may be wanted in the middle of anything.
    fn initialise(&mut self, unit: &Unit, expr: &Expr) -> Result<Value> {
        let mut all = |exprs: &[Expr]| {
            exprs.iter().map(|it| self.initialise(unit, it)).collect::<Result<Vec<_>>>()
        };
        match &expr.kind {
            ExprKind::Constant(constant) => Ok(constant.get()),
            ExprKind::Global(global) => self.value(global),
            ExprKind::Sequence(steps) => all(steps).map(|_| Value::UNSPECIFIED),
            ExprKind::SetGlobal(global, value, Assignment::Definition) => {
                let value = self.initialise(unit, value)?;
                global.slot.set(&mut self.heap, value);
                Ok(value)
            }
            ExprKind::Lambda(lambda) => Ok(self.closed_procedure(unit, lambda)),
            ExprKind::CaseLambda(clauses) => {
                let clauses: Vec<_> =
                    clauses.iter().map(|lambda| self.closed_procedure(unit, lambda)).collect();
                Ok(self.heap.object(Kind::Cases, &clauses)?.into())
            }
            ExprKind::Call(parts) => {
                let parts = all(parts)?;
                (self.native(parts[0]).expect("the library's top level calls natives alone").call)(
                    self,
                    &parts[1..],
                )
            }
            _ => unreachable!("the library's top level holds only plain definitions"),
        }
    }
}

impl Linker for Vm {
    fn value(&mut self, global: &Global) -> Result<Value> {
        if let (Value::ABSENT, Some(name)) = (global.slot.get(), global.builtin.get()) {
            let value = self.load(name)?;
            global.slot.set(&mut self.heap, value);
        }
        Ok(global.slot.get())
    }

    fn native_name(&self, native: Value, count: usize) -> Option<&'static str> {
        self.native(native).filter(|it| it.accepts(count)).map(|it| it.name)
    }

    fn wants_probes(&mut self, proto: &Proto) -> bool {
        self.links.compiled.push((proto.unit.clone(), Ref::to(proto)));
        self.links.has_probes
    }

    fn wants_steps(&mut self, proto: &Proto) -> bool {
        let is_wanted =
            (self.stepper.is_some() || self.links.switches_threads) && !proto.unit().is_library;
        self.links.stepped.extend(is_wanted.then(|| (proto.unit.clone(), Ref::to(proto))));
        is_wanted
    }

    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.heap.fit(bytes)?;
        self.heap.charge(bytes);
        Ok(())
    }

    fn rely(&mut self, global: &Global, proto: &Proto) {
        let reliant = self.links.reliant.entry(Ref::to(global)).or_default();
        if reliant
            .last()
            .is_none_or(|(unit, last)| *last != Ref::to(proto) || unit.strong_count() == 0)
        {
            reliant.push((proto.unit.clone(), Ref::to(proto)));
        }
    }
}
