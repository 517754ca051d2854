;;; Numeric procedures that are short in terms of the native ones.

;;; library: (scheme base)

;; Divides the integer `n` by `d`, rounding towards zero, as `quotient` does.
(define truncate-quotient quotient)

;; Returns what `truncate-quotient` leaves over, as `remainder` does.
(define truncate-remainder remainder)

;; Returns what `floor-quotient` leaves over, as `modulo` does.
(define floor-remainder modulo)

;; Returns the simplest rational number that differs from `x` by at most `tolerance`.
(define (rationalize x tolerance)
  (cond ((not (real? x)) (%wrong-type "a real number" x))
        ((not (real? tolerance)) (%wrong-type "a real number" tolerance))
        ((and (exact? x) (exact? tolerance))
         (let ((low (- x (abs tolerance))) (high (+ x (abs tolerance))))
           (cond ((positive? low) (%simplest-between low high))
                 ((negative? high) (- (%simplest-between (- high) (- low))))
                 (else 0))))
        ((finite? tolerance)
         (if (finite? x) (inexact (rationalize (exact x) (exact tolerance))) x))
        ((and (finite? x) (infinite? tolerance)) 0.0)
        (else +nan.0)))

;; Follows the continued fractions of two positive rationals until they part.
(define (%simplest-between low high)
  (let ((whole (floor low)))
    (if (<= (ceiling low) high)
        (ceiling low)
        (+ whole (/ (%simplest-between (/ (- high whole)) (/ (- low whole))))))))

;;; library: (scheme r5rs)

;; The older name of `inexact`.
(define exact->inexact inexact)

;; The older name of `exact`.
(define inexact->exact exact)

;;; library: (ambit sicp)

;; Returns `z` plus one.
(define (inc z) (+ z 1))

;; Returns `z` minus one.
(define (dec z) (- z 1))

;; Returns `z` plus one.
(define (1+ z) (+ z 1))

;; Returns `z` minus one.
(define (1- z) (- z 1))

;; Returns `z` minus one.
(define (-1+ z) (- z 1))

;;; library: (srfi 27)

;; The source that `random-integer`, `random-real` and `random` draw from.
(define default-random-source (%default-random-source))

;; Returns a procedure like `random-integer` that draws from `source`.
(define (random-source-make-integers source)
  (unless (random-source? source) (%wrong-type "a random source" source))
  (lambda (n) (%source-integer source n)))

;; Returns a procedure like `random-real` that draws from `source`. With an exact `unit`, its
;; results are exact, and spaced at most that far apart.
(define random-source-make-reals
  (case-lambda
    ((source) (random-source-make-reals source 0.5))
    ((source unit)
     (cond ((not (random-source? source)) (%wrong-type "a random source" source))
           ((not (and (real? unit) (< 0 unit 1))) (%wrong-type "a number between 0 and 1" unit))
           ((inexact? unit) (lambda () (%source-real source)))
           (else (let ((steps (ceiling (/ unit))))
                   (lambda () (/ (+ 1 (%source-integer source (- steps 1))) steps))))))))
