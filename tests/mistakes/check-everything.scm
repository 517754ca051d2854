; ambit --check
(define (area width height)
  (* width heigth))

(define (describe shape)
  (define (line text) (display text) (newline))
  (line)
  (if (null? shape))
  (let (size 1) size)
  (set! total (+ total 1))
  (map (lamda () x) shape)
  (cons (area 1)))

(display "this is never run")
