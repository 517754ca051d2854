(define-record-type point (make-point x y) point? (x point-x) (y point-y))

(define (left-of? a b)
  (< (point-x a) (point-x b)))

(left-of? (make-point 1 2) '(3 4))
