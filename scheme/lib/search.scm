;;; Generators and collectors. Each collector is built on %each-solution, and keeps its total in a pair,
;;; which backtracking leaves alone.

;;; library: (ambit search)

(define (%choose count) (%instruction choose))

; Chooses an index in `items`, a variable that the caller reads again. Observers show the element.
(define (%choose-in count items) 'chooses-element (%instruction choose))

(define (%choose-after-exhaustion count) (%instruction choose-after-exhaustion))

(define (%choose-at-random count)
  (let ((order (make-vector count 0)))
    (do ((i 0 (+ i 1))) ((= i count))
      (let ((j (random-integer (+ i 1))))
        (vector-set! order i (vector-ref order j))
        (vector-set! order j i)))
    (let ((order (vector->list order)))
      (list-ref order (%choose-in count order)))))

(define (%retry) (%instruction retry))

;; Chooses each element of `list` in turn. It may be a vector.
(define (an-element-of list) (%instruction choose-element))

(define (%any-element-of items)
  (if (vector? items) (an-element-of (vector->list items)) (%wrong-type "a list" items)))

; Chooses each alternative that a host's function offers.
(define (%an-offer-of next)
  (let pull ()
    (let ((found (next)))
      (if (null? found) (fail) (amb (car found) (pull))))))

;; Chooses each integer from `low` to `high`, both included.
(define (an-integer-between low high) (%instruction choose-between))

(define (%any-integer-between low high)
  (unless (integer? low) (%wrong-type "an integer" low))
  (unless (real? high) (%wrong-type "a real number" high))
  (require (<= low high))
  (+ low (an-integer-between 0 (if (< (- high low) %endless) (exact (floor (- high low))) %endless))))

; More values than any run can try.
(define %endless 1152921504606846975)

;; Chooses `low`, then each integer after it, without end.
(define (an-integer-starting-from low)
  (if (and (exact-integer? low) (< (abs low) 1000000000))
      (an-integer-between low %endless)
      (%any-integer-between low +inf.0)))

;; Chooses each ordering of `list`, in lexicographic order of positions.
(define (a-permutation-of list)
  (unless (list? list) (%wrong-type "a list" list))
  (let pick ((left list) (count (length list)) (picked '()))
    (if (= count 0)
        (reverse picked)
        (let ((index (%choose-in count left)))
          (pick (%without left index) (- count 1) (cons (list-ref left index) picked))))))

(define (%without list index)
  (if (= index 0) (cdr list) (cons (car list) (%without (cdr list) (- index 1)))))

;; Chooses each subset of `list`, keeping the order. An element is left out before it is put in.
(define (a-subset-of list)
  (unless (list? list) (%wrong-type "a list" list))
  (let pick ((left list) (picked '()))
    (if (null? left)
        (reverse picked)
        (pick (cdr left) (if (eq? (amb 'out 'in) 'in) (cons (car left) picked) picked)))))

(define (%make-pool items)
  (unless (list? items) (%wrong-type "a list" items))
  (%make-cell items))

(define (%draw pool)
  (let ((left (%cell-ref pool)))
    (require (pair? left))
    (let ((index (%choose-in (length left) left)))
      (%set-cell! pool (%without left index) #t)
      (list-ref left index))))

;; Makes one change that backtracking undoes: a call of a record's setter, `set-car!`, `set-cdr!`,
;; `vector-set!`, `string-set!`, `bytevector-u8-set!`, `hash-table-set!`, `-delete!`, `-update!` or
;; `-update!/default`.
(define-syntax undoable
  (syntax-rules (set-car! set-cdr! vector-set! string-set! bytevector-u8-set! hash-table-set!
                 hash-table-delete! hash-table-update! hash-table-update!/default)
    ((_ (set-car! pair value)) (%undoable-pair-set! pair 0 value))
    ((_ (set-cdr! pair value)) (%undoable-pair-set! pair 1 value))
    ((_ (vector-set! vector index value)) (%undoable-vector-set! vector index value))
    ((_ (string-set! string index char)) (%undoable-string-set! string index char))
    ((_ (bytevector-u8-set! bytes index byte)) (%undoable-byte-set! bytes index byte))
    ((_ (hash-table-set! table key value)) (%undoable-set! table key value))
    ((_ (hash-table-delete! table key)) (%undoable-delete! table key))
    ((_ (hash-table-update! table key proc)) (%undoable-update! hash-table-ref table key proc))
    ((_ (hash-table-update! table key proc failure))
     (%undoable-update! hash-table-ref table key proc failure))
    ((_ (hash-table-update!/default table key proc default))
     (%undoable-update! hash-table-ref/default table key proc default))
    ((_ (setter record value)) (%undoable-record-set! setter record value))))

(define (%undoable-set! table key value) (%undoable-table-set! table (%table-key table key) value))

(define (%undoable-delete! table key) (%undoable-table-delete! table (%table-key table key)))

(define (%undoable-update! look-up table key proc . otherwise)
  (%undoable-set! table key (proc (apply look-up table key otherwise))))

(define (%undoable-record-set! setter record value)
  (let ((field (%field-set-by setter)))
    ; The setter checks the record's type, and changes nothing.
    (setter record (%record-field record field #f))
    (%undoable-field-set! record field value)))

;; The parameter that says how collectors search: `depth-first`, `breadth-first` or `cheapest-first`.
(define search-order (%make-parameter (%default-order) %check-order))

(define (%check-order order)
  (if (memq order '(depth-first breadth-first cheapest-first))
      order
      (%wrong-type "depth-first, breadth-first or cheapest-first" order)))

(define (%open-collector order thunk) (%instruction open-collector))

; Calls `visit` on each solution of `thunk`, for as long as it returns true. Its callers first decide
; the unknowns that the search could come upon, so that each of their values gets a total of its own.
(define (%each-solution thunk visit)
  (let* ((order (case (search-order) ((depth-first) #f) ((breadth-first) #t) (else 0)))
         (collector (%open-collector order thunk)))
    (when collector
      (let ((more? (visit (%solution collector (thunk)))))
        (%return-to-collector! collector)
        (if more? (%retry) (%close-collector! collector))))))

;; Returns a list of every solution of `expression`.
(define-syntax all-solutions
  (syntax-rules () ((_ expression) (%solutions %endless (lambda () expression)))))

;; The same as `all-solutions`.
(define-syntax bag-of all-solutions)

;; The same as `all-solutions`.
(define-syntax amb-collect all-solutions)

;; Returns a list of the first `count` solutions of `expression`, or of all if there are fewer.
(define-syntax n-solutions
  (syntax-rules () ((_ count expression) (%solutions count (lambda () expression)))))

(define (%solutions count thunk)
  (unless (and (exact-integer? count) (>= count 0))
    (%wrong-type "an exact integer, zero or more" count))
  (%decide-in-reach thunk count)
  (let ((found (cons count '())))
    (when (> count 0)
      (%each-solution thunk (lambda (solution)
                       (set-cdr! found (cons solution (cdr found)))
                       (set-car! found (- (car found) 1))
                       (> (car found) 0))))
    (reverse (cdr found))))

;; Returns how many solutions `expression` has.
(define-syntax count-solutions
  (syntax-rules () ((_ expression) (%count-solutions (lambda () expression)))))

(define (%count-solutions thunk)
  (%decide-in-reach thunk)
  (let ((count (list 0)))
    (%each-solution thunk (lambda (solution) (set-car! count (+ (car count) 1)) #t))
    (car count)))

;; Returns the first solution of `expression`. With none it evaluates `default`, or else fails.
(define-syntax one-solution
  (syntax-rules ()
    ((_ expression) (one-solution expression (fail)))
    ((_ expression default)
     (let ((found (%solutions 1 (lambda () expression))))
       (if (pair? found) (car found) default)))))

; Runs a program for `,why`, in a collector so that its `set!`s are undone.
(define (%rehearse program)
  (let ((order (search-order)))
    (parameterize ((search-order 'depth-first))
      (one-solution (parameterize ((search-order order)) (%run program)) #f))))

;; Returns the first solution of `expression` with the least `(cost solution)`, or else fails.
(define-syntax best-solution
  (syntax-rules ()
    ((_ cost expression)
     (let ((found (%best-solution cost (lambda () expression))))
       (if found (cdr found) (fail))))))

; A list of the best cost and solution so far, as a pair, or of #f.
(define %best (%make-parameter #f #f))

(define (%best-solution cost thunk)
  (%check-procedure cost)
  (%decide-in-reach thunk cost)
  (let ((best (list #f)))
    (parameterize ((%best best))
      (%each-solution thunk (lambda (solution) (%improve! best cost solution) #t)))
    (car best)))

; Makes `solution` the best, if it is cheaper than that, and returns whether it is.
(define (%improve! best cost solution)
  (let ((price (%settled (cost solution))))
    (unless (real? price) (%wrong-type "a real number as the cost" price))
    (and (or (not (car best)) (< price (caar best)))
         (begin (set-car! best (cons price solution)) #t))))

;; Inside `best-solution`, fails unless `bound` is less than the best cost so far. If it is an
;; unknown, that goes on holding as better solutions are found.
(define (require-cheaper bound)
  (let ((best (%best)))
    (unless best (error "require-cheaper: this is not inside a best-solution"))
    (unless (real? bound) (%wrong-type "a real number" bound))
    (%keep-below! bound best)
    (when (car best) (require (< bound (caar best))))))

;; Returns a lazy stream of the solutions of `expression`.
(define-syntax solution-stream
  (syntax-rules () ((_ expression) (%solution-stream (lambda () expression)))))

(define (%solution-stream thunk)
  (let ((next (%solution-generator thunk)))
    (let pull ()
      (let ((found (next)))
        (if (null? found) '() (cons (car found) (%lasting-promise pull)))))))

; A promise that backtracking never undoes, since the search behind it has moved on for good.
(define (%lasting-promise thunk)
  (let ((promise (%make-promise 'done #f)))
    (define (settle! tag content) (%settle-cell! (%promise-cell promise) (cons tag content)))
    (settle! 'delay (lambda () (settle! 'done (thunk))))
    promise))

; Returns a procedure that gives a list of the next solution of `thunk`, or else the empty list.
; It is a generator with a collector inside, which is set aside at each solution.
(define (%solution-generator thunk)
  (%decide-in-reach thunk)
  (let ((tag (%new-tag)) (state (list 'new)))
    (define (yield solution) (%suspend tag (lambda (piece) (set-car! state piece) (list solution))))
    (lambda ()
      (let ((piece (car state)))
        (set-car! state #f)
        (cond ((eq? piece 'new) (%prompt tag (lambda () (%each-solution thunk yield) '())))
              (piece (%resume piece #t))
              (else (error "this stream's search is running or was abandoned, so it has no more solutions to give")))))))
