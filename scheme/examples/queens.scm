;; Place N queens (8, or the argument) so that none attacks another.
;;
;; One procedure says what a solution is. A collector says how many are wanted.

(define size
  (match (cdr (command-line))
    (() 8)
    ((text) (string->number text))
    (_ #f)))

(unless (and (exact-integer? size) (> size 0))
  (error "queens: expected one size, such as 8, but got" (cdr (command-line))))

;; `placed` has the column of the queen in each row above, nearest row first.
(define (safe? column placed)
  (let check ((placed placed) (distance 1))
    (or (null? placed)
        (and (not (= (car placed) column))
             (not (= (abs (- (car placed) column)) distance))
             (check (cdr placed) (+ distance 1))))))

(define (queens)
  (let place ((row 0) (placed '()))
    (if (= row size)
        (reverse placed)
        (let ((column (an-integer-between 1 size)))
          (require (safe? column placed))
          (place (+ row 1) (cons column placed))))))

(define (draw-row queen)
  (print (string-join (map (lambda (column) (if (= column queen) "Q" ".")) (iota size 1)) " ")))

(for-each draw-row (one-solution (queens) '()))
(print "Solutions for a board of " size ": " (count-solutions (queens)))
