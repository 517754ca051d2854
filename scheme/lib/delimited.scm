;;; Escapes, delimited continuations and generators.
;;; A prompt is a piece of computation that can be left, and entered again from another place. It
;;; then has that place's winds, parameters and handlers around its own. Its state is kept by
;;; `set!`, so backtracking puts it back as it was.

;;; library: (ambit control)

;; `(let/cc name body ...)` runs `body` with `name` bound to its own continuation.
(define-syntax let/cc
  (syntax-rules ()
    ((_ name body more ...) (call/cc (lambda (name) body more ...)))))

;; The same as `let/cc`, for a continuation that is used only to escape.
(define-syntax let/ec let/cc)

;; The same as `call/cc`, for a continuation that is used only to escape.
(define call/ec call/cc)

;; The same as `call/ec`.
(define call-with-escape-continuation call/cc)

; Makes a prompt, and gives `receiver` three procedures. `(enter jump)` calls the thunk `jump` inside
; the prompt, and `(leave thunk)` calls `thunk` in place of the latest `enter`. `(inside?)` says
; whether control is inside.
(define (%with-prompt receiver)
  (let* ((inside? #f)
         (return #f)
         (state (%movable-state (lambda () (set! inside? #t)) (lambda () (set! inside? #f))))
         (wind (%field state 0)))
    (define (enter jump)
      (let* ((outer (and inside? return))
             (thunk (call/cc (lambda (caller)
                               (set! return caller)
                               ; Moving a prompt inside itself would make a cycle.
                               (unless outer
                                 (%enter-movable! state)
                                 (set! inside? #t))
                               (jump)))))
        (when outer (set! return outer))
        (thunk)))
    (define (leave thunk)
      ; The jump would do this too, but more slowly.
      (when (eq? (%field (%dynamic) 0) wind) (%leave wind))
      (return thunk))
    (receiver enter leave (lambda () inside?))))

; What the innermost `reset` does with the procedure that a `shift` makes of its body.
(define %shifter (%make-parameter #f #f))

;; `(reset body ...)` runs `body`, and marks how far a `shift` inside it reaches.
(define-syntax reset
  (syntax-rules ()
    ((_ body more ...) (%reset (lambda () body more ...)))))

(define (%reset thunk)
  (%with-prompt
   (lambda (enter leave inside?)
     (define (shifter receiver)
       (let/cc rest
         (define (resume . results) (enter (lambda () (apply rest results))))
         (leave (lambda () (reset (receiver resume))))))
     (enter (lambda ()
              (let ((result (parameterize ((%shifter shifter)) (thunk))))
                (leave (lambda () result))))))))

;; `(shift name body ...)` binds `name` to the rest of the innermost `reset`, as a procedure that
;; returns, and runs `body` in place of that `reset`.
(define-syntax shift
  (syntax-rules ()
    ((_ name body more ...) (%shift (lambda (name) body more ...)))))

(define (%shift receiver)
  ((or (%shifter) (error "shift: this is not inside a reset")) receiver))

;; Returns a procedure of no arguments. Each call runs `(proc yield)` on to its next `(yield value)`,
;; and returns that value. Once `proc` has returned, raised or escaped, it returns the eof object.
(define (make-generator proc)
  (%check-procedure proc)
  (%with-prompt
   (lambda (enter leave inside?)
     (define (yield value)
       (unless (inside?) (error "yield: its generator is not running"))
       (let/cc rest
         (set! next (lambda () (rest (if #f #f))))
         (leave (lambda () value))))
     (define next (lambda () (proc yield) (leave eof-object)))
     (define (generator)
       (when (inside?) (error "this generator is already running"))
       (let ((jump next))
         (set! next #f)
         (if jump (enter jump) (eof-object))))
     generator)))

;; The same as `make-generator`.
(define make-coroutine-generator make-generator)

;; Returns a list of what `generator` gives before the eof object, or of at most `count` values.
(define generator->list
  (case-lambda
    ((generator) (%generated generator -1))
    ((generator count) (%generated generator (%check-count count)))))

(define (%generated generator count)
  (let loop ((count count) (items '()))
    (let ((item (if (= count 0) (eof-object) (generator))))
      (if (eof-object? item)
          (reverse items)
          (loop (- count 1) (cons item items))))))

;; Calls `proc` on each value that `generator` gives before the eof object.
(define (generator-for-each proc generator)
  (do ((item (generator) (generator))) ((eof-object? item))
    (proc item)))
