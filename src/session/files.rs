//! The commands that work on the file being written: `,load`, `,reload`, `,edit` and `,reset`.

use super::Repl;
use crate::engine::rerun::twin;
use crate::expand::{Host, Syntax};
use crate::fault::{Fault, Result};
use crate::source::Source;
use crate::vm::Vm;
use std::mem::{replace, take};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `text` may be in quotes, or as completion leaves it, with a backslash before each space.
fn path(text: &str) -> PathBuf {
    let path = text.trim_matches('"').replace("\\ ", " ");
    let at_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or(PathBuf::from(path))
}

/// The file in `form`, if that is written as `(load "file")` and the file is there to be loaded.
pub fn loaded_by(repl: &Repl, form: &Syntax) -> Option<PathBuf> {
    let [_, file] = form.list().filter(|_| form.keyword() == "load" && !repl.vm.sandboxed)? else {
        return None;
    };

    let path = PathBuf::from(file.constant()?.as_string()?.text());
    crate::platform::is_file(&path).then_some(path)
}

/// A file that the command line names, which the sandbox does not forbid.
pub fn read_named(vm: &mut Vm, path: &Path) -> Result<Arc<Source>> {
    let sandboxed = take(&mut vm.sandboxed);
    let source = vm.read_source(path);
    vm.sandboxed = sandboxed;
    source
}

pub fn load(repl: &mut Repl, text: &str) -> Result<()> {
    let source = repl.vm.read_source(&path(text))?;
    repl.load(source)
}

fn last_file(repl: &Repl, help: &str) -> Result<PathBuf> {
    repl.file.clone().ok_or_else(|| Fault::new("no file has been loaded yet").help(help))
}

pub fn reload(repl: &mut Repl, _: &str) -> Result<()> {
    let file = last_file(repl, ",load FILE loads one")?;
    // In the sandbox it can only be the file that the command line named.
    let source = read_named(repl.vm, &file)?;
    repl.note(&format!("Loading {}.", source.name))?;
    repl.load(source)
}

pub fn edit(repl: &mut Repl, text: &str) -> Result<()> {
    if repl.vm.sandboxed {
        return Err(Fault::new("the sandbox does not allow running an editor"));
    }
    let file = match text {
        "" => last_file(repl, "name one, as in ,edit FILE")?,
        _ => path(text),
    };
    repl.shell.edit(repl.file.insert(file))?;
    repl.renew_limits();
    reload(repl, "")
}

/// Only a new VM is sure to have nothing left of the old, in the libraries too.
pub fn reset(repl: &mut Repl, _: &str) -> Result<()> {
    if repl.tutor.exercise.is_some() {
        return Err(Fault::new("this would forget the definitions that the lesson needs")
            .help("define a name again to replace it"));
    }
    let fresh = twin(repl.vm);
    repl.forget();
    let (old, new) = (replace(repl.vm, fresh), &mut *repl.vm);
    // Nothing may be kept that points into the old heap.
    (new.world.ports, new.world.random) = (old.world.ports, old.world.random);
    (new.watch.observers, new.on_safe_point) = (old.watch.observers, old.on_safe_point);
    repl.note("Every definition is forgotten.")
}
