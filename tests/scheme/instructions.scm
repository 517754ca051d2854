;; An instruction gives what its builtin does, whatever numbers it has met before.
(include "check.inc")

(define largest 2305843009213693951)
(define numbers
  (list 0 1 -1 2 7 -8 64 largest (- -1 largest) (+ largest 1) 0.0 -0.0 2.0 -2.5 1e300 +inf.0 +nan.0 1/2))
(define integers (filter exact-integer? numbers))

(define (compiled parameters body) (eval `(lambda ,parameters ,body) (interaction-environment)))
(define (same? a b) (or (eqv? a b) (and (number? a) (number? b) (nan? a) (nan? b))))

;; The operands on which `name` goes wrong as an instruction, in any of the places that `wrap` gives.
(define (disagreements name lefts rights wrap)
  (define builtin (eval name (interaction-environment)))
  (define (in-registers) (compiled '(a b) (wrap `(,name a b))))
  (define seasoned (in-registers))
  (all-solutions
   (let* ((b (an-element-of rights))
          (constant-right (compiled '(a) (wrap `(,name a ,b))))
          (constant-left (compiled '(a) (wrap `(,name ,b a))))
          (a (an-element-of lefts)))
     (require (not (and (same? ((in-registers) a b) (builtin a b))
                        (same? (seasoned a b) (builtin a b))
                        (same? (constant-right a) (builtin a b))
                        (or (not (eq? lefts rights)) (same? (constant-left a) (builtin b a))))))
     (list name a b))))

(for-each (lambda (name) (check (disagreements name numbers numbers values) '())) '(+ - *))
(for-each (lambda (name) (check (disagreements name integers (delete 0 integers) values) '()))
          '(quotient remainder modulo))

;; A test is compiled to jump either when it holds or when it does not.
(for-each
 (lambda (name)
   (check (disagreements name numbers numbers values) '())
   (check (disagreements name numbers numbers (lambda (test) `(or ,test (car '(#f))))) '()))
 '(< <= = >= >))

;; The test at the head of a loop meets a float only after the jump back to it has run.
(define (steps-to end)
  (let loop ((x 0) (steps 0)) (if (< x end) (loop (+ x (if (< steps 3) 1 0.5)) (+ steps 1)) steps)))
(check (list (steps-to 3) (steps-to 5) (steps-to 4.5) (steps-to 2)) '(3 7 6 2))

(define long-sum (compiled '(x) `(begin ,@(make-list 400 '(set! x (+ x 1))) x)))
(check (list (long-sum 0) (long-sum 0.5) (long-sum 1)) '(400 400.5 401))

;;; A small local procedure is inlined, with the variables that its closure holds.

(define (tally items)
  (define total 0)
  (define scale (car items))
  (define (scaled n) (* n scale))
  (define (add! n) (set! total (+ total (scaled n))))
  (for-each (lambda (n) (add! n) (add! 1)) items)
  (add! 100)
  total)
(check (tally '(2 3)) 214)

;; The closure keeps the loop's variable as it was, while the operands of the next turn replace it.
(check (let loop ((i 0) (seen '()))
         (define (now) (* i 10))
         (if (= i 3) seen (loop (+ i 1) (cons (now) seen))))
       '(20 10 0))

(check (let ((count 0))
         (define (bump!) (set! count (+ count 1)))
         (all-solutions (begin (amb 1 2 3) (bump!) (bump!) count)))
       '(2 2 2))

;; A frame that waits for an operand goes on after the procedure can no longer be inlined.
(define (halved n) (quotient n 2))
(define (around base operand)
  (define (shifted n) (+ base (halved n)))
  (list (shifted (operand)) base))
(define (redefine!) (eval '(define (halved n) (apply / (list n 4))) (interaction-environment)) 8)
(check (around 100 (lambda () 8)) '(104 100))
(check (around 100 redefine!) '(102 100))

;; It still has the operands that the inlined body had no use for.
(define (doubled n) (* n 2))
(define (skipping n operand)
  (define (pick first? a b unused) (if first? (+ n (doubled a)) b))
  (list (pick #f (* n 2) (operand) (* n 3))))
(define (redouble!) (eval '(define (doubled n) (apply * (list n 2))) (interaction-environment)) 5)
(check (skipping 1 (lambda () 4)) '(4))
(check (skipping 1 redouble!) '(5))
