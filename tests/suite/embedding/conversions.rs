//! Data on its way in and out.

use ambit::{BigInt, Context, Engine, ErrorKind, FromScheme, IntoScheme, Result, Symbol, Value};
use std::fmt::Debug;

#[track_caller]
fn round_trip<T: FromScheme + IntoScheme + Clone + PartialEq + Debug>(data: T, literal: &str) {
    let mut engine = Engine::new();
    engine.define("x", data.clone()).unwrap();
    assert!(engine.eval::<bool>(&format!("(equal? x '{literal})")).unwrap(), "{literal}");
    assert_eq!(engine.get::<T>("x").unwrap(), data);
}

#[track_caller]
fn refusal<T: FromScheme + Debug>(code: &str) -> String {
    Engine::new().eval::<T>(code).unwrap_err().to_string()
}

#[test]
fn each_type_goes_both_ways() {
    round_trip(-128_i8, "-128");
    round_trip(i64::MIN, "-9223372036854775808");
    round_trip(1_i64 << 61, "2305843009213693952");
    round_trip(u64::MAX, "18446744073709551615");
    round_trip(i128::MIN, "-170141183460469231731687303715884105728");
    round_trip(u128::MAX, "340282366920938463463374607431768211455");
    round_trip(-BigInt::from(10).pow(60), &format!("-1{}", "0".repeat(60)));
    round_trip(1e300, "1e300");
    round_trip(0.5_f32, "0.5");
    round_trip(false, "#f");
    round_trip('λ', "#\\λ");
    round_trip(String::from("a \"λ\"\n"), r#""a \"λ\"\n""#);
    round_trip(Symbol("two words".into()), "|two words|");
    round_trip(vec![Some(1), None], "(1 #f)");
    round_trip(vec![vec![], vec![1_u8]], "(() (1))");
    round_trip((1, (true, 'c'), vec![2.5]), "(1 (#t #\\c) (2.5))");
}

#[test]
fn vectors_and_exact_numbers_are_accepted() -> Result<()> {
    let converted: (f64, f64, Vec<i32>) = Engine::new().eval("(vector 3 1/4 #(5 6))")?;
    assert_eq!(converted, (3.0, 0.25, vec![5, 6]));
    Ok(())
}

#[test]
fn a_wrong_value_is_named() {
    assert_eq!(refusal::<u8>("256"), "expected an exact integer from 0 to 255, but got 256");
    assert!(refusal::<usize>("-1").ends_with("but got -1"));
    assert!(refusal::<i64>("(expt 2 63)").ends_with("but got 9223372036854775808"));
    assert!(refusal::<i64>("2.0").ends_with("but got 2.0"));
    assert_eq!(refusal::<f64>("+i"), "expected a real number, but got +i");
    assert_eq!(refusal::<bool>("0"), "expected a boolean, but got 0");
    assert_eq!(refusal::<Vec<String>>(r#"'("a" b)"#), "expected a string, but got b");
    assert_eq!(refusal::<Vec<u8>>("'(1 . 2)"), "expected a list, but got (1 . 2)");
    assert_eq!(refusal::<(u8, u8)>("'(1)"), "expected a list of length 2, but got (1)");
    assert!(refusal::<Vec<u8>>("(circular-list 1 2)").starts_with("expected a list"));
}

#[test]
fn shared_structure_cannot_exhaust_the_host() {
    let mut engine = Engine::builder().memory_limit(8 << 20).build();
    let vast = "(make-list 9000 (make-list 9000 (make-string 9000)))";
    assert_eq!(engine.eval::<Vec<Vec<String>>>(vast).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_cycle_cannot_overflow_a_recursive_conversion() {
    #[derive(Debug)]
    struct Depth(usize);

    impl FromScheme for Depth {
        fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Depth> {
            let inner: Vec<Depth> = context.get(value)?;
            Ok(Depth(inner.iter().map(|depth| depth.0 + 1).max().unwrap_or(0)))
        }
    }

    assert_eq!(Engine::new().eval::<Depth>("'(() ((())))").unwrap().0, 3);
    assert!(refusal::<Depth>("(let ((x (list 0))) (set-car! x x) x)").contains("too deeply"));
}
