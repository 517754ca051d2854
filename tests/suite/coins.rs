//! `(ambit coins)`: its methods against each other, and its limits.

use ambit::{Engine, ErrorKind};
use std::time::Duration;

/// Checks that `property` holds of `cases` seeded lists of coins. It sees `coins` and `amount`.
fn holds(cases: u32, amount: &str, coins: &str, property: &str) {
    let script = format!(
        "(random-source-pseudo-randomize! default-random-source 1 2)
         (define (between low high) (+ low (random-integer (- high low -1))))
         (define (some fewest most largest)
           (list-tabulate (between fewest most) (lambda (_) (between 1 largest))))
         (define (plain amount coins)
           (cond ((= amount 0) 1)
                 ((or (< amount 0) (null? coins)) 0)
                 (else (+ (plain (- amount (car coins)) coins) (plain amount (cdr coins))))))
         (define (folded amount coins) (vector-ref (change-table amount coins) amount))
         (filter-map (lambda (_)
                       (let ((amount {amount}) (coins {coins}))
                         (and (not {property}) (map number->string (cons amount coins)))))
                     (iota {cases}))"
    );
    let failures: Vec<Vec<String>> = Engine::new().eval(&script).unwrap();
    assert!(failures.is_empty(), "these amounts and coins fail: {failures:?}");
}

#[test]
fn every_method_agrees_with_the_plain_recursion() {
    let property = "(= (plain amount coins) (count-change amount coins) (folded amount coins)
                       (stream-ref (change-stream coins) amount))";
    holds(150, "(between 0 40)", "(some 0 4 12)", property);
}

#[test]
fn the_methods_for_huge_amounts_agree_with_the_fold() {
    let agrees = "(= (count-change amount coins) (folded amount coins))";
    // Halving; the polynomial; wide counts; two coins; and each use of the largest coin.
    holds(60, "(between 0 5000)", "(some 3 8 60)", agrees);
    holds(60, "(between 0 5000)", "(some 1 6 6)", agrees);
    holds(10, "(between 0 3000)", "(some 20 40 8)", agrees);
    holds(60, "(between 0 5000)", "(some 2 2 90)", agrees);
    holds(20, "(between 5000 9000)", "(cons (between 2000 5000) (some 2 3 9))", agrees);
}

#[test]
fn huge_amounts_obey_the_step_of_the_fold() {
    let step = "(= (count-change amount coins)
                   (+ (count-change amount (cdr coins)) (count-change (- amount (car coins)) coins)))";
    holds(30, "(between 0 (expt 10 15))", "(some 1 8 100)", step);
    holds(30, "(between 0 (expt 10 200))", "(some 1 6 100)", step);
}

#[test]
fn a_table_too_large_for_the_cap_is_refused_before_any_work() {
    for limit in ["10000000", "(expt 10 15)", "(expt 10 100)"] {
        let mut engine = Engine::builder().memory_limit(50 << 20).build();
        engine.eval::<()>("(change-table 1 '())").unwrap();
        // The first work would notice this, and end in another kind of error.
        let interrupter = engine.interrupter();
        engine.register_fn("stop-soon", move || interrupter.interrupt());
        let script = format!("(let ((limit {limit})) (stop-soon) (change-table limit '(1 2 3)))");
        assert_eq!(engine.eval::<()>(&script).unwrap_err().kind(), ErrorKind::MemoryLimit);
    }
}

#[test]
fn long_counts_can_be_stopped() {
    for script in [
        "(count-change 100000 (iota 100000 1))",
        "(count-change (expt 10 100) (iota 100 1))",
        "(count-change (expt 10 20) '(3 7 1000000000039))",
        "(change-table 100000 (iota 100000 1))",
    ] {
        let mut engine = Engine::builder().timeout(Duration::from_millis(50)).build();
        assert_eq!(engine.eval::<()>(script).unwrap_err().kind(), ErrorKind::Timeout, "{script}");
    }
}
