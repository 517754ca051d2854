(define (count-down n)
  (if (= n 0) (quote done) (count-down n-1)))

(count-down 3)
