//! The open choices in words: where each was made, what it has yet to try, and what follows it.

use super::pending::OpenChoice;
use super::{continuation, words};
use crate::printer::cut;
use crate::vm::{Vm, waiting_site};

const UNTRIED_SHOWN: usize = 12;
const UNTRIED_CHARS: usize = 60;

/// The first `most` of `choices`, numbered, and a count of the rest.
pub fn list(
    mut choices: impl Iterator<Item = OpenChoice>,
    most: usize,
    describe: impl Fn(OpenChoice) -> String,
) -> Vec<String> {
    let line = |(number, choice)| format!("{number}. {}", describe(choice));
    let mut lines: Vec<_> = (1..=most).zip(&mut choices).map(line).collect();
    let more = choices.count() as u64;
    lines.extend((more > 0).then(|| format!("… and {} more", words::number(more))));
    lines
}

/// The choice's form, and a comment with its place.
fn source(choice: OpenChoice) -> (String, String) {
    match waiting_site(choice.continuation()) {
        Some(span) => (words::form(span), format!("  ; {}", words::place(span))),
        None => ("a choice of the library's".into(), String::new()),
    }
}

fn untried(vm: &Vm, choice: OpenChoice) -> String {
    let mut untried = choice.untried().map(|it| words::alternative(vm, it));
    let first: Vec<_> = untried.by_ref().take(UNTRIED_SHOWN).collect();
    cut(first.join(" ") + untried.next().map_or("", |_| " …"), UNTRIED_CHARS, true)
}

pub fn in_brief(vm: &Vm, choice: OpenChoice) -> String {
    let (form, place) = source(choice);
    format!("{form}, untried: {}{place}", untried(vm, choice))
}

pub fn in_full(vm: &Vm, choice: OpenChoice) -> String {
    let (form, place) = source(choice);
    let (code, _) = continuation::of_choice(vm, choice);
    format!("{form}{place}\n   untried:      {}\n   continuation: {code}", untried(vm, choice))
}
