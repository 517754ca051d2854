use super::*;
use crate::fault::Cause;
use crate::heap::{DEFAULT_MEMORY_CAP, Kind, Limit};
use crate::reader::Reader;
use crate::source::Source;
use rustc_hash::FxHashMap;

impl super::Limited for Heap {
    fn heap_mut(&mut self) -> &mut Heap {
        self
    }
}

impl Subject for Heap {
    fn heap(&self) -> &Heap {
        self
    }

    fn describe(&self, _: Value) -> Option<String> {
        None
    }
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

fn printed(heap: &mut Heap, value: Value, style: Style) -> Result<String> {
    let mut text = String::new();
    print(heap, value, style, &mut text).map(|()| text)
}

pub fn written(heap: &mut Heap, value: Value) -> String {
    printed(heap, value, Style::Write).unwrap()
}

fn read(heap: &mut Heap, text: &str) -> Value {
    let datum = Reader::new(Source::new("test", text)).next(heap).unwrap().unwrap();
    assert_eq!(datum.span.text(), text);
    datum.value
}

fn random_atom(heap: &mut Heap, random: &mut Random) -> Value {
    let chars: Vec<_> = "ai1+-./e#@'`,;|\\\"()[] \n\r\t\0\x7f\u{a0}\u{200b}“λ😀".chars().collect();
    let text: String = (0..random.below(4)).map(|_| random.pick(&chars)).collect();
    match random.below(8) {
        0 => random.pick(&[Value::NIL, Value::TRUE, Value::FALSE, Value::fixnum(-7)]),
        1 => random.pick(&chars).into(),
        2 => heap.float(random.below(1000) as f64 / 7.0),
        3 => heap.string(&text).unwrap(),
        4 => heap.bytes(text.as_bytes()).unwrap(),
        5 => heap.intern(random.pick(&["quote", "unquote", "define", "let"])),
        _ => heap.intern(&text),
    }
}

/// A few pairs and vectors that point at atoms and at each other.
fn random_graph(heap: &mut Heap, random: &mut Random) -> Value {
    let nodes: Vec<Value> = (0..1 + random.below(8))
        .map(|_| match random.below(4) {
            0 => heap.vector(random.below(4), Value::NIL).unwrap().into(),
            _ => heap.cons(Value::NIL, Value::NIL),
        })
        .collect();
    let mut part = |heap: &mut Heap| match random.below(5) {
        0 | 1 => random.pick(&nodes),
        2 => Value::NIL,
        _ => random_atom(heap, random),
    };
    for node in &nodes {
        let parts = [part(heap), part(heap), part(heap)];
        if let Some(pair) = node.as_pair() {
            pair.set_car(heap, parts[0]);
            pair.set_cdr(heap, parts[1]);
        } else if let Some(vector) = node.as_vector() {
            (0..vector.len()).for_each(|index| vector.set(heap, index, parts[index]));
        }
    }
    nodes[0]
}

/// Whether `copy` unfolds to the same tree as `original`. `met` gets the original of each part.
fn is_copy(heap: &Heap, original: Value, copy: Value, met: &mut FxHashMap<Value, Value>) -> bool {
    let parts =
        |value| (0..).map_while(|index| survey::part(heap, value, index)).collect::<Vec<_>>();
    if let (Some(a), Some(b)) = (original.as_string(), copy.as_string()) {
        a.chars() == b.chars()
    } else if let (Some(a), Some(b)) = (original.as_bytes(), copy.as_bytes()) {
        a.bytes() == b.bytes()
    } else if !original.is_pointer() || !copy.is_pointer() {
        original == copy
    } else if let Some(known) = met.insert(copy, original) {
        known == original
    } else {
        (original.kind(), parts(original).len()) == (copy.kind(), parts(copy).len())
            && parts(original).into_iter().zip(parts(copy)).all(|(a, b)| is_copy(heap, a, b, met))
    }
}

#[test]
fn what_is_written_reads_back() {
    let (heap, mut random) = (&mut Heap::new(DEFAULT_MEMORY_CAP), Random(7));
    for _ in 0..3000 {
        let value = random_graph(heap, &mut random);
        for style in [Style::Write, Style::Shared, Style::Pretty(random.below(30))] {
            let text = printed(heap, value, style).unwrap();
            let (copy, mut met) = (read(heap, &text), FxHashMap::default());
            assert!(is_copy(heap, value, copy, &mut met), "{text}");
            if style == Style::Shared {
                let originals: rustc_hash::FxHashSet<_> = met.values().collect();
                assert_eq!(originals.len(), met.len(), "{text}");
            }
            assert!(excerpt(heap, value, style, 9).chars().count() <= 9);
        }
    }
}

#[test]
fn exponential_text_is_refused_or_cut_short() {
    let heap = &mut Heap::new(DEFAULT_MEMORY_CAP);
    let value = (0..200).fold(Value::NIL, |half, _| heap.cons(half, half));
    let fault = printed(heap, value, Style::Write).unwrap_err();
    assert!(matches!(fault.cause, Cause::Limit(Limit::Memory)));
    assert_eq!(brief(heap, value), "(".repeat(79) + "…");
    assert!(printed(heap, value, Style::Shared).unwrap().len() < 4000);

    let heap = &mut Heap::new(4 << 20);
    let string = heap.filled_string(100_000, 'x').unwrap().into();
    let value = heap.vector(1000, string).unwrap().into();
    assert!(printed(heap, value, Style::Display).is_err());
}

#[test]
fn an_excerpt_shows_the_start() {
    let heap = &mut Heap::new(DEFAULT_MEMORY_CAP);
    for (text, most, expected) in [
        ("(1 2 3)", 7, "(1 2 3)"),
        ("(1 2 3)", 6, "(1 2 …"),
        ("\"λλλλλ\"", 4, "\"λλ…"),
        ("#0=(1 . #0#)", 80, "#0=(1 . #0#)"),
    ] {
        let value = read(heap, text);
        assert_eq!(excerpt(heap, value, Style::Write, most), expected);
    }
    let huge = heap.bignum(false, &[1; 100_000]).unwrap();
    assert_eq!(brief(heap, huge), "#<number of about 1926600 digits>");
    let name = heap.intern("\x1b[0m");
    let record_type = heap.tuple(Kind::RecordType, [name, Value::NIL]).into();
    assert_eq!(brief(heap, record_type), "#<record-type \\x1b;[0m>");
}

#[test]
fn code_and_data_are_laid_out() {
    let heap = &mut Heap::new(DEFAULT_MEMORY_CAP);
    for text in [
        "(define (count-up n)\n  (let loop ((i n) (all '()))\n    (if (= i 0)\n        all\n        (loop (- i 1) (cons i all)))))",
        "(cond ((null? the-items) 'nothing)\n      (else `(first ,(car the-items))))",
        "(let ((first-name \"Ada\")\n      (last-name \"Lovelace\"))\n  (greet first-name))",
        "#(100 200 300 400 500 600 700 800 900\n  1000 1100)",
        "((alpha . 1)\n (beta . 2)\n (gamma . 3)\n (delta . 4))",
    ] {
        let value = read(heap, text);
        assert_eq!(printed(heap, value, Style::Pretty(40)).unwrap(), text);
    }
    let deep = (0..100_000).fold(Value::NIL, |inner, _| heap.list(&[Value::TRUE, inner]));
    assert!(printed(heap, deep, Style::Pretty(40)).unwrap().len() < 600_000);
}
