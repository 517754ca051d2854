//! Checks the tower's own rational arithmetic against a crate's, and the size limits.

use super::*;
use crate::fault::Cause;
use crate::heap::DEFAULT_MEMORY_CAP;
use dashu_int::IBig;
use dashu_ratio::RBig;

fn read(heap: &mut Heap, text: &str) -> Value {
    parse(heap, text, 10).unwrap().unwrap()
}

#[test]
fn rationals_agree_with_a_reference_on_both_sides_of_each_border() {
    let heap = &mut Heap::new(DEFAULT_MEMORY_CAP);
    let near = |bits: usize| [-1, 0, 1].map(|step| (IBig::ONE << bits) + step);
    let sizes: Vec<IBig> = [0, 31, 61, 64, 128, 1024, 1984].map(near).concat();
    let mut samples = Vec::new();
    for size in &sizes {
        for bottom in [1, -1, 6, -(1_i128 << 64)] {
            let rational = RBig::from_parts_signed(size.clone(), bottom.into());
            samples.push((read(heap, &rational.to_string()), rational));
        }
    }
    for ((a, p), (b, q)) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
        assert_eq!(compare(heap, *a, *b).unwrap(), Some(p.cmp(q)), "{p} and {q}");
        let mut results = vec![(add(heap, *a, *b), p + q), (sub(heap, *a, *b), p - q)];
        results.push((mul(heap, *a, *b), p * q));
        results.extend((!q.is_zero()).then(|| (div(heap, *a, *b), p / q)));
        for (actual, expected) in results {
            let (actual, text) = (actual.unwrap(), expected.to_string());
            assert_eq!(format(actual, 10), text, "{p} and {q}");
            let twin = read(heap, &text);
            assert!(eqv(actual, twin) && hash(actual) == hash(twin), "{text}");
        }
    }
}

#[test]
fn results_past_the_size_limits_are_refused() {
    let heap = &mut Heap::new(DEFAULT_MEMORY_CAP);
    let [largest, other] = [(1 << 24) - 1, 1 << 23].map(|bits| integer(heap, IBig::ONE << bits));
    let (largest, other) = (largest.unwrap(), other.unwrap());
    let trillion = read(heap, "1000000000000");
    let results = [
        add(heap, largest, largest),
        mul(heap, largest, other),
        gcd(heap, largest, other),
        expt(heap, Value::fixnum(7), trillion),
        expt(heap, TWO, other),
        parse(heap, "#e1e1000000000", 10).map(Option::unwrap),
        parse(heap, "#e1e-1000000000", 10).map(Option::unwrap),
        parse(heap, &"9".repeat(6_000_000), 10).map(Option::unwrap),
    ];
    for result in results {
        let fault = result.unwrap_err();
        assert!(matches!(fault.cause, Cause::TooLarge) && fault.message.contains("bits"));
    }
}
