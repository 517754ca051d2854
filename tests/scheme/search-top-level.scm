;; Choices and continuations that span the forms of a script.
(include "check.inc")

(define notes (list '()))
(define (note! x) (set-car! notes (cons x (car notes))))
(define (noted) (let ((all (reverse (car notes)))) (set-car! notes '()) all))

;; A continuation finishes its own form again, and the file goes on after its caller.
(define again #f)
(define value (call/cc (lambda (k) (set! again k) 0)))
(note! value)
(when (= value 0) (again 1) (note! 'skipped))
(note! value)
(again 2)
(check (list (noted) value) '((0 1) 2))
(begin (note! 'before) (call/cc (lambda (k) (set! again k))) (note! 'after))
(dynamic-wind (lambda () (note! 'in)) (lambda () (again #f)) (lambda () (note! 'out)))
(check (noted) '(before after in out after))

;; Any form but a definition drops its choices, and keeps its set!s.
(note! (amb 1 2))
(let ((x (amb 1 2))) (define y x) (set! value 'kept))
(eval '(define inner (amb 1 2)))
(check-error (fail) "no choice")
(check (list (noted) value) '((1) kept))

;; The choices of a definition stay open. Each part below uses all of its own up.
(define x (amb 1 2 3))
(define y (amb 4 5 6))
(require (= (+ x y) 9))
(check (list x y) '(3 6))

(define count 0)
(define x (amb 1 2 3))
(set! count (+ count (amb x 100)))
(note! count)
(require (= x 3))
(check (list (noted) count) '((1 2 3) 3))

(define-values (a b) (values (amb 1 2) (amb 3 4)))
(begin (note! (list a b)) (define c (amb 5 6)))
(define-syntax-rule (pick name value ...) (define name (amb value ...)))
(pick d 7 8)
(require (= (+ a b c d) 20))
(check (noted) '((1 3) (1 4) (2 3) (2 4)))

;; The later forms run again, whatever they define.
(define x (amb 1 2))
(define-syntax-rule (which) 'first)
(define-record-type thing (make-thing part) thing? (part thing-part))
(define (show) (note! (list (which) (thing-part (make-thing x)))))
(show)
(define-syntax-rule (which) 'second)
(define (show) (note! (which)))
(show)
(require (= x 2))
(check (noted) '((first 1) second (first 2) second))

;; Backtracking restores the place in the file, even from a form that a continuation re-entered.
(define tries 0)
(require (not (eq? (call/cc (lambda (k) (set! again k))) 'fail)))
(define x (amb 1 2))
(note! x)
(when (= x 1) (again 'fail))
(check (noted) '(1 2))

;; A choice made by a re-entered definition takes up the file after the caller.
(define x ((call/cc (lambda (k) (set! again k) (lambda () 0)))))
(note! 'once)
(again (lambda () (amb 1 2)))
(note! x)
(require (= x 2))
(check (noted) '(once 1 2))

;; A guard does not see a failure for which a choice is left.
(define x (amb 1 2))
(note! (guard (e (#t (list 'exhausted x))) (require #f)))
(check (noted) '((exhausted 2)))

;; A collector in a later form does not fail into the definition.
(define x (amb 1 2))
(note! (all-solutions (begin (require (= x 2)) 'found)))
(require (= x 2))
(check (noted) '(() (found)))

;; A stream's search is apart from the script's.
(define letters (solution-stream (amb 'a 'b 'c)))
(define x (amb 1 2))
(set! letters (stream-cdr letters))
(note! (stream-car letters))
(require (= x 2))
(check (noted) '(b b))

;; With the script's choices all closed, a home-made amb sees plain Scheme.
(define count 0)
(begin (call/cc (lambda (k) (set! again k))) (set! count (+ count 1)))
(again #f)
(check count 2)
