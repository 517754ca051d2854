;;; SRFI 69: hash tables. `src/builtins/tables.rs` has the native half.
;;; A walk goes over a list of the entries as they were when it began, so it can be re-entered,
;;; and its procedure may change the table.

;;; library: (srfi 69)

;; Returns an empty table that compares keys by `same?`, or else `equal?`. Keys that are the same
;; must have the same `(hash key)`, or `(hash key bound)`. Further arguments are ignored.
(define make-hash-table
  (case-lambda
    (() (make-hash-table equal?))
    ((same?) (make-hash-table same? (%default-hash same?)))
    ((same? hash . ignored) (%make-table (%native-test same?) same? hash))))

(define (%native-test same?)
  (cond ((eq? same? eq?) 0)
        ((or (eq? same? eqv?) (eq? same? char=?)) 1)
        ((eq? same? equal?) 2)
        ((eq? same? string=?) 3)
        (else #f)))

(define (%default-hash same?)
  (cond ((or (eq? same? eq?) (eq? same? eqv?)) hash-by-identity)
        ((eq? same? string=?) string-hash)
        ((eq? same? string-ci=?) string-ci-hash)
        ((eq? same? char-ci=?) char-ci-hash)
        ((eq? same? =) number-hash)
        (else hash)))

; What the natives take for `key`: for a custom table, `(hash stored-key-or-key . key)`.
(define-syntax %table-key
  (syntax-rules ()
    ((_ table key) (if (%table-custom? table) (%custom-key table key) key))))

; For a hash function that takes a bound: the largest prime below 2^31.
(define %hash-bound 2147483647)

(define (%custom-key table key)
  (let* ((hash (hash-table-hash-function table))
         (found (%table-candidates table (if (%needs-bound? hash) (hash key %hash-bound) (hash key))))
         (stored (member key (cdr found) (hash-table-equivalence-function table))))
    (cons* (car found) (if stored (car stored) key) key)))

; A default that no script can store.
(define %no-value (vector))

;; Returns a table of the `(key . value)` pairs in `alist`, where a key's first pair counts. The
;; `options` are those of `make-hash-table`.
(define (alist->hash-table alist . options)
  (%with-entries! (apply make-hash-table options) (reverse alist)))

(define (%with-entries! table entries)
  (for-each (lambda (entry) (hash-table-set! table (car entry) (cdr entry))) entries)
  table)

;; Returns the value of `key` in `table`, or what `success` makes of it. If there is none, it calls
;; `failure`, or else raises an error.
(define hash-table-ref
  (case-lambda
    ((table key)
     (let ((value (hash-table-ref/default table key %no-value)))
       (if (eq? value %no-value) (%wrong-type "a key that is in the table" key) value)))
    ((table key failure)
     (let ((value (hash-table-ref/default table key %no-value)))
       (if (eq? value %no-value) (failure) value)))
    ((table key failure success)
     (let ((value (hash-table-ref/default table key %no-value)))
       (if (eq? value %no-value) (failure) (success value))))))

;; Returns the value of `key` in `table`, or `default` if there is none.
(define (hash-table-ref/default table key default)
  (%table-ref table (%table-key table key) default))

;; Gives `key` this `value` in `table`.
(define (hash-table-set! table key value) (%table-set! table (%table-key table key) value))

;; Removes `key` from `table`, if it is there.
(define (hash-table-delete! table key) (%table-delete! table (%table-key table key)))

;; Says whether `table` has a value for `key`.
(define (hash-table-exists? table key)
  (not (eq? (hash-table-ref/default table key %no-value) %no-value)))

;; Replaces the value of `key` in `table` with what `proc` makes of it. If there is none, `proc`
;; gets the result of `failure`, or else it is an error.
(define hash-table-update!
  (case-lambda
    ((table key proc) (hash-table-set! table key (proc (hash-table-ref table key))))
    ((table key proc failure) (hash-table-set! table key (proc (hash-table-ref table key failure))))))

;; Replaces the value of `key` in `table`, or else `default`, with what `proc` makes of it.
(define (hash-table-update!/default table key proc default)
  (hash-table-set! table key (proc (hash-table-ref/default table key default))))

;; Calls `(proc key value)` for each entry that `table` has when the walk begins.
(define (hash-table-walk table proc)
  (for-each (lambda (entry) (proc (car entry) (cdr entry))) (hash-table->alist table)))

;; Calls `(proc key value state)` for each entry of `table`, where `state` is `initial` and then the
;; last result, which it returns.
(define (hash-table-fold table proc initial)
  (fold (lambda (entry state) (proc (car entry) (cdr entry) state))
        initial
        (hash-table->alist table)))

;; Sets each entry of `other` in `table`, and returns `table`.
(define (hash-table-merge! table other) (%with-entries! table (hash-table->alist other)))

;;; library: (ambit base)

;; The same as `hash-table-exists?`.
(define hash-table-contains? hash-table-exists?)

;; The same as `hash-table-size`.
(define hash-table-count hash-table-size)

;; Returns a procedure like `proc` that remembers its result for each list of arguments, by
;; `equal?`. A call that makes a choice is not remembered.
(define (memoize proc)
  (let ((results (make-hash-table)))
    (lambda arguments
      (let ((known (%table-ref results arguments #f)))
        (if known
            (apply values known)
            (let ((choices (%choice-count)))
              (receive result (apply proc arguments)
                (when (= choices (%choice-count))
                  (%table-set! results arguments result))
                (apply values result))))))))

;; `(define-memoized (name parameter ...) body ...)` defines a procedure that is memoized, in its
;; calls to itself too.
(define-syntax define-memoized
  (syntax-rules ()
    ((_ (name . parameters) body more ...)
     (define name (memoize (lambda parameters body more ...))))))
