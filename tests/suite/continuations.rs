//! Continuations as code.

use crate::command::output_of;

/// `(hole value)` gives `value`, and keeps its continuation.
const PRELUDE: &str = "
(define captured '())
(define (hole value) (call/cc (lambda (k) (permanent-set! captured (cons k captured)) value)))
";

/// How the first continuation that `program` captures is printed.
fn printed(program: &str) -> String {
    let output = output_of(&format!("{PRELUDE}{program}\n(write (last captured))"));
    let code = output.strip_prefix("#<continuation ").and_then(|it| it.strip_suffix('>'));
    code.unwrap_or_else(|| panic!("{output}")).into()
}

#[test]
fn forms_keep_their_shape_and_lose_what_has_run() {
    for (program, code) in [
        ("(define (f n) (if (= n 0) (hole 1) (* n (f (- n 1))))) (f 3)", "(* 3 (* 2 (* 1 □)))"),
        ("(hole 1)", "□"),
        ("(define x (hole 1))", "(define x □)"),
        (
            "(list (+ 1 2) 'a (list 1) \"s\" car (hole 1) (+ 3 4))",
            "(list 3 'a '(1) \"s\" car □ (+ 3 4))",
        ),
        ("(if (hole 1) 'yes 'no)", "(if □ 'yes 'no)"),
        ("(cond (#f 0) ((hole 1) => list) (else 3))", "(cond (□ => list) (else 3))"),
        ("(and 1 (hole 2) 3)", "(and □ 3)"),
        ("(or #f (hole 2) 3)", "(or □ 3)"),
        ("(unless (hole 1) 2 3)", "(unless □ 2 3)"),
        ("(when 1 2 (hole 3) 4)", "(begin □ 4)"),
        ("(case (hole 1) ((1) 'a) (else 'b))", "(case □ ((1) 'a) (else 'b))"),
        ("(let ((a (+ 1 1)) (b (hole 1))) (+ a b))", "(let ((a 2) (b □)) (+ a b))"),
        ("(let* ((a 1) (b (hole 1)) (c b)) (+ a c))", "(let ((a 1)) (let* ((b □) (c b)) (+ a c)))"),
        ("(let ((a (list 1)) (b (hole 1))) b)", "(let ((a 'unused) (b □)) b)"),
        ("(let go ((i (hole 1))) i)", "(let go ((i □)) i)"),
        (
            "(let-values (((a . b) (values 1 2)) ((c) (hole 1))) (list a b c))",
            "(let-values (((a . b) (values 1 2)) ((c) □)) (list a b c))",
        ),
        (
            "(define (f n) (define y (hole 1)) (define (g) (* y n)) (g)) (f 3)",
            "(let ((n 3)) (let () (define y □) (define (g) (* y n)) (g)))",
        ),
        (
            "(let go ((i 0)) (when (< i 1) (hole i) (go (+ i 1))))",
            "(let ((i 0)) (letrec ((go (lambda (i) (when (< i 1) (hole i) (go (+ i 1)))))) \
             (begin □ (go (+ i 1)))))",
        ),
        ("(match (hole 1) ((a b) a) (_ 2))", "(match □ ((a b) a) (_ 2))"),
        ("`(1 ,(hole 2) ,(+ 1 2))", "`(1 ,□ ,(+ 1 2))"),
        ("(define-syntax-rule (twice e) (begin e e)) (twice (hole 1))", "(begin □ (hole 1))"),
        ("(+ (hole 1) (one-solution (amb 1 2)))", "(+ □ (one-solution (amb 1 2)))"),
    ] {
        assert_eq!(printed(program), code);
    }
}

#[test]
fn the_library_shows_as_its_call() {
    assert_eq!(
        printed("(define (f x) (* 2 (hole x))) (car (map f '(1 2)))"),
        "(car (map f … (* 2 □)))"
    );
    assert_eq!(
        printed("(length (all-solutions (- (hole 1))))"),
        "(length (all-solutions … (- □)))"
    );
    assert_eq!(printed("(guard (e (#t e)) (- (hole 1)))"), "(guard … (- □))");
}

#[test]
fn a_variable_that_would_capture_another_is_numbered() {
    assert_eq!(
        printed("(define (g) (list (hole 1))) (define (f list) (cons (g) list)) (f 5)"),
        "(let ((list.1 5)) (cons (list □) list.1))"
    );
    assert_eq!(
        printed(
            "(define-syntax-rule (either a b) (let ((t (begin 0 a))) (if t t b)))
             (let ((t 5)) (either (hole #f) t))"
        ),
        "(let ((t 5)) (let ((t.1 □)) (if t.1 t.1 t)))"
    );
}

#[test]
fn what_holds_itself_prints() {
    let program = "(define box (list 1))
                   (list box (hole 1))
                   (set-car! box (car captured))
                   (set-cdr! box box)";
    assert_eq!(printed(program), "(list '#0=(#<continuation> . #0#) □)");
}

#[test]
fn a_deep_one_is_shortened_in_the_middle_and_its_datum_is_whole() {
    let depth = if std::env::var_os("AMBIT_GC_STRESS").is_some() { 1_000 } else { 300_000 };
    let program = format!("(define (f n) (if (= n 0) (hole 0) (+ n (f (- n 1))))) (f {depth})");
    let code = printed(&program);
    assert!(code.starts_with(&format!("(+ {depth} (+ {} ", depth - 1)), "{code}");
    assert!(code.contains(" … ") && code.contains("(+ 2 (+ 1 □))"), "{code}");
    assert!(code.chars().count() <= 240 && code.matches('(').count() == code.matches(')').count());
    let count = "(do ((d (continuation->datum (car captured)) (caddr d)) (n 0 (+ n 1)))
                     ((eq? d '□) (write n)))";
    assert_eq!(output_of(&format!("{PRELUDE}{program}{count}")), depth.to_string());
}

#[test]
fn a_wide_one_keeps_its_hole() {
    let code = printed(&format!("(list {0} (hole 1) {0})", "(iota 50) ".repeat(100)));
    assert!(code.starts_with("(list '(0 1 ") && code.contains("… □ (iota 50)"), "{code}");
    assert!(code.chars().count() <= 240 && code.ends_with("…)"), "{code}");
}

#[test]
fn only_a_continuation_has_a_datum() {
    let program = "(import (scheme base) (scheme write) (ambit explain))
                   (display (guard (e (#t (error-object-message e))) (continuation->datum car)))";
    assert!(output_of(program).contains("expected a continuation"));
}

/// Makes pure expressions of integers. Its few names shadow each other, and the built-in `list`.
struct Generator {
    state: u64,
    variables: Vec<&'static str>,
    /// The procedures of two arguments that may be called.
    procedures: Vec<String>,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn leaf(&mut self) -> String {
        let (index, number) = (self.below(self.variables.len() + 1), self.below(9));
        let atom = self.variables.get(index).map_or(number.to_string(), |name| name.to_string());
        if self.below(3) == 0 { format!("(hole {atom})") } else { atom }
    }

    /// In a template, `$A` and `$B` are names and `$F` is a procedure. `$.` is an expression that
    /// needs neither name, `$a` one in the scope of `$A`, and `$b` one in the scope of both.
    fn expression(&mut self, depth: usize) -> String {
        const TEMPLATES: &[&str] = &[
            "(+ $. $.)",
            "(- $. $. $.)",
            "(max $. (min $. 50))",
            "($F $. $.)",
            "((if (odd? $.) + $F) $. $.)",
            "(apply + $. (cdr (cons 'q (cons $. '()))))",
            "(cadr `(x ,$. ,@(cons $. '())))",
            "(vector-ref (vector $. $. \"s\") 1)",
            "(if (< $. $.) $. $.)",
            "(if (not (and (odd? $.) (or (even? $.) (odd? $.)))) $. 1)",
            "(cond ((odd? $.) $.) ((and (odd? $.) $.)) ((and (odd? $.) 2) => -) (else $. $.))",
            "(case (modulo $. 3) ((0) $.) ((1) => -) (else $.))",
            "(begin (when (odd? $.) $. $.) (unless (odd? $.) $.) $.)",
            "(either (and (odd? $.) 3) $.)",
            "(twice (either $. $.))",
            "(receive ($A $B) (values $. $.) $b)",
            "(let (($A $.) ($B $.)) $b)",
            "(let* (($A $.) ($B $a) ($A $b)) $b $b)",
            "((lambda ($A $B) $b) $. $.)",
            "(let-values ((($A . more) (values $. 1)) (($B) $.)) (+ $b (length more)))",
            "(let*-values ((($A) $.) (($B c) (values $a 1))) $b)",
            "(let (($A $.)) (define (g $B) $b) (define c (g $a)) $a (+ c (g $a)))",
            "(let (($A $.)) (let ((g (lambda ($B) $b))) (+ (g $a) (g $a))))",
            "(let go ((n 2) ($A $.)) (if (= n 0) $a (go (- n 1) $a)))",
            "(let go (($A $.) (n 2)) (if (= n 0) $a (+ $a (go $a (- n 1)))))",
            "(do ((n 0 (+ n 1)) ($A $. $a)) ((= n 2) $a) $a)",
            "(letrec ((p (lambda (n) (if (= n 0) $. (+ (q n) $.)))) (q (lambda (n) (p (- n 1))))) (p 1))",
        ];
        if depth == 0 || self.below(5) == 0 {
            return self.leaf();
        }
        let mut pieces = TEMPLATES[self.below(TEMPLATES.len())].split('$');
        let (pool, first) = (["x", "y", "list", "t"], self.below(4));
        let names = [pool[first], pool[(first + 1 + self.below(3)) % 4]];
        let mut text = pieces.next().unwrap().to_string();
        for piece in pieces {
            text += &match &piece[..1] {
                "A" => names[0].into(),
                "B" => names[1].into(),
                "F" => {
                    let index = self.below(self.procedures.len());
                    self.procedures[index].clone()
                }
                "." => self.within(&[], depth - 1),
                "a" => self.within(&names[..1], depth - 1),
                _ => self.within(&names, depth - 1),
            };
            text += &piece[1..];
        }
        text
    }

    fn within(&mut self, names: &[&'static str], depth: usize) -> String {
        self.variables.extend(names);
        let text = self.expression(depth);
        self.variables.truncate(self.variables.len() - names.len());
        text
    }
}

/// Each program ends by calling `finish`, which is how both ways of going on give their result.
const CHECKER: &str = "
(define-syntax-rule (either a b) (let ((t a)) (if t t b)))
(define-syntax-rule (twice e) (let* ((t e) (y e)) (+ t y)))
(define x 3)
(define (pair a b) (apply + (list (hole a) x (hole b))))
(define finish #f)
(define (outcome thunk) (call/cc (lambda (k) (set! finish k) (thunk))))
(define (fill datum value)
  (cond ((eq? datum '□) value)
        ((pair? datum) (cons (fill (car datum) value) (fill (cdr datum) value)))
        (else datum)))
(define checked 0)
(define (check k)
  (let* ((datum (continuation->datum k))
         (filled (outcome (lambda () (guard (error (#t error)) (eval (fill datum 7))))))
         (called (outcome (lambda () (k 7)))))
    (set! checked (+ checked 1))
    (unless (eqv? filled called) (write (list datum filled called)) (newline))))
(define (check-some)
  (let ((all (list->vector captured)))
    (do ((i 0 (+ i 1 (quotient (vector-length all) 12)))) ((>= i (vector-length all)))
      (check (vector-ref all i)))
    (set! captured '())))
";

#[test]
fn filling_the_hole_gives_what_calling_the_continuation_gives() {
    let programs = 300;
    let mut script = format!("{PRELUDE}{CHECKER}");
    for seed in 0..programs {
        let mut generator =
            Generator { state: seed, variables: Vec::new(), procedures: vec!["pair".into()] };
        script += &format!("(define (f{seed} y list) {})\n", generator.within(&["y", "list"], 2));
        generator.procedures.push(format!("f{seed}"));
        let program = generator.expression(3);
        script += &format!("(outcome (lambda () (finish {program})))\n(check-some)\n");
    }
    let output = output_of(&(script + "(write checked)"));
    let shortest = output.lines().filter(|line| line.starts_with('(')).min_by_key(|it| it.len());
    assert_eq!(shortest, None, "the datum, what it gave, and what the continuation gave");
    assert!(output.parse::<u64>().unwrap() > 4 * programs, "{output}");
}

#[test]
fn prompts_and_lazy_names_keep_their_shape() {
    for (program, code) in [
        ("(+ 1 (reset (* 2 (hole 3))))", "(+ 1 (reset (* 2 □)))"),
        ("(list ((make-generator (lambda (yield) (yield (- (hole 1)))))))", "(list (generator … "),
        (
            "(amb-let ((a (hole 1)) (b (amb 3 4))) (list a b))",
            "(amb-let ((a □) (b (amb 3 4))) (list a b))",
        ),
        (
            "(amb-let ((a (amb 1 2)) (b (hole 3))) (list a b a))",
            "(amb-let ((a 1) (b □)) (list 1 b a))",
        ),
        ("(amb-let ((a (hole 1)) (b (+ a 1))) (- b))", "(amb-let ((a □) (b (+ a 1))) (- b))"),
        ("(amb-let ((a 1) (b (hole 2))) (+ a 5))", "(amb-let ((b □)) 6)"),
        (
            "(amb-let ((a 1)) (define x (hole 2)) (- x a))",
            "(amb-let ((a 1)) (let () (define x □) (- x a)))",
        ),
        (
            "(let ((z 2)) (amb-let ((a 1)) a (hole 1) (- a) z))",
            "(let ((z 2)) (amb-let ((a 1)) (begin □ (- a) z)))",
        ),
        (
            "(amb-let (((x y) (distinct-from '(p q)))) (list x (hole 1)))",
            "(amb-let ((x 'p) (y …)) (list 'p □))",
        ),
    ] {
        let hole = "(define (hole value) (call/cc (lambda (k) (write k) value)))";
        let printed = output_of(&format!("{hole} {program}"));
        assert!(printed.starts_with(&format!("#<continuation {code}")), "{program} gave {printed}");
    }
}

#[test]
fn an_amb_let_is_known_under_any_name() {
    let program = "(import (scheme base) (scheme write) (rename (ambit search) (amb-let lazy)))
                   (lazy ((a 1)) (list a (call/cc write)))";
    assert_eq!(output_of(program), "#<continuation (amb-let ((a 1)) (list 1 □))>");
}
