//! Search: random programs against a reference, its use of memory, and its rules in a script.

mod program;
mod reference;
mod unknowns;

use crate::command::{ambit, finish, run};
use crate::random::Random;
use program::{PRELUDE, Program};

/// Checks `count` random programs that end, and returns some that did not seem to.
fn check_random_programs(random: &mut Random, count: usize) -> Vec<String> {
    let (mut cases, mut endless) = (Vec::new(), Vec::new());
    while cases.len() < count {
        let program = Program::random(random);
        match reference::output(&program) {
            Some(expected) => cases.push((program.text(), expected)),
            None => endless.push(program.text()),
        }
    }
    let script = cases.iter().fold(PRELUDE.to_string(), |all, (text, _)| all + text);
    let outcome = finish(&mut ambit(&["--max-steps", "200000000", "-"]), &script);
    let lines = outcome.stdout.lines().chain([outcome.stderr.as_str()]);
    let wrong = cases.iter().zip(lines).filter(|((_, expected), line)| expected != line);
    if let Some(((text, expected), line)) = wrong.min_by_key(|((text, _), _)| text.len()) {
        panic!("{text}printed {line:.300}\n    not {expected}");
    }
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (Some(0), count));
    endless
}

/// `AMBIT_THOUSANDS=1000` makes it a million programs.
#[test]
fn random_programs_agree_with_the_reference() {
    let thousands = std::env::var("AMBIT_THOUSANDS").map_or(2, |it| it.parse().unwrap());
    for seed in 0..thousands {
        // One that may never end must at least stop at the limit, and leave the REPL sound.
        let endless = check_random_programs(&mut Random::new(seed), 1000).concat();
        let input = format!("{PRELUDE}{endless}(display 'sound)");
        let outcome = finish(&mut ambit(&["--max-steps", "20000"]), &input);
        assert!(outcome.stdout.trim_end().ends_with("sound"), "{seed}: {outcome:#?}");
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
        "(do ((i 0 (+ i 1)) (kept values (kept (reset (shift k k))))) ((= i n) i))",
        "(define p (make-parameter 0))
         (do ((i 0 (+ i 1)) (kept values (kept (reset (parameterize ((p i)) (shift k k)))))) ((= i n) i))",
        "(reset (do ((i 0 (+ i 1))) ((= i n) i) (shift k (k #f))))",
        "(define (fresh) (make-generator (lambda (yield) (yield 1) (yield 2))))
         (let loop ((i 0) (old (fresh))) (if (= i n) i (let ((new (fresh))) (new) (old) (loop (+ i 1) new))))",
        "(define t (make-hash-table))
         (do ((i 0 (+ i 1))) ((= i n) i) (solution-stream (undoable (hash-table-set! t i 1))))",
        "(define t (make-hash-table))
         (count-solutions (undoable (hash-table-set! t (an-integer-between 1 n) 0)))",
    ];
    for search in searches {
        let mut command = ambit(&["--max-memory", "8M", "-e"]);
        command.arg(format!("(define n 600000) {search}")).env_remove("AMBIT_GC_STRESS");
        let outcome = finish(&mut command, "");
        assert_eq!(outcome.stdout, "600000\n", "{search}\n{}", outcome.stderr);
    }
}

/// Each would take the square of `n` in steps if it paid for its history.
#[test]
fn long_histories_take_steps_in_proportion() {
    let programs = [
        "(define (walk i) (set! x i) (amb x (walk (+ i 1)))) (stream-ref (solution-stream (walk 0)) n)",
        "(define (walk i) (set! x i) (if (< i n) (amb (walk (+ i 1)) x) x))
         (- n (stream-ref (solution-stream (walk 0)) n))",
        "(define (walk i) (set! x i) (if (< i n) (amb (fail) (walk (+ i 1))) x))
         (parameterize ((search-order 'breadth-first)) (cadr (all-solutions (walk (amb 0 1)))))",
        "(define (nest i) (if (= i n) 0 (+ (raise-continuable 1) (reset (nest (+ i 1))))))
         (with-exception-handler values (lambda () (nest 0)))",
        "(one-solution (amb (let nest ((i 0)) (if (= i n) (fail) (dynamic-wind list (lambda () (nest (+ i 1))) list))) n))",
    ];
    for program in programs {
        let forms = format!("(define n 5000) (define x 0) {program}");
        let outcome = run(&["--max-steps", "2000000", "-e", &forms]);
        assert_eq!(outcome.stdout, "5000\n", "{program}\n{}", outcome.stderr);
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
    let forms = "(all-solutions (let ((cost (amb 3 1 2))) (spend cost) cost))";
    assert_eq!(run(&["--order", "cheapest-first", "-e", forms]).stdout, "(1 2 3)\n");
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
