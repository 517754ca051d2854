;;; The report's procedures that call a procedure for each element of a list, vector or string.
;;; None changes a result once it is made, so each can be re-entered.

;;; library: (scheme base)

; A search may go round a circular list, since its test may change its mind. After this many
; elements it gives up on one.
(define-syntax %patience (syntax-rules () ((_) 100000)))

; Walks `list` with `rest` bound to each pair, at `index`, to the first for which `test` has a true
; `value`, and gives `found`; or else `missing`.
(define-syntax %search
  (syntax-rules ()
    ((_ (rest list) test found missing) (%search (rest list value index) test found missing))
    ((_ (rest list value index) test found missing)
     (let loop ((rest list) (index 0))
       (if (pair? rest)
           (let ((value test))
             (cond (value found)
                   ((and (eq? index (%patience)) (circular-list? rest)) (%wrong-type "a list" list))
                   (else (loop (cdr rest) (+ index 1)))))
           (if (null? rest) missing (%wrong-type "a list" list)))))))

;; Returns the first tail of `list` that starts with `item`, by `same?` or else `equal?`, or `#f`.
(define member
  (case-lambda
    ((item list) (%member item list))
    ((item list same?) (%search (rest list) (same? item (car rest)) rest #f))))

;; Returns the first pair in `alist` whose car is `key`, by `same?` or else `equal?`, or `#f`.
(define assoc
  (case-lambda
    ((key alist) (%assoc key alist))
    ((key alist same?) (%search (rest alist) (same? key (caar rest)) (car rest) #f))))

; `proc` as a procedure of one list of arguments, such as a row of `zip`.
(define (%spread proc)
  (lambda (row) (apply proc row)))

(define (%map proc list)
  (let loop ((list list) (results '()))
    (if (pair? list)
        (let ((results (cons (proc (car list)) results))) (loop (cdr list) results))
        (reverse results))))

; Maps `rest`, a tail of `all`, with an element in line for each `step`, after the results `done`.
; Most lists are short, and so need no check, loop or reversal. The tests come in the order that
; src/vm/exec/runs.rs fuses.
(define-syntax %map-in-line
  (syntax-rules ()
    ((_ proc all rest (done ...) ())
     (if (null? rest) (list done ...) (begin (%check-list all) (cons* done ... (%map proc rest)))))
    ((_ proc all rest (done ...) (step more ...))
     (if (not (null? rest))
         (if (pair? rest)
             (let* ((result (proc (car rest))) (next (cdr rest)))
               (%map-in-line proc all next (done ... result) (more ...)))
             (%wrong-type "a list" all))
         (list done ...)))))

; The lists are checked for cycles once they have gone on for `unchecked` more elements.
(define (%map-two proc list other unchecked)
  (cond ((and (pair? list) (pair? other))
         (when (eq? unchecked 0) (%shortest list other))
         (cons (proc (car list) (car other)) (%map-two proc (cdr list) (cdr other) (- unchecked 1))))
        (else (unless (and (null? list) (null? other)) (%shortest list other))
              '())))

;; Returns a list of what `proc` gives for the first elements of the lists, then for the second
;; ones, and so on, as far as the shortest goes.
(define map
  (case-lambda
    ((proc list)
     (if (not (%native? proc))
         (%map-in-line proc list list () (1 2 3 4))
         (or (%map-native proc list) (begin (%check-list list) (%map proc list)))))
    ((proc list other)
     (or (and (%native? proc) (%map-native proc list other)) (%map-two proc list other 16)))
    ((proc list . others)
     (or (apply %map-native proc (cons list others)) (%map (%spread proc) (apply zip list others))))))

;; Calls `proc` on the first elements of the lists, then on the second ones, and so on, as far as
;; the shortest goes.
(define for-each
  (case-lambda
    ((proc list)
     (%check-list list)
     (let loop ((list list))
       (when (pair? list)
         (proc (car list))
         (loop (cdr list)))))
    ((proc list other)
     (%shortest list other)
     (let loop ((list list) (other other))
       (when (and (pair? list) (pair? other))
         (proc (car list) (car other))
         (loop (cdr list) (cdr other)))))
    ((proc list . others) (for-each (%spread proc) (apply zip list others)))))

; A builtin that is passed on as a value would be the one that an error names.
(define (%vectors->lists vectors) (%map (lambda (vector) (vector->list vector)) vectors))

(define (%strings->lists strings) (%map (lambda (string) (string->list string)) strings))

;; Like `map`, from vectors to a new vector.
(define vector-map
  (case-lambda
    ((proc vector)
     (let ((len (vector-length vector)))
       (let loop ((index 0) (results '()))
         (if (< index len)
             (loop (+ index 1) (cons (proc (vector-ref vector index)) results))
             (%reversed->vector results)))))
    ((proc vector . others)
     (list->vector (apply map proc (vector->list vector) (%vectors->lists others))))))

;; Like `for-each`, on vectors.
(define vector-for-each
  (case-lambda
    ((proc vector)
     (let ((len (vector-length vector)))
       (do ((index 0 (+ index 1))) ((= index len))
         (proc (vector-ref vector index)))))
    ((proc vector . others)
     (apply for-each proc (vector->list vector) (%vectors->lists others)))))

;; Like `map`, from strings to a new string.
(define string-map
  (case-lambda
    ((proc string) (list->string (%map proc (string->list string))))
    ((proc string . others)
     (list->string (apply map proc (string->list string) (%strings->lists others))))))

;; Like `for-each`, on strings.
(define string-for-each
  (case-lambda
    ((proc string)
     (let ((len (string-length string)))
       (do ((index 0 (+ index 1))) ((= index len))
         (proc (string-ref string index)))))
    ((proc string . others)
     (apply for-each proc (string->list string) (%strings->lists others)))))
