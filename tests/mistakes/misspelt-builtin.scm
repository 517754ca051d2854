(define (count-items items)
  (lenght items))

(display (count-items '(a b c)))
