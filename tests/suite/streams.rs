//! The command's streams and files, where a script alone cannot check them.

use crate::command::{ambit, finish, run, scratch};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

#[test]
fn a_script_runs_alike_however_it_was_saved() {
    let script = "\u{feff}; é\r\n(display\u{a0}\"λ\")\r\n\x0c\r\n\t(car\u{200b}1)";
    let path = scratch("saved").join("script.scm");
    for bytes in [
        script.as_bytes().to_vec(),
        script.replace("\r\n", "\r").into_bytes(),
        script.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        script.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let outcome = run(&[path.to_str().unwrap()]);
        assert!(outcome.stdout == "λ" && outcome.stderr.contains("script.scm:4:"), "{outcome:#?}");
    }
}

#[test]
fn a_dialogue_through_pipes_does_not_stall_and_ends_quietly() {
    let script = "(print 'ready) (print (read)) (let loop () (print 'more) (loop))";
    let mut command = ambit(&["--timeout", "60", "-e", script]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "ready");
    child.stdin.as_mut().unwrap().write_all(b"(1 2)").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "(1 2)");
    drop(lines);
    let output = child.wait_with_output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_report_starts_its_own_line_where_both_streams_go_to_one_place() {
    for (args, input, report) in [
        (&["--stats", "-e", "(display (amb 1 2))"][..], "", "1 try"),
        (&["--trace", "-e", "(display 1) (amb 2 3)"], "", "choice"),
        (&["-e", "(display 1) (car 2)"], "", "  × car"),
        (&[], "(begin (display 1) (car 2))", "  × car"),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut child = (ambit(args).stdin(Stdio::piped()))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let merged = std::io::read_to_string(reader).unwrap();
        child.wait().unwrap();
        assert!(merged.starts_with(&format!("1\n{report}")), "{merged}");
        let apart = finish(&mut ambit(args), input);
        assert!(apart.stderr.starts_with(report), "{apart:#?}");
    }
}

#[test]
fn a_file_left_open_is_written_however_the_run_ends() {
    let folder = scratch("left-open");
    for ending in ["1", "(car 1)", "(exit 2)", "(emergency-exit)"] {
        let script = format!("(write '{ending} (open-output-file \"out\")) {ending}");
        finish(ambit(&["-e", &script]).current_dir(&folder), "");
        assert_eq!(std::fs::read_to_string(folder.join("out")).unwrap(), ending);
    }
}

#[test]
fn exit_unwinds_and_sets_the_status() {
    for (call, stdout, status) in [
        ("(exit)", "after", 0),
        ("(exit 3)", "after", 3),
        ("(exit #f)", "after", 1),
        ("(exit 256)", "after", 1),
        ("(guard (e (#t 0)) (exit 4))", "after", 4),
        ("(emergency-exit 5)", "", 5),
    ] {
        let script = format!("(dynamic-wind list (lambda () {call}) (lambda () (display 'after)))");
        let outcome = run(&["-e", &script]);
        assert_eq!((&*outcome.stdout, outcome.status), (stdout, Some(status)), "{call}");
    }
}

#[test]
fn the_sandbox_refuses_with_an_error_that_can_be_caught() {
    let folder = scratch("sandboxed-files");
    for call in [
        "(open-input-file \"x\")",
        "(open-binary-output-file \"x\")",
        "(file-exists? \"x\")",
        "(delete-file \"x\")",
        "(get-environment-variable \"NO_COLOR\")",
        "(get-environment-variables)",
        "(exit)",
        "(emergency-exit)",
    ] {
        let script = format!("(guard (e (#t (display (error-object-message e)))) {call})");
        let outcome = finish(ambit(&["--sandbox", "-e", &script]).current_dir(&folder), "");
        assert!(outcome.stdout.contains("the sandbox does not allow"), "{call}: {outcome:#?}");
    }
    assert!(!folder.join("x").exists());
}

#[test]
#[cfg(unix)]
fn forgotten_ports_give_their_descriptors_back() {
    let script =
        "(do ((i 0 (+ i 1))) ((= i 200) i) (open-output-file \"x\") (open-input-file \"x\"))";
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "ulimit -n 24 && exec \"$0\" -e \"$1\"",
        env!("CARGO_BIN_EXE_ambit"),
        script,
    ]);
    let outcome = finish(shell.current_dir(scratch("descriptors")), "");
    assert_eq!(outcome.stdout, "200\n", "{outcome:#?}");
}

#[test]
fn a_string_port_counts_against_the_memory_cap() {
    let script = "(define port (open-output-string)) (define text (make-string 9999 #\\a))
                  (let loop () (display text port) (loop))";
    let outcome = run(&["--max-memory", "32M", "-e", script]);
    assert!(outcome.stderr.contains("memory limit of 32 MiB"), "{outcome:#?}");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_still_name_their_files() {
    use std::os::unix::ffi::OsStrExt;
    let folder = scratch("latin-1");
    let [script, first, second] =
        [b"\xe9.scm", b"\xe9.txt", b"\xe8.txt"].map(|name| std::ffi::OsStr::from_bytes(name));
    let copy = "(define names (cdr (command-line)))
                (with-output-to-file (cadr names) (lambda () (load (car names))))
                (delete-file (car names)) (display (map file-exists? names))";
    std::fs::write(folder.join(script), copy).unwrap();
    std::fs::write(folder.join(first), "(display 7)").unwrap();
    let outcome = finish(ambit(&[]).args([script, first, second]).current_dir(&folder), "");
    assert_eq!(outcome.stdout, "(#f #t)", "{outcome:#?}");
    assert_eq!(std::fs::read(folder.join(second)).unwrap(), b"7");
}

#[test]
fn a_long_token_needs_no_stack() {
    let [word, spaces] = ["λa", "\u{a0} "].map(|piece| piece.repeat(200_000));
    let script = format!(";{word}\n{spaces}(display (string-length (symbol->string '{word})))");
    assert_eq!(crate::command::output_of(&script), "400000");
}
