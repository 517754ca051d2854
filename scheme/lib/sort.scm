;;; Stable sorting. A merge sort that changes no pair, so that a comparison can be re-entered.

;;; library: (ambit base)

; The first `len` of `items`, at least one, sorted; or, unless `forward?`, that list backwards.
; Each merge turns its halves round, which is what lets it be a loop.
(define (%merge-sort less? items len forward?)
  (cond ((= len 1) (list (car items)))
        ((= len 2)
         (let ((a (car items)) (b (cadr items)))
           (if (eq? (not (less? b a)) forward?) (list a b) (list b a))))
        (else
         (let* ((half (quotient len 2))
                (left (%merge-sort less? items half (not forward?)))
                (right (%merge-sort less? (list-tail items half) (- len half) (not forward?))))
           (if forward?
               (%merge-reversing left right (less? (car right) (car left)) left right)
               (%merge-reversing left right (less? (car right) (car left)) right left))))))

; Merges two lists into one that runs the other way. The next element comes from `then` if `test`
; holds and from `otherwise` if not, each of which is `left` or `right`.
(define-syntax %merge-reversing
  (syntax-rules ()
    ((_ left right test then otherwise)
     (let loop ((then then) (otherwise otherwise) (merged '()))
       (cond ((null? left) (append-reverse right merged))
             ((null? right) (append-reverse left merged))
             (test (loop (cdr then) otherwise (cons (car then) merged)))
             (else (loop then (cdr otherwise) (cons (car otherwise) merged))))))))

;; Returns a new list of the elements of `list`, in the order of `less?`. Ties keep their order.
(define (list-sort less? list)
  (cond ((not (procedure? less?)) (%wrong-type "a procedure" less?))
        ((null? list) list)
        ((and (or (eq? less? <) (eq? less? >)) (%sort-fixnums list (eq? less? >))))
        (else (%merge-sort less? list (length list) #t))))

;; Returns a new list or vector of the elements of `sequence`, in the order of `less?`. Ties keep
;; their order. The arguments may be given the other way round.
(define (sort sequence less?)
  (cond ((vector? sequence) (list->vector (list-sort less? (vector->list sequence))))
        ((or (pair? sequence) (null? sequence)) (list-sort less? sequence))
        ((and (procedure? sequence) (not (procedure? less?))) (sort less? sequence))
        (else (%wrong-type "a list or a vector" sequence))))

;; Like `sort`, and stores the result in `sequence`, which it returns.
(define (sort! sequence less?)
  (let* ((sorted (sort sequence less?))
         (sequence (if (procedure? sequence) less? sequence)))
    (cond ((vector? sequence) (vector-copy! sequence 0 sorted) sequence)
          (else (%store! sequence sorted)))))

;; Merges the sorted lists `left` and `right` into one. In a tie, `left` goes first.
(define (merge left right less?)
  (%check-list left)
  (%check-list right)
  (reverse (%merge-reversing left right (less? (car right) (car left)) right left)))
