;; Solve a sudoku, and say whether its solution is the only one.
;; Usage: sudoku [ROW ...], with 81 digits in all, and a dot or 0 for each blank.
;;
;; The search writes on one grid. Backtracking leaves a vector alone unless the change is marked
;; `undoable`, and then it rubs out each wrong guess by itself.

(define puzzle
  (match (cdr (command-line))
    (() (string-append "2...8...." "...9...8." "1..5..9.6"
                       ".35....1." ".4.1.7.5." ".1....23."
                       "9.7..2..4" ".2...8..." "....5...2"))
    (rows (apply string-append rows))))

(define (blank? char) (memv char '(#\. #\0)))

(unless (and (= (string-length puzzle) 81)
             (every (lambda (char) (or (blank? char) (char<=? #\1 char #\9))) (string->list puzzle)))
  (error "sudoku: expected 81 digits or dots, but got" puzzle))

;; Squares are numbered in reading order.
(define squares (iota 81))
(define (row square) (quotient square 9))
(define (column square) (remainder square 9))
(define (box square) (+ (* 3 (quotient (row square) 3)) (quotient (column square) 3)))

(define-memoized (peers square)
  (filter (lambda (other)
            (any (lambda (unit) (= (unit square) (unit other))) (list row column box)))
          squares))

(define grid (make-vector 81 #f))

(define (candidates square)
  (let ((taken (map (lambda (peer) (vector-ref grid peer)) (peers square))))
    (remove (lambda (digit) (memv digit taken)) '(1 2 3 4 5 6 7 8 9))))

(define (write-in! square digit) (undoable (vector-set! grid square digit)))

(define (write-in-clue! square)
  (let ((char (string-ref puzzle square)))
    (unless (blank? char)
      (require (memv (digit-value char) (candidates square)))
      (write-in! square (digit-value char)))))

;; Guessing where there is least choice keeps the search small.
(define (tightest blanks)
  (cdar (sort (map (lambda (square) (cons (length (candidates square)) square)) blanks)
              (lambda (a b) (< (car a) (car b))))))

(define (solve)
  (for-each write-in-clue! squares)
  (let fill ((blanks (remove (lambda (square) (vector-ref grid square)) squares)))
    (unless (null? blanks)
      (let ((square (tightest blanks)))
        (write-in! square (an-element-of (candidates square)))
        (fill (delete square blanks)))))
  ;; A copy, since the collector rubs everything out when it returns.
  (vector-copy grid))

(define (draw solution)
  (for-each (lambda (square)
              (when (memv square '(27 54)) (print "------+-------+------"))
              (display (vector-ref solution square))
              (display (case (column square) ((8) "\n") ((2 5) " | ") (else " "))))
            squares))

(match (n-solutions 2 (solve))
  (() (print "There is no solution."))
  ((only) (draw only) (print "That is the only solution."))
  ((one another) (draw one) (print "There are other solutions too.")))
