//! Values as text, with the VM naming what the printer cannot.

use super::{Variable, Vm};
use crate::fault::{Cause, Fault};
use crate::heap::{Heap, Kind, Limit, Value};
use crate::printer::{self, Style, Subject};

/// The characters of a message, a label or a help line that are shown.
pub const LONGEST_WORDS: usize = 600;
const MOST_IRRITANTS: usize = 10;

impl printer::Limited for Vm {
    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }
}

impl Subject for Vm {
    fn heap(&self) -> &Heap {
        &self.heap
    }

    fn describe(&self, value: Value) -> Option<String> {
        if let Some(text) = self.describe_unknown(value) {
            return Some(text);
        }
        self.is_procedure(value).then(|| {
            match (self.continuation(value), self.procedure_name(value)) {
                // A deep one takes long to read, and no limit can stop that once it has begun.
                (Some(_), _) if self.heap.meter.is_overdue() => "#<continuation>".into(),
                (Some(parts), _) => {
                    format!("#<continuation {}>", (self.continuation_text)(self, parts))
                }
                _ if value.kind() == Some(Kind::Parameter) => "#<parameter>".into(),
                (_, Some(name)) => format!("#<procedure {name}>"),
                _ => "#<procedure>".into(),
            }
        })
    }
}

/// The text of a value for a message or a prompt. Each is cut short, and takes any value in stride.
impl Vm {
    /// As `write` gives it, in one short line with no control characters.
    pub fn brief(&self, value: Value) -> String {
        value.as_fixnum().map_or_else(|| printer::brief(self, value), |it| it.to_string())
    }

    /// The message of `fault`, with its limit and its irritants.
    pub fn message(&self, fault: &Fault) -> String {
        let mut message = printer::one_line(&fault.message, LONGEST_WORDS);
        if let Some(value) = limit_reached(self, &fault.cause) {
            message = message.replace("limit was", &format!("limit of {value} was"));
        }
        let irritants = fault.irritants.iter().take(MOST_IRRITANTS);
        message.extend(irritants.map(|&value| format!(" {}", self.brief(value))));
        message.extend(fault.irritants.get(MOST_IRRITANTS).map(|_| " …"));
        message
    }

    pub fn written(&self, value: Value, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Write, max_chars)
    }

    /// As the REPL shows a result: in lines of `width` if there is one, and a stream as `{1 2 ...}`.
    pub fn result(&self, value: Value, width: Option<usize>, max_chars: usize) -> String {
        let style = width.map_or(Style::Write, Style::Pretty);
        printer::excerpt(&AtPrompt(self), value, style, max_chars)
    }

    pub fn displayed(&self, value: Value, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Display, max_chars)
    }

    pub fn pretty(&self, value: Value, width: usize, max_chars: usize) -> String {
        printer::excerpt(self, value, Style::Pretty(width), max_chars)
    }
}

/// The elements of one stream that are shown.
const MOST_ELEMENTS: usize = 100;

/// Shows the elements of a stream that have been forced. It reads the records of
/// `scheme/lib/promises.scm` and `srfi-41.scm`, and forces nothing.
struct AtPrompt<'vm>(&'vm Vm);

impl AtPrompt<'_> {
    /// The one field of `value`, if it is a record of the library's type `name`.
    fn content(&self, value: Value, name: &str) -> Option<Value> {
        let record = value.as_object(Kind::Record)?;
        let type_name = self.heap().as_symbol(record.get(0).as_object(Kind::RecordType)?.get(0))?;
        record.as_slice().get(1).copied().filter(|_| type_name.name() == name)
    }

    /// The value of `promise`, if it has been forced.
    fn forced(&self, mut promise: Value) -> Option<Value> {
        loop {
            let state = Variable::of(self.content(promise, "%promise")?)?.value().as_pair()?;
            match self.heap().as_symbol(state.car()).map(|tag| tag.name()) {
                Some("same") => promise = state.cdr(),
                Some("done") | None => return Some(state.cdr()),
                Some(_) => return None,
            }
        }
    }

    /// The first element of `stream`, and the rest if that is known.
    fn split(&self, stream: Value) -> Option<(Value, Option<Value>)> {
        if let Some(pair) = stream.as_pair() {
            return self
                .content(pair.cdr(), "%promise")
                .map(|_| (pair.car(), self.forced(pair.cdr())));
        }
        let pair = self.forced(self.content(stream, "%stream")?)?.as_pair()?;
        Some((self.forced(pair.car()).unwrap_or(pair.car()), Some(pair.cdr())))
    }
}

impl Subject for AtPrompt<'_> {
    fn heap(&self) -> &Heap {
        &self.0.heap
    }

    fn describe(&self, value: Value) -> Option<String> {
        self.0.describe(value)
    }

    fn stream(&self, value: Value) -> Option<(Vec<Value>, bool)> {
        let (mut seen, mut items, mut rest) = (Vec::new(), Vec::new(), Some(value));
        while let Some(stream) = rest.filter(|it| items.len() < MOST_ELEMENTS && !seen.contains(it))
        {
            let Some((first, after)) = self.split(stream) else {
                // Unless it ends as a stream does, it is some other use of pairs and promises.
                return match self.content(stream, "%stream") {
                    Some(promise) => Some((items, self.forced(promise).is_some())),
                    None => (stream.is_nil() && !items.is_empty()).then_some((items, true)),
                };
            };
            seen.push(stream);
            items.push(first);
            rest = after;
        }
        Some((items, false))
    }
}

fn limit_reached(vm: &Vm, cause: &Cause) -> Option<String> {
    let (steps, time) = vm.heap.meter.allowance;
    match cause {
        Cause::Limit(Limit::Memory) => Some(format!("{} MiB", vm.heap.cap() >> 20)),
        Cause::Limit(Limit::Steps) => steps.map(|steps| steps.to_string()),
        Cause::Limit(Limit::Time) => time.map(|time| format!("{time:?}")),
        _ => None,
    }
}
