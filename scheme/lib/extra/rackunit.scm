;;; The commonest forms of Racket's rackunit. Each check is a test of SRFI 64, unless it is inside a
;;; `test-case`, which is then the test and ends at its first failed check.

;;; library: (rackunit)

; What a check inside a `test-case` does with its `judge`.
(define %case-checker (%make-parameter #f #f))

; As in Racket, a check that is outside any group prints only its failure, to the error port.
(define (%rackunit-test name form judge)
  (%run-test (or (test-runner-current) (%rackunit-runner)) name form judge))

(define (%rackunit-runner)
  (let ((runner (test-runner-null)))
    (test-runner-on-test-end! runner
                              (lambda (runner)
                                (parameterize ((current-output-port (current-error-port)))
                                  (test-on-test-end-simple runner))))
    runner))

(define-syntax %check
  (syntax-rules ()
    ((_ form () note passed?) (%check form (#f) note passed?))
    ((_ form (message) note passed?) (%run-check message 'form (lambda (note) passed?)))))

(define (%run-check message form judge)
  (if (%case-checker) ((%case-checker) judge) (%rackunit-test message form judge)))

;; `(test-case name form ...)` is one test, which fails at the first check that does.
(define-syntax test-case
  (syntax-rules ()
    ((_ name form ...) (%rackunit-test name '(test-case name) (lambda (note) (%case-passes? note (lambda () form ... #t)))))))

(define (%case-passes? note thunk)
  (let/cc return
    (define (check judge)
      (define noted (list '()))
      (unless (judge (lambda (property value) (set-car! noted (alist-cons property value (car noted))) value))
        (for-each (lambda (entry) (note (car entry) (cdr entry))) (car noted))
        (for-each note '(source-file source-line source-text) (%source-of judge))
        (return #f)))
    (parameterize ((%case-checker check)) (thunk))))

;; `(rackunit:test-begin form ...)` is a `test-case` with no name.
(define-syntax rackunit:test-begin
  (syntax-rules () ((_ form ...) (test-case #f form ...))))

;; `(rackunit:check same? actual expected [message])` passes if `(same? actual expected)`.
(define-syntax rackunit:check
  (syntax-rules ()
    ((_ same? actual expected . message)
     (%check (check same? actual expected) message note
             (same? (note 'actual-value actual) (note 'expected-value expected))))))

;; `(check-equal? actual expected [message])` passes if the two are `equal?`.
(define-syntax check-equal? (syntax-rules () ((_ . operands) (rackunit:check equal? . operands))))

;; `(check-eqv? actual expected [message])` passes if the two are `eqv?`.
(define-syntax check-eqv? (syntax-rules () ((_ . operands) (rackunit:check eqv? . operands))))

;; `(check-eq? actual expected [message])` passes if the two are `eq?`.
(define-syntax check-eq? (syntax-rules () ((_ . operands) (rackunit:check eq? . operands))))

;; `(check-pred pred actual [message])` passes if `actual` satisfies `pred`.
(define-syntax check-pred
  (syntax-rules ()
    ((_ pred actual . message) (%check (check-pred pred actual) message note (pred (note 'actual-value actual))))))

;; `(check-not-equal? actual other [message])` passes unless the two are `equal?`.
(define-syntax check-not-equal?
  (syntax-rules () ((_ actual other . message) (check-pred (%differs equal? other) actual . message))))

;; `(check-not-eqv? actual other [message])` passes unless the two are `eqv?`.
(define-syntax check-not-eqv?
  (syntax-rules () ((_ actual other . message) (check-pred (%differs eqv? other) actual . message))))

;; `(check-not-eq? actual other [message])` passes unless the two are `eq?`.
(define-syntax check-not-eq?
  (syntax-rules () ((_ actual other . message) (check-pred (%differs eq? other) actual . message))))

(define (%differs same? other) (lambda (actual) (not (same? actual other))))

;; `(check-true actual [message])` passes if `actual` is `#t`.
(define-syntax check-true (syntax-rules () ((_ actual . message) (check-eq? actual #t . message))))

;; `(check-false actual [message])` passes if `actual` is `#f`.
(define-syntax check-false (syntax-rules () ((_ actual . message) (check-eq? actual #f . message))))

;; `(check-not-false actual [message])` passes unless `actual` is `#f`.
(define-syntax check-not-false (syntax-rules () ((_ . operands) (check-pred values . operands))))

;; `(check-within actual expected error [message])` is `check-equal?`, but numbers may differ by `error`.
(define-syntax check-within
  (syntax-rules ()
    ((_ actual expected error . message) (rackunit:check (%close-to error) actual expected . message))))

;; `(check-= actual expected error [message])` passes if the numbers differ by at most `error`.
(define-syntax check-= check-within)

(define (%close-to error)
  (define (close? a b)
    (cond ((and (number? a) (number? b)) (<= (magnitude (- a b)) error))
          ((and (pair? a) (pair? b)) (and (close? (car a) (car b)) (close? (cdr a) (cdr b))))
          ((and (vector? a) (vector? b)) (close? (vector->list a) (vector->list b)))
          (else (equal? a b))))
  close?)

;; `(check-exn pred thunk [message])` passes if `thunk` raises something that satisfies `pred`.
(define-syntax check-exn
  (syntax-rules ()
    ((_ pred thunk . message)
     (%check (check-exn pred thunk) message note (%raises? note pred (%thunk-of thunk))))))

(define (%thunk-of value) (%check-procedure value) value)

;; `(check-not-exn thunk [message])` passes if `thunk` raises nothing.
(define-syntax check-not-exn
  (syntax-rules () ((_ thunk . message) (%check (check-not-exn thunk) message note (begin (thunk) #t)))))

;; `(test-equal? name actual expected)` is a `test-case` of one `check-equal?`.
(define-syntax test-equal?
  (syntax-rules () ((_ name actual expected) (test-case name (check-equal? actual expected)))))

;; `(test-true name actual)` is a `test-case` of one `check-true`.
(define-syntax test-true (syntax-rules () ((_ name actual) (test-case name (check-true actual)))))

;; `(test-false name actual)` is a `test-case` of one `check-false`.
(define-syntax test-false (syntax-rules () ((_ name actual) (test-case name (check-false actual)))))

(define-record-type %suite (%make-suite name parts) %suite? (name %suite-name) (parts %suite-parts))

;; `(test-suite name test ...)` gives a suite of checks, cases and other suites, for `run-tests`.
(define-syntax test-suite
  (syntax-rules ()
    ((_ name test ...) (%make-suite name (lambda () (%suite-part test) ... (void))))))

(define-syntax %suite-part
  (syntax-rules (define)
    ((_ (define . definition)) (define . definition))
    ((_ test) (%run-suite test))))

(define (%run-suite value)
  (when (%suite? value) (%test-group (%suite-name value) (%suite-parts value))))

;; `(define-test-suite name test ...)` defines a `test-suite`.
(define-syntax define-test-suite
  (syntax-rules () ((_ name test ...) (define name (test-suite (symbol->string 'name) test ...)))))

;; Runs `suite`, prints how many of its tests passed, and returns how many did not.
(define (run-tests suite . verbosity)
  (unless (%suite? suite) (%wrong-type "a test suite" suite))
  (let ((runner (%rackunit-runner)))
    (test-with-runner runner (%run-suite suite))
    (let ((passed (test-runner-pass-count runner)) (failed (test-runner-fail-count runner)))
      (printf "~a success(es) ~a failure(s) 0 error(s) ~a test(s) run~%" passed failed (+ passed failed))
      failed)))
