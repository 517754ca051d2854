//! Large programs give their answers, and runaway ones end in an error that names a limit.

use crate::command::{Outcome, ambit, finish, scratch};
use crate::language::run_among;

/// These programs take millions of steps, which is too many to collect at each.
fn limited(options: &[&str], script: &str) -> Outcome {
    finish(ambit(options).arg("-").env_remove("AMBIT_GC_STRESS"), script)
}

fn assert_gives(memory: &str, script: &str, expected: &str) {
    let outcome = limited(&["--max-memory", memory], script);
    assert!(outcome.stdout == expected && outcome.status == Some(0), "{script:.200}: {outcome:#?}");
}

fn assert_stops(outcome: &Outcome, words: &str) {
    let is_clear = outcome.stderr.contains(words) && outcome.stderr.len() < 5000;
    assert!(
        is_clear && outcome.status == Some(1) && outcome.stdout.is_empty(),
        "{words}: {outcome:#?}"
    );
}

/// `count` copies of `text`, each with its number in place of `#`.
fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[test]
fn deep_and_wide_data_give_their_answers() {
    let nested = "(define (nested) (fold (lambda (i inner) (list inner)) '() (iota 200000)))";
    for (expression, expected) in [
        ("(let f ((n 1000000)) (if (= n 0) 0 (+ 1 (f (- n 1)))))", "1000000"),
        (&format!("(length '({}))", numbered(200_000, "# ")), "200000"),
        ("(equal? (nested) (read (open-input-string (format #f \"~s\" (nested)))))", "#t"),
        ("(hash-table-ref (alist->hash-table `((,(nested) . found))) (nested))", "found"),
        ("(list (equal? '#0=(1 . #0#) '#1=(1 1 . #1#)) '#2=(#2#))", "(#t #0=(#0#))"),
        ("(apply + (make-list 1000000 1))", "1000000"),
        ("(length (apply (lambda (a . more) more) (iota 1000000)))", "999999"),
    ] {
        assert_gives("256M", &format!("{nested} (write {expression})"), expected);
    }
}

#[test]
fn large_programs_give_their_answers() {
    let nest = |open: &str, inner| format!("{}{inner}{}", open.repeat(8000), ")".repeat(8000));
    for (expression, expected) in [
        (format!("(length (list {}))", numbered(1000, "(f #) ")), "1000"),
        (
            format!("(let ({}) (+ {}))", numbered(1000, "(v# (f #))"), numbered(1000, "v# ")),
            "499500",
        ),
        (format!("(let* ({}) v5)", numbered(20_000, "(v# (f #))")), "5"),
        (format!("(cond {})", numbered(5000, "((= (f 4999) #) #)")), "4999"),
        (nest("(+ 1 ", "0"), "8000"),
        (nest("(let ((x (f 1))) ", "x"), "1"),
    ] {
        assert_gives("2G", &format!("(define (f x) x) (write {expression})"), expected);
    }
    assert_gives("2G", &(numbered(10_000, "(define (f#) #)\n") + "(write (f9999))"), "9999");
}

#[test]
fn every_tail_context_runs_in_constant_space() {
    for context in [
        "(if #t @ 0)",
        "(cond (#f 0) (n @))",
        "(cond (n => (lambda (m) @)))",
        "(cond ((- n 1) => f))",
        "(case (- n 1) ((a) 0) (else => f))",
        "(case 1 ((1) @))",
        "(and n (or #f (when n (unless #f (begin 0 @)))))",
        "(let ((a 1)) (let* ((b a)) (letrec ((c b)) (letrec* ((d c)) (define e d) @))))",
        "(let-values (((a) 1)) (let*-values (((b . c) a)) @))",
        "(let-syntax () (letrec-syntax () (cond-expand (else @))))",
        "(let loop ((i 0)) (if (= i 1) @ (loop 1)))",
        "(do ((i 0 1)) ((= i 1) @))",
        "((case-lambda ((a) 0) (all @)))",
        "(apply f (list (- n 1)))",
        "(call/cc (lambda (k) @))",
        "(call-with-values (lambda () (- n 1)) f)",
        "(guard (e (#t @)) (raise 1))",
        "(match n (0 0) (_ @))",
    ] {
        let body = context.replace('@', "(f (- n 1))");
        let script = format!("(define (f n) (if (= n 0) 'done {body})) (write (f 400000))");
        assert_gives("4M", &script, "done");
    }
    let through_eval = "(define (f n) (if (= n 0) 'done (eval `(f ,(- n 1))))) (write (f 100000))";
    assert_gives("4M", through_eval, "done");
    let redefined = "(define (f n) (if (= n 0) 'done (apply count (list odd? (list n)))))
        (f 1) (define (count pred list) (f (- (car list) 1))) (write (f 400000))";
    assert_gives("4M", redefined, "done");
}

