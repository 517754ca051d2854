(define (area width height)
  (* width heigth))

(area 3 4)
