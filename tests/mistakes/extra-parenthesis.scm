(define (sign x)
  (if (< x 0))
      -1
      1))
