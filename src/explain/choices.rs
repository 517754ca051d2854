//! The open choices in words: where each was made, what it has yet to try, and what follows it.

use super::{continuation, words};
use crate::heap::Frames;
use crate::printer::cut;
use crate::vm::{OpenChoice, Vm, waiting_site};

const UNTRIED_SHOWN: usize = 12;
const MARGIN: usize = "   continuation: ".len();

/// The first `most` of `choices`, numbered, for a screen of `width` columns. A continuation that
/// has been `shown` already is not repeated.
pub fn list(
    vm: &Vm,
    mut choices: impl Iterator<Item = OpenChoice>,
    most: usize,
    width: usize,
    shown: Option<Frames>,
) -> Vec<String> {
    let (mut lines, room) = (Vec::new(), width.saturating_sub(MARGIN).max(MARGIN));
    for (number, choice) in (1..=most).zip(&mut choices) {
        let span = waiting_site(choice.continuation()).and_then(|site| site.span.as_ref());
        let source = span.map(|span| format!("{}  ; {}", words::form(span), words::place(span)));
        let mut untried = choice.untried().map(|it| words::alternative(vm, it));
        let first: Vec<_> = untried.by_ref().take(UNTRIED_SHOWN).collect();
        let first = first.join(" ") + untried.next().map_or("", |_| " …");
        lines.extend([
            format!("{number}. {}", source.as_deref().unwrap_or("a choice of the library's")),
            format!("   untried:      {}", cut(first, room, true)),
        ]);
        if shown != Some(choice.continuation()) {
            let code = continuation::text(vm, choice.continuation(), 3 * room);
            lines.push(format!("   continuation: {code}"));
        }
    }
    let more = choices.count() as u64;
    lines.extend((more > 0).then(|| format!("… and {} more", words::number(more))));
    lines
}
