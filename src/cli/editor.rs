//! The line editor: completion, hints and history.

use super::console::{self, Style};
use super::{keys, outline, signals};
use crate::explain::reference::{self, Reference, References, Role};
use crate::fault::{Fault, Result};
use crate::session::entry::PROMPT;
use crate::vm::Vm;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Event, EventHandler};
use std::borrow::Cow;
use std::cell::Cell;
use std::path::PathBuf;

const HISTORY_ENTRIES: usize = 5_000;

pub struct Editor {
    lines: rustyline::Editor<Assistant, FileHistory>,
    /// `None` once it is known that history cannot be kept.
    history: Option<PathBuf>,
    /// Whether it may have read past the end of the last entry.
    may_be_ahead: bool,
}

fn terminal_failure(error: ReadlineError) -> Fault {
    Fault::new(format!("cannot use the terminal: {error}"))
}

impl Editor {
    /// `commands` are the names of the comma commands, with their usages.
    pub fn new(vm: &mut Vm, commands: Vec<(String, &'static str)>) -> Result<Editor> {
        let config = Config::builder().completion_type(CompletionType::List);
        let config =
            config.completion_show_all_if_ambiguous(true).max_history_size(HISTORY_ENTRIES);
        let mut lines = config
            .and_then(|config| rustyline::Editor::with_config(config.build()))
            .map_err(terminal_failure)?;
        let (built_in, defined) = (reference::built_in(vm)?, References::new());
        lines.set_helper(Some(Assistant { built_in, defined, commands, is_done: false.into() }));
        lines.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys::Keys)));
        let history = super::terminal::stored("history");
        // There is none at first, and one that cannot be read is reported when it is added to.
        _ = history.as_ref().map(|path| lines.load_history(path));
        Ok(Editor { lines, history, may_be_ahead: false })
    }

    /// The next entry, which is empty after Ctrl-C and `None` after Ctrl-D.
    pub fn read(&mut self, vm: &mut Vm) -> Result<Option<String>> {
        self.may_be_ahead = true;
        if let Some(assistant) = self.lines.helper_mut() {
            // Memory may be too short to look, and the prompt must come all the same.
            assistant.defined = reference::defined(vm).unwrap_or_default();
        }
        match signals::while_idle(|| self.lines.readline(&(PROMPT, Style::BOLD.paint(PROMPT)))) {
            Ok(entry) => {
                self.remember(entry.trim_end());
                Ok(Some(entry))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                eprintln!("; That was not valid UTF-8.");
                Ok(Some(String::new()))
            }
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(terminal_failure(error)),
        }
    }

    /// A line that was typed ahead, for a program that reads.
    pub fn take_line(&mut self) -> Option<String> {
        let line =
            self.may_be_ahead.then(|| keys::take_line(|| _ = self.lines.readline(""))).flatten();
        // Part of a line is all that it had. To look again would take the keys that finish the line.
        self.may_be_ahead = line.as_ref().is_some_and(|it| it.is_empty() || it.ends_with('\n'));
        line
    }

    /// Each entry is appended at once, under a lock, so that REPLs side by side lose nothing.
    fn remember(&mut self, entry: &str) {
        _ = self.lines.add_history_entry(entry);
        let Some(path) = self.history.take() else { return };
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        match folder.map_err(ReadlineError::Io).and_then(|()| self.lines.append_history(&path)) {
            Ok(()) => self.history = Some(path),
            Err(error) => eprintln!("; History cannot be kept in {}: {error}", path.display()),
        }
    }
}

struct Assistant {
    built_in: References,
    defined: References,
    commands: Vec<(String, &'static str)>,
    /// Whether the entry is being drawn for the last time, with no bracket lit.
    is_done: Cell<bool>,
}

impl Assistant {
    fn reference(&self, name: &str) -> Option<&Reference> {
        self.defined.get(name).or_else(|| self.built_in.get(name))
    }
}

impl rustyline::Helper for Assistant {}

impl rustyline::validate::Validator for Assistant {}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        entry: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        if [",load ", ",edit "].iter().any(|command| entry[..at].starts_with(command)) {
            return FilenameCompleter::new().complete_path(entry, at);
        }
        let is_in_name = |c: char| !c.is_whitespace() && !"()[]'`,\"".contains(c);
        let start = entry[..at].trim_end_matches(is_in_name).len();
        let mut names: Vec<&str> = match entry[..start].trim_start() {
            "," => self.commands.iter().map(|(name, _)| name.as_str()).collect(),
            _ => {
                let known = self.defined.keys().chain(self.built_in.keys());
                known.map(String::as_str).chain(["try-again"]).collect()
            }
        };
        names.retain(|name| name.starts_with(&entry[start..at]));
        crate::sorting::sort_by_key(&mut names, |&name| name);
        names.dedup();
        let pair = |name: &str| Pair { display: name.into(), replacement: name.into() };
        Ok((start, names.into_iter().map(pair).collect()))
    }
}

/// A hint that is only for reading: no key inserts it.
struct Usage(String);

impl Hint for Usage {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Usage;

    fn hint(&self, entry: &str, at: usize, _: &Context) -> Option<Usage> {
        keys::on_drawing();
        let call = outline::open_lists(&entry[..at]).into_iter().rev().find_map(|list| {
            let reference = self.reference(&entry[list.items.first()?.clone()])?;
            (reference.role != Role::Variable).then_some(reference.usage.as_str())
        });
        let command = || {
            let name = entry.strip_prefix(',')?.trim_end();
            self.commands.iter().find(|command| command.0 == name).map(|command| command.1)
        };
        let hint = format!("  ; {}", call.or_else(command).filter(|usage| !usage.is_empty())?);
        let used = entry.rsplit('\n').next()?.chars().count() + PROMPT.len();
        let room = console::columns()?.checked_sub(used + 2).filter(|&room| room > 10)?;
        Some(Usage(crate::printer::cut(hint, room + 1, true)))
    }
}

impl Highlighter for Assistant {
    fn highlight<'text>(&self, entry: &'text str, at: usize) -> Cow<'text, str> {
        let cursor = (!self.is_done.get()).then_some(at);
        match console::has_colour() {
            true => {
                outline::coloured(entry, cursor, |name| Some(self.reference(name)?.role)).into()
            }
            false => entry.into(),
        }
    }

    fn highlight_hint<'text>(&self, hint: &'text str) -> Cow<'text, str> {
        Style::FAINT.paint(hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_done.set(kind == CmdKind::ForcedRefresh);
        true
    }
}
