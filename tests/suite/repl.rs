//! Transcripts that are piped into the REPL.

use crate::command::{Outcome, ambit, finish, scratch};

const OPEN: &str = "; A choice is open: try-again looks for another solution.";
const NO_MORE: &str = "; There are no more solutions.";

fn pipe(args: &[&str], transcript: &str) -> Outcome {
    finish(&mut ambit(args), transcript)
}

/// The lines that `transcript` prints. It must have no error.
fn answers(transcript: &str) -> Vec<String> {
    let outcome = pipe(&[], transcript);
    assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{outcome:#?}");
    outcome.stdout.lines().map(String::from).collect()
}

#[test]
fn results_are_written_and_kept() {
    let transcript = "\"a\" (define x 1)\n(values 2 #\\b) (values) (display 'c) (list $1 $3)";
    assert_eq!(answers(transcript), ["\"a\"", "2", "#\\b", "c", "(\"a\" #\\b)"]);
    assert_eq!(answers("'#0=(1 . #0#)"), ["#0=(1 . #0#)"]);
    assert_eq!(answers("#!fold-case 'A\n'B ; the end"), ["a", "b"]);
}

#[test]
fn there_are_three_ways_to_try_again() {
    let transcript = "(amb 1 2 3 4) try-again (try-again) (amb) (amb) try-again";
    assert_eq!(answers(transcript), ["1", OPEN, "2", "3", "4", NO_MORE, NO_MORE]);
    assert_eq!(
        answers("(define x (amb 1 2)) x try-again x")[1..],
        ["1", "; Found another solution.", "2"]
    );
}

#[test]
fn only_a_choice_of_its_own_makes_an_input_the_search() {
    let transcript = "(amb 1 2 3) (+ 5 5) (all-solutions (amb 'a 'b)) try-again
                      (let ((x (amb 7 8))) (require (even? x)) x) try-again";
    assert_eq!(answers(transcript), ["1", OPEN, "10", "(a b)", "2", "8", NO_MORE]);
}

#[test]
fn trying_again_undoes_the_search_but_not_the_looking_around() {
    let transcript =
        "(define a 0) (define b 0) (let ((x (amb 1 2))) (set! a (+ a x)) a) (set! b 5) try-again b";
    assert_eq!(answers(transcript), ["1", OPEN, "2", "5"]);
}

#[test]
fn the_users_own_amb_and_try_again_come_first() {
    let transcript = "(define (try-again) 'mine) (define-syntax amb (syntax-rules () ((_) 'too))) (try-again) (amb)";
    assert_eq!(answers(transcript), ["mine", "too"]);
}

#[test]
fn a_continuation_outlives_its_input() {
    assert_eq!(
        answers("(define k #f) (+ 1 (call/cc (lambda (c) (set! k c) 1))) (k 5) 'on"),
        ["2", "6", "on"]
    );
}

#[test]
fn a_form_can_read_what_follows_it() {
    let transcript = "(read) (not code)\r\n(read-line) ; next\r\nany (text\r\n(read-char)z 1";
    assert_eq!(answers(transcript), ["(not code)", "\"any (text\"", "#\\z", "1"]);
}

#[test]
fn an_error_is_reported_and_the_rest_goes_on() {
    let transcript = format!(
        "(amb 1 2)\n{}(list\n  (car 5))\n)\n(require #f)\n,nonesuch\ntry-again\n(+ 1",
        ";\n".repeat(50_000)
    );
    let Outcome { status, stdout, stderr } = pipe(&[], &transcript);
    assert_eq!((status, stdout), (Some(1), format!("1\n{OPEN}\n2\n")));
    for part in [
        "<stdin>:50003:3",
        "<stdin>:50004:1",
        "no choice is left",
        "no command ,nonesuch",
        "<stdin>:50008:",
    ] {
        assert!(stderr.contains(part), "{part} is not in {stderr}");
    }
}

#[test]
fn exit_and_quit_leave_at_once() {
    let outcomes = ["1 (exit 3) 2", "1\n,quit\n2", "1 (car 0)\n,q\n2"].map(|it| pipe(&[], it));
    assert!(outcomes.iter().all(|outcome| outcome.stdout == "1\n"));
    assert_eq!(outcomes.map(|outcome| outcome.status), [3, 0, 1].map(Some));
}

#[test]
fn each_input_has_its_own_limits() {
    let transcript = "(define (spin n) (if (= n 0) 'done (spin (- n 1)))) (spin 600) (spin -1) (spin 600) (spin 600)";
    for (flag, limit, name) in
        [("--max-steps", "1000", "step limit"), ("--timeout", "2", "time limit")]
    {
        let outcome = pipe(&[flag, limit], transcript);
        assert_eq!(outcome.stdout, "done\n".repeat(3));
        assert!(outcome.stderr.contains(name), "{outcome:#?}");
    }
    let outcome = pipe(&["--max-memory", "16M"], "(define (f) (+ 1 (f))) (f) 'on");
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.contains("memory limit")), ("on\n", true));
}

