;;; SRFI 125: hash tables, which are those of SRFI 69. What changes many entries calls its procedure
;;; for all of them first, so that the procedure can be re-entered.

;;; library: (srfi 125)

;; `(srfi-125:make-hash-table comparator option ...)` returns an empty table. It also takes what
;; `make-hash-table` does. The options are ignored.
(define (srfi-125:make-hash-table how . options)
  (cond ((comparator? how)
         (make-hash-table (comparator-equality-predicate how) (comparator-hash-function how)))
        ((and (pair? options) (procedure? (car options))) (make-hash-table how (car options)))
        (else (make-hash-table how))))

;; `(hash-table comparator key value ...)` returns a table of these entries.
(define (hash-table comparator . entries)
  (let ((table (srfi-125:make-hash-table comparator)))
    (apply srfi-125:hash-table-set! table entries)
    table))

(define (%without-keys! table keys)
  (for-each (cut hash-table-delete! table <>) keys)
  table)

;; Returns a table of the key and value that `mapper` gives for each seed, as in `unfold`.
(define (hash-table-unfold stop? mapper successor seed comparator . options)
  (let ((entries (unfold stop? (compose cons mapper) successor seed)))
    (%with-entries! (apply srfi-125:make-hash-table comparator options) entries)))

;; Returns a table of the pairs in `alist`, where a key's first pair counts.
(define (srfi-125:alist->hash-table alist comparator . options)
  (%with-entries! (apply srfi-125:make-hash-table comparator options) (reverse alist)))

;; Says whether `table` has no entries.
(define (hash-table-empty? table) (= (hash-table-size table) 0))

;; Says whether `a` and `b` have the same keys, with values that are the same to `comparator`.
(define (hash-table=? comparator a b)
  (and (= (hash-table-size a) (hash-table-size b))
       (every (lambda (entry) (hash-table-ref b (car entry) (lambda () #f) (cut =? comparator (cdr entry) <>)))
              (hash-table->alist a))))

;; Says whether `table` is a table: all can be changed.
(define (hash-table-mutable? table) (hash-table? table))

;; `(srfi-125:hash-table-set! table key value ...)` sets each key to the value after it.
(define srfi-125:hash-table-set!
  (case-lambda
    ((table key value) (hash-table-set! table key value))
    ((table . entries)
     (when (odd? (length entries)) (%wrong-type "a value after the last key" (last entries)))
     (do ((entries entries (cddr entries))) ((null? entries))
       (hash-table-set! table (car entries) (cadr entries))))))

;; Removes `keys` from `table`, and returns how many of them were there.
(define (srfi-125:hash-table-delete! table . keys)
  (let ((size (hash-table-size table)))
    (- size (hash-table-size (%without-keys! table keys)))))

;; Returns the value of `key`, which is first set to what `failure` gives if it has none.
(define (hash-table-intern! table key failure)
  (hash-table-ref table key (lambda () (let ((value (failure))) (hash-table-set! table key value) value))))

;; `(srfi-125:hash-table-update! table key proc [failure success])` sets `key` to what `proc` makes of
;; the result of `hash-table-ref`.
(define (srfi-125:hash-table-update! table key proc . options)
  (hash-table-set! table key (proc (apply hash-table-ref table key options))))

; The keys that were left in the last few tables to be popped, so that a pop need not list them anew.
(define %popped-tables (list '()))

(define (%some-key table)
  (let* ((others (alist-delete table (car %popped-tables) eq?))
         (known (assq table (car %popped-tables)))
         (keys (or (and known (find-tail (cut hash-table-exists? table <>) (cdr known)))
                   (hash-table-keys table))))
    (set-car! %popped-tables (alist-cons table (cdr keys) (take others (min 3 (length others)))))
    (car keys)))

;; Removes one entry from `table`, and returns its key and its value.
(define (hash-table-pop! table)
  (when (hash-table-empty? table) (%wrong-type "a table with an entry" table))
  (let* ((key (%some-key table)) (value (hash-table-ref table key)))
    (hash-table-delete! table key)
    (values key value)))

;; Removes all entries from `table`.
(define (hash-table-clear! table) (for-each (cut hash-table-delete! table <>) (hash-table-keys table)))

;; Returns two lists: the keys of `table`, and their values.
(define (hash-table-entries table)
  (let ((entries (hash-table->alist table))) (values (map car entries) (map cdr entries))))

; Calls `walk`, such as `map`, with `proc` on the key and value of each entry.
(define (%over-entries walk proc table)
  (if (and (hash-table? proc) (procedure? table))
      (%over-entries walk table proc)
      (walk (lambda (entry) (proc (car entry) (cdr entry))) (hash-table->alist table))))

;; Returns the first true value of `(proc key value)`, or else calls `failure`.
(define (hash-table-find proc table failure) (or (%over-entries any proc table) (failure)))

;; Returns how many entries satisfy `(pred key value)`.
(define (srfi-125:hash-table-count pred table) (%over-entries count pred table))

;; Returns a new table, with what `proc` makes of each value of `table`.
(define (hash-table-map proc table)
  (let ((entries (hash-table-map->list (lambda (key value) (cons key (proc value))) table)))
    (%with-entries! (hash-table-empty-copy table) entries)))

;; Calls `(proc key value)` for each entry.
(define (hash-table-for-each proc table) (%over-entries for-each proc table))

;; The same as `hash-table-for-each`.
(define srfi-125:hash-table-walk hash-table-for-each)

;; Replaces each value with `(proc key value)`.
(define (hash-table-map! proc table)
  (%with-entries! table (hash-table-map->list (lambda (key value) (cons key (proc key value))) table))
  (void))

;; Returns a list of `(proc key value)` for each entry.
(define (hash-table-map->list proc table) (%over-entries map proc table))

;; Like `hash-table-fold`, which it also is when the table comes first.
(define (srfi-125:hash-table-fold proc initial table)
  (if (hash-table? proc) (hash-table-fold proc initial table) (hash-table-fold table proc initial)))

;; Removes the entries that satisfy `(pred key value)`.
(define (hash-table-prune! pred table)
  (let* ((before (hash-table->alist table))
         (pruned (filter (lambda (entry) (pred (car entry) (cdr entry))) before)))
    ; Another return from `pred` may have removed others.
    (%with-entries! table before)
    (for-each (lambda (entry) (hash-table-delete! table (car entry))) pruned)))

;; Returns an empty table that compares keys as `table` does.
(define (hash-table-empty-copy table)
  (make-hash-table (hash-table-equivalence-function table) (hash-table-hash-function table)))

(define (%entries-not-in table other)
  (remove (lambda (entry) (hash-table-exists? table (car entry))) (hash-table->alist other)))

;; Adds the entries of `other` whose keys `table` lacks, and returns `table`.
(define (hash-table-union! table other) (%with-entries! table (%entries-not-in table other)))

;; The same as `hash-table-union!`.
(define srfi-125:hash-table-merge! hash-table-union!)

;; Removes the keys that `other` lacks, and returns `table`.
(define (hash-table-intersection! table other) (%without-keys! table (map car (%entries-not-in other table))))

;; Removes the keys that `other` has, and returns `table`.
(define (hash-table-difference! table other) (%without-keys! table (hash-table-keys other)))

;; Leaves in `table` the entries whose keys are in just one of the two, and returns it.
(define (hash-table-xor! table other)
  (let ((added (%entries-not-in table other)))
    (%with-entries! (hash-table-difference! table other) added)))
