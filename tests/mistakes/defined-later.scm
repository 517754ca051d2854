(define (double x) (* 2 x))
(display (double n))
(define n 4)
