//! The REPL: each form is a new problem, and the last one to make a choice can be tried again.

use super::commands;
use crate::expand::{Binding, Expander, Script, Syntax};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Kind, Value};
use crate::port::InputPort;
use crate::reader::is_incomplete;
use crate::source::Source;
use crate::vm::{OpenSearch, Program, Vm};

/// The characters of a result that are shown.
const LONGEST_RESULT: usize = 10_000;

pub struct Repl<'vm> {
    pub vm: &'vm mut Vm,
    /// The choices that `try-again` goes back to.
    pub open: Option<OpenSearch>,
    has_failed: bool,
}

impl<'vm> Repl<'vm> {
    pub fn new(vm: &'vm mut Vm) -> Repl<'vm> {
        Repl { vm, open: None, has_failed: false }
    }

    /// Answers inputs until they end.
    pub fn converse(&mut self) -> Result<()> {
        let stdin = self.vm.world.ports.stdin().clone();
        loop {
            match self.answer_next(&stdin) {
                Ok(true) => {}
                Ok(false) => return Err(Fault::of(Cause::Exit(self.has_failed.into()), "")),
                Err(fault) if matches!(fault.cause, Cause::Exit(_)) => return Err(fault),
                Err(fault) => {
                    self.vm.world.ports.flush_all()?;
                    super::report(self.vm, &fault);
                    self.has_failed = true;
                }
            }
        }
    }

    /// Answers the next form or command of `port`, and says whether there was one.
    fn answer_next(&mut self, port: &InputPort) -> Result<bool> {
        let (mut input, heap) = (port.borrow_mut(), &mut self.vm.heap);
        let first = loop {
            match input.peek_char(heap)? {
                Some(';') => drop(input.read_line(heap, |_, _| Ok(()))?),
                Some(c) if c.is_whitespace() => drop(input.read_char(heap)?),
                first => break first,
            }
        };
        if first == Some(',') {
            let mut line = String::new();
            while input.read_line(heap, |_, more| Ok(line += more))?.is_some()
                && is_incomplete(&line)
            {
                line.push('\n');
            }
            drop(input);
            return commands::obey(self, &line[1..]).map(|()| true);
        }
        let Some(datum) = input.read_form(heap)? else { return Ok(false) };
        drop(input);
        let form = Syntax::from_datum(heap, &datum)?;
        self.answer(vec![form]).map(|()| true)
    }

    /// Runs `text` as an input, which may be `try-again`, and shows its result.
    pub fn evaluate(&mut self, text: &str) -> Result<()> {
        let forms = self.read(text)?;
        self.answer(forms)
    }

    /// The forms in a command's argument.
    pub fn read(&mut self, text: &str) -> Result<Vec<Syntax>> {
        let source = Source::new("<repl>", text);
        let script = Script::read(&mut self.vm.heap, source, &self.vm.names.interaction, false);
        script.unreadable.map_or(Ok(script.forms), Err)
    }

    fn answer(&mut self, forms: Vec<Syntax>) -> Result<()> {
        if let [form] = &forms[..]
            && self.asks_again(form)?
        {
            return self.try_again().map(drop);
        }
        let script = Script::new(forms, &self.vm.names.interaction);
        let value = self.vm.run(Program::new(script, false))?;
        self.show(value)?;
        if self.vm.last_choice() != Value::fixnum(0) {
            self.open = self.vm.open_search();
            if self.open.is_some() {
                self.say("; A choice is open: try-again looks for another solution.")?;
            }
        }
        Ok(())
    }

    /// Whether `form` is `try-again`, `(try-again)` or `(amb)`, and the user has not defined that name.
    fn asks_again(&mut self, form: &Syntax) -> Result<bool> {
        let name = match (form.ident(), form.list()) {
            (Some(ident), _) if ident.name() == "try-again" => "try-again",
            (_, Some([head])) => head.ident().map_or("", |ident| ident.name()),
            _ => "",
        };
        if !matches!(name, "try-again" | "amb") {
            return Ok(false);
        }
        let env = self.vm.names.interaction.clone();
        Ok(match Expander::new(self.vm).lookup(name, &env)? {
            Binding::Form(form) => form.name == "amb",
            Binding::Global(global) => global.slot.get() == Value::ABSENT,
            _ => false,
        })
    }

    /// Shows the next solution, and says whether there was one.
    pub fn try_again(&mut self) -> Result<bool> {
        match self.open.take().map(|open| self.vm.retry(&open)) {
            Some(Ok(value)) => {
                self.open = self.vm.open_search();
                self.show(value).map(|()| true)
            }
            Some(Err(fault)) if !matches!(fault.cause, Cause::Exhausted) => Err(fault),
            _ => self.say("; There are no more solutions.").map(|()| false),
        }
    }

    /// Writes each of the values in `result`.
    pub fn show(&mut self, result: Value) -> Result<()> {
        let several = result.as_object(Kind::Values);
        for &value in several.map_or(&[result][..], |values| values.as_slice()) {
            if value != Value::UNSPECIFIED {
                self.say(&self.vm.pretty(value, self.width(), LONGEST_RESULT))?;
            }
        }
        Ok(())
    }

    /// The columns that a line of output may take.
    pub fn width(&self) -> usize {
        80
    }

    /// Writes `text` to stdout, on lines of its own.
    pub fn say(&mut self, text: &str) -> Result<()> {
        let ports = &self.vm.world.ports;
        let lines =
            format!("{}{}\n", if ports.at_line_start() { "" } else { "\n" }, text.trim_end());
        ports.stdout().borrow_mut().write(&mut self.vm.heap, lines.as_bytes())
    }
}
