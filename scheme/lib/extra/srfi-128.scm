;;; SRFI 128: comparators.

;;; library: (srfi 128)

;; Reads that part of a comparator.
(define-record-type %comparator (%make-comparator type? same? less? hash ordered? hashable?) comparator?
  (type? comparator-type-test-predicate)
  (same? comparator-equality-predicate)
  (less? comparator-ordering-predicate)
  (hash comparator-hash-function)
  (ordered? comparator-ordered?)
  (hashable? comparator-hashable?))

;; Returns a comparator. `less?` or `hash` is `#f` if it has none. With `#t`, `type?` takes any value
;; and `same?` comes from `less?`.
(define (make-comparator type? same? less? hash)
  (%make-comparator (if (eq? type? #t) (lambda (value) #t) type?)
                    (if (eq? same? #t) (lambda (a b) (not (or (less? a b) (less? b a)))) same?)
                    (or less? (lambda (a b) (error "this comparator has no ordering")))
                    (or hash (lambda (value) (error "this comparator has no hash function")))
                    (and less? #t)
                    (and hash #t)))

(define (%mix-hashes hash other) (modulo (+ (* hash 1000003) other) (hash-bound)))

; A comparator of the values that `type?` accepts, by the lists of parts that `parts` gives. Each part
; is compared by the element of `comparators` in its place.
(define (%compound-comparator type? parts comparators shorter-first?)
  (define (less? a b)
    (let ((a (parts a)) (b (parts b)))
      (if (and shorter-first? (not (= (length a) (length b))))
          (< (length a) (length b))
          (let loop ((a a) (b b) (comparators comparators))
            (cond ((null? b) #f)
                  ((null? a) #t)
                  ((=? (car comparators) (car a) (car b)) (loop (cdr a) (cdr b) (cdr comparators)))
                  (else (<? (car comparators) (car a) (car b))))))))
  (define (both? able?) (and (able? (car comparators)) (able? (cadr comparators))))
  (make-comparator (lambda (value) (and (type? value) (every comparator-test-type comparators (parts value)) #t))
                   (lambda (a b)
                     (let ((a (parts a)) (b (parts b)))
                       (and (= (length a) (length b)) (every =? comparators a b))))
                   (and (both? comparator-ordered?) less?)
                   (and (both? comparator-hashable?)
                        (lambda (value) (fold-left %mix-hashes 1 (map comparator-hash comparators (parts value)))))))

;; Returns a comparator of pairs, by their cars and then their cdrs.
(define (make-pair-comparator of-car of-cdr)
  (%compound-comparator pair? (lambda (pair) (list (car pair) (cdr pair))) (list of-car of-cdr) #f))

;; Returns a comparator of sequences like lists, in dictionary order.
(define (make-list-comparator of-element type? empty? head tail)
  (%compound-comparator type? (cut unfold empty? head tail <>) (circular-list of-element) #f))

;; Returns a comparator of sequences like vectors, by their lengths and then their elements.
(define (make-vector-comparator of-element type? length ref)
  (%compound-comparator type?
                        (lambda (value) (list-tabulate (length value) (cut ref value <>)))
                        (circular-list of-element)
                        #t))

;; Returns a comparator of any values, by `eq?`.
(define (make-eq-comparator) (make-comparator #t eq? %default-less? default-hash))

;; Returns a comparator of any values, by `eqv?`.
(define (make-eqv-comparator) (make-comparator #t eqv? %default-less? default-hash))

;; Returns a comparator of any values, by `equal?`.
(define (make-equal-comparator) (make-comparator #t equal? %default-less? default-hash))

;; Returns a comparator that orders any values: by type, and within a type in the usual way.
(define (make-default-comparator)
  (make-comparator #t (lambda (a b) (= (%default-order-of a b) 0)) %default-less? default-hash))

(define %registered-comparators (list '()))

;; Makes default comparators use `comparator` for the values of its type.
(define (comparator-register-default! comparator)
  (set-car! %registered-comparators (append (car %registered-comparators) (list comparator))))

(define (%registered-for value) (find (cut comparator-test-type <> value) (car %registered-comparators)))

(define (%type-rank value)
  (cond ((null? value) 0) ((pair? value) 1) ((boolean? value) 2) ((char? value) 3)
        ((string? value) 4) ((symbol? value) 5) ((number? value) 6) ((vector? value) 7)
        ((bytevector? value) 8)
        ((list-index (cut comparator-test-type <> value) (car %registered-comparators)) => (cut + 10 <>))
        (else 9)))

(define (%default-less? a b) (< (%default-order-of a b) 0))

; Negative, zero or positive, as `a` comes before, with or after `b`.
(define (%default-order-of a b)
  (define (by less? a b) (cond ((less? a b) -1) ((less? b a) 1) (else 0)))
  (define (by-real a b) (if (or (nan? a) (nan? b)) (%default-order-of (nan? a) (nan? b)) (by < a b)))
  (define (by-elements length ref)
    (let loop ((order (- (length a) (length b))) (index 0))
      (if (and (= order 0) (< index (length a)))
          (loop (%default-order-of (ref a index) (ref b index)) (+ index 1))
          order)))
  (let ((rank (%type-rank a)) (other (%type-rank b)))
    (cond ((not (= rank other)) (- rank other))
          ((eq? a b) 0)
          ((pair? a)
           (let ((order (%default-order-of (car a) (car b))))
             (if (= order 0) (%default-order-of (cdr a) (cdr b)) order)))
          ((boolean? a) (if a 1 -1))
          ((char? a) (by char<? a b))
          ((string? a) (by string<? a b))
          ((symbol? a) (by symbol<? a b))
          ((number? a)
           (let ((order (by-real (real-part a) (real-part b))))
             (if (= order 0) (by-real (imag-part a) (imag-part b)) order)))
          ((vector? a) (by-elements vector-length vector-ref))
          ((bytevector? a) (by-elements bytevector-length bytevector-u8-ref))
          ((%registered-for a) => (lambda (comparator) (comparator-if<=> comparator a b -1 0 1)))
          ((< (hash-by-identity a) (hash-by-identity b)) -1)
          (else 1))))

;; Returns a hash of any `value`, which agrees with default comparators.
(define (default-hash value . ignored)
  ; It looks at so many parts and no more, so that it stops on a cycle.
  (let walk ((pending (list value)) (fuel 10000) (result 0))
    (if (or (null? pending) (= fuel 0))
        result
        (let ((value (car pending)))
          (define (next parts hash)
            (walk (append parts (cdr pending)) (- fuel 1) (if (= fuel 10000) hash (%mix-hashes result hash))))
          (cond ((pair? value) (next (list (car value) (cdr value)) 1))
                ((vector? value) (next (vector->list value 0 (min fuel (vector-length value))) 2))
                ((number? value) (next '() (number-hash value)))
                ((string? value) (next '() (string-hash value)))
                ((%registered-for value) => (lambda (comparator) (next '() (comparator-hash comparator value))))
                (else (next '() (hash value))))))))

;; Returns a hash of `boolean`.
(define (boolean-hash boolean . ignored) (hash boolean))

;; Returns a hash of `char`.
(define (char-hash char . ignored) (hash char))

;; Returns a hash of `char` that ignores case.
(define (char-ci-hash char . ignored) (hash (char-foldcase char)))

;; Returns a hash of `symbol`.
(define (symbol-hash symbol . ignored) (hash symbol))

;; Returns a hash of `number`, which is the same for numbers that are `=`.
(define (number-hash number . ignored) (if (finite? number) (hash (exact number)) 0))

;; Gives the bound that hash functions should keep below.
(define-syntax hash-bound (syntax-rules () ((_) %hash-bound)))

;; Gives a number that hash functions may mix in. It is the same in every run.
(define-syntax hash-salt (syntax-rules () ((_) 20240229)))

;; Says whether `value` is of `comparator`'s type.
(define (comparator-test-type comparator value) ((comparator-type-test-predicate comparator) value))

;; Returns `#t` if `value` is of `comparator`'s type, and otherwise raises an error.
(define (comparator-check-type comparator value)
  (if (comparator-test-type comparator value) #t (%wrong-type "a value of the comparator's type" value)))

;; Returns `comparator`'s hash of `value`.
(define (comparator-hash comparator value) ((comparator-hash-function comparator) value))

;; Says whether the values are all the same to `comparator`.
(define (=? comparator a b . more) (%chain? (comparator-equality-predicate comparator) (cons* a b more)))

;; Says whether each value comes before the next, by `comparator`.
(define (<? comparator a b . more) (%chain? (comparator-ordering-predicate comparator) (cons* a b more)))

;; Says whether each value comes after the next, by `comparator`.
(define (>? comparator a b . more) (apply <? comparator (reverse (cons* a b more))))

;; Says whether no value comes after the next, by `comparator`.
(define (<=? comparator a b . more)
  (%chain? (lambda (a b) (or (=? comparator a b) (<? comparator a b))) (cons* a b more)))

;; Says whether no value comes before the next, by `comparator`.
(define (>=? comparator a b . more) (apply <=? comparator (reverse (cons* a b more))))

;; `(comparator-if<=> [comparator] a b less same greater)` evaluates one of the last three, by the
;; order of `a` and `b`.
(define-syntax comparator-if<=>
  (syntax-rules ()
    ((_ a b less same greater) (comparator-if<=> (make-default-comparator) a b less same greater))
    ((_ comparator a b less same greater)
     (let ((by comparator) (x a) (y b))
       (cond ((=? by x y) same) ((<? by x y) less) (else greater))))))
