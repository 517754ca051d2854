use super::*;
use crate::heap::DEFAULT_MEMORY_CAP;
use crate::printer::tests::written;

/// Each datum as it is written, with the line where it starts.
fn read_all(source: Arc<Source>) -> Result<Vec<(usize, String)>> {
    let (mut heap, mut reader, mut data) =
        (Heap::new(DEFAULT_MEMORY_CAP), Reader::new(source), vec![]);
    while let Some(datum) = reader.next(&mut heap)? {
        data.push((datum.span.position().0, written(&mut heap, datum.value)));
    }
    Ok(data)
}

fn reread(text: &str) -> String {
    let data = read_all(Source::new("test", text)).unwrap();
    data.into_iter().map(|datum| datum.1).collect::<Vec<_>>().join(" ")
}

fn mistake(text: &str) -> String {
    let fault = read_all(Source::new("test", text)).unwrap_err();
    assert!(matches!(fault.cause, Cause::Read));
    let (line, column) = fault.span.as_ref().unwrap().position();
    format!("{line}:{column} {}", fault.message)
}

#[test]
fn reads_each_kind_of_syntax() {
    for (text, expected) in [
        ("(a . (b . ())) [let ([x 1]) . x]", "(a b) (let ((x 1)) . x)"),
        ("'a `(,b ,@c)", "(quote a) (quasiquote ((unquote b) (unquote-splicing c)))"),
        ("#t #F #true #false #u8(1 #xff) #(1 #(2))", "#t #f #t #f #u8(1 255) #(1 #(2))"),
        (
            r"#\a #\( #\  #\x41 #\x #\λ #\Space #\nul(#\))",
            r"#\a #\( #\space #\A #\x #\λ #\space #\null (#\))",
        ),
        ("\"a\\x3bb;\\n\\  \r\n  b\r\nc\"", r#""aλ\nb\nc""#),
        ("|a b| |\\x41;| x' 1+ - ... .5 a.b a#b", "|a b| A x' 1+ - ... 0.5 a.b a#b"),
        ("#;#;a b c #|#|x|#|# (1 #;2 . #;3 4 #;5) ' #;(x) y #;z ; end", "c (1 . 4) (quote y)"),
        ("Ab #!fold-case Ab |Ab| (Ab #!no-fold-case Ab) Ab", "Ab ab Ab (ab Ab) Ab"),
        ("#!/usr/bin/env ambit\n#lang sicp\n#!r7rs 1", "1"),
        (
            "#0=(a . #0#) #1=#(#01# #2=b #2#) #0=#1='#0#",
            "#0=(a . #0#) #0=#(#0# b b) #0=(quote #0#)",
        ),
        ("a\u{a0}b\u{200b}c\u{feff}d\u{3000}e\x0cf\u{2028}g", "a b c d e f g"),
    ] {
        assert_eq!(reread(text), expected);
    }
}

#[test]
fn each_pair_knows_where_its_car_is() {
    let mut heap = Heap::new(DEFAULT_MEMORY_CAP);
    let text = " (f (g 1) 'x . y) ";
    let datum = Reader::new(Source::new("test", text)).next(&mut heap).unwrap().unwrap();
    let mut cars: Vec<_> =
        datum.spans.values().map(|range| &text[range.start as usize..range.end as usize]).collect();
    cars.sort();
    assert_eq!(datum.span.text(), "(f (g 1) 'x . y)");
    assert_eq!(cars, ["'", "'x", "(g 1)", "1", "f", "g", "x"]);
    assert_eq!(datum.spans[&datum.value], 2..3);
}

#[test]
fn depth_and_length_cost_no_stack() {
    const N: usize = 1_000_000;
    for text in ["(".repeat(N) + &")".repeat(N), format!("({}1)", "1 ".repeat(N)), "λ".repeat(N)] {
        assert!(reread(&text) == text);
    }
    assert_eq!(mistake(&"(".repeat(N)), "1:1000000 this `(` is never closed");
}

#[test]
fn mistakes_are_named_and_placed() {
    for (text, expected) in [
        ("(display “hi”)", "1:10 “ is a curly quote"),
        ("(car ‘(1 2))", "1:6 ‘ is a curly quote"),
        ("(display \"hi”)\n(display \"you\")", "1:13 ” is a curly quote"),
        ("(display \"hi)\n(display \"you\")\n(newline)", "1:10 this string is never closed"),
        ("1 #| a\n b", "1:3 this comment is never closed"),
        ("(let ([x 1)) x)", "1:11 `)` does not match `[`"),
        ("#(1 2]", "1:6 `]` does not match `#(`"),
        ("(define (f x)\n  (g x)\n\n(f 1)", "1:1 this `(` is never closed"),
        ("(define (f x)\n  (if (= x 0\n      1\n      2))\n(f 1)", "2:7 this `(` is never closed"),
        ("(define (f x\n  (g x))\n(f 1)", "1:9 this `(` is never closed"),
        ("(define (f)\n\t(display (g)\n\t(newline))", "2:2 this `(` is never closed"),
        ("(call/cc (lambda (k)\n  (k 1))\n(f)", "1:1 this `(` is never closed"),
        ("(f)\n(g 1))\n(h)", "2:6 there is one `)` too many"),
        ("(define (f x)\n  (display x))\n  (newline))", "2:14 there is one `)` too many"),
        ("(define (f x)\n  (if (g x))\n      1\n      2))", "2:12 there is one `)` too many"),
        ("(a ')", "1:4 nothing follows `'`"),
        ("#;", "1:1 nothing follows `#;`"),
        ("(a .)", "1:4 nothing follows `.`"),
        ("(. a)", "1:2 a dot cannot stand here"),
        ("(a . b c)", "1:8 only one datum may follow a dot"),
        ("\"C:\\dir\"", "1:4 this escape has no meaning"),
        ("\"\\xd800;\"", "1:2 this escape has no meaning"),
        ("#\\spaec", "1:1 there is no such character"),
        ("# note", "1:1 this use of `#` has no meaning"),
        ("#u8(1 256)", "1:7 this is not a byte"),
        ("(#1#)", "1:2 this label is not defined"),
        ("#0=#1=#0#", "1:1 this label stands only for itself"),
        ("a\0", "1:2 the control character U+0000 cannot stand in code"),
    ] {
        assert_eq!(mistake(text), expected, "in {text:?}");
    }
}

#[test]
fn the_rest_of_a_form_that_closed_early_is_not_given_out() {
    let mut heap = Heap::new(DEFAULT_MEMORY_CAP);
    let mut reader = Reader::new(Source::new("test", "(define (f x)\n  (g x))\n  (h x))\nnext"));
    assert!(reader.next(&mut heap).is_ok());
    assert!(reader.next(&mut heap).is_err());
    assert_eq!(reader.next(&mut heap).unwrap().unwrap().span.text(), "next");
}

#[test]
fn knows_when_more_is_to_come() {
    for text in
        ["(a", "[a (b)", "\"a", "|a", "#| a", "'", "1 `", "#;", "#;#;a", "#0=", "'#;a", "(#\\)"]
    {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "a", "(a)", "'a", "(a))", "; (", "#;a", "#;'a", "\"(\"", "#\\(", "'(a 'b)"] {
        assert!(!is_incomplete(text), "{text}");
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let clean = "; é\n(a \"b\nc\")\n\n😀\n";
    let expected = [(2, r#"(a "b\nc")"#.to_string()), (5, "😀".to_string())];
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for bytes in [
        clean.trim_end().as_bytes().to_vec(),
        clean.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        assert_eq!(read_all(decode("test", None, &bytes).unwrap()).unwrap(), expected);
    }
}

#[test]
fn bytes_that_are_no_text_are_placed() {
    for (bytes, message, position) in [
        (&b"a\r\n\"caf\xe9\"\r\n"[..], "this text is not valid UTF-8", (2, 5)),
        (b"\xff\xfea\0\0\xd8b\0", "this text is not valid UTF-16", (1, 2)),
    ] {
        let fault = decode("test", None, bytes).unwrap_err();
        assert_eq!((&*fault.message, fault.span.as_ref().unwrap().position()), (message, position));
    }
}

#[test]
fn any_mix_of_tokens_gives_data_or_a_placed_error() {
    let pieces =
        "( ( ) ) [ ] #( #u8( . ' ,@ #; #0= #0# #1= #1# a 1 \" | \\ #\\ # #| |# ; “ é \n \r \t";
    let pieces: Vec<_> = pieces.split(' ').chain([" ", "\n  "]).collect();
    let (mut heap, mut random) = (Heap::new(DEFAULT_MEMORY_CAP), crate::printer::tests::Random(1));
    for _ in 0..20_000 {
        let text: String = (0..random.below(12)).map(|_| random.pick(&pieces)).collect();
        let mut reader = Reader::new(Source::new("test", &*text));
        while let Some(outcome) = reader.next(&mut heap).transpose() {
            match outcome {
                Ok(datum) => assert!(!written(&mut heap, datum.value).contains("#<"), "{text:?}"),
                Err(fault) => assert!(!fault.span.as_ref().unwrap().text().is_empty(), "{text:?}"),
            }
        }
    }
}
