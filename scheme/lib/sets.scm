;;; SRFI 1: lists as sets. `same?` always gets an element of an earlier list first.

;;; library: (srfi 1)

(define (%adjoin same? item set)
  (if (any (lambda (member) (same? member item)) set)
      set
      (cons item set)))

(define (%subset? same? set other)
  (every (lambda (item) (member item other same?)) set))

;; Says whether each of the `sets` is a subset of the next.
(define (lset<= same? . sets) (%chain? (cut %subset? same? <> <>) sets))

;; Says whether the `sets` all have the same elements.
(define (lset= same? . sets)
  (%chain? (lambda (set other)
             (and (%subset? same? set other)
                  (%subset? (lambda (a b) (same? b a)) other set)))
           sets))

;; Returns `set`, with each of the `items` that it lacks in front.
(define (lset-adjoin same? set . items) (fold (cut %adjoin same? <> <>) set items))

;; Returns the elements that are in any of the `sets`.
(define (lset-union same? . sets)
  (reduce (lambda (set union)
            (if (null? union) set (fold (cut %adjoin same? <> <>) union set)))
          '()
          sets))

;; Returns the elements of `set` that are in all the `others`.
(define (lset-intersection same? set . others)
  (filter (lambda (item) (every (cut member item <> same?) others)) set))

;; Returns the elements of `set` that are in none of the `others`.
(define (lset-difference same? set . others)
  (remove (lambda (item) (any (cut member item <> same?) others)) set))

;; Returns two values: the elements of `set` that are in none of the `others`, and the rest.
(define (lset-diff+intersection same? set . others)
  (partition (lambda (item) (not (any (cut member item <> same?) others))) set))

;; Returns the elements that are in an odd number of the `sets`.
(define (lset-xor same? . sets)
  (reduce (lambda (later earlier)
            (append-reverse (lset-difference same? earlier later)
                            (lset-difference (lambda (a b) (same? b a)) later earlier)))
          '()
          sets))

;; The same as `lset-union`: it changes no argument.
(define lset-union! lset-union)

;; The same as `lset-intersection`: it changes no argument.
(define lset-intersection! lset-intersection)

;; The same as `lset-difference`: it changes no argument.
(define lset-difference! lset-difference)

;; The same as `lset-diff+intersection`: it changes no argument.
(define lset-diff+intersection! lset-diff+intersection)

;; The same as `lset-xor`: it changes no argument.
(define lset-xor! lset-xor)
