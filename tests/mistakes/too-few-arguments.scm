(define (area width height)
  (* width height))

(define (square side)
  (area side))

(square 3)
