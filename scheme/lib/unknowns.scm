;;; Unknowns: the parts that make choices. `src/vm/search/unknown` has the rest.

;;; library: (ambit search)

;; Returns a list of `count` unknowns, each from `low` to `high`.
(define (unknowns count low high)
  (list-tabulate (%check-count count) (lambda (index) (an-unknown low high))))

;; Chooses each unknown in `x`, a number or nested lists, vectors and records, and returns `x` with
;; integers in their place. The `options` are `in-order`, `largest-first` and `split`.
(define (decide x . options)
  (let ((strategy (%strategy options)))
    (%decide-each (%agenda x) strategy)
    (%plain x)))

(define (%decide-each agenda strategy)
  (let ((sides (%next-sides agenda strategy)))
    (when sides
      (%decide-each (%take-side! (an-element-of sides)) strategy))))

; What a builtin's call turns into if it needs the values of unknowns.
(define (%decide-and-call agenda procedure arguments)
  (%decide-each agenda 0)
  (apply procedure arguments))

; Chooses the answer to a test, where `bit` is 1 if it holds.
(define (%choose-truth bit)
  (%decide-each (%agenda bit) #f)
  (= bit 1))

; The call is an error unless `bit` is 1, and it takes plain arguments to say which.
(define (%call-provided bit procedure arguments)
  (apply procedure (if (%choose-truth bit) arguments (%plain arguments))))

; `member`, or `assoc` if `by-key?`.
(define (%seek item list by-key?)
  (let ((tail (find-tail (lambda (other) (equal? item (if by-key? (car other) other))) list)))
    (if (and tail by-key?) (car tail) tail)))

(define (%after-propagation parked procedure arguments)
  (if (null? parked)
      (apply procedure arguments)
      (%after-propagation (%propagate! parked) procedure arguments)))

(define (%raise-settled error) (raise (%settled error)))

;; Returns a lazy stream of solutions of `expression`, each with a lower `(cost solution)` than the
;; last. `require-cheaper` works inside it.
(define-syntax improving-solutions
  (syntax-rules () ((_ cost expression) (%improving-solutions cost (lambda () expression)))))

(define (%improving-solutions cost thunk)
  (%check-procedure cost)
  (%decide-in-reach thunk cost)
  (let ((best (list #f)))
    (solution-stream
     (let ((solution (%settled (parameterize ((%best best)) (thunk)))))
       (require (%improve! best cost solution))
       solution))))
