(define (f) (map (lambda (a b) a) '(1 2)))
(display (f))
