//! The session's shell on the standard streams: what it shows, as text in colour.

use super::console::{self, Style};
use super::layout::{code, doc, folded, indented, prose, table};
use super::report::report;
use super::{progress, signals, stepper, streams};
use crate::explain::tree::Format;
use crate::fault::{Cause, Fault, Result};
use crate::heap::{Heap, Limit};

use crate::session::entry::PROMPT;
use crate::session::step::{Step, Stride};
use crate::session::{Shell, Shown};
use crate::vm::Vm;
use std::cell::{OnceCell, RefCell, RefMut};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Terminal {
    /// Whether a person is typing the input.
    pub is_interactive: bool,
    /// An observer that cannot be shown just stops the run. This is why.
    pub failed_aside: OnceCell<Fault>,
    heap: OnceCell<RefCell<Heap>>,
}

impl Shell for Terminal {
    fn show(&self, vm: &Vm, shown: Shown) -> Result<()> {
        let text = match shown {
            Shown::Error(fault) => return self.report(vm, fault),
            Shown::Aside(text) => {
                return aside(vm, text).inspect_err(|it| _ = self.failed_aside.set(it.clone()));
            }
            Shown::Result { name, text } if self.is_interactive => {
                let label = format!("{name} = ");
                Style::FAINT.paint(&label) + &indented(text, label.len())
            }
            Shown::Result { text, .. } | Shown::Text(text) => text.into(),
            Shown::Note(words) => Style::FAINT.paint(&format!("; {words}")),
            Shown::Fields(text) => folded(text),
            Shown::Code(text) => code(text),
            Shown::Table(rows) => table(rows),
            Shown::Doc(reference) => doc(reference),
            Shown::Tree(tree) => tree.draw(Format::Text),
            Shown::Title(title) => {
                Style::BOLD.paint(&format!("{title}\n{}", "=".repeat(title.chars().count())))
            }
            Shown::Heading(heading) => format!("\n{}", Style::BOLD.paint(heading)),
            Shown::Prose(text) => format!("\n{}", prose(text)),
            Shown::Input(input) => Style::FAINT.paint(PROMPT) + &code(input),
            Shown::Task(task) => format!("\n{}\n{}", Style::YELLOW.paint("Your turn"), prose(task)),
            Shown::Hint(text) => prose(text),
            Shown::LessonEnd { next } => {
                let next = next.map(|index| format!(" The next is ambit --learn {}.", index + 1));
                let end = format!("That is the end of the lesson.{}", next.unwrap_or_default());
                self.show(vm, Shown::Heading(&end))?;
                return self.show(vm, Shown::Note("The prompt is still yours. Ctrl-D leaves."));
            }
            Shown::Right => Style::GREEN.paint("Right!"),
            Shown::NotYet { input, verdict } => {
                format!("{}\n  {}\n{verdict}.", Style::RED.paint("Not yet."), code(input))
            }
        };
        self.say(vm, &text)
    }

    fn ask(&self, vm: &Vm, step: &Step) -> Result<Stride> {
        stepper::ask(self, vm, step)
    }

    fn columns(&self) -> Option<usize> {
        console::columns()
    }

    fn keys(&self) -> &[(&str, &str)] {
        &[
            ("Tab", "Complete a name"),
            ("Alt-Enter", "Break the line, though the form is closed"),
            ("Ctrl-R", "Search the history"),
            ("Ctrl-C", "Stop the running program, or drop what is typed"),
            ("Ctrl-D", "Leave"),
        ]
    }

