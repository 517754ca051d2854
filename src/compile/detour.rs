//! Detours: calls from instructions that were compiled to make none.
//!
//! `(< x 3)` is one instruction, but if `x` is an unknown it may have to make a choice. For that
//! its frame must wait at a return point, which is made the first time that it is needed.

use super::assemble::liveness;
use super::op::{Control, Dst, Op, Role};
use super::{Code, Outcome, Proto, Site};
use crate::heap::{Canary, FrameInfo, Ref, ReturnPoint, Value};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A return point, the instruction that leads back, and an end. Its site names where it leads.
struct Detour {
    ops: [Cell<Op>; 3],
    site: Site,
}

/// An instruction, and whether the call stands for it.
type Key = (Ref<Op>, bool);

pub struct Detours {
    /// The registers that are live before each instruction.
    live: Vec<FrameInfo>,
    made: RefCell<FxHashMap<Key, Box<Detour>>>,
}

impl Outcome {
    /// Does with `value` what the instruction `at` would have, and gives the one that is next.
    #[inline]
    pub fn follow(self, at: Ref<Op>, value: Value, write: impl FnOnce(u16)) -> Ref<Op> {
        match self {
            Outcome::Write(dst) => write(dst.0),
            Outcome::Jump(when) if value.is_true() == when => {
                return at.offset(at.target().expect("a test jumps").0 as isize);
            }
            _ => {}
        }
        at.next()
    }
}

impl Site {
    /// Whether its code has not been outdated.
    pub fn is_current(&self) -> bool {
        let holds = |code: &Rc<Code>| code.ops.as_ptr_range().contains(&self.op.as_ptr().cast());
        let is_latest = self.proto.versions.borrow().last().is_some_and(holds);
        (is_latest && !self.proto.is_outdated.get()) || self.proto.stepped.get().is_some_and(holds)
    }
}

impl Code {
    fn detours(&self) -> &Detours {
        self.detours.get_or_init(|| {
            let mut ops = Vec::from_iter(self.ops.iter().map(Cell::get));
            for (op, index) in ops.iter_mut().zip(0..) {
                op.roles(|role| {
                    if let Role::Jumps(to) = role {
                        to.0 = index + to.0 / size_of::<Op>() as i32;
                    }
                });
            }
            let mut known = liveness(
                &ops,
                |index| Some(&self.site(Ref::to(&self.ops[index]).cast())?.arguments),
                true,
            );
            let live = (0..ops.len()).map(|index| known.remove(&index).unwrap_or_default().into());
            let live = live
                .map(|live| FrameInfo {
                    canary: Canary::ALIVE,
                    mark: Ref::unset(),
                    live,
                    arguments: 0,
                })
                .collect();
            Box::new(Detours { live, made: RefCell::default() })
        })
    }

    /// The registers that will be read from the instruction `at` on. The code must be current.
    pub fn live_at(&self, at: Ref<Op>) -> &FrameInfo {
        &self.detours().live[self.index(at)]
    }

    /// Where a frame waits for the call that stands for the primitive `at`.
    pub fn detour_for(&self, at: Ref<Op>) -> Ref<ReturnPoint> {
        let site = self.site(at).expect("a primitive has a site");
        self.detour(at, site.proto, Some(site))
    }

    /// Where a frame of `proto` waits for a call, to go on at `at` as if it had made none.
    pub fn detour_before(&self, at: Ref<Op>, proto: Ref<Proto>) -> Ref<ReturnPoint> {
        self.detour(at, proto, None)
    }

    fn detour(&self, at: Ref<Op>, proto: Ref<Proto>, own: Option<&Site>) -> Ref<ReturnPoint> {
        let mut made = self.detours().made.borrow_mut();
        let detour = made.entry((at, own.is_some())).or_insert_with(|| {
            let arguments = self.sites.first().map_or(0, |site| site.info.arguments);
            let info = FrameInfo {
                canary: Canary::ALIVE,
                mark: proto.on_entry.mark,
                live: self.live_at(at).live.clone(),
                arguments,
            };
            let free = info.registers().fold(proto.lambda.parameters.len(), usize::max) as u16 + 1;
            let site = Site {
                info,
                op: at,
                proto,
                expr: own.map_or(Ref::to(&proto.lambda.body), |it| it.expr),
                inlined: own.map_or_else(Box::default, |it| it.inlined.clone()),
                arguments: own.map_or_else(Default::default, |it| it.arguments.clone()),
                builtin: own.and_then(|it| it.builtin.clone()),
            };
            let ops = [
                Op::Reenter {},
                Op::Control { which: Control::EndDetour },
                Op::End { code: Ref::to(self) },
            ];
            let detour = Box::new(Detour { ops: ops.map(Cell::new), site });
            detour.ops[0].set(Op::ReturnPoint {
                dst: Dst(free),
                size: free + 1,
                site: Ref::to(&detour.site),
            });
            proto.unit().unchosen.install(&detour.ops);
            detour
        });
        Ref::first(&detour.ops).cast()
    }

    /// The instruction here that does what the one of `old`, a detour from outdated code, did.
    pub fn twin_of(&self, old: &Site) -> Option<&Site> {
        let call = |site: &Site| site.builtin.as_ref().map(|it| (it.native, it.operands.clone()));
        let mut twins = self
            .sites
            .iter()
            .filter(|it| it.expr == old.expr && it.inlined == old.inlined && call(it) == call(old));
        let has_registers =
            |twin: &&Site| self.live_at(twin.op).registers().all(|it| old.info.is_live(it));
        twins.next().filter(has_registers).filter(|_| twins.next().is_none())
    }
}
