;;; Running code that is data or text.

;;; library: (scheme eval)

(define (%detach native . arguments) (%instruction detach))

;; Evaluates the datum `form` in `environment`, or else where scripts run.
(define eval
  (case-lambda
    ((form) (eval form (interaction-environment)))
    ((form environment) ((%detach %compile form environment)))))

;; Returns an environment that holds what the import sets give.
(define (environment . import-sets) (%detach %environment import-sets))

; Runs a program form by form. Its position is a variable, so backtracking restores it and a
; continuation does not. The choices of a definition stay open, and so do those of the last form.
; So do those of an expression that `#lang sicp` retries, which then goes on after the latest form.
(define (%run program)
  'drives
  (let ((position (%make-cell 0)) (latest (%make-cell 0)) (kept (%make-cell (%now))) (start (%new-tag)))
    (let next ((value (if #f #f)))
      (cond ((%has-form? program (%cell-ref position))
             (%drop-choices! (%cell-ref kept) value)
             (let* ((index (%cell-ref position)) (form (%detach %compile-form program index)))
               (%set-cell! position (+ index 1) #t)
               (%settle-cell! latest (+ index 1))
               (let ((value ((car form))))
                 (%close-abandoned! start)
                 (cond ((cdr form) (%set-cell! kept (%now) #t))
                       ((%retried? program index)
                        (%set-cell! kept (%now) #t)
                        (%set-cell! position (%cell-ref latest) #t)))
                 (next value))))
            (else (%decide-since (%cell-ref kept) value))))))

; Runs a list of programs, which the REPL may add to before backtracking comes back here.
(define (%run-block programs)
  'drives
  (let ((value (%run (car programs))))
    (if (pair? (cdr programs)) (%run-block (cdr programs)) value)))

;;; library: (scheme load)

;; Runs the forms of the file at `path`, in `environment` or else where scripts run.
(define load
  (case-lambda
    ((path) (load path (interaction-environment)))
    ((path environment) (%run (%read-program path environment)))))

;;; library: (scheme r5rs)

;; Returns an environment of the names of R5RS. `version` is 5.
(define (scheme-report-environment version)
  (unless (eqv? version 5) (%wrong-type "the version 5" version))
  (environment '(scheme r5rs)))

;; Returns an environment of the syntax of R5RS. `version` is 5.
(define (null-environment version)
  (unless (eqv? version 5) (%wrong-type "the version 5" version))
  (environment '(only (scheme r5rs) and begin case cond define define-syntax delay do if lambda let let*
                      let-syntax letrec letrec-syntax or quasiquote quote set! syntax-rules)))

;;; library: (ambit base)

;; Expands the datum `form` until it no longer starts with a macro.
(define (macroexpand form) (%detach %macroexpand form #f))

;; Expands the macro that the datum `form` starts with, once.
(define (macroexpand-1 form) (%detach %macroexpand form #t))

;; Returns the names that a library exports, as in `(library-exports '(scheme cxr))`.
(define (library-exports name) (%detach %library-exports name))
