;;; Names from MIT Scheme and Chez Scheme, and those that SICP and the Schemer books take for granted.

;;; library: (ambit habits)

; The first of the optional `arguments`, or else `default`.
(define-syntax %optional
  (syntax-rules ()
    ((_ arguments default) (if (null? arguments) default (%only arguments)))))

(define (%only arguments)
  (if (null? (cdr arguments)) (car arguments) (%wrong-type "no further argument" (cadr arguments))))

;; Prints `template` with `values` filled in, as `format` does.
(define (printf template . values) (apply format #t template values))

;; Like `printf`, to `port`.
(define (fprintf port template . values) (apply format port template values))

;; Like `printf`, to the current error port.
(define (eprintf template . values) (apply format (current-error-port) template values))

;; Raises an error whose message is `template` with `values` filled in. `who` is a symbol or `#f`.
(define (errorf who template . values) (error who (apply format template values)))

;; Displays each of `values`, then ends the line.
(define (println . values) (apply print values))

;; Displays `value`, and ends the line.
(define (displayln value . port)
  (apply display value port)
  (apply newline port))

;; Writes `value`, and ends the line.
(define (write-line value . port)
  (apply write value port)
  (apply newline port))

;; The same as `pretty-print`.
(define pp pretty-print)

;; The same as `flush-output-port`.
(define flush-output flush-output-port)

;; The same as `call-with-output-string`.
(define call-with-string-output-port call-with-output-string)

;; Returns `n` plus 1.
(define (add1 n) (+ n 1))

;; Returns `n` minus 1.
(define (sub1 n) (- n 1))

;; Returns `n` to the power of 3.
(define (cube n) (* n n n))

;; Returns the `floor` of `x` as an exact integer.
(define (floor->exact x) (exact (floor x)))

;; Returns the `ceiling` of `x` as an exact integer.
(define (ceiling->exact x) (exact (ceiling x)))

;; Returns the integer nearest to `x`, exact.
(define (round->exact x) (exact (round x)))

;; Returns the whole part of `x` as an exact integer.
(define (truncate->exact x) (exact (truncate x)))

;; Says whether `value` is an exact integer, zero or more.
(define (exact-nonnegative-integer? value) (and (exact-integer? value) (>= value 0)))

;; Returns the milliseconds since some moment of this run, as a float.
(define (real-time) (/ (* 1000.0 (current-jiffy)) (jiffies-per-second)))

;; Says whether `value` is neither a pair nor the empty list, as in The Little Schemer.
(define (atom? value) (not (or (pair? value) (null? value))))

;; Says whether `value` is a procedure that is written in Scheme.
(define (compound-procedure? value) (and (procedure? value) (not (%native? value))))

;; Returns a procedure that calls the last of `procs`, then the one before it on the values, and so on.
(define (compose . procs)
  (for-each (cut %check-procedure <>) procs)
  (reduce-right (lambda (outer inner)
                  (lambda arguments (call-with-values (lambda () (apply inner arguments)) outer)))
                values
                procs))

;; The same as `any`.
(define exists any)

;; The same as `every`.
(define for-all every)

;; The same as `any`.
(define ormap any)

;; The same as `every`.
(define andmap every)

;; The same as `remove`.
(define remp remove)

;; Returns `list` without the elements that are `eq?` to `item`.
(define (remq item list) (delete item list eq?))

;; Returns `list` without the elements that are `eqv?` to `item`.
(define (remv item list) (delete item list eqv?))

;; The same as `find-tail`.
(define memp find-tail)

;; Returns the first pair in `alist` whose car satisfies `pred`, or `#f`.
(define (assp pred alist) (find (lambda (entry) (pred (car entry))) alist))

;; The same as `take`.
(define list-head take)

;; Returns the elements of `list` from index `start` up to `end`.
(define (sublist list start end) (drop (take list end) start))

;; Returns `list` without its last element.
(define (except-last-pair list) (drop-right list 1))

;; Returns a vector of `len` elements, each what `proc` gives for its index.
(define (make-initialized-vector len proc) (list->vector (list-tabulate len proc)))

;; The same as `vector-copy`.
(define subvector vector-copy)

;; Says whether the name of `a` comes before that of `b`.
(define (symbol<? a b) (string<? (symbol->string a) (symbol->string b)))

;; The same as `gensym`.
(define generate-uninterned-symbol gensym)

;; Returns an empty table that compares keys by `equal?`.
(define (make-equal-hash-table . ignored) (make-hash-table equal?))

;; Returns an empty table that compares keys by `eqv?`.
(define (make-strong-eqv-hash-table . ignored) (make-hash-table eqv?))

;; The same as `hash-table-set!`.
(define hash-table/put! hash-table-set!)

;; The same as `hash-table-ref/default`.
(define hash-table/get hash-table-ref/default)

;; A box holds one value: `box` makes it, `unbox` reads it and `set-box!` changes it.
(define-record-type %box (box value) box? (value unbox set-box!))

;; The environment that scripts and the REPL run in.
(define user-initial-environment (interaction-environment))

;; The same as `user-initial-environment`.
(define system-global-environment user-initial-environment)

;; `(letcc name body ...)` does what `let/cc` does, as in The Seasoned Schemer.
(define-syntax letcc let/cc)

;; `(try name first second)` gives the value of `first`, unless that calls `name`: then of `second`.
(define-syntax try
  (syntax-rules ()
    ((_ name first second) (let/cc success (let/cc name (success first)) second))))

(define %operations (%make-table 2 equal? hash))

;; Stores `item` under `op` and `type`, in the table that SICP 2.4.3 assumes.
(define (put op type item) (hash-table-set! %operations (list op type) item))

;; Returns what `put` stored under `op` and `type`, or `#f`.
(define (get op type) (hash-table-ref/default %operations (list op type) #f))

;; Stores `proc` as the way from the type `from` to the type `to`, as SICP 2.5.2 assumes.
(define (put-coercion from to proc) (hash-table-set! %operations (vector from to) proc))

;; Returns what `put-coercion` stored for `from` and `to`, or `#f`.
(define (get-coercion from to) (hash-table-ref/default %operations (vector from to) #f))

;; A first number for `rand-update`.
(define random-init 1)

;; Returns the number after `x` in a fixed sequence that seems random, as SICP 3.1.2 assumes.
(define (rand-update x) (modulo (+ (* 48271 x) 11) 2147483647))
