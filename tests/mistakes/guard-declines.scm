(define (f) (guard (e ((string? e) 1)) (car 1))) (display (f))
