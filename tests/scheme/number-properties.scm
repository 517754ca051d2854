;;; Seeded properties of arithmetic and printing, near the borders between representations.
(include "check.inc")

(random-source-pseudo-randomize! default-random-source 6 2)

(define (pick . choices) (list-ref choices (random (length choices))))
(define (any-integer)
  (let ((edge (expt 2 (pick 0 3 30 31 32 53 60 61 62 63 64 127 128 192 300))))
    (* (pick 1 -1) (pick (+ edge (random 5) -2) (random edge)))))
(define (any-ratio) (/ (any-integer) (+ 1 (abs (any-integer)))))
(define (any-float)
  (* (pick 1.0 -1.0)
     (pick (inexact (any-ratio))
           (* (random-real) (expt 2.0 (pick -1060 -1022 -128 -126 0 129 130 (- (random 2000) 1000)))))))
(define (any-rational) ((pick any-integer any-ratio)))
(define (any-real) ((pick any-integer any-ratio any-float)))
(define (any-exact) (make-rectangular (any-rational) (pick 0 (any-rational))))
(define (any-number) (make-rectangular (any-real) (pick 0 0 (any-real))))

;; The operands are part of what is compared, so that a failure shows them.
(define-syntax for-all
  (syntax-rules ()
    ((_ ((name generate) ...) (actual expected) ...)
     (do ((round 0 (+ round 1))) ((= round 300))
       (let ((name (generate)) ...)
         (let ((operands (list name ...)))
           (check (cons actual operands) (cons expected operands)) ...))))))

;; An operator that the compiler inlines agrees with its procedure.
(for-all ((a any-real) (b any-real))
  ((list (+ a b) (- a b) (* a b) (= a b) (< a b) (> a b) (<= a b) (>= a b) (eqv? a b))
   (map (lambda (operator) (apply operator (list a b))) (list + - * = < > <= >= eqv?)))
  ((list (+ a 1) (- a 1) (* a 2) (/ a 2) (< a 1) (= a 0) (- a) (zero? a))
   (map apply (list + - * / < = - zero?) `((,a 1) (,a 1) (,a 2) (,a 2) (,a 1) (,a 0) (,a) (,a)))))

(for-all ((n any-integer) (d (lambda () (let ((d (any-integer))) (if (zero? d) -1 d)))))
  ((list (quotient n d) (remainder n d) (modulo n d) (/ n d))
   (map (lambda (operator) (apply operator (list n d))) (list quotient remainder modulo /)))
  ((+ (* d (quotient n d)) (remainder n d)) n)
  ((+ (* d (floor-quotient n d)) (modulo n d)) n)
  ((< -1 (/ (remainder n d) d) 1) #t)
  ((floor (/ (modulo n d) d)) 0)
  ((* (gcd n d) (lcm n d)) (abs (* n d)))
  ((+ (bitwise-and n d) (bitwise-ior n d)) (+ n d)))

(for-all ((n any-integer) (count (lambda () (- (random 260) 130))))
  ((arithmetic-shift n count) (floor (* n (expt 2 count))))
  ((bit-set? (abs count) n) (odd? (arithmetic-shift n (- (abs count))))))

(for-all ((a any-exact) (b any-exact) (c any-exact))
  ((- (+ a b) b) a)
  ((* a (+ b c)) (+ (* a b) (* a c)))
  ((if (zero? b) a (/ (* a b) b)) a)
  ((square (sqrt (square a))) (square a))
  ((expt a 3) (* a a a)))

;; Operations on floats round the exact result, and comparison rounds nothing.
(for-all ((x any-float) (y any-float) (a any-real))
  ((inexact (exact x)) (+ x 0.0))
  ((= (+ x y) (inexact (+ (exact x) (exact y)))) #t)
  ((= (* x y) (inexact (* (exact x) (exact y)))) #t)
  ((list (< x a) (= x a)) (let ((gap (- (exact x) (exact a)))) (list (negative? gap) (zero? gap))))
  ((map exact (list (floor x) (ceiling x) (truncate x) (round x)))
   (let ((q (exact x))) (list (floor q) (ceiling q) (truncate q) (round q)))))

(for-all ((z any-number) (radix (lambda () (pick 2 8 10 10 10 16 36))))
  ((string->number (number->string z radix) radix) z))

;; The text of a float, read as an exact decimal, rounds to that float.
(for-all ((x any-float))
  ((= x (inexact (string->number (string-append "#e" (number->string x))))) #t))
