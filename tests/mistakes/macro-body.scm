(define-macro (my-let binding body)
  `((lambda (,(car binding)) ,body) ,(cadr binding)))

(my-let x (+ x 1))
