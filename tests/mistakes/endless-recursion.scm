; ambit --max-memory 16M
(define (factorial n)
  (* n (factorial (- n 1))))

(factorial 5)
