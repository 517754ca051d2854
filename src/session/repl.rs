//! The REPL: each form is a new problem, and the last one to make a choice can be tried again.

use super::block::{self, Role};
use super::entry::{Request, read_request};
use super::tutor::{self, Tutor};
use super::{Shell, Shown, commands, files};
use crate::expand::{Binding, Expander, Ident, Script, Syntax};
use crate::fault::{Call, Cause, Fault, Result};
use crate::heap::{Kind, Limit, Root, Value};
use crate::port::{Input, InputPort};
use crate::source::Source;
use crate::vm::{OpenSearch, Program, Vm};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// The characters of a result that are shown.
const LONGEST_RESULT: usize = 4_000;
/// What messages call the text that is typed.
pub const TYPED: &str = "<repl>";

pub struct Repl<'run> {
    pub vm: &'run mut Vm,
    pub shell: Rc<dyn Shell>,
    /// The choices that `try-again` goes back to.
    pub open: Option<OpenSearch>,
    /// The last link of the block that those choices are of, while inputs can still join it.
    pub(super) block: Option<Root>,
    /// How the last search was cut short, as in "was interrupted".
    cut_short: Option<&'static str>,
    /// The file that was last loaded.
    pub file: Option<PathBuf>,
    /// The calls that were waiting at the last error that had any.
    pub backtrace: Vec<Call>,
    pub tutor: Tutor,
    /// How many results have been kept, as `$1`, `$2` and so on.
    results: usize,
    /// Whether an error shows in the status that the session leaves with, as in a piped transcript.
    pub errors_set_status: bool,
    has_failed: bool,
    /// Whether the entries so far have left `#!fold-case` in force.
    folds_case: bool,
}

impl<'run> Repl<'run> {
    /// Each input gets the steps and the time that the meter of `vm` was last allowed.
    pub fn new(vm: &'run mut Vm, shell: Rc<dyn Shell>) -> Repl<'run> {
        Repl {
            folds_case: vm.names.interaction.folds_case.get(),
            vm,
            shell,
            open: None,
            block: None,
            cut_short: None,
            file: None,
            backtrace: Vec::new(),
            tutor: Tutor::default(),
            results: 0,
            errors_set_status: false,
            has_failed: false,
        }
    }

    /// Ends the session. `exit` and an input that is broken are the only other errors to leave it.
    pub fn leave(&self) -> Result<()> {
        Err(Fault::of(Cause::Exit((self.has_failed && self.errors_set_status).into()), ""))
    }

    /// Answers each form or command in `entry`. An error is reported, and drops the rest.
    pub fn answer_entry(&mut self, entry: &str) -> Result<()> {
        let mut input = Input::of_text(format!("{entry}\n"));
        (input.status.name, input.folded) = (TYPED.into(), self.folds_case);
        self.lift_limits();
        let mut requests = VecDeque::new();
        while !matches!(requests.back(), Some(Err(_)))
            && let Some(request) = read_request(&mut input, &mut self.vm.heap).transpose()
        {
            requests.push_back(request);
        }
        // Once a definition in it has left a choice open, the forms that follow are a script.
        let mut is_script = false;
        while let Some(request) = requests.pop_front() {
            let is_definition =
                matches!(&request, Ok(Request::Form(form)) if block::role(form) == Role::Value);
            let went_well = self.attempt(|repl| match request? {
                Request::Form(form) if is_script && !repl.asks_again(&form)? => {
                    let mut forms = vec![form];
                    while let Some(Ok(Request::Form(form))) = requests.front()
                        && !repl.asks_again(form)?
                    {
                        forms.push(form.clone());
                        requests.pop_front();
                    }
                    repl.pose(Script::new(forms, &repl.vm.names.interaction), true)
                }
                request => repl.obey(request),
            })?;
            if !went_well {
                break;
            }
            is_script = is_definition && self.block.is_some() && self.open.is_some();
        }
        self.folds_case = input.folded;
        Ok(())
    }

    /// Answers each form or command of `port` as it comes, and goes on after an error.
    pub fn answer_stream(&mut self, port: &InputPort) -> Result<()> {
        port.borrow_mut().folded |= self.folds_case;
        loop {
            let request = read_request(&mut port.borrow_mut(), &mut self.vm.heap);
            match request.transpose() {
                None => return Ok(()),
                // The input is broken, or too large to take, so to go on would fail the same way.
                Some(Err(fault))
                    if matches!(
                        fault.cause,
                        Cause::File | Cause::Limit(Limit::Memory | Limit::Interrupt)
                    ) =>
                {
                    return Err(fault);
                }
                Some(request) => drop(self.attempt(|repl| repl.obey(request?))?),
            }
        }
    }

    fn obey(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Command(line) => commands::obey(self, &line),
            Request::Form(form) => self.answer(vec![form]),
        }
    }

