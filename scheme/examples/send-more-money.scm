;; SEND + MORE = MONEY, where each letter is a different digit.
;;
;; This is the sum as it is done by hand, from the right. `amb-let` chooses each letter when a
;; column first needs it, so a wrong column is rejected before the letters to its left are guessed.

;; Requires that the column adds up, and returns what it carries.
(define (column carry top bottom total)
  (let ((sum (+ carry top bottom)))
    (require (= (remainder sum 10) total))
    (quotient sum 10)))

(define (number . digits) (fold (lambda (digit total) (+ (* total 10) digit)) 0 digits))

(define (puzzle)
  (amb-let (((s e n d m o r y) (distinct-from (iota 10))))
    (let* ((carry (column 0 d e y))
           (carry (column carry n r e))
           (carry (column carry e o n))
           (carry (column carry s m o)))
      (require (= carry m)))
    (require (and (> s 0) (> m 0)))
    (list (number s e n d) (number m o r e) (number m o n e y))))

(define (draw send more money)
  (print "   SEND      " send)
  (print "+  MORE   +  " more)
  (print "-------   -------")
  (print "  MONEY     " money))

(for-each (lambda (numbers) (apply draw numbers)) (all-solutions (puzzle)))
