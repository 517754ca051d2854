(define (f list) (list list)) (f '(1))
