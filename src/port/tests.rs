use super::*;
use crate::heap::DEFAULT_MEMORY_CAP;
use crate::printer::tests::written;
use std::sync::{Arc, Mutex};

/// Gives one byte at a time, as a slow pipe may.
struct Trickle(std::vec::IntoIter<u8>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.next().map(|byte| buffer[0] = byte).iter().count())
    }
}

/// A stream that must not be used, and says so with this error.
struct Broken(io::ErrorKind);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0.into())
    }
}

impl Write for Broken {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(self.0.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Screen(Arc<Mutex<Vec<u8>>>);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn reading(source: impl Read + Send + 'static) -> (Input, Heap) {
    (Input::new(Status::new("test", Content::Either), Some(Box::new(source))), Heap::new(16 << 20))
}

fn trickle(bytes: impl Into<Vec<u8>>) -> Trickle {
    Trickle(bytes.into().into_iter())
}

fn line(input: &mut Input, heap: &mut Heap) -> Result<Option<String>> {
    input.read_line(heap, |_, line| Ok(line.to_string()))
}

#[test]
fn lines_read_alike_however_they_were_saved() {
    let text = "\u{feff}é\r\n\r😀\n\nend";
    for bytes in [
        text.as_bytes().to_vec(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        let (mut input, mut heap) = reading(trickle(bytes));
        let lines: Vec<_> = std::iter::from_fn(|| line(&mut input, &mut heap).unwrap()).collect();
        assert_eq!(lines, ["é", "", "😀", "", "end"]);
    }
}

#[test]
fn read_waits_for_no_more_than_its_datum() {
    for (text, expected) in [
        ("(a #u8(1) #\\space ,@b)", "(a #u8(1) #\\space (unquote-splicing b))"),
        ("#| x |# ; y\n#;z \"a\\\"b\"", "\"a\\\"b\""),
        ("#!fold-case #10=(Ab . #10#)", "#0=(ab . #0#)"),
        ("12.5\n", "12.5"),
    ] {
        let (mut input, mut heap) = reading(trickle(text).chain(Broken(io::ErrorKind::WouldBlock)));
        let datum = input.read_datum(&mut heap).unwrap().unwrap();
        assert_eq!(written(&mut heap, datum), expected);
    }
}

#[test]
fn an_error_far_into_the_input_has_its_line() {
    let (mut input, mut heap) = reading(io::Cursor::new("(1 2)\n".repeat(50_000) + " #oops 7"));
    let fault =
        std::iter::repeat_with(|| input.read_datum(&mut heap)).find_map(Result::err).unwrap();
    assert_eq!(fault.span.as_ref().unwrap().position(), (50_001, 2));
    assert_eq!(input.read_datum(&mut heap).unwrap().unwrap().as_fixnum(), Some(7));
}

#[test]
fn bad_bytes_are_reported_when_they_are_reached() {
    let (mut input, mut heap) = reading(&b"fine\ncaf\xe9\nmore"[..]);
    assert_eq!(line(&mut input, &mut heap).unwrap().unwrap(), "fine");
    assert_eq!(
        line(&mut input, &mut heap).unwrap_err().message,
        "line 2 of \"test\" is not valid UTF-8"
    );
    assert_eq!(line(&mut input, &mut heap).unwrap().unwrap(), "caf\u{fffd}");
}

#[test]
fn text_that_ends_inside_a_character_is_reported() {
    for (bytes, name) in [
        (&b"a\xf0\x9f\x98"[..], "UTF-8"),
        (b"\xff", "UTF-8"),
        (b"\xff\xfea\0b", "UTF-16"),
        (b"\xfe\xff\0a\xd8\x3d", "UTF-16"),
        (b"\xfe\xff\0a\xde\x00\0b", "UTF-16"),
    ] {
        let (mut input, mut heap) = reading(trickle(bytes));
        let fault = line(&mut input, &mut heap).unwrap_err();
        assert_eq!(fault.message, format!("line 1 of \"test\" is not valid {name}"));
    }
}

#[test]
fn bytes_and_text_can_alternate() {
    let (mut input, mut heap) = reading(&b"a\n\x01\xffb"[..]);
    assert_eq!(line(&mut input, &mut heap).unwrap().unwrap(), "a");
    assert_eq!(input.peek_bytes(&mut heap, 2).unwrap(), [1, 255]);
    input.skip_bytes(2);
    assert_eq!(input.read_char(&mut heap).unwrap(), Some('b'));
}

#[test]
fn endless_input_meets_the_memory_cap() {
    let operations: [fn(&mut Input, &mut Heap) -> Option<Fault>; 4] = [
        |input, heap| line(input, heap).err(),
        |input, heap| input.read_datum(heap).err(),
        |input, heap| input.read_string(heap, usize::MAX).err(),
        |input, heap| input.peek_bytes(heap, usize::MAX).err(),
    ];
    for operation in operations {
        for byte in *b"a(" {
            let (mut input, mut heap) = reading(io::repeat(byte));
            let fault = operation(&mut input, &mut heap).unwrap();
            assert!(matches!(fault.cause, Cause::Limit(Limit::Memory)));
        }
    }
}

#[test]
fn stdout_goes_out_before_stdin_is_read_or_stderr_written() {
    let (mut ports, heap, screen) =
        (Ports::default(), &mut Heap::new(DEFAULT_MEMORY_CAP), Screen::default());
    let shown = || String::from_utf8(screen.0.lock().unwrap().clone()).unwrap();
    ports.redirect_stdin(Box::new(io::empty()));
    ports.redirect_stderr(Box::new(screen.clone()));
    ports.redirect_stdout(Box::new(screen.clone())).unwrap();
    ports.stdout().borrow_mut().write(heap, b"one\n").unwrap();
    assert!(shown().is_empty() && ports.at_line_start());
    ports.stderr().borrow_mut().write(heap, b"two\n").unwrap();
    ports.stdout().borrow_mut().write(heap, b"name? ").unwrap();
    assert!(shown() == "one\ntwo\n" && !ports.at_line_start());
    ports.stdin().borrow_mut().read_char(heap).unwrap();
    assert_eq!(shown(), "one\ntwo\nname? ");
}

#[test]
fn a_closed_pipe_ends_the_run_and_another_failure_is_an_error() {
    let (mut ports, heap) = (Ports::default(), &mut Heap::new(DEFAULT_MEMORY_CAP));
    let mut failing = |kind| {
        ports.redirect_stdout(Box::new(Broken(kind))).unwrap();
        ports.stdout().borrow_mut().write(heap, b"x").unwrap();
        ports.flush_all().unwrap_err()
    };
    assert!(matches!(failing(io::ErrorKind::BrokenPipe).cause, Cause::Exit(0)));
    assert!(matches!(failing(io::ErrorKind::StorageFull).cause, Cause::File));
}

#[test]
#[cfg(target_os = "linux")]
fn a_forgotten_port_still_reports_a_full_disk() {
    let (mut ports, heap) = (Ports::default(), &mut Heap::new(DEFAULT_MEMORY_CAP));
    ports.open_output("/dev/full", Content::Text).unwrap().borrow_mut().write(heap, b"x").unwrap();
    ports.open_input("/dev/null", Content::Text).unwrap();
    let fault = ports.flush_all().unwrap_err();
    assert_eq!(fault.message, "cannot write to \"/dev/full\": no space left on device");
    assert!(ports.flush_all().is_ok());
}
