(define (greet) (show "hi"))

(define-syntax show
  (syntax-rules () ((_ text) (display text))))

(greet)
