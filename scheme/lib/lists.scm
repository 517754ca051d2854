;;; SRFI 1: making lists, and taking them apart.

;;; library: (srfi 1)

;; Returns a new pair of `first` and `rest`, which are given the other way round.
(define (xcons rest first) (cons first rest))

;; Returns the list of `(proc 0)` to `(proc (- len 1))`.
(define (list-tabulate len proc) (%map proc (iota len)))

;; Returns a list of its arguments that goes round for ever.
(define (circular-list item . more)
  (let ((list (cons item more)))
    (set-cdr! (last-pair list) list)
    list))

;; Returns a list of `count` numbers from `start`, or else 0, that grow by `step`, or else 1.
(define iota
  (case-lambda
    ((count) (iota count 0 1))
    ((count start) (iota count start 1))
    ((count start step)
     (%check-count count)
     (let loop ((index (- count 1)) (numbers '()))
       (if (< index 0)
           numbers
           (loop (- index 1) (cons (+ start (* index step)) numbers)))))))

;; The same as `list?`.
(define proper-list? list?)

;; Says whether `value` is neither a proper list nor a circular one.
(define (dotted-list? value) (not (or (list? value) (circular-list? value))))

;; Says whether `value` is anything but a pair.
(define (not-pair? value) (not (pair? value)))

;; Says whether `list`, which must be a pair or the empty list, is empty.
(define (null-list? list)
  (and (not (pair? list))
       (or (null? list) (%wrong-type "a list" list))))

;; Says whether the `lists` are of one length, and the elements of each are `same?` as the next's.
(define (list= same? . lists)
  (%chain? (lambda (a b) (and (= (length a) (length b)) (every same? a b))) lists))

; Whether `holds?` for each of `items` and the next.
(define (%chain? holds? items)
  (or (null? items)
      (and (every holds? items (cdr items)) #t)))

;; Returns the first element of `list`.
(define (first list) (car list))

;; Returns the second element of `list`.
(define (second list) (cadr list))

;; Returns the third element of `list`.
(define (third list) (caddr list))

;; Returns the fourth element of `list`.
(define (fourth list) (list-ref list 3))

;; Returns the fifth element of `list`.
(define (fifth list) (list-ref list 4))

;; Returns the sixth element of `list`.
(define (sixth list) (list-ref list 5))

;; Returns the seventh element of `list`.
(define (seventh list) (list-ref list 6))

;; Returns the eighth element of `list`.
(define (eighth list) (list-ref list 7))

;; Returns the ninth element of `list`.
(define (ninth list) (list-ref list 8))

;; Returns the tenth element of `list`.
(define (tenth list) (list-ref list 9))

;; Returns two values: the car and the cdr of `pair`.
(define (car+cdr pair) (values (car pair) (cdr pair)))

;; The same as `list-tail`.
(define drop list-tail)

;; Returns two values: the first `count` elements of `list`, and the rest.
(define (split-at list count) (values (take list count) (list-tail list count)))

;; Returns the last element of `list`.
(define (last list) (car (last-pair list)))

;; Returns the length of `list`, or `#f` if it is circular.
(define (length+ list) (and (not (circular-list? list)) (length list)))

;; Appends the elements of `lists`.
(define (concatenate lists) (apply append lists))

;; Like `append`, but joins the `lists` in place, by changing their last pairs.
(define (append! . lists)
  (reduce-right (lambda (list tail)
                  (cond ((null-list? list) tail)
                        (else (set-cdr! (last-pair list) tail) list)))
                '()
                lists))

;; Like `concatenate`, but joins the `lists` in place.
(define (concatenate! lists) (apply append! lists))

;; Returns the first elements of the `lists`.
(define (unzip1 lists) (map first lists))

;; Returns two values: the first elements of the `lists`, and the second ones.
(define (unzip2 lists) (%unzip lists 2))

;; Like `unzip2`, with three values.
(define (unzip3 lists) (%unzip lists 3))

;; Like `unzip2`, with four values.
(define (unzip4 lists) (%unzip lists 4))

;; Like `unzip2`, with five values.
(define (unzip5 lists) (%unzip lists 5))

(define (%unzip lists count)
  (apply values (list-tabulate count (lambda (index) (map (cut list-ref <> index) lists)))))

;; Returns `alist` with a new pair of `key` and `value` in front.
(define (alist-cons key value alist) (cons (cons key value) alist))

;; Returns a copy of `alist` and of each pair in it.
(define (alist-copy alist)
  (map (lambda (entry) (if (pair? entry) (cons (car entry) (cdr entry)) entry)) alist))

;; The same as `take`: it changes no argument.
(define take! take)

;; The same as `drop-right`: it changes no argument.
(define drop-right! drop-right)

;; The same as `split-at`: it changes no argument.
(define split-at! split-at)

;; The same as `reverse`: it changes no argument.
(define reverse! reverse)

;; The same as `append-reverse`: it changes no argument.
(define append-reverse! append-reverse)
