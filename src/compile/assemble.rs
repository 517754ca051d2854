//! From a list of instructions with labels to finished code: jumps are straightened, dead code
//! goes, and each place where a frame can wait learns its live registers.

use super::op::{Op, Parts, Role, To};
use super::{Arguments, Builtin, Code, Operand, Place, Proto, Site};
use crate::expand::{Expr, Lambda, Var};
use crate::heap::{Canary, FrameInfo, Ref};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub struct Label(usize);

impl Label {
    pub fn to(self) -> To {
        To(self.0 as i32)
    }
}

/// What a `Site` says of the source.
pub struct Origin {
    pub expr: Ref<Expr>,
    pub inlined: Box<[Ref<Expr>]>,
    pub builtin: Option<Builtin>,
    pub arguments: Arguments,
}

#[derive(Default)]
pub struct Assembler {
    ops: Vec<Op>,
    origins: Vec<Option<Origin>>,
    /// The index of the instruction at each label that has been placed.
    labels: Vec<Option<usize>>,
    /// How much further each instruction is from its written place than the one before it.
    shifts: Vec<i32>,
    parts: Vec<Rc<Parts>>,
    pub inlined: Vec<Rc<Lambda>>,
    pub return_points: usize,
}

/// Has `change` replace the index that `op` jumps to.
fn retarget(op: &mut Op, change: impl Fn(usize) -> i32) {
    op.roles(|role| {
        if let Role::Jumps(to) = role {
            to.0 = change(to.0 as usize)
        }
    });
}

fn target(op: Op) -> Option<usize> {
    op.target().map(|to| to.0 as usize)
}

impl Assembler {
    pub fn push(&mut self, op: Op, origin: Option<Origin>) {
        self.return_points += usize::from(matches!(op, Op::ReturnPoint { .. }));
        self.ops.push(op);
        self.origins.push(origin);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0] = Some(self.ops.len());
    }

    pub fn is_placed(&self, label: Label) -> bool {
        self.labels[label.0].is_some()
    }

    /// A jump forwards.
    pub fn jump(&mut self, label: Label) {
        self.push(Op::Jump { to: label.to() }, None);
    }

    /// Notes that the code from `first` to `second` is written after the code from there to here.
    pub fn note_swap(&mut self, first: Label, second: Label) {
        let [first, second] = [first, second].map(|it| self.labels[it.0].expect("it is placed"));
        let end = self.ops.len();
        self.shifts.resize(end + 1, 0);
        self.shifts[first] += (end - second) as i32;
        self.shifts[second] -= (end - first) as i32;
        self.shifts[end] += (second - first) as i32;
    }

    pub fn keep(&mut self, parts: Parts) -> Ref<Parts> {
        self.parts.push(Rc::new(parts));
        Ref::to(&self.parts[self.parts.len() - 1])
    }

    /// About what `liveness` will take: a bit for each register, at each call and each jump.
    pub fn live_bytes(&self) -> usize {
        let (mut registers, mut bytes) = (0, 0);
        for mut op in self.ops.iter().copied() {
            op.roles(|role| {
                if let Role::Writes(register) = role {
                    registers = registers.max(usize::from(register));
                }
            });
            if op.target().is_some() || matches!(op, Op::ReturnPoint { .. }) {
                bytes += registers / 8;
            }
        }
        bytes
    }

    pub fn finish(
        mut self,
        proto: &Proto,
        places: FxHashMap<Ref<Var>, Place>,
        operands: Vec<(Ref<Expr>, Operand)>,
    ) -> Rc<Code> {
        self.push(Op::End { code: Ref::unset() }, None);
        for op in &mut self.ops {
            retarget(op, |label| self.labels[label].expect("each label is placed") as i32);
        }
        self.shifts.resize(self.ops.len(), 0);
        let mut place = 0;
        let mut written_places = Vec::from_iter(self.shifts.iter().map(|shift| {
            place += 1 + shift;
            place
        }));
        let mut kept = self.straighten().into_iter();
        written_places.retain(|_| kept.next() == Some(true));
        let mut live =
            liveness(&self.ops, |index| Some(&self.origins[index].as_ref()?.arguments), false);

        let ops: Box<[Cell<Op>]> = self.ops.iter().copied().map(Cell::new).collect();
        let origins = self
            .origins
            .into_iter()
            .enumerate()
            .filter_map(|(index, origin)| Some((index, origin?)));
        let (indices, sites): (Vec<_>, Vec<_>) = origins
            .map(|(index, Origin { expr, inlined, builtin, arguments })| {
                let info = FrameInfo {
                    canary: Canary::ALIVE,
                    mark: proto.on_entry.mark,
                    live: live.remove(&index).unwrap_or_default().into(),
                    arguments: (u64::MAX >> 63_usize.saturating_sub(proto.lambda.parameters.len()))
                        & !1,
                };
                let op = Ref::first(&ops).cast::<Op>().offset((index * size_of::<Op>()) as isize);
                (index, Site { info, op, proto: Ref::to(proto), expr, inlined, builtin, arguments })
            })
            .unzip();
        let (_parts, _inlined, detours) = (self.parts, self.inlined, Default::default());
        let code = Rc::new(Code {
            ops,
            sites: sites.into(),
            written_places,
            places,
            operands,
            detours,
            _parts,
            _inlined,
        });

        for (index, site) in indices.into_iter().zip(&code.sites) {
            self.ops[index].roles(|role| {
                if let Role::Site(own) = role {
                    *own = Ref::to(site)
                }
            });
        }
        for (index, (mut op, place)) in self.ops.into_iter().zip(&code.ops).enumerate() {
            retarget(&mut op, |to| (to as i32 - index as i32) * size_of::<Op>() as i32);
            match &mut op {
                Op::End { code: own } => *own = Ref::to(&code),
                Op::CallSelf { entry, .. } | Op::CallOwn { entry, .. } => {
                    *entry = Ref::first(&code.ops).cast()
                }
                _ => {}
            }
            place.set(op);
        }
        proto.unit().unchosen.install(&code.ops);
        code
    }

    /// Sends jumps straight to where they end up, then drops what is never run or does nothing.
    /// Says which instructions it kept.
    fn straighten(&mut self) -> Vec<bool> {
        let ops = &mut self.ops;
        // Every jump but a `Loop` goes forwards, so its target has been dealt with by now.
        for index in (0..ops.len()).rev() {
            match (ops[index], target(ops[index]).map(|to| ops[to])) {
                (Op::Loop { .. }, _) => {}
                (Op::Jump { .. }, Some(end @ (Op::Return { .. } | Op::ReturnK { .. }))) => {
                    ops[index] = end
                }
                (_, Some(Op::Jump { to })) => retarget(&mut ops[index], |_| to.0),
                _ => {}
            }
        }
        let mut kept = vec![false; ops.len() + 1];
        (kept[0], kept[ops.len() - 1]) = (true, true);
        for (index, &op) in ops.iter().enumerate() {
            if kept[index] {
                kept[index + 1] |= op.falls_through();
                target(op).into_iter().for_each(|to| kept[to] = true);
            }
        }
        // Counting from the end shows whether a jump only skips what has been dropped.
        let mut from_end = vec![0; ops.len() + 1];
        for index in (0..ops.len()).rev() {
            if let Op::Jump { to } = ops[index] {
                kept[index] &= from_end[to.0 as usize] != from_end[index + 1];
            }
            from_end[index] = from_end[index + 1] + i32::from(kept[index]);
        }
        ops.iter_mut().for_each(|op| retarget(op, |to| from_end[0] - from_end[to]));
        let (mut for_ops, mut for_origins) = (kept.iter(), kept.iter());
        ops.retain(|_| for_ops.next() == Some(&true));
        self.origins.retain(|_| for_origins.next() == Some(&true));
        kept
    }
}