#[test]
fn lazy_loops_run_in_constant_space() {
    let streams = "(define (from n) (delay (cons n (from (+ n 1)))))
        (define (drop s n) (delay-force (if (= n 0) s (drop (cdr (force s)) (- n 1)))))
        (define (keep ok? s)
          (delay-force (let ((pair (force s))) (if (ok? (car pair)) (delay pair) (keep ok? (cdr pair))))))
        (define (integers n) (cons-stream n (integers (+ n 1))))";
    for expression in [
        "(car (force (drop (from 0) 300000)))",
        "(let ((kept (drop (from 0) 300000))) (force kept) (car (force kept)))",
        "(car (force (keep (lambda (n) (= n 300000)) (from 0))))",
        "(stream-ref (stream-filter (lambda (n) (>= n 300000)) (integers 0)) 0)",
        "(stream-ref (integers 0) 300000)",
    ] {
        assert_gives("4M", &format!("{streams} (write {expression})"), "300000");
    }
}

/// Runs `code` where a handler would print if it were called. It is not in tail position, where an
/// `eval` would leave no frame to point at.
fn guarded(options: &[&str], code: &str) -> Outcome {
    limited(options, &format!("(guard (e (#t (display 'caught)))\n{code} 0)"))
}

#[test]
fn runaway_programs_stop_at_a_limit_that_no_guard_catches() {
    let rule = |rule| format!("(eval '(letrec-syntax ((m (syntax-rules () {rule}))) (m 1)))");
    for (code, words) in [
        ("(define (runaway n) (+ 1 (runaway n))) (runaway 0)", "runaway"),
        ("(let loop ((all '())) (loop (cons 1 all)))", "memory limit"),
        ("(make-vector 100000000000)", "memory limit"),
        ("(let loop ((s \"a\")) (loop (string-append s s)))", "memory limit"),
        ("(let loop () (amb 1 2) (loop))", "memory limit"),
        (
            "(parameterize ((search-order 'breadth-first)) (all-solutions (do () (#f) (amb 1 2))))",
            "memory limit",
        ),
        ("(do ((t (make-hash-table)) (i 0 (+ i 1))) (#f) (hash-table-set! t i i))", "memory limit"),
        ("(do ((all '() (cons (gensym) all))) (#f))", "memory limit"),
        ("(do ((all '() (cons (eval '(lambda (x) (+ x 1))) all))) (#f))", "memory limit"),
        ("(do ((all '() (cons (environment '(scheme base)) all))) (#f))", "memory limit"),
        ("(do () (#f) (eval `(define ,(gensym) 1)))", "memory limit"),
        (
            "(do () (#f) (eval '(define-syntax m (syntax-rules ())) (environment '(scheme base))))",
            "memory limit",
        ),
        ("(expt 7 (expt 10 12))", "too large"),
        (&rule("((_ x) (m x))"), "expansion limit"),
        (&rule("((_ x ...) (m x ... x ...))"), "expansion limit"),
        (&rule("((_ x) (+ 1 (m x)))"), "limit"),
        ("(eval '(let () (define-macro (m x) `(m (,x ,x))) (m 1)))", "expansion limit"),
        ("(eval '(define-macro (m) (eval '(m)))) (eval '(m))", "limit of 200"),
    ] {
        let outcome = guarded(&["--max-memory", "16M"], code);
        assert_stops(&outcome, words);
        assert_stops(&outcome, "<stdin>:2:");
    }
}

#[test]
fn steps_and_time_run_out_everywhere() {
    let doubled = "(do ((i 0 (+ i 1)) (x 1 (cons x x))) ((= i 24) x))";
    for code in [
        "(let loop () (loop))",
        "(let ((k (call/cc values))) (k k))",
        "(an-integer-starting-from 0) (fail)",
        "(dynamic-wind list (lambda () (do () (#f))) (lambda () (display 'after)))",
        "(eval '(let () (define-macro (m) (do () (#f))) (m)))",
        // One call can end within the time-out. They are in a row, since a loop would check it itself.
        &format!("(let ((items (iota 1000000))) (list {}))", "(distinct? items) ".repeat(200)),
        &format!("(write {doubled} (open-output-string))"),
    ] {
        assert_stops(&guarded(&["--max-steps", "2000000"], code), "step");
        assert_stops(&guarded(&["--timeout", "0.05"], code), "time");
    }
    let endless = "(define-syntax m (syntax-rules () ((_) (m)))) (m)";
    assert_stops(&limited(&["--timeout", "0.001"], endless), "time");
}

