(define (f) (lett ((x 1)) x)) (f)
