;;; Promises. A promise holds a cell, and the cell a pair of a tag and what goes with it:
;;;   done, a value           delay, a thunk that gives the value
;;;   same, another promise   delay-force, a thunk that gives another promise
;;;   a time, a value that depends on the choice made at that time
;;; Only what depends on a choice is undone by backtracking.

;;; library: (scheme lazy)

(define %promise (%make-record-type '%promise '(cell)))

; Its cell counts as older than every choice, since an older promise may keep it.
(define (%make-promise tag content) (%make-record %promise (%make-stamped-cell (cons tag content) 0)))

;; Returns whether `value` is a promise.
(define (promise? value) (%record? value %promise))

;; Returns a promise of `value`, or `value` itself if it is a promise.
(define (make-promise value) (if (promise? value) value (%make-promise 'done value)))

;; Returns a promise to evaluate `expression`, once, when it is forced.
(define-syntax delay
  (syntax-rules () ((_ expression) (%make-promise 'delay (lambda () expression)))))

;; As `(delay (force expression))`, but a chain of these is forced in constant space.
(define-syntax delay-force
  (syntax-rules () ((_ expression) (%make-promise 'delay-force (lambda () expression)))))

;; Returns the value of `promise`, computing it the first time. Anything else is its own value.
(define (force promise)
  (cond ((not (promise? promise)) promise)
        ((eq? (car (%promise-state promise)) 'done) (cdr (%promise-state promise)))
        (else (%force promise (%choice-count)))))

(define-syntax %promise-cell (syntax-rules () ((_ promise) (%field promise 1))))

(define (%promise-state promise) (%cell-ref (%promise-cell promise)))

(define (%force promise before)
  (let* ((state (%promise-state promise)) (content (cdr state)))
    (case (car state)
      ((done) content)
      ((same) (%force content before))
      ((delay)
       (let* ((value (content)) (after (%choice-count)))
         (cond ((not (eq? state (%promise-state promise))) (%force promise before))
               ((eq? after before) (%settle-cell! (%promise-cell promise) (cons 'done value)) value)
               (else (%set-cell! (%promise-cell promise) (cons after value) #t) value))))
      ((delay-force)
       (let ((next (%final-promise (make-promise (content)))))
         (when (and (eq? state (%promise-state promise)) (not (eq? next promise)))
           (%adopt-promise! promise next before))
         (%force promise before)))
      (else (%depend-on-choice! (car state)) content))))

(define (%final-promise promise)
  (let ((state (%promise-state promise)))
    (if (eq? (car state) 'same) (%final-promise (cdr state)) promise)))

(define (%adopt-promise! promise next before)
  (let ((state (%promise-state next)) (after (%choice-count)))
    (if (and (eq? after before) (symbol? (car state)))
        (begin (%settle-cell! (%promise-cell promise) state)
               (%settle-cell! (%promise-cell next) (cons 'same promise)))
        ; `next` must keep its own state, for the branches on which `promise` does not lead to it.
        (%set-cell! (%promise-cell promise)
                    (cons 'delay (lambda () (%depend-on-choice! after) (force next)))
                    #t))))
