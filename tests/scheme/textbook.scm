#lang sicp
;; The idioms of SICP's programs, many of which redefine built-in names.
(include "check.inc")

(check (list true false nil (inc 1) (dec 1) (1+ 1) (identity 'a) (number? (runtime))) '(#t #f () 2 0 2 a #t))
(check (list (exact-integer? (random 10)) (inexact? (random 1.0))) '(#t #t))

;; Streams that are defined by themselves.
(define (add-streams a b) (stream-map + a b))
(define ones (cons-stream 1 ones))
(define naturals (cons-stream 0 (add-streams ones naturals)))
(check (stream-ref naturals 1000) 1000)
(define (powers base)
  (define all (cons-stream 1 (stream-map (lambda (n) (* n base)) all)))
  all)
(check (stream-ref (powers 2) 100) (expt 2 100))
(define (stream-cdr stream) (force (cdr stream)))
(define (stream-map proc stream) (cons-stream (proc (stream-car stream)) (stream-map proc (stream-cdr stream))))
(check (stream-car (stream-cdr (powers 3))) 3)

;; An evaluator keeps the host's `apply`, and then takes the name.
(define host-apply apply)
(define (eval form env)
  (cond ((symbol? form) (cdr (assq form env)))
        ((pair? form) (apply (eval (car form) env) (map (lambda (part) (eval part env)) (cdr form))))
        (else form)))
(define (apply procedure arguments) (host-apply (cadr procedure) arguments))
(check (eval '(plus 1 (plus 2 3)) `((plus primitive ,+))) 6)

;; A tower of types has its own `raise`.
(define (raise n) (list 'rational n 1))
(check (raise 2) '(rational 2 1))
(check-error (error "Unknown request -- MAKE-ACCOUNT" 'm) "MAKE-ACCOUNT m")

;; Procedures that come before the definitions of the names that they use.
(define (first-event agenda) (list (time agenda) (delay agenda) (assert agenda) (require agenda)))
(define (time agenda) 1)
(define (delay agenda) 2)
(define (assert agenda) 3)
(define (require agenda) 4)
(check (first-event '()) '(1 2 3 4))
(check (stream-ref (cons-stream 1 (cons-stream 2 the-empty-stream)) 1) 2)

;; Pairs as procedures leave the library's lists alone.
(define (head-of pair) (car pair))
(check (head-of '(1)) 1)
(define (cons a b) (lambda (pick) (pick a b)))
(define (car pair) (pair (lambda (a b) a)))
(check (head-of (cons 1 2)) 1)
(check (map - `(1 ,(+ 1 1))) '(-1 -2))
