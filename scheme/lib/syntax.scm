;;; Small forms that scripts expect beyond the report.

;;; library: (srfi 2)

;; `(and-let* (clause ...) body ...)` is like `and`, where a clause `(name test)` also binds a name
;; for what follows. A clause may also be `(test)` or a name.
(define-syntax and-let*
  (syntax-rules ()
    ((_ ()) #t)
    ((_ () body ...) (let () body ...))
    ((_ ((name test))) (let ((name test)) name))
    ((_ ((test))) test)
    ((_ (name)) name)
    ((_ ((name test) clause ...) body ...)
     (let ((name test)) (and name (and-let* (clause ...) body ...))))
    ((_ ((test) clause ...) body ...) (and test (and-let* (clause ...) body ...)))
    ((_ (name clause ...) body ...) (and name (and-let* (clause ...) body ...)))))

;;; library: (srfi 8)

;; `(receive parameters expression body ...)` binds `parameters` to the values of `expression`.
(define-syntax receive
  (syntax-rules ()
    ((_ parameters expression body more ...)
     (let-values ((parameters expression)) body more ...))))

;;; library: (srfi 26)

;; `(cut proc argument ...)` makes a procedure with a parameter for each `<>` among them. A last
;; `<...>` stands for any further arguments.
(define-syntax cut
  (syntax-rules ()
    ((_ part more ...) (%cut #f () () () part more ...))))

;; Like `cut`, but evaluates the other parts once, when the procedure is made.
(define-syntax cute
  (syntax-rules ()
    ((_ part more ...) (%cut #t () () () part more ...))))

(define-syntax %cut
  (syntax-rules (<> <...>)
    ((_ early? bindings parameters call) (let bindings (lambda parameters call)))
    ((_ early? bindings (parameter ...) (part ...) <...>)
     (let bindings (lambda (parameter ... . more) (apply part ... more))))
    ((_ early? bindings (parameter ...) (part ...) <> . rest)
     (%cut early? bindings (parameter ... slot) (part ... slot) . rest))
    ((_ #t (binding ...) parameters (part ...) next . rest)
     (%cut #t (binding ... (value next)) parameters (part ... value) . rest))
    ((_ #f bindings parameters (part ...) next . rest)
     (%cut #f bindings parameters (part ... next) . rest))))

;;; library: (ambit base)

;; Ignores its arguments, and returns the unspecified value.
(define (void . ignored) (if #f #f))

;; `(assert test [message irritant ...])` gives the value of `test`, or raises an error if it is `#f`.
(define-syntax assert
  (syntax-rules ()
    ((_ test) (or test (error "assertion failed:" 'test)))
    ((_ test message irritant ...) (or test (error message irritant ...)))))

;; `(time expression)` gives the values of `expression`, and writes how long it took to the current
;; error port.
(define-syntax time
  (syntax-rules ()
    ((_ expression) (%time (lambda () expression)))))

(define (%time thunk)
  (let ((start (current-jiffy)))
    (receive results (thunk)
      (let ((microseconds (quotient (* 1000000 (- (current-jiffy) start)) (jiffies-per-second))))
        (write-string (string-append "time: " (number->string (/ microseconds 1000.0)) " ms\n")
                      (current-error-port)))
      (apply values results))))

;; `(fluid-let ((name value) ...) body ...)` assigns the variables while `body` runs, and gives them
;; their old values back whenever control is outside it.
(define-syntax fluid-let
  (syntax-rules ()
    ((_ bindings body more ...) (%fluid-let bindings () (let () body more ...)))))

; Backtracking restores the variables by itself, and `inside?` with them, so that the thunks which
; it also runs do not swap them a second time.
(define-syntax %fluid-let
  (syntax-rules ()
    ((_ ((name value) . rest) (done ...) body) (%fluid-let rest (done ... (name other value)) body))
    ((_ () ((name other value) ...) body)
     (let ((other value) ... (inside? #f))
       (define (move! in?)
         (unless (eq? in? inside?)
           (set! inside? in?)
           (let ((kept name)) (set! name other) (set! other kept)) ...))
       (dynamic-wind (lambda () (move! #t)) (lambda () body) (lambda () (move! #f)))))))
