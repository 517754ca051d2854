//! What a session tells the page.

use crate::explain::reference::{self, Reference};
use crate::explain::tree::Format;
use crate::fault::{Call, Cause, Fault, Result};
use crate::heap::Limit;
use crate::printer::heading;
use crate::session::step::Step;
use crate::session::{Repl, Shown, commands, examples, lesson, tutor, watch};
use crate::source::Span;
use crate::vm::Vm;
use crate::watch::{Statistics, Why};
use serde_json::{Value as Json, json};

/// The characters of a line that are quoted on each side of a place, and of the place itself.
const QUOTED: usize = 120;
const CALLS_SHOWN: usize = 12;

pub fn shown(vm: &Vm, shown: Shown) -> Json {
    let words = |is: &str, text: &str| json!({ "is": is, "text": text });
    match shown {
        Shown::Result { name, text } => json!({ "is": "result", "name": name, "text": text }),
        Shown::Note(text) => words("note", text),
        Shown::Text(text) | Shown::Fields(text) => words("text", text),
        Shown::Code(text) => words("code", text),
        Shown::Table(rows) => json!({ "is": "table", "rows": rows }),
        Shown::Doc(reference) => json!({ "is": "doc", "name": name("", reference) }),
        Shown::Error(fault) => error(vm, fault),
        Shown::Aside(text) => words("aside", text),
        Shown::Tree(tree) => words("tree", &tree.draw(Format::Lines)),
        Shown::Title(text) => words("title", text),
        Shown::Heading(text) => words("heading", text),
        Shown::Prose(text) => words("prose", text),
        Shown::Input(text) => words("input", text),
        Shown::Task(text) => words("task", text),
        Shown::Hint(text) => words("hint", text),
        Shown::LessonEnd { next } => json!({ "is": "lessonEnd", "next": next.map(|it| it + 1) }),
        Shown::Right => json!({ "is": "right" }),
        Shown::NotYet { input, verdict } => {
            json!({ "is": "notYet", "input": input, "verdict": verdict })
        }
    }
}

pub fn ready(repl: &Repl) -> Json {
    let exercise = repl.tutor.exercise.as_ref().map(|it| &it.name);
    json!({ "is": "ready", "canTryAgain": repl.open.is_some(), "exercise": exercise })
}

pub fn step(step: &Step) -> Json {
    let Step { number, substep, words, span, label, code, marked, choices, .. } = step;
    let code = [&code[..marked.start], &code[marked.clone()], &code[marked.end..]];
    json!({
        "is": "step", "number": number, "substep": substep, "words": words,
        "place": span.as_ref().map(place), "label": label, "code": code, "choices": choices,
    })
}

pub fn tests(statistics: &Statistics) -> Json {
    let tests = statistics.tests.iter().map(|test| {
        json!({
            "place": place(&test.quote.0), "text": test.to_string(),
            "reached": test.reached, "passed": test.passed, "cut": test.cut,
        })
    });
    let summary = statistics.to_string();
    json!({ "is": "tests", "summary": summary.lines().next(), "tests": Json::from_iter(tests) })
}

pub fn why(why: Option<Why>) -> Json {
    let clash = why.iter().flat_map(|why| &why.clash).map(|test| place(&test.quote.0));
    json!({ "is": "why", "clash": Json::from_iter(clash), "text": watch::in_words(why) })
}

fn place(span: &Span) -> Json {
    let ((line, column), text) = (span.position(), &span.source.text);
    let on_line = |text: &str| text.chars().take_while(|&c| c != '\n').take(QUOTED).collect();
    let before: String =
        text[..span.range().start].chars().rev().take((column - 1).min(QUOTED)).collect();
    let (inside, after): (String, _) = (on_line(span.text()), &text[span.range().end..]);
    let after = if inside == span.text() { on_line(after) } else { String::new() };
    json!({
        "file": span.source.name, "line": line, "column": column, "length": span.text().chars().count(),
        "quote": [String::from_iter(before.chars().rev()), inside, after],
    })
}

fn error(vm: &Vm, fault: &Fault) -> Json {
    let call = |call: &Call| {
        let within = call.with_arguments.first().or(call.procedure.as_ref());
        json!({ "within": within, "place": place(&call.span), "repeats": call.repeats })
    };
    let notes =
        fault.notes.iter().map(|(span, text)| json!({ "place": place(span), "text": text }));
    let cause = match fault.cause {
        Cause::Exit(status) => return json!({ "is": "exit", "status": status }),
        Cause::Limit(Limit::Interrupt) => "stopped",
        Cause::Exhausted => "exhausted",
        _ => "other",
    };
    json!({
        "is": "error", "cause": cause, "message": vm.message(fault),
        "place": fault.span.as_ref().map(place), "label": fault.label, "help": fault.help,
        "notes": Json::from_iter(notes),
        "calls": Json::from_iter(fault.backtrace.iter().take(CALLS_SHOWN).map(call)),
    })
}

fn name(name: &str, Reference { role, usage, library, doc }: &Reference) -> Json {
    json!({
        "name": name, "role": role.name(), "usage": usage, "library": library, "doc": doc,
        "hasBody": heading(name, true).is_some(),
    })
}

/// All that the page offers: names, commands and examples.
pub fn catalog(vm: &mut Vm) -> Result<Json> {
    let names = reference::built_in(vm)?;
    let commands = commands::COMMANDS.iter().chain(tutor::COMMANDS);
    let commands =
        commands.map(|it| json!({ "name": it.name, "usage": it.usage, "help": it.help }));
    Ok(json!({
        "is": "catalog", "names": Json::from_iter(names.iter().map(|(key, it)| name(key, it))),
        "commands": Json::from_iter(commands), "examples": examples::EXAMPLES,
    }))
}

pub fn lessons(progress: &str) -> Result<Json> {
    let lessons = (0..lesson::BUILT_IN.len()).map(|index| {
        let lesson = tutor::built_in(index)?;
        let (done, total) = tutor::standing(&lesson, progress);
        Ok(json!({ "title": lesson.title, "done": done, "total": total }))
    });
    Ok(json!({ "is": "lessons", "lessons": lessons.collect::<Result<Json>>()? }))
}
