;; Unknowns: what the random programs of tests/suite/search/unknowns cannot see, such as order and cost.
(include "check.inc")

(define (choices) (cdr (assq 'choices (search-statistics))))

;; The value of `body` on the first branch, if it makes no choice.
(define-syntax unchosen
  (syntax-rules ()
    ((_ bindings body ...)
     (one-solution
      (let* bindings
        (let* ((before (choices)) (result (let () body ...)))
          (if (= before (choices)) result 'chose)))))))

;;; Domains.
(check (unchosen ((x (an-unknown 1 5))) (possible-values x)) '(1 2 3 4 5))
(check (unchosen ((x (an-unknown-of '(7 1 1000)))) (possible-values (+ x 3))) '(4 10 1003))
(check (unchosen ((x (an-unknown-of #(1 2 4)))) (possible-values (* -2 x))) '(-8 -4 -2))
(check (unchosen ((x (an-unknown-of '(1 5 900))) (y (an-unknown 0 2000))) (require (= y (+ x 3))) (possible-values y))
       '(4 8 903))
(check (unchosen ((x (an-unknown 1 10))) (require (even? x)) (possible-values x)) '(2 4 6 8 10))
(check (unchosen ((x (an-unknown -9 9))) (require (= (abs x) 4)) (possible-values x)) '(-4 4))
(check (unchosen ((x (an-unknown 0 (expt 10 12)))) (require (= (* 7 x) 4900000000007)) x) 700000000001)
(check (unchosen ((x (an-unknown 0 (expt 10 9)))) (require (= (square x) 15241578750190521)) x) 123456789)
(check (unchosen ((i (an-unknown 0 3))) (require (> (list-ref '(5 1 9 2) i) 4)) (possible-values i)) '(0 2))
(check (unchosen ((x (an-unknown 1 9))) (- (fold + 0 (make-list 100 x)) (* 100 x))) 0)
(check (possible-values 3) '(3))
(check (all-solutions (an-unknown 2 1)) '())
(check (all-solutions (an-unknown-of '())) '())

;;; Tests that are stated with no choice.
(define (before? a b) (< a b))
(define (apart? a b) (or (before? (+ a 2) b) (before? (+ b 2) a)))
(define (demand holds) (if (not holds) (amb)))
(define (all-above? limit items) (or (null? items) (and (> (car items) limit) (all-above? limit (cdr items)))))

(define-syntax check-narrows
  (syntax-rules ()
    ((_ (x y) step left)
     (check (unchosen ((x (an-unknown 1 6)) (y (an-unknown 1 6))) step (require (= y 2)) (possible-values x)) left))))

(check-narrows (x y) (require (< y x 5)) '(3 4))
(check-narrows (x y) (require (not (or (= x y) (= x (+ y 1))))) '(1 4 5 6))
(check-narrows (x y) (require (or (before? x y) (before? 5 y))) '(1))
(check-narrows (x y) (require (apart? x y)) '(5 6))
(check-narrows (x y) (require (or (and (= y 1) (= x 1)) (and (= y 2) (> x 4)))) '(5 6))
(check-narrows (x y) (require (if (= y 2) (odd? x) (= x 2))) '(1 3 5))
(check-narrows (x y) (demand (or (> y 3) (distinct? (list x y 4)))) '(1 3 5 6))
(check-narrows (x y) (unless (or (> x 5) (> y 5)) (fail)) '(6))
(check-narrows (x y) (require (any (lambda (it) (= it 5)) (list x y))) '(5))
(check-narrows (x y) (require (or (all-above? 3 (list x x)) (= y 1))) '(4 5 6))
(check-narrows (x y) (require (= 1 (one-if (apart? x y)))) '(5 6))
(check-narrows (x y) (require (= 2 (+ (one-if (> x 3)) (one-if (not (or (= x 5) (= y 1))))))) '(4 6))

;;; Order.
(define-syntax pairs
  (syntax-rules () ((_ option ...) (all-solutions (decide (list (an-unknown 1 3) (an-unknown 1 2)) option ...)))))
(check (pairs) '((1 1) (2 1) (3 1) (1 2) (2 2) (3 2)))
(check (pairs 'in-order) '((1 1) (1 2) (2 1) (2 2) (3 1) (3 2)))
(check (pairs 'in-order 'largest-first) '((3 2) (3 1) (2 2) (2 1) (1 2) (1 1)))
(check (all-solutions (decide (- (an-unknown 1 3)))) '(-3 -2 -1))
(check (all-solutions (let ((x (an-unknown 1 2))) (if (> x 1) 'yes 'no))) '(yes no))
(check (one-solution (let ((x (an-unknown 0 (expt 10 12))) (y (an-unknown 0 (expt 10 12))))
                       (require (and (= (+ x y) (expt 10 12)) (= (- x y) 2)))
                       (decide (vector x y) 'split)))
       #(500000000001 499999999999))

;;; Collectors.
(define-record point x y)
(check (map point-y (all-solutions (make-point 0 (an-unknown 1 2)))) '(1 2))
(check (let ((ring (one-solution (circular-list (an-unknown 4 5) 1)))) (list (car ring) (eq? ring (cddr ring)))) '(4 #t))
(check (let ((shared (list 1))) (eq? shared (cadr (one-solution (list (an-unknown 1 2) shared))))) #t)
(check (all-solutions (let ((x (an-unknown 1 3))) (count-solutions (an-integer-between 1 x)))) '(1 2 3))
(check (unchosen ((x (an-unknown 1 3))) (all-solutions 'unrelated) (possible-values x)) '(1 2 3))
(check (unchosen ((x (an-unknown 1 3))) (possible-values (cdr (assoc "x" (list (cons "y" 0) (cons "x" x)))))) '(1 2 3))
(check (call/cc (lambda (k) (all-solutions (k (list (an-unknown 5 6)))))) '(5))
(check (guard (error (#t (error-object-irritants error))) (all-solutions (car (an-unknown 5 6)))) '(5))
(check (guard (raised (#t raised)) (all-solutions (raise (list (an-unknown 5 6))))) '(5))

;;; Branch and bound.
(define (bargain)
  (let ((x (an-unknown 0 1000000)))
    (require-cheaper (- x))
    (require (= (modulo x 400000) 7))
    (decide x)))
(check (stream->list (improving-solutions - (bargain))) '(7 400007 800007))
(check (let ((before (choices)))
         (best-solution values (let ((total (apply + (unknowns 30 0 9)))) (require-cheaper total) total))
         (< (- (choices) before) 100))
       #t)

;;; What is made after an unknown is each value's own, whatever makes it.
(define (first-chars make)
  (all-solutions
   (let* ((x (an-unknown 1 2)) (text (make)))
     (decide x)
     (let ((first (string-ref text 0)))
       (string-set! text 0 #\z)
       first))))
(for-each (lambda (make) (check (first-chars make) '(#\1 #\1)))
          (list (lambda () (string-append "1" "2"))
                (lambda () (substring "12" 0 1))
                (lambda () (number->string 1))
                (lambda () (string-map values "1"))
                (lambda () (string-upcase "1"))
                (lambda () (utf8->string (bytevector 49)))
                (lambda () (format #f "~a" 1))))
(check (all-solutions (let* ((x (an-unknown 1 2)) (port (open-input-string "ab"))) (decide x) (read-char port)))
       '(#\a #\a))

;;; Errors.
(check-error (let ((get (one-solution (let ((x (an-unknown 1 2))) (lambda () x))))) (+ (get) 1)) "search that has closed")
(check-error (let ((kept (vector #f))) (all-solutions (vector-set! kept 0 (an-unknown 1 2))) (display kept)) "search that has closed")
(check-error (an-unknown 0 (expt 10 19)) "from -10^18 to 10^18")
(check-error (an-unknown-of '(a b)) "exact integer")
(check-error (unknowns -1 0 1) "zero or more")
(check-error (decide 1 'fastest) "in-order, largest-first or split")
(check-error (all-solutions (quotient 1 (an-unknown -1 1))) "zero")
(check-error (all-solutions (vector-ref #(1 2) (an-unknown 0 2))) "an index from 0 to 1")
