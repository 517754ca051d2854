;; Random programs give the same results compiled, compiled with nothing inlined, and interpreted.
;; AMBIT_FUZZ multiplies their number.
(include "check.inc")

(define source (make-random-source))
(random-source-pseudo-randomize! source 1 2)
(define below (random-source-make-integers source))
(define (pick items) (list-ref items (below (length items))))
(define-syntax one-of (syntax-rules () ((_ form ...) ((pick (list (lambda () form) ...))))))

;;; The programs. `vars` name numbers, and `procs` name procedures of two numbers.

(define (new-name) (string->symbol (symbol->string (gensym))))
(define changeable '(+ * max car cdr eq? vector-ref f0 f1))

(define (number depth vars procs)
  (define (next) (number (- depth 1 (below 2)) vars procs))
  (define (inside . more) (number (- depth 1) (append more more vars) procs))
  (define (procedure a b) `(lambda (,a ,b) ,(inside a b)))
  (define (condition)
    (one-of `(,(pick '(< = >= eqv?)) ,(next) ,(next)) `(< ,(next) 3) `(zero? ,(next)) `(not ,(condition))
            `(eq? (< ,(next) 1) #t) `(null? (cdr (cons ,(next) '())))
            `(,(pick '(and or)) (> ,(next) 0) ,(condition))))
  (define a (new-name))
  (define b (new-name))
  (define c (new-name))
  (define n (new-name))
  (define p (new-name))
  (if (<= depth 0)
      (one-of (pick vars) (pick vars) (pick vars) (below 5) (pick '(-1 0.5 40000 2305843009213693951)))
      (one-of
       `(,(pick '(+ - max)) ,(next) ,(next))
       `(+ ,(next) ,(next) ,(next))
       `(,(pick '(+ - *)) ,(next) ,(- (below 5) 1))
       `(,(pick '(car cdr)) (cons ,(next) ,(next)))
       `(vector-ref (vector ,(next) ,(next)) ,(below 2))
       `(note ,(next))
       `(if ,(condition) ,(next) ,(next))
       `(or (and ,(condition) ,(next)) ,(next))
       `(begin (set! ,(pick vars) ,(next)) ,(next))
       `(let ((,a ,(next)) (,b ,(next))) ,(inside a b))
       `(,(pick procs) ,(next) ,(next))
       `(,(pick procs) ,(pick vars) ,(pick vars))
       `(apply ,(pick procs) ,(next) (list ,(next)))
       `(let ((,p ,(procedure a b))) ,(number (- depth 1) vars (cons* p p procs)))
       `((if ,(condition) ,(procedure a b) ,(pick procs)) ,(next) ,(next))
       `((lambda (,a . ,n) (let ((,b (apply + ,n))) ,(inside a b))) ,(next) ,(next) ,(next))
       `(call-with-values (lambda () (values ,(next) ,(next))) ,(procedure a b))
       (let ((again (lambda () `(,p (- ,n 1) ,@(list-tabulate 3 (lambda (i) (one-of a b c (inside a b c)))))))
             (start (list (below 4) (next) (next) (next))))
         (define body
           `(if (< ,n 1)
                ,(inside a b c)
                ,(one-of (again) `(if (< ,a ,b) ,(again) ,(again)) `(+ ,a ,(again) ,b)
                         `(begin (set! later (lambda () ,(inside a b c))) ,(again)))))
         (one-of `(let ,p ,(zip (list n a b c) start) ,body)
                 `(letrec ((,p (lambda (,n ,a ,b ,c) ,body))) (+ (,p ,@start) (,p 1 2 3 4)))))
       `(let ((,p later)) (set! later +) (,p))
       `(call/cc (lambda (,p) (+ ,(next) (if ,(condition) (,p ,(next)) ,(next)))))
       `(call/cc (lambda (,p) (begin (set! saved ,p) ,(next))))
       `(if (and saved (> jumps 0)) (begin (set! jumps (- jumps 1)) (saved ,(next))) ,(next))
       `(begin (redefine! ',(pick changeable)) ,(next)))))

(define (program)
  (define (definition name procs) `(define ,name (lambda (x y) ,(number (+ 1 (below 3)) '(x y x y g) procs))))
  `((define g 1) (define jumps 3) (define saved #f) (define later +)
    ,(definition 'f0 '(-)) ,(definition 'f1 '(f0)) ,(definition 'f2 '(f0 f1))
    (list ,(number 4 '(g) '(f0 f1 f2)) ,(number 4 '(g) '(f1 f2)) g)))

;;; The interpreter. An environment is an alist.

(define fuel 0)

(define (interpret form env)
  (define (here form) (interpret form env))
  (define (bind names values env)
    (cond ((pair? names) (bind (cdr names) (cdr values) (alist-cons (car names) (car values) env)))
          ((null? names) env)
          (else (alist-cons names values env))))
  (set! fuel (- fuel 1))
  (when (< fuel 0) (raise 'too-long))
  (match form
    ((? symbol?) (cdr (assq form env)))
    (('quote datum) datum)
    (('if test yes no) (here (if (here test) yes no)))
    (('and a b) (and (here a) (here b)))
    (('or a b) (or (here a) (here b)))
    (('begin a b) (here a) (here b))
    (((or 'set! 'define) name value) (set-cdr! (assq name env) (here value)))
    (('lambda names body) (lambda values (interpret body (bind names values env))))
    (('let ((names values) ...) body ...)
     (let ((env (bind names (map here values) env))) (last (map (cut interpret <> env) body))))
    (('let loop ((names values) ...) body) (here `(letrec ((,loop (lambda ,names ,body))) (,loop ,@values))))
    (('letrec ((name value)) body) (here `(let ((,name #f)) (set! ,name ,value) ,body)))
    ; A variable in the operator's place is read last.
    (((? symbol? name) . operands) (let ((values (map here operands))) (apply (here name) values)))
    ((_ . _) (let ((values (map here form))) (apply (car values) (cdr values))))
    (_ form)))

;; The value and the notes of `forms`, given a procedure that evaluates in a new top level.
(define (outcome forms evaluate)
  (define notes '())
  (define (note value) (set! notes (cons value notes)) value)
  (define (redefine! name)
    (let ((old (evaluate name)))
      (evaluate `(set! ,name ',(lambda arguments (note name) (apply old arguments))))))
  (evaluate `(define note ',note))
  (evaluate `(define redefine! ',redefine!))
  (let ((value (last (map evaluate forms)))) (list value notes)))

;; Gives `#f` for a program that runs too long.
(define (interpreted forms)
  (define primitives
    '(+ - * max car cdr eq? vector-ref < = > >= eqv? zero? not null? cons vector list apply values call-with-values call/cc))
  (define env
    (append (map list '(g jumps saved later f0 f1 f2 note redefine!))
            (map (lambda (name) (cons name (eval name))) primitives)))
  (set! fuel 3000)
  (guard (e ((eq? e 'too-long) #f)) (outcome forms (cut interpret <> env))))

(define (compiled forms prelude)
  (let ((env (environment '(scheme base))))
    (for-each (lambda (name) (eval `(define ,name ,name) env)) (take changeable 7))
    (outcome (append prelude forms) (cut eval <> env))))

(define never-inline (map (lambda (name) `(lambda () (set! ,name #f))) (cons* '- '< '= 'cons 'not 'f2 changeable)))

(do ((left (* 60 (string->number (or (get-environment-variable "AMBIT_FUZZ") "1"))) (- left 1))) ((= left 0))
  (let* ((forms (program)) (expected (interpreted forms)))
    (when expected
      (run-check forms (lambda () (compiled forms '())) expected)
      (run-check forms (lambda () (compiled forms never-inline)) expected))))
