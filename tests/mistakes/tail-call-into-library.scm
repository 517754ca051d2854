(define (f x) (sort x <))
(display (f 5))
