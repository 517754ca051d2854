//! Seeded hostile input, none of which may panic, crash or hang an engine.
//!
//! `AMBIT_FUZZ=100` makes each test a hundred times as long. After a crash, the test's scratch
//! folder holds the input that caused it.

use crate::command::{project, scratch};
use crate::random::Random;
use ambit::{Engine, ErrorKind, Handle};
use std::io::{Seek, Write};
use std::ops::Range;

struct Fuzzer {
    random: Random,
    last_input: std::fs::File,
}

impl Fuzzer {
    fn new(name: &str) -> Fuzzer {
        let last_input = std::fs::File::create(scratch(name).join("input.scm")).unwrap();
        Fuzzer { random: Random::new(rounds(1) as u64), last_input }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Runs `code`, renders its error if it has one, and says whether it ran to its end.
    fn run(&mut self, engine: &mut Engine, code: &str) -> bool {
        self.last_input.rewind().unwrap();
        self.last_input.write_all(code.as_bytes()).unwrap();
        self.last_input.set_len(code.len() as u64).unwrap();
        let Err(error) = engine.eval::<Handle>(code) else { return true };
        assert!(!format!("{:?}", miette::Report::new(error)).trim().is_empty());
        false
    }
}

fn rounds(usual: usize) -> usize {
    usual * std::env::var("AMBIT_FUZZ").map_or(1, |times| times.parse().unwrap())
}

fn engine(steps: u64) -> Engine {
    let builder = Engine::builder().sandbox(true).memory_limit(16 << 20);
    let mut engine = builder.step_limit(steps).build();
    engine.set_stdin(std::io::empty());
    engine.set_stdout(std::io::sink());
    engine.set_stderr(std::io::sink());
    engine
}

/// The texts of the files in `folder` that have this `extension`.
fn texts(folder: &str, extension: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

/// The public procedures of each library that a declaration names.
fn procedures() -> Vec<String> {
    let sources = [texts("src/builtins", "rs"), texts("scheme/lib", "scm")].concat().concat();
    let libraries = sources.lines().filter_map(|line| {
        let native = line.trim().strip_prefix("library = \"").map(|it| it.trim_end_matches("\";"));
        native.or(line.strip_prefix(";;; library: "))
    });
    let code = format!(
        "(filter (lambda (name) (guard (syntax (#t #f)) (procedure? (eval (string->symbol name)))))
                 (map symbol->string (append-map library-exports '({}))))",
        std::collections::BTreeSet::from_iter(libraries).into_iter().collect::<String>()
    );
    engine(u64::MAX).eval(&code).unwrap()
}

/// Values of every type, at their borders, and procedures that misbehave. `shared` is a list.
const ARGUMENTS: &str = r#"0 | 1 | 2 | 3 | -1 | 16 | 256 | 55296 | 2305843009213693951
    | -2305843009213693952 | 18446744073709551616 | -18446744073709551617 | 1/3 | 2.0 | -0.0 | 1e300
    | +nan.0 | -inf.0 | 1+2i | 1.5-inf.0i | #t | #f | #\a | #\x10ffff | 'a | 'ambit | (string)
    | (string #\a #\space #\x3bb) | (string-copy "~a~") | '() | shared | shared | (list 1 2 3)
    | (cons 1 2) | (list (list 1 2) (cons 'a 3)) | (list #\a #\b) | (list "a" "b")
    | (circular-list 1 2) | (let ((it (list 1))) (set-car! it it) it) | (vector) | (vector 3 1 2)
    | (vector #\a) | (bytevector) | (bytevector 97 255 0) | (if #f #f) | (eof-object) | (values)
    | (values 1 2) | (delay 1) | (stream 1 2) | (make-parameter 1) | (call/cc values)
    | (alist->hash-table '((1 . 2))) | (make-hash-table (lambda (a b) (amb #t #f)) (lambda (key) 0))
    | (open-input-string "(a) b") | (open-output-string) | (open-input-bytevector (bytevector 1))
    | (open-output-bytevector) | (call-with-port (open-input-string "") values)
    | (guard (e (#t e)) (car 1)) | (environment) | (make-random-source) | car | < | list | values
    | (lambda all (amb 1 #f)) | (lambda all (set-cdr! shared 5) #t)
    | (lambda all (set-cdr! (last-pair shared) shared) #f) | (lambda all (raise all))"#;

#[test]
fn every_builtin_survives_wrong_arguments() {
    let (mut fuzzer, names) = (Fuzzer::new("fuzz-builtins"), procedures());
    let arguments: Vec<_> = ARGUMENTS.split('|').map(str::trim).collect();
    assert!(names.len() > 500);
    let mut accepted = 0;
    for name in &names {
        // Each call varies the last that worked, so as to get past the first checks.
        let (mut engine, mut working) = (engine(3000), Vec::new());
        for _ in 0..rounds(30) {
            let mut given: Vec<&str> = working.clone();
            let length = if working.is_empty() { fuzzer.below(6) } else { given.len() };
            given.resize_with(length + fuzzer.below(4) / 3, || *fuzzer.pick(&arguments));
            if !given.is_empty() {
                let place = fuzzer.below(given.len());
                given[place] = *fuzzer.pick(&arguments);
            }
            let call = format!("({name} {})", given.join(" "));
            let code = format!("(let ((shared (list 3 1 2))) (write (n-solutions 3 {call})))");
            if fuzzer.run(&mut engine, &code) {
                accepted += 1;
                working = if fuzzer.below(16) == 0 { Vec::new() } else { given };
                working.truncate(6);
            }
        }
    }
    assert!(accepted > names.len());
}

#[test]
fn the_reader_survives_noise_and_reads_back_what_is_written() {
    let pieces = r##"( ( ) ) [ ] #( #u8( ' ` , ,@ . .. # #; #| |# ; | " \ \x41; \xd800; #\ #\x #\space
        #0= #0# #1= #1# #t #f #! #!fold-case #!eof #e #i #x #b 0 1 255 + - / e e999 @ i inf.0 nan.0 a A
        λ “ { }"##;
    let spaces = [" ", " ", " ", "\n", "\r", "\0", "\u{a0}", "\u{feff}"];
    let pieces: Vec<_> = pieces.split_whitespace().chain(spaces).collect();
    let mut fuzzer = Fuzzer::new("fuzz-reader");
    let round_trip = "(lambda (text)
        (define (rewritten text)
          (format #f \"~s\" (guard (e ((read-error? e) 0)) (read (open-input-string text)))))
        (list (rewritten text) (rewritten (rewritten text))))";
    // An engine keeps each name that it has met, so a long run needs new ones.
    for mut engine in (0..rounds(1)).map(|_| engine(100_000)) {
        let round_trip: Handle = engine.eval(round_trip).unwrap();
        for _ in 0..3000 {
            let text: String = (0..=fuzzer.below(12)).map(|_| *fuzzer.pick(&pieces)).collect();
            fuzzer.run(&mut engine, &text);
            let written: Vec<String> = match engine.call(&round_trip, (text.as_str(),)) {
                // A few characters can spell a huge number.
                Err(error) if error.kind() != ErrorKind::Runtime && text.contains("e999") => {
                    continue;
                }
                written => written.unwrap(),
            };
            // The end-of-file object has no written form that reads back.
            assert!(
                written[0] == written[1] || written[0].contains("#<eof>"),
                "{text:?}: {written:?}"
            );
        }
    }
}

/// Where the words and the lists of `text` are, roughly.
fn parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut open, mut word) = (Vec::new(), Vec::new(), 0);
    for (at, separator) in text.match_indices(['(', ')', ' ', '\n']) {
        parts.extend((word < at).then_some(word..at));
        word = at + 1;
        match separator {
            "(" => open.push(at),
            ")" => parts.extend(open.pop().map(|start| start..word)),
            _ => {}
        }
    }
    parts
}

#[test]
fn the_expander_and_the_vm_survive_mutated_programs() {
    let folders = ["language", "control", "search", "scripts"];
    let mut programs = folders.map(|it| texts(&format!("tests/cases/{it}"), "scm")).concat();
    // Each line of these stands nearly alone, and between them they use every special form.
    for name in ["syntax", "macros", "control", "match", "libraries"] {
        let text = std::fs::read_to_string(project(&format!("tests/scheme/{name}.scm"))).unwrap();
        programs.extend(text.replace("(check ", "(list ").split("\n(").map(|it| format!("({it}")));
    }
    programs.retain(|program| !parts(program).is_empty());
    let mut fuzzer = Fuzzer::new("fuzz-programs");
    let finished = (0..rounds(1000)).filter(|_| {
        let mut program = fuzzer.pick(&programs).clone();
        for _ in 0..=fuzzer.below(3) {
            let donor = if fuzzer.below(2) == 0 { &program } else { fuzzer.pick(&programs) };
            let graft = match (fuzzer.below(8), &parts(donor)[..]) {
                (0, _) | (_, []) => ["", "", ".", "...", "()"][fuzzer.below(5)].to_string(),
                (_, parts) => donor[fuzzer.pick(parts).clone()].to_string(),
            };
            let places: Vec<_> = parts(&program).into_iter().chain(Some(0..0)).collect();
            program.replace_range(fuzzer.pick(&places).clone(), &format!(" {graft} "));
        }
        fuzzer.run(&mut engine(20_000), &program)
    });
    assert!(finished.count() > 0);
}

/// Ways to transfer control, where each `@` is another. The first `LEAVES` have none.
const CONTROL: &str = "1 | x | x | (amb 1 2) | (fail) | (raise 1) | (car 0) | (k 1) | (k 2) | (y 1) | (g)
    | (force p) | (an-integer-between 1 2) | (list @ @) | (begin @ @) | (begin @ @ @) | (amb @ @)
    | (begin (set! x @) @) | (if-fail @ @) | (call/cc (lambda (c) (set! k c) @))
    | (call/cc (lambda (c) (permanent-set! k c) @)) | (let/cc k @) | (all-solutions @)
    | (one-solution @ @) | (best-solution (lambda (s) @ 1) @) | (dynamic-wind list (lambda () @) list)
    | (dynamic-wind (lambda () @) (lambda () @) (lambda () @)) | (guard (e (#t @)) @) | (guard (e (#f 0)) @)
    | (with-exception-handler (lambda (e) @) (lambda () @)) | (raise-continuable @) | (reset @)
    | (shift c (permanent-set! k c) @) | (shift k @) | (begin (permanent-set! p (delay @)) @)
    | (begin (permanent-set! p (delay-force (begin @ p))) @)
    | (begin (permanent-set! g (make-generator (lambda (c) (permanent-set! y c) @))) (g))
    | (let ((s (solution-stream @))) (when (pair? s) (permanent-set! p (cdr s))) @)
    | (parameterize ((search-order 'breadth-first)) (n-solutions 3 @)) | (fluid-let ((x 2)) @)
    | (eval '@) | (eval '(let () (define-macro (m) @ 1) (m))) | (amb-let ((x @)) @ x)
    | (let/cc c (write (continuation->datum c)) @) | (let-values (((a . x) @)) @)
    | (undoable (vector-set! v 0 @)) | (undoable (hash-table-set! t x @))";
const LEAVES: usize = 13;

fn control(fuzzer: &mut Fuzzer, forms: &[&str], depth: usize) -> String {
    let form = fuzzer.pick(if depth == 0 { &forms[..LEAVES] } else { forms });
    let texts = form.split('@').map(String::from);
    texts.reduce(|left, right| left + &control(fuzzer, forms, depth - 1) + &right).unwrap()
}

#[test]
fn any_mix_of_control_operators_is_survived() {
    let prelude = "(define x 0) (define k list) (define y list) (define g list) (define p 0)
        (define v (vector 0)) (define t (make-hash-table))";
    let (mut fuzzer, forms) = (Fuzzer::new("fuzz-control"), Vec::from_iter(CONTROL.split('|')));
    let finished = (0..rounds(500)).filter(|_| {
        let [a, b, c] = [4, 3, 2].map(|depth| control(&mut fuzzer, &forms, depth));
        let code = format!("{prelude} (guard (e (#t 0)) (amb {a} 0)) (guard (e (#t 0)) {b}) {c}");
        let mut engine = engine(5000);
        let finished = fuzzer.run(&mut engine, &code);
        // What one run leaves behind must be safe in the next.
        ["(k 1)", "(g)", "(force p)"].iter().for_each(|code| _ = engine.eval::<Handle>(code));
        finished
    });
    assert!(finished.count() > 0);
}

#[test]
fn the_cube_parser_refuses_a_mutated_game_or_loses_none_of_its_numbers() {
    let words = "Game GAME : , ; 0 7 00 18446744073709551616 red RED blue İ ß é - _ . + ٣ “";
    let spaces = ["", " ", "\t", "\n", "\r", "\0", "\u{a0}", "\u{200b}", "\u{feff}", "\u{301}"];
    let pieces: Vec<_> = words.split(' ').chain(spaces).collect();
    let games = texts("tests/cubes", "txt").concat();
    let games: Vec<_> = games.lines().collect();
    let (mut fuzzer, mut engine) = (Fuzzer::new("fuzz-cubes"), engine(100_000));
    let numbers = "(lambda (line)
        (let ((game (parse-cube-game line)))
          (map number->string
               (cons (cube-game-id game) (map cdr (concatenate (cube-game-draws game)))))))";
    let numbers: Handle = engine.eval(numbers).unwrap();
    let accepted = (0..rounds(3000)).filter(|_| {
        let mut line = fuzzer.pick(&games).to_string();
        for _ in 0..=fuzzer.below(3) {
            let start = line.floor_char_boundary(fuzzer.below(line.len() + 1));
            let end = line.floor_char_boundary(start + fuzzer.below(4));
            line.replace_range(start..end, fuzzer.pick::<&str>(&pieces));
        }
        match engine.call::<Vec<String>>(&numbers, (line.as_str(),)) {
            Ok(read) => {
                let runs = line.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
                let written = runs.map(|run| run.parse::<ambit::BigInt>().unwrap().to_string());
                assert_eq!(read, written.collect::<Vec<_>>(), "{line:?}");
                true
            }
            Err(error) => {
                assert!(
                    format!("{:?}", miette::Report::new(error)).contains("a game is one line"),
                    "{line:?}"
                );
                false
            }
        }
    });
    assert!((rounds(100)..rounds(2900)).contains(&accepted.count()));
}
