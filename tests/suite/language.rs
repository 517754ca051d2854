//! The command's own behaviour, and the parts of the language that need files.

use crate::command::{Outcome, ambit, finish, output_of, run, scratch};

/// Writes `files` in a new folder, and runs the command there.
pub fn run_among(name: &str, files: &[(&str, &str)], args: &[&str]) -> Outcome {
    let folder = scratch(name);
    for (path, text) in files {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    }
    finish(ambit(args).current_dir(folder), "")
}

fn assert_prints(outcome: Outcome, expected: &str) {
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(0), expected, ""));
}

#[test]
fn forms_on_the_command_line_write_their_last_value() {
    for (forms, expected) in [
        ("1 \"two\"", "\"two\"\n"),
        ("(define x 1)", ""),
        ("(display 1)", "1"),
        ("(values 1 'a)", "1\na\n"),
        ("-5", "-5\n"),
        ("", ""),
    ] {
        assert_prints(run(&["-e", forms]), expected);
    }
}

#[test]
fn a_script_gets_its_arguments_and_may_start_with_a_directive() {
    for first in ["#!/usr/bin/env ambit", "#! /bin/ambit -I x", "#!r7rs", "#lang sicp"] {
        let script = format!("{first}\n(write (command-line))");
        let args = ["s.scm", "a b", "--help", "-e"];
        let outcome = run_among("arguments", &[("s.scm", &script)], &args);
        assert_prints(outcome, r#"("s.scm" "a b" "--help" "-e")"#);
        assert_prints(finish(&mut ambit(&["-", "x"]), &script), r#"("-" "x")"#);
    }
}

#[test]
fn the_status_tells_a_wrong_program_from_wrong_usage() {
    let cases: [(&[&str], i32); 9] = [
        (&["--help"], 0),
        (&["--version"], 0),
        (&["-e", "(raise 1)"], 1),
        (&["-e", "("], 1),
        (&["no-such-file.scm"], 1),
        (&["."], 1),
        (&["--nonesuch"], 2),
        (&["-e"], 2),
        (&["--timeout", "soon", "-e", "1"], 2),
    ];
    for (args, status) in cases {
        let outcome = run(args);
        assert_eq!(
            (outcome.status, outcome.stderr.is_empty()),
            (Some(status), status == 0),
            "{args:?}"
        );
    }
}

#[test]
fn output_before_an_error_is_kept() {
    for mistake in ["(car 0)", "(if)", "(a", ")", "nonesuch"] {
        let outcome = finish(&mut ambit(&["-"]), &format!("(display 'kept)\n{mistake}"));
        assert!(outcome.stdout == "kept" && outcome.stderr.contains("<stdin>:2:"), "{outcome:#?}");
    }
}

#[test]
fn a_continuation_of_an_earlier_form_goes_on_after_its_caller() {
    let script =
        "(define k #f) (display (call/cc (lambda (c) (set! k c) 1))) (display 2) (k 3) (display 4)";
    assert_eq!(output_of(script), "1234");
}

#[test]
fn a_program_that_imports_sees_only_that() {
    let script = "(import (scheme base) (only (scheme write) display))
        (define (later) (square 3))
        (define (square x) 'mine)
        (display (list (later) (guard (e (#t 'hidden)) write) (guard (e (#t 'hidden)) iota)))";
    assert_eq!(output_of(script), "(mine hidden hidden)");
}

#[test]
fn included_files_are_found_beside_their_includer() {
    let files = [
        (
            "app/main.scm",
            r#"(include "parts/a.scm" "parts/empty.scm") (include-ci "parts/loud.scm")
               (define (f x) (include "parts/body.scm"))
               (write (list a b loud (f 2) (+ 1 (include "parts/one.scm"))))"#,
        ),
        ("app/parts/a.scm", r#"(define a 1) (include "b.scm")"#),
        ("app/parts/b.scm", "(define b (+ a 1))"),
        ("app/parts/empty.scm", ""),
        ("app/parts/loud.scm", "(DEFINE LOUD 'Quiet)"),
        ("app/parts/body.scm", "(define y (* x x)) (+ y 1)"),
        ("app/parts/one.scm", "1"),
    ];
    assert_prints(run_among("include", &files, &["app/main.scm"]), "(1 2 quiet 5 2)");
}

#[test]
fn libraries_are_found_beside_the_script_and_on_the_path_and_run_once() {
    let files = [
        (
            "app/main.scm",
            "(import (scheme base) (scheme write) (my a) (my b) (far 2)) (write `(,a ,b ,far))",
        ),
        (
            "app/my/a.sld",
            r#"(define-library (my a) (include-library-declarations "a.decl") (include "a.scm"))"#,
        ),
        ("app/my/a.decl", "(export a) (import (scheme base) (my b))"),
        ("app/my/a.scm", "(define a (+ b 1))"),
        (
            "app/my/b.sld",
            "(define-library (my b) (export b) (import (scheme base) (scheme write))
               (begin (display 'once) (define b 1)))",
        ),
        (
            "lib/far/2.sld",
            r#"(define-library (far 2) (export far) (import (scheme base)) (include-ci "x"))"#,
        ),
        ("lib/far/x", "(DEFINE FAR 3)"),
    ];
    assert_prints(run_among("sld", &files, &["-I", "lib", "app/main.scm"]), "once(2 1 3)");
    let outcome = run_among("sld", &files, &["app/main.scm"]);
    assert!(outcome.stderr.contains("(far 2)"), "{outcome:#?}");
}

#[test]
fn load_runs_a_file_in_the_environment_given() {
    let files = [("x.scm", "(define-syntax m (syntax-rules () ((_) 1))) (define x (+ (m) 1))")];
    let forms = r#"(define x 0) (define env (environment '(scheme base)))
        (load "x.scm" env) (write (list x (eval 'x env))) (load "x.scm") x"#;
    assert_prints(run_among("load", &files, &["-e", forms]), "(0 2)2\n");
}
