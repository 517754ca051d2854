(define (f) (apply car '(1 2))) (f)
