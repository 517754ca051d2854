(define (sign x)
  (cnd ((< x 0) -1)
       (else 1)))
