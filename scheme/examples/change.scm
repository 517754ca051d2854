;; Counting change in four ways: plain recursion, memoised recursion, an amb search, and a fold.

(define coins '(50 25 10 5 1))

;; A way either uses the first coin, or never does. `recur` counts the two smaller problems.
(define (split amount coins recur)
  (cond ((= amount 0) 1)
        ((or (< amount 0) (null? coins)) 0)
        (else (+ (recur (- amount (car coins)) coins) (recur amount (cdr coins))))))

;; Its time follows the number of ways, since it reaches each one.
(define (plain amount coins) (split amount coins plain))

;; Its time follows amount × coins, since it solves each smaller problem once.
(define known (make-hash-table))
(define (memoised amount coins)
  (let ((problem (cons amount coins)))
    (unless (hash-table-exists? known problem)
      (hash-table-set! known problem (split amount coins memoised)))
    (hash-table-ref known problem)))

;; The same split, as a choice. Each solution is a way itself.
(define (a-way amount coins)
  (cond ((= amount 0) '())
        ((or (< amount 0) (null? coins)) (amb))
        (else (amb (cons (car coins) (a-way (- amount (car coins)) coins))
                   (a-way amount (cdr coins))))))

;; The same split again, for every amount at once: each coin turns one stream of counts into the next.
(define (folded amount coins)
  (stream-ref (fold-right add-coin no-coins coins) amount))

(define (say . words) (for-each display words) (newline))

(say "The ways to change 100 with " coins)
(say "  plain recursion     " (plain 100 coins))
(say "  memoised recursion  " (memoised 100 coins))
(say "  amb search          " (count-solutions (a-way 100 coins)))
(say "  fold                " (folded 100 coins))

(say "The search can list them. For 12:")
(for-each (lambda (way) (say "  " way)) (all-solutions (a-way 12 coins)))

(say "The native count-change goes further. For 10^18:")
(say "  " (count-change (expt 10 18) coins))
