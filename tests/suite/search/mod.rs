//! Search: random programs against a reference, its use of memory, and its rules in a script.

mod program;
mod reference;

use crate::command::{ambit, finish, output_of, run};
use crate::random::Random;
use program::{PRELUDE, Program};

#[test]
fn random_programs_agree_with_the_reference() {
    let mut random = Random::new(4);
    let cases: Vec<_> = std::iter::repeat_with(|| Program::random(&mut random))
        .filter_map(|program| Some((program.text(), reference::output(&program)?)))
        .take(1000)
        .collect();
    let output = output_of(&cases.iter().fold(PRELUDE.to_string(), |all, (text, _)| all + text));
    assert_eq!(output.lines().count(), cases.len());
    let wrong = cases.iter().zip(output.lines()).filter(|((_, expected), line)| expected != line);
    if let Some(((text, expected), line)) = wrong.min_by_key(|((text, _), _)| text.len()) {
        panic!("{text}printed {line}\n    not {expected}");
    }
}

/// Each of these would pass the cap if it kept as little as a pair for each round.
#[test]
fn long_searches_need_little_memory() {
    let searches = [
        "(count-solutions (an-integer-between 1 n))",
        "(let ((x 0)) (amb 1 2) (do () ((= x n) x) (set! x (+ x 1))))",
        "(define x 0) (define open (amb 1 2)) (do () ((= x n) x) (set! x (+ x 1)))",
        "(let ((x 0)) (one-solution (do () ((= x n) x) (set! x (+ x 1)))))",
        "(amb 1 2) (let up ((i 0)) (set! i (+ i 1)) (if (= i n) i (up i)))",
        "(let ((x 0)) (one-solution (let up () (set! x (+ x 1)) (if (= x n) x (amb (fail) (up))))))",
        "(count-solutions (let from ((i 1)) (if (= i n) i (amb i (from (+ i 1))))))",
        "(do ((i 0 (+ i (one-solution (amb 1 2))))) ((= i n) i))",
        "(do ((s (solution-stream (an-integer-starting-from 0)) (stream-cdr s))) ((= (car s) n) n))",
        "(stream-ref (solution-stream (an-integer-starting-from 0)) n)",
        "(parameterize ((search-order 'breadth-first)) (count-solutions (an-integer-between 1 n)))",
    ];
    for search in searches {
        let mut command = ambit(&["--max-memory", "8M", "-e"]);
        command.arg(format!("(define n 600000) {search}")).env_remove("AMBIT_GC_STRESS");
        let outcome = finish(&mut command, "");
        assert_eq!(outcome.stdout, "600000\n", "{search}\n{}", outcome.stderr);
    }
}

#[test]
fn distinct_takes_steps_in_proportion_to_the_list() {
    let forms = "(distinct? (append (iota 50000) (map list (iota 5000))))";
    assert_eq!(run(&["--max-steps", "1000000", "-e", forms]).stdout, "#t\n");
}

#[test]
fn a_seed_repeats_a_run() {
    let order =
        |seed| run(&["--seed", seed, "-e", "(all-solutions (ramb 1 2 3 4 5 6 7 8 9))"]).stdout;
    assert_eq!(order("1"), order("1"));
    assert_ne!(order("1"), order("2"));
}

#[test]
fn the_order_option_applies_to_collectors_alone() {
    let forms = "(list (amb (amb 1 2) 3) (all-solutions (amb (amb 1 2) 3)))";
    assert_eq!(run(&["--order", "breadth-first", "-e", forms]).stdout, "(1 (3 1 2))\n");
}

#[test]
fn an_uncaught_failure_says_where_and_after_how_many_tries() {
    let outcome = run(&["-e", "(define x (amb 1 2 3))\n(display x)\n  (require (> x 3))"]);
    assert_eq!((outcome.status, outcome.stdout.trim_end()), (Some(1), "123"));
    assert!(outcome.stderr.contains("3 tries") && outcome.stderr.contains(":3:3"), "{outcome:#?}");
    assert!(!outcome.stderr.contains("its own"));
}

#[test]
fn a_home_made_amb_with_the_built_in_require_is_named_as_the_cause() {
    for amb in ["(define (amb . all) (car all))", "(define-macro (amb . all) (car all))"] {
        let outcome = run(&["-e", &format!("{amb} (require (amb #f #t))")]);
        assert!(outcome.stderr.contains("its own `amb`"), "{outcome:#?}");
    }
}
