//! `--trace`, `--stats`, and the REPL's commands that watch a run.

use crate::command::{Outcome, ambit, finish, run};

fn script(flags: &[&str], text: &str) -> Outcome {
    finish(ambit(flags).arg("-"), text)
}

/// What the REPL writes to stdout, with nothing on stderr.
fn transcript(input: &str) -> String {
    let outcome = finish(&mut ambit(&[]), input);
    assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{outcome:#?}");
    outcome.stdout
}

fn without_time(report: &str) -> String {
    let lines = report.lines().map(|line| line.split(", in ").next().unwrap().to_string() + "\n");
    lines.collect()
}

const SEARCH: &str = "(define n 0)
(write (all-solutions (let* ((a (amb 1 2))
                             (b (an-element-of '(x y))))
                        (set! n a)
                        (require (= a 2))
                        (require (eq? b 'x))
                        (list a b))))";

#[test]
fn a_trace_has_a_line_for_each_event_of_a_search() {
    let outcome = script(&["--trace"], SEARCH);
    assert_eq!(outcome.stdout, "((2 x))");
    assert_eq!(
        outcome.stderr,
        "choice (amb 1 2) → 1  ; <stdin>:2
  choice (an-element-of '(x y)) → x  ; <stdin>:3
    failure (require (= a 2))  ; <stdin>:5
    undo set! n: 1 → 0  ; <stdin>:4
  choice (an-element-of '(x y)) → y  ; <stdin>:3
    failure (require (= a 2))  ; <stdin>:5
    undo set! n: 1 → 0  ; <stdin>:4
choice (amb 1 2) → 2  ; <stdin>:2
  choice (an-element-of '(x y)) → x  ; <stdin>:3
    solution (2 x)  ; <stdin>:2
    undo set! n: 2 → 0  ; <stdin>:4
  choice (an-element-of '(x y)) → y  ; <stdin>:3
    failure (require (eq? b 'x))  ; <stdin>:6
    undo set! n: 2 → 0  ; <stdin>:4
"
    );
}

#[test]
fn a_trace_names_captures_and_ends_with_its_command() {
    let input = ",trace (+ 1 (call/cc (lambda (k) (* 2 (k 5)))))\n(call/cc (lambda (k) (k 1)))";
    let outcome = finish(&mut ambit(&[]), input);
    assert_eq!(outcome.stdout, "6\n1\n");
    assert_eq!(
        outcome.stderr,
        "capture k1 by (call/cc (lambda (k) (* 2 (k 5))))  ; <repl>:1
  jump to k1 with 5 from (k 5)  ; <repl>:1\n"
    );
}

#[test]
fn a_trace_hides_how_the_library_captures_and_chooses() {
    let trace = script(&["--trace"], "(all-solutions (guard (e (#t (fail))) (raise 1)))").stderr;
    assert_eq!(trace, "failure (fail)  ; <stdin>:1\n");
    let trace = script(&["--trace"], "(one-solution (a-permutation-of '(a b)))").stderr;
    assert!(trace.starts_with("choice (a-permutation-of '(a b)) → a  ;"), "{trace}");
}

#[test]
fn a_watched_loop_through_captures_keeps_few_frames() {
    let program = "(let loop ((n 0)) (call/cc (lambda (k) (if (< n 60000) (loop (+ n 1)) n))))";
    let mut command = ambit(&["--stats", "--max-memory", "8M", "-e", program]);
    assert_eq!(finish(command.env_remove("AMBIT_GC_STRESS"), "").stdout, "60000\n");
}

#[test]
fn a_deep_trace_keeps_its_lines_short() {
    let outcome = run(&["--trace", "-e", "(do ((i 0 (+ i 1))) ((= i 200)) (amb 1 2))"]);
    assert!(outcome.stderr.contains("[199] choice"));
    assert!(outcome.stderr.lines().all(|line| line.len() < 120));
}

#[test]
fn a_watched_continuation_prints_as_any_other() {
    let outcome = run(&[
        "--stats",
        "-e",
        "(+ 1 (call/cc (lambda (a) (- (call/cc (lambda (k) (write k) 1))))))",
    ]);
    assert_eq!(outcome.stdout, "#<continuation (+ 1 (- □))>0\n");
    assert_eq!(without_time(&outcome.stderr), "2 captures, 0 jumps\n");
}

#[test]
fn statistics_mark_each_test_with_the_branches_that_it_cut() {
    let program = "(define (pick)
  (let ((a (an-integer-between 1 2000)))
    (require (even? a))
    (require (> a 0))
    (require (> a 1990)) (require (< a 1995))
    a))
(write (count-solutions (pick)))";
    let report = "2,000 tries, 1,998 failures, 2 solutions, 1 choice

reached  passed    cut share  line │ <stdin>
  2,000   1,000  1,000   50%     3 │     (require (even? a))
  1,000   1,000      0    0%     4 │     (require (> a 0))
  1,000       5    995   50%     5 │ (require (> a 1990))
      5       2      3    0%     5 │ (require (< a 1995))
";
    for own_require in ["", "(define (require p) (if (not p) (amb))) "] {
        let outcome = script(&["--stats"], &format!("{own_require}{program}"));
        assert_eq!((&*outcome.stdout, &*without_time(&outcome.stderr)), ("2", report));
    }
}

#[test]
fn statistics_come_with_a_trace_and_with_an_error() {
    let outcome = run(&["--stats", "--trace", "-e", "(require (> (amb 1 2) 2))"]);
    assert_eq!(outcome.status, Some(1));
    for part in ["→ 2", "2 tries, 2 failures, 0 solutions, 1 choice", "no choice is left"] {
        assert!(outcome.stderr.contains(part), "{outcome:#?}");
    }
    let output = transcript(",stats (one-solution (amb (amb) 7))");
    assert!(output.starts_with("7\n2 tries, 1 failure, 1 solution, 1 choice, in "), "{output}");
}

#[test]
fn the_open_choices_are_listed_newest_first() {
    let output =
        transcript(",choices\n(list (an-integer-starting-from 1) (amb 'a (+ 1 2) 'z))\n,choices");
    let listing = "1. (amb 'a (+ 1 2) 'z)  ; <stdin>:2
   untried:      (+ 1 2) z
   continuation: (list 1 □)
2. (an-integer-starting-from 1)  ; <stdin>:2
   untried:      2 3 4 5 6 7 8 9 10 11 12 13 …
   continuation: (list □ (amb 'a (+ 1 2) 'z))
";
    assert!(output.starts_with("; No choice is open.\n") && output.ends_with(listing), "{output}");
}

/// The first line of each stop, and the REPL's own lines.
fn stops(input: &str) -> Vec<String> {
    let output = transcript(input);
    output.lines().filter(|line| !line.starts_with([' ', ';'])).map(String::from).collect()
}

const STEP: &str = ",step (let ((a (amb 1 2 3))) (require (> a 1)) a)\n";

#[test]
fn a_stop_shows_the_source_the_continuation_and_the_choices() {
    assert_eq!(
        transcript(&format!("{STEP}n\nq\n")),
        "step 1: choice (amb 1 2 3) → 1
  <repl>:1 │ (let ((a (amb 1 2 3))) (require (> a 1)) a)
           │          ^^^^^^^^^^^
  continuation: (let ((a □)) (require (> a 1)) a)
  open choices:
  1. (amb 1 2 3), untried: 2 3  ; <repl>:1
step 2: failure (require (> a 1))
  <repl>:1 │ (let ((a (amb 1 2 3))) (require (> a 1)) a)
           │                        ^^^^^^^^^^^^^^^^^
  next continuation: (let ((a □)) (require (> a 1)) a)
  open choices:
  1. (amb 1 2 3), untried: 2 3  ; <repl>:1
; Stopped.
"
    );
}

#[test]
fn keys_go_to_the_next_event_the_next_solution_or_the_end() {
    let first = "step 1: choice (amb 1 2 3) → 1";
    assert_eq!(
        stops(&format!("{STEP}n\n\ne\n")),
        [first, "step 2: failure (require (> a 1))", "step 3: choice (amb 1 2 3) → 2", "2"]
    );
    assert_eq!(
        stops(&format!("{STEP}s\ns\ne\n")),
        [first, "step 4: solution 2", "2", "step 6: solution 3", "3"]
    );
    assert_eq!(stops(&format!("{STEP}q\n(+ 4 5)")), [first, "9"]);
    assert_eq!(stops(&format!("{STEP}square\n")), [first, "2", "#<procedure square>"]);
    assert_eq!(stops(STEP), [first, "2"]);
}

#[test]
fn a_breadth_first_search_shows_the_choices_in_its_queue() {
    let search = "(parameterize ((search-order 'breadth-first)) (all-solutions (amb 1 2 3)))";
    assert!(transcript(&format!(",step {search}")).contains("untried: 2 3  ;"));
}
