//! What the probes round a watched test do: see `compile::trial`.

use super::frames::{Call, calls_at};
use super::{At, Event, Vm};
use crate::compile::{Op, Site};
use crate::expand::Syntax;
use crate::heap::{Frames, Root, Value};

/// A test's callers are looked for in so many frames.
const SEARCHED_FRAMES: usize = 8;

/// The latest call that may decide a test, and a list of its operands.
#[derive(Default)]
pub struct Operands {
    call: Option<Syntax>,
    values: Option<Root>,
}

impl Vm {
    pub fn probe(&mut self, at: At, site: &Site) -> At {
        match *at.ip {
            Op::Operands { parts } => {
                let add = |rest, &source| self.heap.cons(at.fp.get(source as usize), rest);
                let (values, kept) =
                    (parts.sources.iter().rfold(Value::NIL, add), &mut self.watch.operands);
                kept.values
                    .get_or_insert_with(|| self.heap.root(values))
                    .set(&mut self.heap, values);
                kept.call = Some(site.expr.source.clone());
            }
            Op::Switch { to } if self.world.ports.rehearsal.is_some() => {
                let calls = self.calls_around(at, site);
                if self.watch.observers.iter().any(|it| it.borrow_mut().turns_off(&calls)) {
                    return At { ip: at.ip.offset(to.0 as isize), ..at };
                }
            }
            Op::Verdict { verdict } => {
                let (calls, call) = (self.calls_around(at, site), self.watch.operands.call.take());
                let values = self.watch.operands.values.as_ref().map_or(Value::NIL, |it| it.get());
                let event = Event::Test {
                    calls: &calls,
                    verdict,
                    operands: call.as_ref().and_then(|it| it.span.as_ref()).zip(Some(values)),
                };
                self.tell(event, None, Frames::NONE);
            }
            _ => {}
        }
        at.next()
    }

    /// Control has gone elsewhere, so the next verdict may be of another call.
    pub(super) fn forget_operands(&mut self) {
        self.watch.operands.call = None;
    }

    /// Innermost first.
    fn calls_around<'a>(&self, at: At, site: &'a Site) -> Vec<Call<'a>> {
        let callers = self.stack.callers(at.fp).take(SEARCHED_FRAMES);
        calls_at(std::iter::once(site).chain(callers.map(|(_, point)| Site::of(point))))
    }
}
