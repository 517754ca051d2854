//! The host's functions and objects.

use super::error_of;
use ambit::{Alternatives, BigInt, Engine, Error, ErrorKind, Handle, Object, Rest, Result, Value};
use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[test]
fn closures_are_typed_and_keep_state() -> Result<()> {
    let (mut engine, mut calls) = (Engine::new(), 0);
    engine.register_fn("(hypot x y)", |a: f64, b: f64| a.hypot(b));
    engine.register_fn("count!", move || {
        calls += 1;
        calls
    });
    engine.register_fn("scale", |by: i64, Rest(all): Rest<i64>| by * all.iter().sum::<i64>());
    assert_eq!(engine.eval::<Vec<f64>>("(map hypot '(3 5) '(4 12))")?, [5.0, 13.0]);
    assert_eq!(engine.eval::<(u8, u8)>("(list (count!) (count!))")?, (1, 2));
    assert_eq!(engine.eval::<i64>("(+ (scale 2) (apply scale 2 (iota 100000)))")?, 9_999_900_000);
    for (code, message) in [
        ("(hypot 1 'a)", "hypot: expected a real number, but got a"),
        ("(hypot 1)", "hypot: expected 2 arguments, but got 1"),
        ("(scale)", "scale: expected at least 1 argument, but got 0"),
    ] {
        assert_eq!(error_of(&mut engine, code).message(), message);
    }
    let caught = "(guard (e (#t (error-object-irritants e))) (hypot 1 #\\a))";
    assert_eq!(engine.eval::<Vec<char>>(caught)?, ['a']);
    Ok(())
}

#[test]
fn an_err_is_caught_or_reaches_the_host() -> Result<()> {
    let mut engine = Engine::new();
    engine.register_fn("parse", |text: String| text.parse::<i64>());
    engine.register_fn("refuse", || Err::<(), _>("not today"));
    let caught = "(guard (e ((error-object? e) (error-object-message e))) (refuse))";
    assert_eq!(engine.eval::<String>(caught)?, "refuse: not today");
    engine.eval::<()>("(define (next text) (+ 1 (parse text)))")?;
    for code in [r#"(list (next "x"))"#, r#"(guard (e (#f 0)) (list (next "x")))"#] {
        let error = error_of(&mut engine, code);
        assert_eq!(error.kind(), ErrorKind::Host);
        assert_eq!(error.downcast_ref::<ParseIntError>(), "x".parse::<i64>().err().as_ref());
        assert_eq!(error.location().unwrap().column, 26);
        assert!(!error.backtrace().is_empty(), "{code}");
    }
    Ok(())
}

#[test]
fn the_limit_of_an_inner_engine_is_an_ordinary_error() -> Result<()> {
    let mut engine = Engine::new();
    engine.register_fn("try", |code: String| {
        Engine::builder().step_limit(100).build().eval::<i64>(&code)
    });
    for code in ["(do () (#f))", "(exit)", "(raise (list 1))"] {
        assert_eq!(engine.eval::<i64>(&format!("(guard (e (#t (try \"7\"))) (try {code:?}))"))?, 7);
    }
    Ok(())
}

#[test]
fn functions_fail_and_offer_alternatives() -> Result<()> {
    let mut engine = Engine::new();
    engine.register_fn("half", |n: i64| if n % 2 == 0 { Ok(n / 2) } else { Err(Error::fail()) });
    engine.register_fn("below", |n: i64| Alternatives(0..n));
    engine.register_fn("from", |n: i64| Alternatives(n..));
    engine.register_fn("nested", || vec![Alternatives(0..2)]);
    let mut first = |count, code| engine.solutions(code).take(count).collect::<Result<Vec<i64>>>();
    assert_eq!(first(9, "(guard (e (#t -1)) (half (below 6)))")?, [0, 1, 2]);
    assert_eq!(first(9, "(+ (* 10 (below 2)) (below 2))")?, [0, 1, 10, 11]);
    assert!(first(9, "(below 0)")?.is_empty());
    assert_eq!(first(2, "(half (from 7))")?, [4, 5]);
    let fair = "(parameterize ((search-order 'breadth-first))
                  (one-solution (let ((a (from 0)) (b (from 0))) (require (= a 3)) b)))";
    assert_eq!(first(1, fair)?, [0]);
    assert!(error_of(&mut engine, "(nested)").message().contains("whole result"));
    assert!(engine.define("x", Alternatives(0..2)).is_err());
    Ok(())
}

