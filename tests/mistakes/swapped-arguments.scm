(define (f x) (map '(1 2) x))
(display (f car))
