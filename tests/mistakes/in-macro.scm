(define-syntax swap-firsts!
  (syntax-rules ()
    ((_ a b) (let ((first (car a))) (set-car! a (car b)) (set-car! b first)))))

(swap-firsts! (list 1) 2)
