;; Small predicates that walk lists and call each other. Numbers are lists of so many elements.
(define (tally n) (if (= n 0) '() (cons n (tally (- n 1)))))
(define (fewer? a b) (and (not (null? b)) (or (null? a) (fewer? (cdr a) (cdr b)))))
(define (tak x y z)
  (if (not (fewer? y x))
      z
      (tak (tak (cdr x) y z) (tak (cdr y) z x) (tak (cdr z) x y))))
(define (even-tally? items) (or (null? items) (odd-tally? (cdr items))))
(define (odd-tally? items) (and (pair? items) (even-tally? (cdr items))))
(define (count-even items found)
  (if (null? items) found (count-even (cdr items) (if (even-tally? items) (+ found 1) found))))
(display (list (length (tak (tally 26) (tally 17) (tally 9))) (count-even (tally 6000) 0)))
(newline)
