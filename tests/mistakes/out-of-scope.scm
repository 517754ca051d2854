(define (setup)
  (define limit 10)
  (display "ready"))

(setup)
(display limit)
