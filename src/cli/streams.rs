//! The process's standard streams, as the ports see them.

use super::console::is_capable;
use super::{progress, signals};
use crate::vm::Vm;
#[cfg(unix)]
use nix::sys::stat::fstat;
use std::cell::RefCell;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// SIGKILL cannot be caught, so output waits no longer than this in a buffer while a program runs.
const BETWEEN_FLUSHES: Duration = Duration::from_millis(100);
/// How long a stream that would block is left alone.
const BETWEEN_TRIES: Duration = Duration::from_millis(1);

type TypedAhead = Box<dyn FnMut() -> Option<String>>;

thread_local! {
    /// Takes back a line that the editor has read ahead. An empty one is the end of the input.
    pub static TYPED_AHEAD: RefCell<TypedAhead> = RefCell::new(Box::new(|| None));
}

pub fn attach(vm: &mut Vm) {
    let ports = &mut vm.world.ports;
    ports.stdin().borrow_mut().replace_source(Box::new(PatientStdin));
    ports.stdout().borrow_mut().replace_sink(Box::new(PatientSink::new(io::stdout())));
    ports.stderr().borrow_mut().replace_sink(Box::new(stderr()));
    attend(vm);
}

/// From now on, shows the progress of the searches of `vm`, and flushes its ports now and then.
pub fn attend(vm: &mut Vm) {
    vm.on_safe_point = None;
    if is_capable(io::stderr()) {
        progress::watch(vm);
    }
    // A terminal gets each line as it ends, and half a line there would keep the progress away.
    if !io::stdout().is_terminal() {
        let (mut show_progress, mut last_flush) = (vm.on_safe_point.take(), Instant::now());
        vm.on_safe_point = Some(Box::new(move |vm| {
            show_progress.iter_mut().for_each(|show| show(vm));
            if last_flush.elapsed() > BETWEEN_FLUSHES {
                vm.world.ports.flush_unasked();
                last_flush = Instant::now();
            }
        }));
    }
}

pub fn stderr() -> impl Write + Send {
    PatientSink::new(io::stderr())
}

/// Whether what is written to stderr lands among what is written to stdout, as after `2>&1`.
pub static ARE_MERGED: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(unix)]
    if let (Ok(out), Ok(error)) = (fstat(io::stdout()), fstat(io::stderr()))
        && (out.st_dev, out.st_ino) == (error.st_dev, error.st_ino)
    {
        return true;
    }
    io::stdout().is_terminal() && io::stderr().is_terminal()
});

/// Stdin, whose wait is broken off now and then, so that the port sees signals and the time limit.
struct PatientStdin;

impl Read for PatientStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        progress::make_way(Some(true));
        if let Some(line) = TYPED_AHEAD.with_borrow_mut(|take| take()) {
            // It came while the terminal echoed nothing.
            io::stdout().write_all(line.as_bytes()).and_then(|()| io::stdout().flush())?;
            return line.as_bytes().read(buffer);
        }
        signals::remind();
        if !has_input(200)? {
            return Err(ErrorKind::Interrupted.into());
        }
        patiently(|| io::stdin().read(buffer))
    }
}

/// Whether stdin can be read within so many `milliseconds`. This is not `poll`, which macOS
/// documents as not supporting devices, and which fails there on a terminal.
#[cfg(unix)]
pub fn has_input(milliseconds: i64) -> io::Result<bool> {
    use nix::sys::select::{FdSet, select};
    use nix::sys::time::{TimeVal, TimeValLike};
    let (stdin, mut waited) = (io::stdin(), FdSet::new());
    waited.insert(std::os::fd::AsFd::as_fd(&stdin));
    Ok(select(None, &mut waited, None, None, &mut TimeVal::milliseconds(milliseconds))? > 0)
}

#[cfg(not(unix))]
pub fn has_input(_: i64) -> io::Result<bool> {
    Ok(true)
}

/// Does `transfer` as on a blocking stream, though a parent may have made it non-blocking.
fn patiently<T>(mut transfer: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match transfer() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(BETWEEN_TRIES)
            }
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                signals::note_broken_pipe();
                return Err(error);
            }
            outcome => return outcome,
        }
    }
}

/// Stdout or stderr, which may share the screen with the progress line.
struct PatientSink<Stream> {
    stream: Stream,
    is_terminal: bool,
}

impl<Stream: IsTerminal> PatientSink<Stream> {
    fn new(stream: Stream) -> Self {
        PatientSink { is_terminal: stream.is_terminal(), stream }
    }
}

impl<Stream: Write> Write for PatientSink<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        progress::make_way(self.is_terminal.then(|| bytes.ends_with(b"\n")));
        patiently(|| self.stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        patiently(|| self.stream.flush())
    }
}