#[test]
fn natives_take_any_arguments_and_build_large_results() -> Result<()> {
    let mut engine = Engine::new();
    engine.register_native("(powers count [base])", |context, args| {
        let count: usize = context.get(args[0])?;
        let base: u8 = args.get(1).map_or(Ok(2), |&base| context.get(base))?;
        context.vector((0..count).map(|n| BigInt::from(base).pow(n % 200)))
    });
    engine.register_native("(keys entry ...)", |context, args| {
        args.iter().try_rfold(Value::NULL, |keys, &entry| match entry.as_pair() {
            Some((key, _)) if context.symbol_name(key).is_some() => Ok(context.cons(key, keys)),
            _ => Err(context.wrong_type("an entry", entry)),
        })
    });
    engine.eval::<()>("(define table (powers 50000 3))")?;
    engine.collect_garbage()?;
    assert!(engine.eval::<bool>("(= (vector-ref table 49999) (expt 3 199))")?);
    assert_eq!(engine.eval::<Vec<u8>>("(powers 3)")?, [1, 2, 4]);
    assert!(engine.eval::<bool>("(equal? (list (keys) (keys '(a) '(b))) '(() (a b)))")?);
    assert_eq!(
        error_of(&mut engine, "(keys '(1))").message(),
        "keys: expected an entry, but got (1)"
    );
    assert!(error_of(&mut engine, "(powers 1 2 3)").message().contains("1 to 2 arguments"));
    assert_eq!(error_of(&mut engine, "(powers (expt 10 15))").kind(), ErrorKind::MemoryLimit);
    Ok(())
}

#[test]
fn natives_read_lines_and_point_into_them() -> Result<()> {
    let mut engine = Engine::new();
    engine.register_native("(sum-lines port)", |context, args| {
        let (mut sum, name) = (0, context.input_port_name(args[0]).unwrap_or_default());
        for number in 1.. {
            let refuse = |line: &str| Error::msg("no number").at(&name, number, line, 1..99);
            let parse = |line: &str| line.parse::<i64>().map_err(|_| refuse(line));
            let Some(term) = context.read_line(args[0], parse)? else { break };
            sum += term?;
        }
        context.make(sum)
    });
    assert_eq!(engine.eval::<i64>(r#"(sum-lines (open-input-string "1\r\n2\n3"))"#)?, 6);
    let error = error_of(&mut engine, r#"(sum-lines (open-input-string "1\n2\n3λ"))"#);
    assert_eq!(error.kind(), ErrorKind::Read);
    assert_eq!(error.location().unwrap().to_string(), "<string>:3:2");
    assert!(error_of(&mut engine, "(sum-lines 5)").message().contains("an input port"));
    Ok(())
}

#[derive(Clone)]
struct BankAccount(i64);

#[test]
fn objects_are_borrowed_by_type() -> Result<()> {
    let mut engine = Engine::new();
    engine.define("mine", Object(BankAccount(5)))?;
    engine.define("other", Object(5_i64))?;
    engine.register_fn("match!", |to: &mut BankAccount, Object(from): Object<BankAccount>| {
        to.0 += from.0;
    });
    engine.register_native("(move! from to)", |context, args| {
        let mut from = context.object_mut::<BankAccount>(args[0])?;
        let mut to = context.object_mut::<BankAccount>(args[1])?;
        to.0 += std::mem::take(&mut from.0);
        context.make(())
    });
    assert!(error_of(&mut engine, "(move! mine mine)").message().contains("already in use"));
    let wrong = error_of(&mut engine, "(match! other mine)");
    assert_eq!(wrong.message(), "match!: expected a bank-account, but got #<i64>");
    assert_eq!(engine.eval::<Object<BankAccount>>("(match! mine mine) mine")?.0.0, 10);
    Ok(())
}

#[test]
fn objects_are_dropped_when_unreachable() -> Result<()> {
    let (mut engine, tracker) = (Engine::new(), Arc::new(()));
    let (weak, alive) = (Arc::downgrade(&tracker), || Arc::strong_count(&tracker) - 1);
    engine.register_fn("make", move || Object(weak.upgrade()));
    engine.eval::<()>("(define kept (make)) (do ((i 0 (+ i 1))) ((= i 50000)) (make))")?;
    assert!(alive() < 25_000);
    let handle: Handle = engine.eval("(let ((open (make))) (amb (make) open))")?;
    engine.collect_garbage()?;
    assert_eq!(alive(), 2);
    std::thread::spawn(|| drop(handle)).join().unwrap();
    engine.collect_garbage()?;
    assert_eq!(alive(), 1);
    drop(engine);
    assert_eq!(alive(), 0);
    Ok(())
}

#[test]
fn a_panic_in_a_function_or_a_drop_is_contained() -> Result<()> {
    struct Fragile;

    impl Drop for Fragile {
        fn drop(&mut self) {
            panic!("dropped");
        }
    }

    let mut engine = Engine::new();
    engine.register_fn("divide", |a: i64, b: i64| a / b).register_fn("fragile", || Object(Fragile));
    assert!(error_of(&mut engine, "(divide 1 0)").message().contains("divide by zero"));
    engine.eval::<()>("(fragile) (fragile) (define numbers (iota 5)) 0")?;
    engine.collect_garbage()?;
    assert_eq!(engine.eval::<i64>("(divide (apply + numbers) 2)")?, 5);
    engine.eval::<()>("(define kept (list (fragile) (fragile)))")
}

#[test]
fn a_panic_in_a_stream_retires_the_engine() {
    struct Fragile;

    impl std::io::Read for Fragile {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("read");
        }
    }

    let mut engine = Engine::new();
    engine.set_stdin(Fragile);
    assert!(catch_unwind(AssertUnwindSafe(|| engine.eval::<()>("(read)"))).is_err());
    assert!(engine.eval::<()>("1").unwrap_err().message().contains("panic"));
    assert!(engine.define("x", 1).is_err());
}
