;; eq?, eqv?, equal?, booleans and symbols.
(include "check.inc")

(check (map eqv? '(a a 2 2 () 100000000 0.0 0.0 #\a 1/2) '(a b 2 2.0 () 100000000 +nan.0 -0.0 #\a 1/2))
       '(#t #f #t #f #t #t #f #f #t #t))
(check (eqv? (expt 10 30) (expt 10 30)) #t)
(check (list (eqv? (cons 1 2) (cons 1 2)) (eqv? #f 'nil) (eq? car car) (eq? '() '())) '(#f #f #t #t))
(check (eqv? (lambda () 1) (lambda () 2)) #f)

(define (same? a b) (and (equal? a b) (equal? b a) (= (hash a) (hash b))))
(check (same? (list 'a (list "b") (vector 1.5 (bytevector 1))) '(a ("b") #(1.5 #u8(1)))) #t)
(check (same? (list (expt 10 30) 1e300 2/3) (list (expt 10 30) (* 1e300 1) (/ 4 6))) #t)
(check (map equal? '((1 2) (1 2) #(1) "ab" #u8(1) 2 (1 . 2) "a") '((1 3) (1) #(1 1) "aB" #u8(2) 2.0 (1 2) a))
       (make-list 8 #f))

;; Cycles are equal when they unfold alike.
(check (same? (circular-list 1 2) (circular-list 1 2 1 2)) #t)
(check (equal? (circular-list 1 2) (circular-list 1 2 1)) #f)
(check (equal? (apply circular-list (make-list 997 0)) (apply circular-list (make-list 1009 0))) #t)
(check (equal? (circular-list 0) (append (make-list 9000 0) (circular-list 1))) #f)
(define (knot) (let ((v (vector 1 #f #f))) (vector-set! v 1 v) (vector-set! v 2 (cons v v)) v))
(check (same? (knot) (knot)) #t)

(define (nest count wrap core) (do ((i 0 (+ i 1)) (x core (wrap x))) ((= i count) x)))
(define (twice x) (cons x x))
(check (same? (nest 200 twice 'a) (nest 200 twice 'a)) #t)
(check (equal? (cons (nest 200 twice 'a) 1) (cons (nest 200 twice 'a) 2)) #f)
(check (same? (nest 100000 list 'a) (nest 100000 list 'a)) #t)
(check (equal? (nest 100000 vector 'a) (nest 100000 vector 'b)) #f)

(check (map not '(#t 3 (3) #f () nil)) '(#f #f #f #t #f #f))
(check (map boolean? '(#f #t 0 ())) '(#t #t #f #f))
(check (list (boolean=? #t #t) (boolean=? #f #f #f) (boolean=? #t #t #f)) '(#t #t #f))
(check-error (boolean=? #t #f 1) "a boolean")

(check (map symbol? '(foo "bar" nil () #f)) '(#t #f #t #f #f))
(check (list (symbol=? 'a 'a 'a) (symbol=? 'a 'a 'A)) '(#t #f))
(check (symbol->string 'Martin) "Martin")
(check (eq? 'λ (string->symbol "λ")) #t)
(check-error (symbol->string "a") "a symbol")
(check (let ((g (gensym))) (list (symbol? g) (eq? g (string->symbol (symbol->string g))))) '(#t #f))
(check (map (lambda (prefix) (string-prefix? "tmp" (symbol->string (gensym prefix)))) '(tmp "tmp")) '(#t #t))
(check-error (gensym 1.5) "a string or a symbol")
