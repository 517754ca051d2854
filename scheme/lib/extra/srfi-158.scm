;;; SRFI 158: generators and accumulators. Their state is kept by `set!`, so backtracking restores it.
;;; A `range` is an optional start and end.

;;; library: (srfi 158)

; Pulls from `generator`, and gives `result` with `item` bound, unless that is the eof object.
(define-syntax %pull
  (syntax-rules ()
    ((_ (item generator) result ...) (let ((item (generator))) (if (eof-object? item) item (begin result ...))))))

;; Returns a generator of `items`.
(define (generator . items) (list->generator items))

;; Returns a generator that repeats the items for ever.
(define (circular-generator item . items) (list->generator (apply circular-list item items)))

;; `(make-iota-generator count [start step])` returns a generator of what `iota` lists.
(define (make-iota-generator count . options)
  (let ((start (%range-start options)) (step (if (null? options) 1 (%optional (cdr options) 1))))
    (gmap (lambda (index) (+ start (* index step))) (%index-generator 0 count 1))))

(define (%index-generator start end step)
  (make-unfold-generator (cut (if (= step 1) >= <=) <> end) values (cut + <> step) start))

;; `(make-range-generator start [end step])` returns a generator of the numbers from `start` up to `end`.
(define (make-range-generator start . options)
  (let ((step (if (null? options) 1 (%optional (cdr options) 1))))
    (make-unfold-generator (lambda (n) (and (pair? options) (>= n (car options))))
                           values
                           (cut + <> step)
                           (if (exact? step) start (inexact start)))))

;; Returns a generator of the elements of `list`.
(define (list->generator list)
  (lambda ()
    (if (null? list) (eof-object) (let ((item (car list))) (set! list (cdr list)) item))))

(define (%sequence->generator ref len sequence range)
  (receive (start end) (%bounds len range) (gmap (cut ref sequence <>) (%index-generator start end 1))))

;; Returns a generator of the elements of `vector`.
(define (vector->generator vector . range) (%sequence->generator vector-ref (vector-length vector) vector range))

;; Returns a generator of the elements of `vector`, last first. The end may come before the start.
(define (reverse-vector->generator vector . range)
  (receive (start end) (%bounds (vector-length vector) (sort range <))
    (gmap (cut vector-ref vector <>) (%index-generator (- end 1) (- start 1) -1))))

;; Returns a generator of the characters of `string`.
(define (string->generator string . range) (%sequence->generator string-ref (string-length string) string range))

;; Returns a generator of the bytes of `bytes`.
(define (bytevector->generator bytes . range)
  (%sequence->generator bytevector-u8-ref (bytevector-length bytes) bytes range))

;; Returns a generator of the values that `(for-each proc collection)` gives to `proc`.
(define (make-for-each-generator for-each collection) (make-generator (cut for-each <> collection)))