/// The registers that are live at each `Loop` and `ReturnPoint`, or else `everywhere`, by the
/// instruction's index, as bits.
pub(super) fn liveness<'a>(
    ops: &[Op],
    arguments: impl Fn(usize) -> Option<&'a Arguments>,
    everywhere: bool,
) -> FxHashMap<usize, Vec<u64>> {
    let mut known = FxHashMap::<usize, Vec<u64>>::default();
    for (index, &op) in ops.iter().enumerate() {
        known.extend(target(op).map(|to| (to, Vec::new())));
        if everywhere || matches!(op, Op::Loop { .. } | Op::ReturnPoint { .. }) {
            known.insert(index, Vec::new());
        }
    }
    let has_loops = ops.iter().any(|op| matches!(op, Op::Loop { .. }));
    loop {
        let (mut live, mut changed) = (Vec::<u64>::new(), false);
        for (index, mut op) in ops.iter().copied().enumerate().rev() {
            if !op.falls_through() {
                live.clear();
            }
            if let Some(there) = target(op).map(|to| &known[&to]) {
                live.resize(live.len().max(there.len()), 0);
                live.iter_mut().zip(there).for_each(|(word, more)| *word |= more);
            }
            let mut reads = Vec::new();
            // A backtrace reads these, even one that only a branch which was dropped would have.
            let inlined = arguments(index).into_iter().flat_map(|it| &it.inlined);
            for operand in inlined.flat_map(|operands| operands.iter()) {
                if let Operand::Register(register) = *operand {
                    reads.push(usize::from(register));
                }
            }
            op.roles(|role| match role {
                Role::Writes(register) => {
                    if let Some(word) = live.get_mut(usize::from(register / 64)) {
                        *word &= !(1 << (register % 64));
                    }
                }
                Role::Reads(register) => reads.push(usize::from(register)),
                _ => {}
            });
            for register in reads {
                live.resize(live.len().max(register / 64 + 1), 0);
                live[register / 64] |= 1 << (register % 64);
            }
            while live.pop_if(|word| *word == 0).is_some() {}
            if let Some(recorded) = known.get_mut(&index).filter(|recorded| **recorded != live) {
                recorded.clone_from(&live);
                changed = true;
            }
        }
        if !(changed && has_loops) {
            return known;
        }
    }
}