#[test]
fn files_load_by_flag_and_by_command() {
    let path = scratch("repl-load").join("my file.scm");
    std::fs::write(&path, "(define x (amb 1 2))").unwrap();
    let path = path.to_str().unwrap();
    let expected = format!("{OPEN}\n1\n");
    assert_eq!(pipe(&["--sandbox", "-i", path], "x").stdout, expected);
    assert_eq!(pipe(&[], &format!(",load {path}\nx")).stdout, expected);
    assert!(pipe(&["--sandbox"], &format!(",load {path}")).stderr.contains("sandbox"));
    let missing = pipe(&["-i", "missing.scm"], "1");
    assert_eq!((missing.status, missing.stdout.as_str()), (Some(1), "1\n"));
}

#[test]
fn all_shows_a_hundred_solutions_at_a_time() {
    assert_eq!(answers("(amb 1 2 3)\n,all")[2..], ["2", "3", NO_MORE]);
    let lines = answers(",all (an-integer-starting-from\n1)\n,all");
    assert_eq!(lines[99..102], ["100", "; Stopped after 100: ,all goes on.", "101"]);
    assert_eq!(lines.len(), 202);
}

#[test]
fn names_are_documented_and_found() {
    let docs = answers("(define (fold-up a . b) a)\n,doc make-vector\n,doc call/cc\n,doc n-solutions\n,doc fold-up").join("\n");
    for part in [
        "(make-vector len [fill])",
        "procedure in (scheme base)",
        "(call/cc receiver)",
        "(n-solutions count expression)",
        "(fold-up a b ...)",
    ] {
        assert!(docs.contains(part), "{part} is not in {docs}");
    }
    let names = |transcript| {
        Vec::from_iter(
            answers(transcript).iter().map(|it| it.split(' ').next().unwrap().to_string()),
        )
    };
    assert_eq!(
        names("(define my-permutation 1)\n,apropos PERMUTATION"),
        ["a-permutation-of", "my-permutation"]
    );
    assert!(names(",apropos lexicographic order").contains(&"a-permutation-of".into()));
    assert!(names(",help").contains(&",apropos".into()));
    assert_eq!(names(",doc try-again\n,help ,all\n,help car")[..3], ["try-again", ",all", "(car"]);
    assert!(pipe(&[], ",doc").stderr.contains(",doc NAME"));
}