;; Returns a generator of what `unfold` would list.
(define (make-unfold-generator stop? mapper successor seed)
  (let ((done? #f))
    (lambda ()
      (let ((current seed))
        (if (or done? (stop? current))
            (begin (set! done? #t) (eof-object))
            (let ((item (mapper current))) (set! seed (successor current)) item))))))

;; `(gcons* item ... generator)` returns a generator of the items, and then of what `generator` gives.
(define (gcons* first . rest)
  (let ((all (cons first rest))) (gappend (list->generator (drop-right all 1)) (last all))))

;; Returns a generator of what each of the `generators` gives, in turn.
(define (gappend . generators)
  (define (next)
    (cond ((null? generators) (eof-object))
          ((null? (cdr generators)) ((car generators)))
          (else (let* ((later (cdr generators)) (item ((car generators))))
                  (if (eof-object? item) (begin (set! generators later) (next)) item)))))
  next)

;; Returns a generator of the elements of the lists that `generator` gives.
(define (gflatten generator)
  (define items '())
  (define (next)
    (if (null? items)
        (%pull (list generator) (set! items list) (next))
        (let ((item (car items))) (set! items (cdr items)) item)))
  next)

;; Returns a generator of lists of `count` values. The last is shorter, unless there is `padding`.
(define (ggroup generator count . padding)
  (lambda ()
    (let ((group (generator->list generator count)))
      (cond ((null? group) (eof-object))
            ((null? padding) group)
            (else (append group (make-list (- count (length group)) (%only padding))))))))

;; Returns a generator that merges sorted generators. In a tie, the leftmost goes first.
(define (gmerge less? generator . others) (fold-left (cut %merge-generators less? <> <>) generator others))

(define (%merge-generators less? left right)
  ; Each is a list of the value that is waiting, or empty.
  (let ((from-left '()) (from-right '()))
    (lambda ()
      (let* ((a (if (null? from-left) (left) (car from-left)))
             (b (if (null? from-right) (right) (car from-right)))
             (right? (or (eof-object? a) (and (not (eof-object? b)) (less? b a)))))
        (set! from-left (if right? (list a) '()))
        (set! from-right (if right? '() (list b)))
        (if right? b a)))))

; A generator of lists, each with a value from every one of the `generators`.
(define (%zip-generators generators)
  (lambda ()
    (let loop ((generators generators) (row '()))
      (if (null? generators)
          (reverse row)
          (%pull (item (car generators)) (loop (cdr generators) (cons item row)))))))

;; Like `map`, from generators to a generator.
(define (gmap proc generator . others)
  (if (null? others)
      (lambda () (%pull (item generator) (proc item)))
      (gmap (%spread proc) (%zip-generators (cons generator others)))))

;; Like `gmap`, where `(proc value ... seed)` gives a result and the next seed.
(define (gcombine proc seed generator . others)
  (gmap (lambda (row) (receive (item next) ((%spread-with-state proc) row seed) (set! seed next) item))
        (%zip-generators (cons generator others))))

;; Returns a generator of the values that satisfy `pred`.
(define (gfilter pred generator)
  (define (next) (%pull (item generator) (if (pred item) item (next))))
  next)

;; Returns a generator of the values that do not satisfy `pred`.
(define (gremove pred generator) (gfilter (lambda (item) (not (pred item))) generator))

;; Like `gfilter`, where `(proc value seed)` gives whether to keep the value, and the next seed.
(define (gstate-filter proc seed generator)
  (gfilter (lambda (item) (receive (keep? next) (proc item seed) (set! seed next) keep?)) generator))

;; Returns a generator of the first `count` values, or of all if there are fewer and no `padding`.
(define (gtake generator count . padding)
  (%check-count count)
  (lambda ()
    (if (= count 0)
        (eof-object)
        (let ((item (begin (set! count (- count 1)) (generator))))
          (if (eof-object? item) (%optional padding item) item)))))

;; Returns a generator of all but the first `count` values.
(define (gdrop generator count)
  (%check-count count)
  (gfilter (lambda (item) (or (= count 0) (begin (set! count (- count 1)) #f))) generator))

;; Returns a generator of the values up to the first that does not satisfy `pred`.
(define (gtake-while pred generator)
  (let ((done? #f))
    (lambda ()
      (%pull (item (if done? eof-object generator))
        (set! done? (not (pred item)))
        (if done? (eof-object) item)))))

;; Returns a generator of the values from the first that does not satisfy `pred`.
(define (gdrop-while pred generator)
  (gstate-filter (lambda (item begun?) (let ((keep? (or begun? (not (pred item))))) (values keep? keep?)))
                 #f
                 generator))

;; Returns a generator of the values that are not `item`, by `same?` or else `equal?`.
(define (gdelete item generator . same?) (gremove (cute (%optional same? equal?) item <>) generator))

;; Returns a generator of the first of each run of values that are `same?`, or else `equal?`.
(define (gdelete-neighbor-dups generator . same?)
  (let ((same? (%optional same? equal?)))
    (gstate-filter (lambda (item kept)
                     (if (and kept (same? (car kept) item)) (values #f kept) (values #t (list item))))
                   #f
                   generator)))

;; Returns a generator of the values at the increasing indices that `indices` gives.
(define (gindex generator indices)
  (let ((position 0))
    (lambda ()
      (%pull (index indices)
        (let ((skipped (- index position)))
          (when (negative? skipped) (%wrong-type "an index after the one before" index))
          (set! position (+ index 1))
          ((gdrop generator skipped)))))))

;; Returns a generator of the values for which `truths` gives a true value.
(define (gselect generator truths) (gmap car (gfilter cadr (%zip-generators (list generator truths)))))

;; Like `generator->list`, last first.
(define (generator->reverse-list generator . count) (reverse (apply generator->list generator count)))

;; Like `generator->list`, to a vector.
(define (generator->vector generator . count) (list->vector (apply generator->list generator count)))

;; Fills `vector` from the index `at` with what `generator` gives, and returns it.
(define (generator->vector! vector at generator)
  (%bounds (vector-length vector) (list at))
  (vector-copy! vector at (generator->vector generator (- (vector-length vector) at)))
  vector)

;; Like `generator->list`, to a string.
(define (generator->string generator . count) (list->string (apply generator->list generator count)))

;; Like `fold`, on generators.
(define (generator-fold proc initial generator . others)
  (if (null? others)
      (let loop ((state initial))
        (let ((item (generator))) (if (eof-object? item) state (loop (proc item state)))))
      (generator-fold (%spread-with-state proc) initial (%zip-generators (cons generator others)))))

;; Like `for-each`, on generators.
(define (srfi-158:generator-for-each proc generator . others)
  (generator-for-each (%spread proc) (%zip-generators (cons generator others))))

;; Like `map`, from generators to a list.
(define (generator-map->list proc generator . others)
  (reverse (generator-fold (lambda (row results) (cons (apply proc row) results))
                           '()
                           (%zip-generators (cons generator others)))))

;; Returns the first value that satisfies `pred`, or `#f`.
(define (generator-find pred generator)
  (let ((item ((gfilter pred generator)))) (and (not (eof-object? item)) item)))

;; Returns how many values satisfy `pred`.
(define (generator-count pred generator)
  (generator-fold (lambda (item count) (if (pred item) (+ count 1) count)) 0 generator))

;; Like `any`, on a generator.
(define (generator-any pred generator)
  (let ((item (generator))) (and (not (eof-object? item)) (or (pred item) (generator-any pred generator)))))

;; Like `every`, on a generator.
(define (generator-every pred generator)
  (let loop ((result #t))
    (and result (let ((item (generator))) (if (eof-object? item) result (loop (pred item)))))))

;; Has `unfold`, or a procedure like it, collect what `generator` gives.
(define (generator-unfold generator unfold . arguments)
  (apply unfold eof-object? values (lambda (item) (generator)) (generator) arguments))

;; Returns an accumulator: a procedure that folds each value into its state, and that gives
;; `(finish state)` for the eof object.
(define (make-accumulator proc state finish)
  (lambda (item) (if (eof-object? item) (finish state) (set! state (proc item state)))))

;; Returns an accumulator of how many values it is given.
(define (count-accumulator) (make-accumulator (lambda (item count) (+ count 1)) 0 values))

;; Returns an accumulator of a list.
(define (list-accumulator) (make-accumulator cons '() reverse))

;; Returns an accumulator of a list, last first.
(define (reverse-list-accumulator) (make-accumulator cons '() values))

;; Returns an accumulator of a vector.
(define (vector-accumulator) (make-accumulator cons '() reverse-list->vector))

;; Returns an accumulator of a vector, last first.
(define (reverse-vector-accumulator) (make-accumulator cons '() list->vector))

;; Returns an accumulator that fills `vector` from the index `at`.
(define (vector-accumulator! vector at) (%filling vector-set! vector at))

(define (%filling store! sequence at)
  (make-accumulator (lambda (item index) (store! sequence index item) (+ index 1)) at (lambda (end) sequence)))

;; Returns an accumulator of a string.
(define (string-accumulator) (make-accumulator cons '() reverse-list->string))

;; Returns an accumulator of a bytevector.
(define (bytevector-accumulator) (make-accumulator cons '() (lambda (bytes) (apply bytevector (reverse bytes)))))

;; Returns an accumulator that fills `bytes` from the index `at`.
(define (bytevector-accumulator! bytes at) (%filling bytevector-u8-set! bytes at))

;; Returns an accumulator of a sum.
(define (sum-accumulator) (make-accumulator + 0 values))

;; Returns an accumulator of a product.
(define (product-accumulator) (make-accumulator * 1 values))