#[test]
fn circles_and_towers_in_source_are_errors() {
    assert_stops(&limited(&[], "(length '#0=(1 . #0#))"), "circular");
    assert_stops(&limited(&[], "#0=(list #0#)"), "limit");
    assert_stops(
        &limited(&[], &("(list ".repeat(100_000) + &")".repeat(100_000))),
        "nesting limit",
    );
    assert_stops(&limited(&[], &format!("(list {})", "(read) ".repeat(70_000))), "65535");
    let files = [
        ("self.scm", "(include \"self.scm\")"),
        ("a.sld", "(define-library (a) (import (b)))"),
        ("b.sld", "(define-library (b) (import (a)))"),
    ];
    assert_stops(&run_among("circles", &files, &["self.scm"]), "nested includes");
    assert_stops(&run_among("circles", &files, &["-e", "(import (a))"]), "(a) imports itself");
}

#[test]
fn the_repl_carries_on_after_a_limit() {
    let session =
        "(define (f) (+ 1 (f)))\n(f)\n(make-vector 100000000000)\n(do () (#f))\n(* 6 7)\n";
    let mut command = ambit(&["--max-memory", "16M", "--max-steps", "5000000"]);
    let outcome = finish(command.env_remove("AMBIT_GC_STRESS"), session);
    assert!(outcome.stdout.contains("42") && outcome.stderr.contains("limit"), "{outcome:#?}");
}

#[test]
fn trouble_with_files_is_a_clear_error() {
    let mut cases = vec![
        ("(open-input-file \"missing\")", "missing"),
        ("(read-char (open-input-file \".\"))", "is a directory"),
        ("(open-output-file \"no/such\")", "no/such"),
        ("(read-char (call-with-port (open-input-string \"a\") values))", "closed"),
    ];
    if cfg!(target_os = "linux") {
        cases.push(("(write 1 (open-output-file \"/dev/full\"))", "/dev/full"));
        cases.push(("(call-with-output-file \"/dev/full\" newline)", "/dev/full"));
    }
    for (code, words) in cases {
        assert_stops(&finish(ambit(&["-e", code]).current_dir(scratch("trouble")), ""), words);
    }
}

#[test]
fn long_forms_cost_what_their_length_does() {
    let counting =
        "(define-syntax count (syntax-rules () ((_ x) x) ((_ x y . more) (count y . more))))
                    (define-syntax pick (syntax-rules () ((_ x) x) ((_ x y ...) (pick y ...))))";
    let (numbers, names) = (numbered(12_000, "# "), numbered(12_000, "x# "));
    for (expression, expected) in [
        (format!("(count {numbers})"), "11999"),
        (format!("(pick {numbers})"), "11999"),
        (format!("(let* ({}) (+ {names}))", numbered(12_000, "(x# #)")), "71994000"),
        (format!("((cut + <> {}) 1)", numbered(5000, "# ")), "12497501"),
    ] {
        assert_gives("128M", &format!("{counting} (write {expression})"), expected);
    }
    let (bindings, names) = (numbered(1500, "(x# (amb 1 2))"), numbered(1500, "x# "));
    assert_gives("32M", &format!("(write (amb-let ({bindings}) (+ {names})))"), "1500");
}

/// The memory cap counts what Rust holds for a script, so the process stays near it.
#[test]
#[cfg(target_os = "linux")]
fn the_process_stays_near_its_cap() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let keeping = |item| format!("(let loop ((kept '())) (loop (cons {item} kept)))");
    let line = scratch("long-line").join("games");
    std::fs::write(&line, format!("Game 1: {}", "1 red; ".repeat(4_000_000))).unwrap();
    let (bindings, calls) = (numbered(20_000, "(x# (f))"), numbered(20_000, "(f x#)"));
    for script in [
        keeping("(open-output-string)"),
        keeping("(open-input-string \"abc\")"),
        keeping("(guard (e (#t e)) (error (make-string 900 #\\x10000)))"),
        format!("(read-cube-games {line:?})"),
        "(define kept (iota 700000)) (do ((i 0 (+ i 1))) ((= i 8)) (iota 700000))".to_string()
            + &keeping("(make-vector 100000 0)"),
        format!("(define (f . x) x) (let ({bindings}) {calls} 0)"),
        format!(
            "(define (f n) (if (= n 0) (call/cc continuation->datum) (begin (f (- n 1)) {}))) (f 300000)",
            numbered(50, "(newline) ")
        ),
    ] {
        let path = scratch("near-cap").join("script.scm");
        std::fs::write(&path, &script).unwrap();
        // At the prompt, the process lives on to be measured. What `wait4` gives starts from the
        // size of the parent.
        let mut command = ambit(&["--max-memory", "64M"]);
        command.env_remove("AMBIT_GC_STRESS").stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let input = format!("(load {path:?})\n(write-string \"over\\n\" (current-error-port))\n");
        child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        let lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let stderr: String = lines.take_while(|line| line != "over").collect();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        child.wait().unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        let peak: usize = peak.unwrap().trim().parse().unwrap();
        assert!(stderr.contains("memory limit"), "{script:.80}: {stderr:.500}");
        assert!(peak < (64 * 5 / 4 + 20) << 10, "{script:.80}: {peak}");
    }
}