#[test]
fn expansion_reaches_subforms_and_respects_scope() {
    let macros =
        "(define-syntax swap! (syntax-rules () ((_ a b) (let ((t a)) (set! a b) (set! b t)))))
                  (define-macro (twice x) `(begin ,x ,x))\n";
    let expand = |form: &str| answers(&format!("{macros},expand {form}")).join(" ");
    assert_eq!(
        expand("(lambda (t u) (swap! t u))"),
        "(lambda (t u) (let ((t.1 t)) (set! t u) (set! u t.1)))"
    );
    assert_eq!(
        expand("(f (twice (twice 1)) '(twice 2))"),
        "(f (begin (begin 1 1) (begin 1 1)) '(twice 2))"
    );
    assert_eq!(expand("(let ((twice car)) (twice 1))"), "(let ((twice car)) (twice 1))");
    assert_eq!(expand("(define twice 1)\n(twice 3)"), "(define twice 1) 3");
}

#[test]
fn time_and_backtrace_report_on_a_run() {
    let timed = answers(",time (+ 1 2)");
    assert!(timed[0] == "3" && timed[1].ends_with(" steps"), "{timed:?}");
    let outcome =
        pipe(&[], "(define (f n) (if (= n 0) (car n) (+ 1 (f (- n 1)))))\n(f 9)\n,bad\n,backtrace");
    let expected = "in (f 0), at <stdin>:1:27\n    (car n)\nin (f 1) to (f 9), at <stdin>:1:40, 9 times\n    (f (- n 1))\nat <stdin>:2:1\n    (f 9)\n";
    assert_eq!(outcome.stdout, expected);
}

#[test]
fn help_explains_one_command() {
    for topic in ["step", ",step", ",ste"] {
        let lines = answers(&format!(",help {topic}"));
        assert!(lines[0].starts_with(",step EXPR") && lines.join(" ").contains("b: back"));
    }
    let load = answers(",help load").join("\n");
    assert!(load.starts_with(",load FILE") && load.contains("(scheme load)"), "{load}");
    assert!(pipe(&[], ",help ,nonesuch").stderr.contains("no command ,nonesuch"));
}

#[test]
fn the_last_file_is_reloaded() {
    let path = scratch("repl-reload").join("count.scm");
    std::fs::write(&path, "(display 'loaded)").unwrap();
    let path = path.to_str().unwrap();
    let twice = format!("loaded\n; Loading {path}.\nloaded");
    assert_eq!(pipe(&["--sandbox", "-i", path], ",reload").stdout, twice);
    assert_eq!(pipe(&[], &format!(",load {path}\n,load missing.scm\n,reload")).stdout, twice);
    assert_eq!(pipe(&[], &format!("(load {path:?})\n,reload")).stdout, twice);
    let refused = pipe(&["--sandbox"], &format!("(load {path:?})\n,load {path}\n,reload"));
    assert!(refused.stdout.is_empty() && refused.stderr.contains("no file has been loaded"));
}

#[test]
fn reset_forgets_all_but_the_options() {
    let transcript = "(define car cdr) (define x 1) (amb 1 2)\n,reset\ntry-again (car '(7)) $1 x
                      (let loop () (loop)) (open-input-file \"f\")";
    let outcome = pipe(&["--sandbox", "--max-steps", "1000"], transcript);
    assert_eq!(
        outcome.stdout,
        format!("1\n{OPEN}\n; Every definition is forgotten.\n{NO_MORE}\n7\n7\n")
    );
    for part in ["`x` is not defined", "step limit", "sandbox"] {
        assert!(outcome.stderr.contains(part), "{part} is not in {outcome:#?}");
    }
}

#[test]
fn fold_case_holds_on_a_pipe_and_after_a_reset() {
    let file = scratch("repl-fold-case").join("loud.scm");
    std::fs::write(&file, "(LIST 'B)").unwrap();
    let outcome = pipe(&["--fold-case"], &format!("(LIST 'A)\n,reset\n,load {}", file.display()));
    assert_eq!(outcome.stdout, "(a)\n; Every definition is forgotten.\n(b)\n");
}

#[test]
fn reset_forgets_a_port_that_was_made_current() {
    let transcript = "(current-output-port (open-output-string))\n,reset\n(display 'seen)";
    assert_eq!(answers(transcript), ["; Every definition is forgotten.", "seen"]);
}

#[test]
fn an_error_about_an_unknown_is_one_call_in_the_backtrace() {
    let transcript =
        "(define out #f) (one-solution (permanent-set! out (an-unknown 1 3))) (+ out 1)";
    let report = pipe(&[], transcript).stderr;
    assert!(report.contains("has closed") && !report.contains("2 times"), "{report}");
}

#[test]
fn the_sandbox_lets_no_tree_into_a_file() {
    let folder = scratch("repl-sandboxed-tree");
    let outcome = finish(ambit(&["--sandbox"]).current_dir(&folder), ",tree out.json (amb 1 2)");
    assert!(outcome.stderr.contains("does not allow writing out.json"), "{outcome:#?}");
    assert!(!folder.join("out.json").exists());
}

#[test]
#[cfg(unix)]
fn edit_runs_the_editor_and_then_loads() {
    let path = scratch("repl-edit").join("it's $new.scm");
    let edit = |editor: &str, args: &[&str]| {
        let transcript = format!(",edit {}\nx\n,edit\nx", path.display());
        finish(ambit(args).env("EDITOR", editor).env_remove("VISUAL"), &transcript)
    };
    let loading = format!("; Loading {}.", path.display());
    let outcome = edit("echo '(define x 5)' >", &[]);
    assert_eq!(outcome.stdout, format!("{loading}\n5\n").repeat(2));
    for (editor, args, words) in [
        ("false", &[][..], "ended with exit status: 1"),
        ("", &[], "no editor is set"),
        ("true", &["--sandbox"], "the sandbox does not allow running an editor"),
    ] {
        let outcome = edit(editor, args);
        assert!(outcome.stdout.is_empty() && outcome.stderr.contains(words), "{outcome:#?}");
    }
}

#[test]
fn a_search_that_was_cut_short_is_not_called_finished() {
    let endless = "(let ((n (an-integer-starting-from 1))) (require (< n 2)) n) try-again";
    for (transcript, last) in [
        (endless, "; The search was stopped at a limit, and cannot go on."),
        ("(car (amb '(1) 2 '(3))) try-again", "; The search ended in an error, and cannot go on."),
        ("(amb 1 2) (require (= 0 (an-integer-starting-from 1)))", "This is the one before.\n2"),
    ] {
        let outcome = pipe(&["--max-steps", "1000"], &format!("{transcript} try-again"));
        assert!(outcome.stdout.trim_end().ends_with(last), "{outcome:#?}");
    }
}

#[test]
fn definitions_and_tests_in_a_row_are_one_search() {
    let block = "(define n 0) (define a (amb 1 2 3)) (define (twice x) (* 2 x))
                 (define b (begin (set! n (+ n 1)) (amb 1 2 3))) (require (= (+ a b) 5))\n";
    let after = |rest: &str| {
        let lines = pipe(&[], &format!("{block}{rest}")).stdout;
        lines.lines().filter(|line| *line != OPEN).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        after("(list a b n) try-again (list a b n) try-again"),
        format!("(2 3 1) ; Found another solution. (3 2 1) {NO_MORE}")
    );
    // A slip loses nothing, and any other input ends the block.
    assert_eq!(after("(require (car 0)) (require (> a 2)) (list a b)"), "(3 2)");
    assert_eq!(after("a (require (> a 2)) a try-again a"), "2 2 ; Found another solution. 3");
    assert_eq!(after("(require #f) try-again"), NO_MORE);
}