    fn edit(&self, file: &Path) -> Result<()> {
        let named = |variable| std::env::var(variable).ok().filter(|it| !it.trim().is_empty());
        let editor = named("EDITOR").or_else(|| named("VISUAL")).ok_or_else(|| {
            Fault::new("no editor is set")
                .help("start ambit with one in EDITOR, as in EDITOR=nano ambit")
        })?;
        // The variable may hold options too, so the system's shell reads it. It never reads the path.
        let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        match cfg!(windows) {
            true => command.arg("/C").args(editor.split_whitespace()),
            false => command.args(["-c", &format!("{editor} \"$1\""), "sh"]),
        };
        match command.arg(file).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Fault::new(format!("the editor {editor:?} ended with {status}"))
                .help(",reload loads the file all the same")),
            Err(error) => Err(crate::port::failure("run", &editor, &error)),
        }
    }

    fn progress(&self) -> String {
        let bytes = stored("progress").and_then(|path| std::fs::read(path).ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into()
    }

    fn add_progress(&self, record: &str) -> Result<()> {
        let path = stored("progress").ok_or_else(|| Fault::new("there is no home folder"))?;
        // One appending write, which starts a line of its own even if the last was cut short.
        std::fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| File::options().create(true).append(true).open(&path))
            .and_then(|mut file| file.write_all(format!("\n{record}\n").as_bytes()))
            .map_err(|error| crate::port::failure("write to", &path.to_string_lossy(), &error))
    }

    fn set_busy(&self, vm: &mut Vm, is_busy: bool) {
        if !is_busy {
            progress::make_way(None);
        } else {
            streams::attend(vm);
            signals::remind();
        }
    }
}

impl Terminal {
    pub fn new() -> Terminal {
        Terminal {
            is_interactive: io::stdin().is_terminal(),
            failed_aside: OnceCell::new(),
            heap: OnceCell::new(),
        }
    }

    /// The ports charge their work to this, since a shell may not touch the VM's heap.
    pub fn heap(&self, vm: &Vm) -> RefMut<'_, Heap> {
        let heap = self.heap.get_or_init(|| {
            let mut heap = Heap::new(vm.heap.cap());
            heap.meter.interrupt = vm.heap.meter.interrupt.clone();
            heap.into()
        });
        heap.borrow_mut()
    }

    pub fn write(&self, vm: &Vm, text: &str) -> Result<()> {
        let mut stdout = vm.world.ports.stdout().borrow_mut();
        stdout.write(&mut self.heap(vm), text.as_bytes()).and_then(|()| stdout.flush())
    }

    /// Writes `text` to stdout, on lines of its own.
    pub fn say(&self, vm: &Vm, text: &str) -> Result<()> {
        let gap = if vm.world.ports.at_line_start() { "" } else { "\n" };
        self.write(vm, &format!("{gap}{}\n", text.trim_end()))
    }

    pub fn start_line(&self, vm: &Vm) -> Result<()> {
        if vm.world.ports.at_line_start() { Ok(()) } else { self.write(vm, "\n") }
    }

    fn report(&self, vm: &Vm, fault: &Fault) -> Result<()> {
        if self.is_interactive {
            // The terminal has echoed a Ctrl-C.
            let is_echoed = matches!(fault.cause, Cause::Limit(Limit::Interrupt));
            vm.world.ports.stdout().borrow_mut().at_line_start &= !is_echoed;
        }
        if self.is_interactive || *streams::ARE_MERGED {
            self.start_line(vm)?;
        }
        report(vm, fault);
        if signals::is_ending() { Err(Fault::of(Cause::Exit(1), "")) } else { Ok(()) }
    }
}

/// Writes `text` to stderr, after what the program has written so far.
fn aside(vm: &Vm, text: &str) -> Result<()> {
    let mut stdout = vm.world.ports.stdout().borrow_mut();
    stdout.flush()?;
    let shares_line = !stdout.at_line_start && *streams::ARE_MERGED;
    stdout.at_line_start |= shares_line;
    let lines = format!("{}{text}\n", if shares_line { "\n" } else { "" });
    (streams::stderr().write_all(lines.as_bytes()))
        .map_err(|error| crate::port::failure("write to", "<stderr>", &error))
}

/// The file in which the user's `name` is kept between runs.
pub fn stored(name: &str) -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    Some(
        etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("ambit").join(name),
    )
}
