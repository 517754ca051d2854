//! `--tree` and `,tree`: where a run's search tree goes.

use super::watch::watched;
use super::{Repl, Shell, Shown};
use crate::fault::{Cause, Fault, Result};
use crate::platform::File;
use crate::port::failure;
use crate::vm::Vm;
use crate::watch::{Format, Tree, Watch};
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Destination {
    /// `None` for the shell.
    path: Option<PathBuf>,
    format: Format,
}

const TERMINAL: Destination = Destination { path: None, format: Format::Text };

impl Destination {
    /// Refuses now what could only fail once the search is over.
    pub fn parse(name: &str) -> std::result::Result<Destination, String> {
        if name == "-" {
            return Ok(TERMINAL);
        }
        let path = Path::new(name);
        let format = Format::of(path)
            .ok_or("expected a name that ends in .html, .dot, .json or .jsonl, or - for text")?;
        match path.parent().filter(|folder| *folder != "" && !folder.is_dir()) {
            Some(folder) => Err(format!("there is no folder {folder:?}")),
            None => Ok(Destination { path: Some(path.into()), format }),
        }
    }

    /// Draws the `tree` of a run, and passes its `outcome` on.
    pub fn draw(&self, vm: &Vm, shell: &dyn Shell, tree: &Tree, outcome: Result<()>) -> Result<()> {
        // A misspelt script's name should not cost the tree that is in the file.
        if outcome.as_ref().is_err_and(|it| matches!(it.cause, Cause::File) && it.span.is_none()) {
            return outcome;
        }
        match (self.write(vm, shell, tree), outcome) {
            (Err(unwritten), Err(fault)) => {
                shell.show(vm, Shown::Error(&fault))?;
                Err(unwritten)
            }
            (written, outcome) => written.and(outcome),
        }
    }

    fn write(&self, vm: &Vm, shell: &dyn Shell, tree: &Tree) -> Result<()> {
        let Some(path) = &self.path else { return shell.show(vm, Shown::Tree(tree)) };
        File::create(path)
            .and_then(|mut file| file.write_all(tree.draw(self.format).as_bytes()))
            .map_err(|error| failure("write", &path.to_string_lossy(), &error))
    }
}

/// `text` is an input, with the name of a file before it if the tree is not for the terminal.
pub fn command(repl: &mut Repl, text: &str) -> Result<()> {
    let named = text
        .split_once(char::is_whitespace)
        .filter(|(first, _)| !first.contains(['(', '"']) && Format::of(Path::new(first)).is_some());
    let (name, input) = named.unwrap_or(("-", text));
    if named.is_some() && repl.vm.sandboxed {
        return Err(Fault::of(Cause::File, format!("the sandbox does not allow writing {name}")));
    }
    let destination = Destination::parse(name).map_err(Fault::new)?;
    let (outcome, report) = watched(repl, Watch::new().tree(), |repl| repl.evaluate(input));
    destination.draw(repl.vm, &*repl.shell, &report.tree.expect("the watch asked for it"), outcome)
}
