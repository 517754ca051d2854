//! Several scripts share one thread, each for a budget of steps at a time.

use ambit::{Engine, ErrorKind};
use std::collections::VecDeque;

const FIB: &str = "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))";

fn main() -> ambit::Result<()> {
    let mut tasks = VecDeque::new();
    for n in [30, 10, 25] {
        let mut engine = Engine::builder().step_limit(10_000).build();
        let outcome = engine.eval::<u64>(&format!("{FIB} (fib {n})"));
        tasks.push_back((n, engine, outcome));
    }
    while let Some((n, mut engine, outcome)) = tasks.pop_front() {
        match outcome {
            Err(error) if error.kind() == ErrorKind::StepLimit => {
                let outcome = engine.resume();
                tasks.push_back((n, engine, outcome));
            }
            finished => println!("(fib {n}) is {}", finished?),
        }
    }
    Ok(())
}
