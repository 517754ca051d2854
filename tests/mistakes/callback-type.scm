(define (f) (map car '(1 2)))
(display (f))
