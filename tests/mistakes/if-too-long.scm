(define (f x) (if (> x 0) (display x) (newline) 0))
