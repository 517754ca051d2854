//! The table of tests, the error of a search that finds nothing, and `--why`.

use crate::command::{Outcome, ambit, finish, scratch};
use crate::random::Random;
use ambit::watch::{EventKind, Statistics, Test, Watch};
use ambit::{Engine, ErrorKind};
use std::ops::ControlFlow;

const SEATS: &str = "(define (seats)
  (let* ((ann (an-integer-between 1 4))
         (bob (an-integer-between 1 4)))
    (require (< bob ann))
    (require (= (+ ann bob) 9))
    (require (odd? ann))
    (list ann bob)))";

const HOUSES: &str = "(define (same a b) (require (= a b)))
(define (beside a b) (require (memv (- a b) (list 1 -1))))
(define (street)
  (amb-let (((brit swede dane) (distinct-from '(1 2 3)))
            ((red green blue) (distinct-from '(1 2 3))))
    (beside dane green)
    (same brit red)
    (same dane 1)
    (same swede red)
    (beside green blue)))";

fn script(flags: &[&str], text: &str) -> Outcome {
    finish(ambit(flags).arg("-"), text)
}

fn statistics(engine: &mut Engine, code: &str) -> Statistics {
    engine.watch(Watch::new().statistics());
    let outcome = engine.eval::<()>(code);
    engine.end_watch(outcome.as_ref().err()).statistics.unwrap()
}

fn rows(statistics: &Statistics) -> Vec<String> {
    let row = |it: &Test| format!("{it} {} {}", it.reached.unwrap_or(0), it.passed);
    statistics.tests.iter().map(row).collect()
}

fn clash(definitions: &str, search: &str) -> Vec<String> {
    let mut engine = Engine::new();
    engine.eval::<()>(definitions).unwrap();
    engine.why(search).unwrap().unwrap().clash.iter().map(Test::to_string).collect()
}

#[test]
fn each_test_is_counted_even_in_code_that_ran_before_the_watch() {
    let mut engine = Engine::new();
    engine.eval::<()>(&format!("{SEATS} (all-solutions (seats))")).unwrap();
    let counted = statistics(&mut engine, "(seats)");
    assert_eq!(
        rows(&counted),
        [
            "(require (< bob ann)) 16 6",
            "(require (= (+ ann bob) 9)) 6 0",
            "(require (odd? ann)) 0 0"
        ]
    );
    assert!(counted.to_string().ends_with("never reached:\n  (require (odd? ann))  ; <eval>:6"));
    let furthest = counted.furthest.unwrap();
    assert_eq!(
        (furthest.quote.location().line, &*furthest.to_string()),
        (5, "(= (+ ann bob) 9) with 3 and 9")
    );
}

#[test]
fn a_search_that_began_unwatched_is_counted_from_where_it_goes_on() {
    let input =
        "(let ((n (an-integer-between 1 9))) (require (even? n)) n)\n,stats try-again\ntry-again";
    let stdout = finish(&mut ambit(&[]), input).stdout;
    assert!(stdout.contains("      2       1    1  100%") && stdout.ends_with("6\n"), "{stdout}");
}

#[test]
fn a_helper_is_counted_at_each_place_that_calls_it() {
    for helper in [
        "(define (same a b) (require (= a b)))",
        "(define (same a b) (require (equal? (map - (list a)) (map - (list b)))))",
        "(define (same a b) (let ((gap (- a b))) (unless (zero? gap) (fail))))",
        "(define (require p) (or p (amb))) (define (same a b) (require (= a b)))",
        "(define-syntax same (syntax-rules () ((_ a b) (require (= a b)))))",
    ] {
        for search in [
            format!(
                "{helper} (define (f) (let ((x (amb 1 2 3))) (same (odd x) 1) (same x 3))) (f)"
            ),
            format!("(let ((x (amb 1 2 3))) {helper} (same (odd x) 1) (same x 3))"),
        ] {
            let counted =
                statistics(&mut Engine::new(), &format!("(define (odd n) (modulo n 2)) {search}"));
            assert_eq!(rows(&counted), ["(same (odd x) 1) 3 2", "(same x 3) 2 1"], "{search}");
        }
    }
}

#[test]
fn a_helper_with_several_tests_is_named_only_if_it_has_several_callers() {
    let search = |calls| {
        let helper = "(define (inside n low high) (require (> n low)) (require (< n high)))";
        rows(&statistics(&mut Engine::new(), &format!("{helper} (let ((x (amb 1 2))) {calls} x)")))
    };
    assert_eq!(search("(inside x 1 3)"), ["(require (> n low)) 2 1", "(require (< n high)) 1 1"]);
    assert_eq!(
        search("(inside x 1 3) (inside x 0 9)")[2],
        "(inside x 0 9), in its (require (> n low)) 1 1"
    );
}

#[test]
fn a_top_level_test_that_never_began_is_listed() {
    let code = "(define x (amb 1 2)) (require (> x 2)) (require (odd? x))";
    assert_eq!(rows(&statistics(&mut Engine::new(), code))[1], "(require (odd? x)) 0 0");
}

#[test]
fn the_error_shows_where_the_furthest_branch_died() {
    let outcome = script(&[], &format!("{SEATS} (display 'once) (seats)"));
    assert_eq!((&*outcome.stdout, outcome.status), ("once", Some(1)));
    for part in ["<stdin>:5:5", "(= (+ ann bob) 9) with 3 and 9", "--why"] {
        assert!(outcome.stderr.contains(part), "{outcome:#?}");
    }
    // The furthest of these is neither the first nor the last.
    let deep = "(define (ok? n depth) (< depth (list-ref '(1 3 2) n)))
        (let ((n (amb 0 1 2))) (do ((depth 0 (+ depth 1))) (#f) (require (ok? n depth))))";
    assert!(script(&[], deep).stderr.contains("(ok? n depth) with 1 and 3"));
}

#[test]
fn why_quotes_the_lines_that_clash_and_no_other() {
    for (search, status) in [
        ("(street)", 1),
        ("(display (all-solutions (street)))", 0),
        ("(one-solution (street) 0) (exit 7)", 7),
    ] {
        let outcome = script(&["--why"], &format!("{HOUSES} {search}"));
        let quoted: Vec<_> = outcome.stderr.lines().filter(|line| line.contains('│')).collect();
        assert_eq!(quoted, ["  <stdin>:7 │ (same brit red)", "  <stdin>:9 │ (same swede red)"]);
        assert_eq!(outcome.status, Some(status));
    }
    assert!(script(&["--why"], "(amb 1 2)").stderr.starts_with("No search"));
}

#[test]
fn why_takes_the_last_search_that_found_nothing_and_leaves_the_others_alone() {
    let searches = "(all-solutions (seats))
        (define low (length (all-solutions (let ((n (amb 1 2 3))) (require (> n 1)) n))))
        (all-solutions (let ((n (amb 1 2 3))) (require (> n low)) (require (< n 3))))
        (all-solutions (amb 1 2))";
    assert_eq!(clash(SEATS, searches), ["(require (> n low))", "(require (< n 3))"]);
}

#[test]
fn reruns_are_silent_write_no_file_and_read_the_same_input() {
    let folder = scratch("why-reruns");
    let program = r#"(define goal (read))
        (define runs (if (file-exists? "runs") (call-with-input-file "runs" read) 0))
        (when (file-exists? "runs") (delete-file "runs"))
        (call-with-output-file "runs" (lambda (port) (write (+ runs 1) port)))
        (display "out") (display "err" (current-error-port))
        (let ((n (ramb 1 2 3))) (require (odd? n)) (require (= n goal)))"#;
    std::fs::write(folder.join("p.scm"), program).unwrap();
    let outcome = finish(ambit(&["--why", "p.scm"]).current_dir(&folder), "2");
    assert!(
        outcome.stdout == "out"
            && outcome.stderr.split("The search").next().unwrap().trim() == "err",
        "{outcome:#?}"
    );
    assert!(outcome.stderr.contains("these 2 tests"), "{outcome:#?}");
    assert_eq!(std::fs::read_to_string(folder.join("runs")).unwrap(), "1");
}

#[test]
fn a_rerun_that_raises_or_never_ends_is_undecided() {
    for guard in [
        "(require (pair? items)) (car items)",
        "(require (pair? items)) (let wait () (if (null? items) (wait) (car items)))",
    ] {
        let pick = format!(
            "(define (pick items) (let ((first (begin {guard}))) (amb first (pick (cdr items)))))"
        );
        let outcome = script(&["--why"], &format!("{pick}\n(require (> (pick '(1 2)) 5))"));
        assert!(outcome.stderr.contains("<stdin>:2 │ (require (> (pick"), "{outcome:#?}");
        assert!(
            outcome.stderr.contains("1 test is undecided") && !outcome.stderr.contains("pair?"),
            "{outcome:#?}"
        );
    }
}

#[test]
fn the_repl_keeps_its_variables_through_the_reruns() {
    let input = format!(
        "{HOUSES} (define runs 0)\n,why (begin (set! runs (+ runs 1)) (display 'hi) (street))\nruns"
    );
    let stdout = finish(&mut ambit(&[]), &input).stdout;
    assert!(stdout.starts_with("hi\nThe search") && stdout.ends_with("\n1\n"), "{stdout}");
    assert!(stdout.contains("(same swede red)") && !stdout.contains("dane"), "{stdout}");
}

#[test]
fn the_clash_is_as_small_as_any() {
    let mut random = Random::new(14);
    for _ in 0..12 {
        // Each test allows a set of the numbers from 0 to 5.
        let sets: Vec<usize> = (0..6).map(|_| random.below(64) | random.below(64)).collect();
        let allowed =
            |on: usize| (0..6).filter(|it| on >> it & 1 == 1).fold(63, |all, it| all & sets[it]);
        let tests =
            sets.iter().map(|set| format!("(require (odd? (quotient {set} (expt 2 n))))\n"));
        let code = format!("(let ((n (an-integer-between 0 5)))\n{})", tests.collect::<String>());
        let why = Engine::new().why(&code).unwrap();
        let named = why.map(|why| {
            why.clash.iter().map(|it| 1 << (it.quote.location().line - 2)).sum::<usize>()
        });
        let smallest = (0..64_usize).filter(|&on| allowed(on) == 0).map(usize::count_ones).min();
        assert_eq!(
            named.map(|on| (allowed(on), on.count_ones())),
            smallest.map(|size| (0, size)),
            "{code}"
        );
    }
}

#[test]
fn a_rerun_reads_the_program_as_the_first_run_did() {
    let program = "(LET ((X (AMB 1 2))) (REQUIRE (> X 2)))";
    let report = finish(&mut ambit(&["--fold-case", "--why", "-e", program]), "").stderr;
    assert!(report.contains("since this test cannot hold"), "{report}");
}

#[test]
fn a_host_hears_events_and_can_stop_the_run() {
    let (sender, heard) = std::sync::mpsc::channel();
    let mut engine = Engine::new();
    engine.watch(Watch::new().events(move |event| {
        sender.send((event.kind, event.value.clone())).unwrap();
        if event.kind == EventKind::Failure {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }));
    let error = engine.eval::<()>("(require (even? (an-integer-starting-from 1)))").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
    assert!(engine.end_watch(Some(&error)).tree.is_none());
    assert_eq!(
        Vec::from_iter(heard),
        [(EventKind::Choice, Some("1".into())), (EventKind::Failure, None)]
    );
    assert_eq!(engine.eval::<i64>("(amb (amb) 2)").unwrap(), 2);
}