    /// Does `work` as one input, and says whether it went well. Its error is reported, unless it
    /// is a reason to leave.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Repl) -> Result<()>) -> Result<bool> {
        self.renew_limits();
        self.shell.set_busy(self.vm, true);
        let outcome = work(self);
        self.conclude(outcome)
    }

    fn conclude(&mut self, outcome: Result<()>) -> Result<bool> {
        self.shell.set_busy(self.vm, false);
        self.lift_limits();
        let flushed = self.vm.world.ports.flush_all();
        let Err(fault) = outcome.and(flushed) else { return Ok(true) };
        if let Cause::Exit(_) = fault.cause {
            return Err(fault);
        }
        self.show(Shown::Error(&fault))?;
        if !fault.backtrace.is_empty() {
            self.backtrace.clone_from(&fault.backtrace);
        }
        self.has_failed = true;
        Ok(false)
    }

    /// Waiting for an input counts against no limit, and a Ctrl-C that came too late is forgotten.
    fn lift_limits(&mut self) {
        let meter = &mut self.vm.heap.meter;
        (meter.step_limit, meter.deadline) = (None, None);
        meter.interrupt.store(false, Ordering::Relaxed);
    }

    pub fn renew_limits(&mut self) {
        self.lift_limits();
        let (steps, time) = self.vm.heap.meter.allowance;
        self.vm.heap.meter.allow(steps, time);
    }

    /// Lets go of all that earlier inputs left.
    pub fn forget(&mut self) {
        (self.open, self.cut_short, self.results) = (None, None, 0);
        self.block = None;
        self.backtrace.clear();
    }

    /// Runs `text` as an input, which may be `try-again`, and shows its result.
    pub fn evaluate(&mut self, text: &str) -> Result<()> {
        let forms = self.read(text)?;
        self.answer(forms)
    }

    /// The forms in a command's argument.
    pub fn read(&mut self, text: &str) -> Result<Vec<Syntax>> {
        let source = Source::new(TYPED, text);
        let script = Script::read(&mut self.vm.heap, source, &self.vm.names.interaction, false);
        script.unreadable.map_or(Ok(script.forms), Err)
    }

    fn answer(&mut self, forms: Vec<Syntax>) -> Result<()> {
        if let [form] = &forms[..]
            && self.asks_again(form)?
        {
            return self.try_again().map(drop);
        }
        if let [form] = &forms[..]
            && let Some(word) = form.ident()
            && let Some(pointer) = self.tutor.pointer(word.name())
            && !super::checker::is_defined(self.vm, word.name())
        {
            return self.note(&pointer);
        }
        if let Some(file) = forms.iter().rev().find_map(|form| files::loaded_by(self, form)) {
            self.file = Some(file);
        }
        let is_in_block = match &forms[..] {
            [form] if block::role(form) == Role::Test => self.block.is_some(),
            [form] => block::role(form) == Role::Value,
            _ => false,
        };
        self.pose(Script::new(forms, &self.vm.names.interaction), is_in_block)
    }

    /// Runs the forms of `source` as one input.
    pub fn load(&mut self, source: Arc<Source>) -> Result<()> {
        self.file.clone_from(&source.path);
        let script = Script::read(&mut self.vm.heap, source, &self.vm.names.interaction, false);
        self.pose(script, false)
    }

    /// Runs `source` as the command runs a script, and keeps its definitions and its open choices.
    #[cfg_attr(not(playground), allow(dead_code))]
    pub fn run_program(&mut self, source: Arc<Source>) -> Result<()> {
        let script = Script::read(&mut self.vm.heap, source, &self.vm.names.interaction, true);
        self.pose(script, false)
    }

    fn pose(&mut self, script: Script, is_in_block: bool) -> Result<()> {
        let is_answer = script.forms.iter().any(|form| self.tutor.is_answer(form));
        if self.solve(script, is_in_block)? {
            self.note("A choice is open: try-again looks for another solution.")?;
        }
        if is_answer { tutor::check(self) } else { Ok(()) }
    }

    /// Runs `script` as a new problem or as part of a block, shows its result, and says whether it
    /// left a choice open.
    pub fn solve(&mut self, script: Script, is_in_block: bool) -> Result<bool> {
        let choices = self.vm.statistics.choices;
        let ends_block = script.forms.last().is_none_or(|form| block::role(form) == Role::Other);
        let outcome = match is_in_block {
            true => block::run(self, script),
            false => self.vm.run(Program::new(script, false)),
        };
        let value = outcome.inspect_err(|fault| {
            if self.vm.statistics.choices > choices && fault.cause.ends_the_run() {
                self.cut_short = Some(how_it_ended(fault));
            }
        })?;
        let has_chosen = self.vm.last_choice() != Value::fixnum(0);
        if ends_block || (has_chosen && !is_in_block) {
            self.block = None;
        }
        if has_chosen {
            (self.open, self.cut_short) = (self.vm.open_search(), None);
        }
        self.show_result(value)?;
        Ok(has_chosen && self.open.is_some())
    }

    /// Whether `form` is `try-again`, `(try-again)` or `(amb)`, and the user has not defined that name.
    fn asks_again(&mut self, form: &Syntax) -> Result<bool> {
        let name = match (form.ident(), form.list()) {
            (Some(ident), _) if ident.name() == "try-again" => "try-again",
            (_, Some([_])) => form.keyword(),
            _ => "",
        };
        if !matches!(name, "try-again" | "amb") {
            return Ok(false);
        }
        let env = self.vm.names.interaction.clone();
        Ok(match Expander::new(self.vm).lookup(name, &env)? {
            Binding::Form(form) => form.name == "amb",
            Binding::Global(global) => name == "try-again" && global.slot.get() == Value::ABSENT,
            _ => false,
        })
    }

    /// Shows the next solution, and says whether there was one.
    pub fn try_again(&mut self) -> Result<bool> {
        match (self.cut_short, &self.open) {
            (Some(how), None) => {
                return self.note(&format!("The search {how}, and cannot go on.")).map(|()| false);
            }
            (Some(how), _) => {
                self.note(&format!("The last search {how}. This is the one before."))?
            }
            _ => {}
        }
        self.cut_short = None;
        match self.open.take().map(|open| self.vm.retry(&open)) {
            Some(Ok(value)) => {
                self.open = self.vm.open_search();
                if value == Value::UNSPECIFIED {
                    self.note("Found another solution.")?;
                }
                self.show_result(value).map(|()| true)
            }
            Some(Err(fault)) if !matches!(fault.cause, Cause::Exhausted) => {
                self.end_search(&fault);
                Err(fault)
            }
            _ => self.note("There are no more solutions.").map(|()| false),
        }
    }

    /// `fault` came while the open choices were being used.
    pub(super) fn end_search(&mut self, fault: &Fault) {
        (self.open, self.cut_short) = (None, Some(how_it_ended(fault)));
    }

    /// Writes and keeps each of the values in `result`.
    fn show_result(&mut self, result: Value) -> Result<()> {
        for &value in
            result.unpack(Kind::Values).iter().filter(|&&value| value != Value::UNSPECIFIED)
        {
            self.vm.heap.tick(100)?;
            let name = self.keep(value)?;
            let width = self.shell.columns().map(|it| it.saturating_sub(name.len() + " = ".len()));
            let text = self.vm.result(value, width, LONGEST_RESULT);
            self.show(Shown::Result { name: &name, text: &text })?;
            if text.ends_with('…') {
                self.note(&format!("Cut short: (write {name}) shows it all."))?;
            }
        }
        Ok(())
    }

    /// Defines the next `$N` as `value`, and returns that name.
    fn keep(&mut self, value: Value) -> Result<String> {
        self.results += 1;
        let (name, env) = (format!("${}", self.results), self.vm.names.interaction.clone());
        let ident = Ident::Plain(self.vm.heap.symbol(&name));
        let global = Expander::new(self.vm).declare_global(&ident, &env)?;
        self.vm.define(&global, value);
        Ok(name)
    }

    /// The columns that a line of output may take.
    pub fn width(&self) -> usize {
        self.shell.columns().unwrap_or(80)
    }

    pub fn show(&self, shown: Shown) -> Result<()> {
        self.shell.show(self.vm, shown)
    }

    pub fn say(&self, text: &str) -> Result<()> {
        self.show(Shown::Text(text))
    }

    pub fn note(&self, words: &str) -> Result<()> {
        self.show(Shown::Note(words))
    }
}

fn how_it_ended(fault: &Fault) -> &'static str {
    match fault.cause {
        Cause::Limit(Limit::Interrupt) => "was interrupted",
        Cause::Limit(_) | Cause::TooLarge => "was stopped at a limit",
        _ => "ended in an error",
    }
}
