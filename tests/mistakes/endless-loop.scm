; ambit --max-steps 10000
(define (f n) (f n))
(f 1)
