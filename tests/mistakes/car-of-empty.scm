(define (sum items)
  (+ (car items) (sum (cdr items))))

(define (mean items)
  (/ (sum items) (length items)))

(display (mean '(1 2 3 4)))
