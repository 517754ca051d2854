//! A backtrace: the calls that were waiting at an error, with their arguments.
//!
//! A frame keeps no argument alive that it has finished with, or a loop over a stream would hold on
//! to its head. The register is still good to read, since a collection that would leave it stale
//! empties it: see `Tracer::frame`.

use super::{At, Vm};
use crate::compile::{Op, Operand, Site};
use crate::expand::{Expr, Lambda};
use crate::fault::{Call, Cause, Fault};
use crate::heap::{Frame, Kind, Limit, Ref, Value};
use crate::printer::one_line;
use rustc_hash::FxHashMap;

/// The most lines of a backtrace, after repeats have been folded.
const BACKTRACE_LINES: usize = 32;
/// A stack of this many frames is the likely reason why memory ran out.
const RUNAWAY_DEPTH: usize = 10_000;
const ARGUMENTS_SHOWN: usize = 6;
const ARGUMENT_CHARS: usize = 24;
/// Only so many of the innermost frames are looked at.
const MOST_FRAMES: usize = 10_000;

/// The frames that wait at each expression, and how many procedures are inlined around it there.
type Waiters = FxHashMap<Ref<Expr>, Vec<(Frame, &'static Site, usize)>>;

/// `sites` with a count for each, in which one that comes again soon is counted and not listed.
/// There may be a hundred million, so this does little with each.
fn counted(sites: impl Iterator<Item = &'static Site>) -> Vec<(&'static Site, usize)> {
    const SOON: usize = 12;
    let mut counts = Vec::<(&Site, usize)>::new();
    for site in sites {
        match counts.iter_mut().rev().take(SOON).find(|it| std::ptr::eq(it.0, site)) {
            Some((_, count)) => *count += 1,
            None => counts.push((site, 1)),
        }
        if counts.len() > 4 * RUNAWAY_DEPTH {
            break;
        }
    }
    counts
}

impl Vm {
    pub(super) fn add_backtrace(&self, fault: &mut Fault, at: At) {
        let (mut lines, mut depth) = (Vec::<(&Expr, Option<&str>, usize)>::new(), 0);
        let calls = counted(self.sites(at))
            .into_iter()
            .flat_map(|(site, count)| site.named_user_exprs().map(move |call| (call, count)));
        for ((expr, name), count) in calls {
            depth += count;
            // Mutual recursion folds too: a call seen among the last few lines is a repeat.
            match lines
                .iter()
                .rposition(|line| std::ptr::eq(line.0, expr))
                .filter(|index| lines.len() - index <= 4)
            {
                Some(index) => lines[index].2 += count,
                None if lines.len() < BACKTRACE_LINES => lines.push((expr, name, count)),
                None if depth > RUNAWAY_DEPTH => break,
                None => {}
            }
        }
        if let Cause::Limit(Limit::Memory) = fault.cause
            && fault.help.is_none()
        {
            let busiest = lines.iter().max_by_key(|line| line.2).filter(|_| depth > RUNAWAY_DEPTH);
            if let Some((call, name, _)) = busiest {
                fault.message = format!(
                    "the memory limit was reached by deep recursion in {}",
                    name.map_or("a procedure".into(), |it| format!("`{it}`"))
                );
                fault.span = call.source.span.clone();
                fault.help = Some("does the recursion have a case that stops, and does each call get closer to it?".into());
            }
        }
        let waiters = self.waiters(at);
        fault.backtrace.extend(lines.into_iter().filter_map(|(expr, name, repeats)| {
            Some(Call {
                procedure: name.map(str::to_string),
                with_arguments: name.map_or(Vec::new(), |name| {
                    self.calls_at(&waiters, Ref::to(expr), name, repeats)
                }),
                span: expr.source.span.clone()?,
                repeats,
            })
        }));
        fault.backtrace.truncate(BACKTRACE_LINES);
    }

    /// `(name argument …)`, with `…` for an argument that is gone and for those past the `most`th.
    pub(super) fn call_text(
        &self,
        name: &str,
        mut arguments: impl Iterator<Item = Option<Value>>,
        most: usize,
        chars: usize,
    ) -> String {
        let text = |value| one_line(&self.written(value, chars), usize::MAX);
        let mut words = vec![one_line(name, usize::MAX)];
        words.extend(arguments.by_ref().take(most).map(|it| it.map_or("…".into(), text)));
        words.extend(arguments.next().map(|_| "…".into()));
        format!("({})", words.join(" "))
    }

    fn waiters(&self, at: At) -> Waiters {
        // At any other instruction, such as a tail call, the frame may be another's by now.
        let has_frame = |site: &&Site| {
            site.builtin.is_some()
                || matches!(*site.op, Op::Load { .. } | Op::Unbox { .. } | Op::UnboxFree { .. })
        };
        let own = Site::at(at.ip).filter(has_frame).map(|site| (at.fp, site));
        let callers = self.callers(at).map(|(frame, point)| (frame, Site::of(point)));
        let mut waiters = Waiters::default();
        for (frame, site) in own.into_iter().chain(callers).take(MOST_FRAMES) {
            for (level, expr) in site.inlined.iter().chain([&site.expr]).enumerate() {
                waiters.entry(*expr).or_default().push((frame, site, level));
            }
        }
        waiters
    }

    /// The calls of `name` that wait at `expr`: the innermost, and the outermost if that is
    /// another and all `repeats` of them are known.
    fn calls_at(
        &self,
        waiters: &Waiters,
        expr: Ref<Expr>,
        name: &str,
        repeats: usize,
    ) -> Vec<String> {
        let all = waiters.get(&expr).map_or(&[][..], Vec::as_slice);
        let outermost = all.last().filter(|_| repeats > 1 && all.len() == repeats);
        let calls = all.first().into_iter().chain(outermost).map(|&(frame, site, level)| {
            let arguments = match level.checked_sub(1) {
                None => own_arguments(frame, site, &site.proto.lambda),
                Some(index) => {
                    site.arguments.inlined[index].iter().map(|it| operand(frame, *it)).collect()
                }
            };
            self.call_text(name, arguments.into_iter(), ARGUMENTS_SHOWN, ARGUMENT_CHARS)
        });
        calls.collect()
    }
}

fn operand(frame: Frame, operand: Operand) -> Option<Value> {
    match operand {
        Operand::Register(register) => Some(frame.get(register.into())),
        Operand::Immediate(value) => Some(value),
        Operand::Slot(_) => None,
    }
}

fn own_arguments(frame: Frame, site: &Site, lambda: &Lambda) -> Vec<Option<Value>> {
    let kept = site.info.arguments & !site.arguments.overwritten;
    let values = lambda.parameters.iter().zip(1..).map(|(var, register)| {
        let held = (register < 64 && kept >> register & 1 == 1).then(|| frame.get(register))?;
        let held = if var.assigned.get() { held.as_object(Kind::Cell)?.get(0) } else { held };
        (held != Value::ABSENT).then_some(held)
    });
    let mut values: Vec<_> = values.collect();
    if let Some(Some(rest)) =
        values.pop_if(|rest| lambda.variadic && rest.is_some_and(|it| it.is_pair() || it.is_nil()))
    {
        values.extend(rest.items().take(ARGUMENTS_SHOWN + 1).map(Some));
    }
    values
}
