;;; What `match` needs at run time, and the forms that are built on it.

;;; library: (ambit match)

(define (%no-match value) (error "match: no pattern matches" value))

; How many elements of `list` come before its last `fixed`, or `#f` if that is below `least`.
(define (%match-count list least fixed)
  (and (not (circular-list? list))
       (do ((rest list (cdr rest)) (count (- fixed) (+ count 1)))
           ((not (pair? rest)) (and (>= count least) count)))))

; What `matcher` gives for the first `count` elements of `list`, last first, or `#f` if it does.
(define (%match-rows matcher list count)
  (let loop ((list list) (count count) (rows '()))
    (if (= count 0)
        rows
        (let ((row (matcher (car list))))
          (and row (loop (cdr list) (- count 1) (cons row rows)))))))

(define (%match-column rows index)
  (do ((rows rows (cdr rows)) (column '() (cons (vector-ref (car rows) index) column)))
      ((null? rows) column)))

;; `(match-lambda (pattern body ...) ...)` makes a procedure that matches its one argument.
(define-syntax match-lambda
  (syntax-rules ()
    ((_ clause ...) (lambda (value) (match value clause ...)))))

;; `(match-lambda* (pattern body ...) ...)` makes a procedure that matches its list of arguments.
(define-syntax match-lambda*
  (syntax-rules ()
    ((_ clause ...) (lambda arguments (match arguments clause ...)))))

;; `(match-let [loop] ((pattern value) ...) body ...)` is `let` with patterns in place of names.
(define-syntax match-let
  (syntax-rules ()
    ((_ ((pattern value) ...) body more ...)
     (match (list value ...) (((and pattern) ...) body more ...)))
    ((_ loop ((pattern value) ...) body more ...)
     ((letrec ((loop (match-lambda* (((and pattern) ...) body more ...)))) loop) value ...))))

;; `(match-let* ((pattern value) ...) body ...)` is `let*` with patterns in place of names.
(define-syntax match-let*
  (syntax-rules ()
    ((_ () body more ...) (let () body more ...))
    ((_ ((pattern value) binding ...) body more ...)
     (match value (pattern (match-let* (binding ...) body more ...))))))
