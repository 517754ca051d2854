;; Sorting and merging.
(include "check.inc")

(check (list (sort '(3 1 2) <) (sort '(3 1 2) >) (sort '() <) (sort '(2 1.5 1) <)) '((1 2 3) (3 2 1) () (1 1.5 2)))
(check (list (sort '#("b" "a") string<?) (list-sort < '(2 1)) (sort < '(2 1))) '(#("a" "b") (1 2) (1 2)))
(check (let ((l (list 2 1))) (sort l <) l) '(2 1))
(check (let ((l (list 3 1 2)) (v (vector 2 1))) (sort! l <) (sort! v <) (list l v)) '((1 2 3) #(1 2)))
(check-error (sort "ba" char<?) "a list or a vector")
(check-error (sort '(1) 2) "a procedure")
(check-error (sort '(1 a) <) "number")

(define (car<? a b) (< (car a) (car b)))
(check (merge '((1 a) (2 a)) '((0 b) (1 b) (3 b)) car<?) '((0 b) (1 a) (1 b) (2 a) (3 b)))

;; At each length, ties keep their order.
(do ((len 0 (+ len 1))) ((= len 40))
  (let ((items (list-tabulate len (lambda (i) (cons (modulo (* i i 7) 5) i)))))
    (check (sort items car<?)
           (append-map (lambda (key) (filter (lambda (item) (= (car item) key)) items)) (iota 5)))))
