(define (greet)
  ((display "hi")
   (newline)))
(greet)
