;; Escapes, shift and reset, and generators.
(include "check.inc")

(check (list (let/cc k (+ 1 (k 2))) (let/ec k 1 2) (call/ec (lambda (k) (for-each k '(3 4))))) '(2 2 3))

(check (+ 1 (reset (* 2 (shift k (k (k 5)))))) 21)
(check (reset (cons 1 (shift k (cons 2 (shift j (k (j '()))))))) '(1 2))
(check (reset (list (shift k (append (k 1) (k 2))) (shift k (append (k 'a) (k 'b))))) '(1 a 1 b 2 a 2 b))
(check (receive all (reset (receive (a b) (shift k (k 1 2)) (values b a))) all) '(2 1))
(check (reset (let ((step (shift k (k (cons k 3)))))
                (if (= (cdr step) 0) 1 (* (cdr step) ((car step) (cons (car step) (- (cdr step) 1)))))))
       6)
(check-error (shift k 1) "not inside a reset")

;; An escape or an error leaves no reset behind.
(check (reset (list (let/ec out (reset (out 1))) (shift k (cons 0 (k 2))))) '(0 1 2))
(check (reset (list (guard (e (#t e)) (reset (raise 1))) (shift k (cons 0 (k 2))))) '(0 1 2))

;; A resumed piece has its own dynamic state, inside that of its caller.
(define inner (make-parameter 0))
(define outer (make-parameter 0))
(define later (parameterize ((outer 1)) (reset (parameterize ((inner 1)) ((shift k k))))))
(check (parameterize ((inner 2) (outer 2)) (later (lambda () (list (inner) (outer))))) '(1 2))
(check (guard (e (#t (list 'caught e))) (later (lambda () (raise 1)))) '(caught 1))
(define guarded (reset (guard (e (#t (* e 2))) (raise (shift k k)))))
(check (list (guarded 1) (guarded 2)) '(2 4))

(define log '())
(define (logged name thunk)
  (dynamic-wind (lambda () (set! log (cons (list 'in name) log)))
                thunk
                (lambda () (set! log (cons (list 'out name) log)))))
(define wound (logged 'maker (lambda () (reset (logged 'body (lambda () (shift k k)))))))
(logged 'caller (lambda () (wound 1)))
(check (reverse log) '((in maker) (in body) (out body) (out maker) (in caller) (in body) (out body) (out caller)))

(check (all-solutions (reset (+ (amb 1 2) (shift k (list (k 10) (k 20)))))) '((11 21) (12 22)))
(check (all-solutions (reset (+ (shift k (list (k 10) (k 20))) (amb 1 2)))) '((11 21) (11 22) (12 21) (12 22)))
(check (all-solutions (later (lambda () (amb 1 2)))) '(1 2))

(define (generate . items) (make-generator (lambda (yield) (for-each yield items))))
(check (let ((g (generate 1 2))) (list (g) (g) (g) (g))) (list 1 2 (eof-object) (eof-object)))
(check (let ((g (generate 1 2 3))) (list (generator->list g 2) (generator->list g))) '((1 2) (3)))
(check (generator->list (make-coroutine-generator
                         (lambda (yield) (generator-for-each (lambda (x) (yield (- x))) (generate 1 2)))))
       '(-1 -2))
(check (generator->list (make-generator (lambda (yield) (let/ec stop (yield 1) (yield 2) (stop 0) (yield 3))))) '(1 2))
(check (generator->list (make-generator (lambda (yield) (guard (e (#t (yield e))) (yield 1) (raise 2))))) '(1 2))
(check (generator->list (make-generator (lambda (yield) (reset (yield (shift k (k 1) (k 2))))))) '(1 2))

(define failing (make-generator (lambda (yield) (yield (outer)) (yield (outer)) (raise 'late))))
(check (list (guard (e (#t 'first)) (failing))
             (parameterize ((outer 5)) (failing))
             (guard (e (#t e)) (failing))
             (failing))
       (list 0 5 'late (eof-object)))
(check-error (letrec ((g (make-generator (lambda (yield) (g))))) (g)) "already running")
(check-error (((make-generator (lambda (yield) (yield yield)))) 1) "not running")

;; Backtracking rewinds a generator.
(define shared (generate 1 2 3))
(check (shared) 1)
(check (all-solutions (list (amb 'a 'b) (shared))) '((a 2) (b 2)))
(check (shared) 2)
(check (all-solutions (generator->list (make-generator (lambda (yield) (yield (amb 1 2)) (yield (amb 3 4))))))
       '((1 3) (1 4) (2 3) (2 4)))
(check (all-solutions
        (let ((g (make-generator (lambda (yield) (amb 1 2) (yield (outer)) (yield (outer))))))
          (list (parameterize ((outer 'a)) (g)) (parameterize ((outer 'b)) (g)))))
       '((a b) (a b)))
