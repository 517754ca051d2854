;; An error names the procedure that the user called wrongly, however the call came about.
(include "check.inc")

(define (name-in thunk)
  (guard (error (#t (string->symbol (car (string-split (error-object-message error) #\:)))))
    (thunk)))

(define (call procedure . arguments) (apply procedure arguments))

(define (load-form form)
  (with-output-to-file "blame.tmp" (lambda () (write form)))
  (load "blame.tmp"))

(for-each
 (lambda (form)
   (let ((name (car form)) (arguments (cons 'list (cdr form))))
     (for-each (lambda (way) (check (list way (name-in (lambda () (eval way)))) (list way name)))
               `(,form (list ,form) (load-form ',form) (guard (e (#f 0)) ,form)
                 (apply ,name ,arguments) (call ,name ,@(cdr form))
                 (guard (e (#f 0)) (apply ,name ,arguments))
                 (load-form '(apply ,name ,arguments))
                 (for-each (lambda (arguments) (apply ,name arguments)) (list ,arguments))))))
 '((vector-map + 1) (vector-map + #(1) 1) (string-for-each + 1) (filter odd? 1) (fold + 0 1)
   (any odd? 1) (every = 1 2) (hash-table-set! 1 2 3) (sort 1 <) (car 1) (list-tail '() 1)))

(check (name-in (lambda () (map vector-map (list +) '(1)))) 'vector-map)
(check (name-in (lambda () (list (apply remove odd? '(1))))) 'remove)
(check (name-in (lambda () (apply remove odd? '(1)))) 'remove)
(check (name-in (lambda () (apply count odd? '(1)))) 'count)
(check (name-in (lambda () (alist->hash-table '((1 . 2)) string=?))) 'alist->hash-table)
(check (name-in (lambda () (apply + 1))) 'apply)
(check (name-in (lambda () (eval 1 2))) 'eval)
(check (name-in (lambda () (list (read-cube-games "no-such-file")))) 'read-cube-games)
(check (name-in (lambda () (parse-cube-game 1))) 'parse-cube-game)
