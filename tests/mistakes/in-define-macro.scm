(define-macro (twice form) `(begn ,form ,form))

(twice (display 1))
