;; R7RS's define-record-type on top of Chez's own, for a constructor that takes every field.
(import (rename (only (chezscheme) define-record-type) (define-record-type chez-record-type)))
(define-syntax define-record-type
  (syntax-rules ()
    ((_ name (make field ...) is? spec ...) (with-fields name make is? (spec ...) ()))))
(define-syntax with-fields
  (syntax-rules ()
    ((_ name make is? () (done ...)) (chez-record-type (name make is?) (fields done ...)))
    ((_ name make is? ((field get) spec ...) (done ...))
     (with-fields name make is? (spec ...) (done ... (immutable field get))))
    ((_ name make is? ((field get set) spec ...) (done ...))
     (with-fields name make is? (spec ...) (done ... (mutable field get set))))))
