//! The process's standard streams, what kind of terminal they are, and Ctrl-C.

use super::progress;
use crate::vm::Vm;
use signal_hook::consts::SIGINT;
use std::io::{self, IsTerminal, Read, Write};

/// Whether `stream` is a terminal that takes escape sequences.
pub fn is_capable(stream: impl IsTerminal) -> bool {
    let term = std::env::var("TERM").unwrap_or_default();
    stream.is_terminal() && !matches!(term.as_str(), "dumb" | "emacs" | "cons25")
}

pub fn takes_colour(stream: impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn has_colour() -> bool {
    takes_colour(io::stdout())
}

/// The width of stdout, if it is a terminal.
pub fn columns() -> Option<usize> {
    let size = || terminal_size::terminal_size_of(io::stdout());
    io::stdout().is_terminal().then(|| size().map_or(80, |(width, _)| width.0.into()))
}

/// `prose` in lines that are easy to read, the first after `lead` and the others after `margin`.
pub fn wrap(prose: &str, lead: &str, margin: &str) -> String {
    let options = textwrap::Options::new(columns().unwrap_or(80).min(88))
        .initial_indent(lead)
        .subsequent_indent(margin)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(prose, options)
}

/// The parameters of an escape sequence that sets a style.
#[derive(Clone, Copy)]
pub struct Style(&'static str);

impl Style {
    pub const BOLD: Style = Style("1");
    pub const FAINT: Style = Style("2");
    pub const LIT: Style = Style("1;7");
    pub const RED: Style = Style("31");
    pub const GREEN: Style = Style("32");
    pub const YELLOW: Style = Style("33");
    pub const MAGENTA: Style = Style("35");
    pub const CYAN: Style = Style("36");

    pub fn always(self, text: &str) -> String {
        format!("\x1b[{}m{text}\x1b[0m", self.0)
    }

    /// `text` in this style, if stdout has colour.
    pub fn paint(self, text: &str) -> String {
        if has_colour() { self.always(text) } else { text.into() }
    }
}

/// Gives `vm` the standard streams and the progress line, and makes Ctrl-C interrupt it. Unless the
/// run `is_precious`, a second Ctrl-C ends a process that is too stuck to heed the first.
pub fn attach(vm: &mut Vm, is_precious: bool) {
    let interrupt = &vm.heap.meter.interrupt;
    // Without a handler Ctrl-C still stops the program, so a refusal is no reason not to run it.
    if !is_precious {
        _ = signal_hook::flag::register_conditional_default(SIGINT, interrupt.clone());
    }
    _ = signal_hook::flag::register(SIGINT, interrupt.clone());
    let ports = &mut vm.world.ports;
    ports.stdin().borrow_mut().replace_source(Box::new(PatientStdin));
    if is_capable(io::stderr()) {
        ports.stdout().borrow_mut().replace_sink(Box::new(Shared(io::stdout())));
        ports.stderr().borrow_mut().replace_sink(Box::new(Shared(io::stderr())));
        progress::watch(vm);
    }
}

/// Stdin, whose wait is broken off now and then, so that the port sees Ctrl-C and the time limit.
struct PatientStdin;

impl Read for PatientStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        progress::make_way(Some(true));
        #[cfg(unix)]
        {
            use nix::poll::{PollFd, PollFlags, poll};
            const MILLISECONDS: u16 = 200;
            let stdin = io::stdin();
            let waited = PollFd::new(std::os::fd::AsFd::as_fd(&stdin), PollFlags::POLLIN);
            if poll(&mut [waited], MILLISECONDS)? == 0 {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        io::stdin().read(buffer)
    }
}

/// A stream that may share the screen with the progress line.
struct Shared<Stream>(Stream);

impl<Stream: Write + IsTerminal> Write for Shared<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        progress::make_way(self.0.is_terminal().then(|| bytes.ends_with(b"\n")));
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
