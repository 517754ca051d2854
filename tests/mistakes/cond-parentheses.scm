(define (f x) (cond (> x 0) 1 (else 2)))
