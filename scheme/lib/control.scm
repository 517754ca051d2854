;;; Calls, continuations, the dynamic state and exceptions.
;;; `src/vm/control` has the machinery under them.

;;; library: (scheme base)

;; Calls `procedure` on the other arguments, the last of which is a list of more.
(define apply
  (case-lambda
    ((procedure list) (%instruction apply))
    ((procedure argument list) (apply procedure (cons argument list)))
    ((procedure argument . more) (apply procedure (apply cons* (cons argument more))))))

; How a host's function calls a procedure. `next` is the rest of that function.
(define (%call-then procedure arguments next) (next (apply procedure arguments)))

;; Calls `consumer` on the values that `producer` returns.
(define (call-with-values producer consumer) (%apply-values consumer (producer)))

(define (%apply-values procedure values) (%instruction apply-values))

;; Calls `receiver` on the rest of the computation, as a procedure that can be called many times.
(define (call-with-current-continuation receiver) (%instruction capture))

;; The same as `call-with-current-continuation`.
(define (call/cc receiver) (%instruction capture))

(define (%continuation value) (%instruction throw))

; How call/cc calls its receiver while observers watch: see src/vm/control/watched.rs.
(define (%receive receiver continuation)
  'sees-return
  (%received continuation (receiver continuation)))

(define (%received continuation value) (%instruction received))

;; Calls `thunk`, with `before` run each time that control enters it and `after` each time it leaves.
(define (dynamic-wind before thunk after)
  (%check-procedure thunk)
  (%check-procedure after)
  (before)
  (let* ((outside (%enter-wind! before after))
         (result (thunk)))
    (%leave! outside)
    (after)
    result))

(define (%check-procedure value)
  (unless (procedure? value) (%wrong-type "a procedure" value)))

; How a jump runs the thunk of a wind that is on its way.
(define (%call-wind-thunk thunk journey) (thunk) (%go-on journey))

(define (%go-on journey) (%instruction go-on))

(define (%unwind-all)
  (let ((after (%unwind!)))
    (when after (after) (%unwind-all))))

;; Returns a parameter, which gives `value` when called, and is assigned when called on a new value.
;; A `converter` is applied to each value.
(define make-parameter
  (case-lambda
    ((value) (%make-parameter value #f))
    ((value converter) (%make-parameter (converter value) converter))))

;; Gives parameters new values for as long as control is inside `body`.
(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) body1 body ...)
     (%parameterize (list (cons parameter value) ...) (lambda () body1 body ...)))))

(define (%parameterize settings thunk)
  (let convert ((settings settings) (converted '()))
    (if (null? settings)
        (let* ((outside (%enter-parameters! converted))
               (result (thunk)))
          (%leave! outside)
          result)
        (let ((parameter (caar settings)))
          (convert (cdr settings)
                   (cons (cons parameter (%converted parameter (cdar settings))) converted))))))

(define (%converted parameter value)
  (let ((converter (%converter parameter)))
    (if converter (converter value) value)))

(define (%assign-parameter parameter value) (%set-parameter! parameter (%converted parameter value)))

;; Calls `thunk`, with `handler` called on whatever is raised meanwhile.
(define (with-exception-handler handler thunk)
  (%check-procedure handler)
  (let* ((outside (%enter-handler! handler))
         (result (thunk)))
    (%leave! outside)
    result))

;; Calls the current handler on `object`. It is an error for the handler to return.
(define (raise object)
  (%call-handler (%plain object))
  (%raise-error "a handler returned, but it must escape unless the raise is continuable; it was given"
                (list object)))

;; Calls the current handler on `object`, and returns what that returns.
(define (raise-continuable object)
  (let* ((state (%dynamic))
         (result (%call-handler object)))
    (%leave! state)
    result))

(define (%call-handler object)
  (let ((handler (%take-handler!)))
    (unless handler (%uncaught object))
    (handler object)))

(define (%uncaught object) (%instruction uncaught))

(define (%raise-error message irritants) (%instruction raise-error))

;; Raises an error object. A symbol before the message names the procedure that complains.
(define (error message . irritants)
  (if (and (or (symbol? message) (not message)) (pair? irritants) (string? (car irritants)))
      (%raise-error (if message
                        (string-append (symbol->string message) ": " (car irritants))
                        (car irritants))
                    (cdr irritants))
      (%raise-error message irritants)))

;; Runs `body`. If it raises, binds `name` to the object and tries the clauses, as `cond` does.
(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else result ...)) body1 body ...)
     (%guard (lambda () body1 body ...)
             (lambda (name decline) (cond clause ... (else result ...)))))
    ((_ (name clause ...) body1 body ...)
     (%guard (lambda () body1 body ...)
             (lambda (name decline) (cond clause ... (else (decline))))))))

(define (%guard thunk clauses)
  ((call/cc
    (lambda (leave)
      (define (handler object)
        (define (again) (raise-continuable object))
        ((call/cc
          (lambda (back)
            ; A collector that closed on the way here could take no more solutions.
            (define (decline) (if (%can-return? back) (back again) (again)))
            (leave (lambda () (clauses object decline)))))))
      (let ((result (with-exception-handler handler thunk)))
        (lambda () result))))))

;;; library: (ambit base)

;; Defines a macro with one pattern.
(define-syntax define-syntax-rule
  (syntax-rules ()
    ((_ (name . pattern) template) (define-syntax name (syntax-rules () ((_ . pattern) template))))))
