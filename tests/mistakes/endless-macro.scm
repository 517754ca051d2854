; ambit --max-memory 16M
(define-syntax m (syntax-rules () ((_ x) (m (x x)))))
(m 1)
