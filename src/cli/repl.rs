//! Where the REPL's inputs come from: the line editor, a plain terminal, or a pipe.

use super::console::{self, Style};
use super::editor::Editor;
use super::terminal::Terminal;
use super::{signals, streams};
use crate::fault::{Cause, Result};
use crate::heap::Limit;
use crate::session::entry::{PROMPT, read_lines};
use crate::session::{Repl, commands};
use crate::vm::Vm;
use std::cell::RefCell;

use std::rc::Rc;

/// Does `opening`, and then answers inputs until they end.
pub fn converse(
    vm: &mut Vm,
    terminal: &Rc<Terminal>,
    opening: impl FnOnce(&mut Repl) -> Result<()>,
) -> Result<()> {
    let mut repl = Repl::new(vm, terminal.clone());
    repl.errors_set_status = !terminal.is_interactive;
    repl.attempt(opening)?;
    if terminal.is_interactive {
        return answer_entries(&mut repl, terminal);
    }
    let stdin = repl.vm.world.ports.stdin().clone();
    repl.answer_stream(&stdin)?;
    repl.leave()
}

pub fn greet(vm: &Vm, terminal: &Terminal) -> Result<()> {
    let name = Style::BOLD.paint(concat!("ambit ", env!("CARGO_PKG_VERSION")));
    let help = ",help lists commands, ambit --learn has lessons, and Ctrl-D leaves.";
    if terminal.is_interactive { terminal.say(vm, &format!("{name}\n{help}")) } else { Ok(()) }
}

/// Answers what a person types.
fn answer_entries(repl: &mut Repl, terminal: &Terminal) -> Result<()> {
    let usages = commands::all(repl).map(|it| (it.name.to_string(), it.usage)).collect();
    let editor = console::takes_keys().then(|| Editor::new(repl.vm, usages)).transpose()?;
    let editor = editor.map(|editor| Rc::new(RefCell::new(editor)));
    if let Some(editor) = editor.clone() {
        streams::TYPED_AHEAD.set(Box::new(move || editor.borrow_mut().take_line()));
    }
    while !signals::is_ending() {
        terminal.start_line(repl.vm)?;
        let entry = match &editor {
            Some(editor) => {
                // What a program left unread of a line was meant for that program.
                repl.vm.world.ports.stdin().borrow_mut().discard_unread();
                editor.borrow_mut().read(repl.vm)?
            }
            None => read_plainly(repl, terminal)?,
        };
        let Some(entry) = entry else { break };
        repl.answer_entry(&entry)?;
    }
    Ok(())
}

/// An entry from a terminal that cannot be edited on, such as an Emacs buffer.
fn read_plainly(repl: &mut Repl, terminal: &Terminal) -> Result<Option<String>> {
    let (stdin, mut entry) = (repl.vm.world.ports.stdin().clone(), String::new());
    terminal.write(repl.vm, PROMPT)?;
    let read = read_lines(&mut stdin.borrow_mut(), &mut repl.vm.heap, &mut entry);
    repl.vm.world.ports.stdout().borrow_mut().at_line_start = !entry.is_empty();
    match read {
        Ok(()) if entry.is_empty() => terminal.start_line(repl.vm).map(|()| None),
        Ok(()) => Ok(Some(entry)),
        Err(fault) if matches!(fault.cause, Cause::Limit(Limit::Interrupt)) => {
            Ok(Some(String::new()))
        }
        Err(fault) if matches!(fault.cause, Cause::Read) => {
            repl.attempt(|_| Err(fault)).map(|_| Some(String::new()))
        }
        Err(fault) => Err(fault),
    }
}
