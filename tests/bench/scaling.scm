;; Cost follows the work: each line is the same work beside two sizes of what it should ignore.
(define (seconds thunk)
  (let ((start (current-jiffy)))
    (thunk)
    (/ (round (/ (- (current-jiffy) start) 1000)) 1000.0)))

(define (report what sizes measure)
  (display what)
  (for-each (lambda (size) (format #t "  ~a: ~a s" size (measure size))) sizes)
  (newline))

(define (under-frames depth thunk)
  (if (= depth 0) (thunk) (+ 0 (under-frames (- depth 1) thunk))))

(report "5,000,000 captures, by frames beneath" '(100 100000 1000000)
        (lambda (depth)
          (under-frames depth (lambda ()
            (seconds (lambda () (do ((n 0 (+ n (call/cc (lambda (k) (k 1)))))) ((= n 5000000)))))))))

(define (fail-often cells changed)
  (seconds (lambda ()
    (count-solutions
     (begin (an-integer-between 1 1000000)
            (do ((index 0 (+ index 1))) ((= index changed)) (undoable (vector-set! cells index 1)))
            (fail))))))

(report "1,000,000 failures, by older changes on the trail" '(100000 1000000)
        (lambda (older)
          (let ((cells (make-vector older 0)))
            (one-solution
             (begin (do ((index 0 (+ index 1))) ((= index older)) (undoable (vector-set! cells index 2)))
                    (let ((start (current-jiffy)) (n (an-integer-between 1 1000000)))
                      (undoable (vector-set! cells 0 n))
                      (require (= n 1000000))
                      (/ (round (/ (- (current-jiffy) start) 1000)) 1000.0)))))))

(report "1,000,000 failures, by changes that each undoes" '(3 30)
        (lambda (changed) (fail-often (make-vector changed 0) changed)))

(define (grow depth) (if (= depth 0) '() (cons (grow (- depth 1)) (grow (- depth 1)))))

;; Makes 2 GB of trees, and keeps the newest 16 so that some of each survive the nursery.
(define (churn)
  (let ((recent (make-vector 16 #f)))
    (do ((n 0 (+ n 1))) ((= n 128000)) (vector-set! recent (modulo n 16) (grow 10)))))

(report "2 GB of garbage, by megabytes alive" '(0 50 500)
        (lambda (megabytes)
          (let* ((alive (map (lambda (n) (grow 16)) (iota megabytes)))
                 (time (seconds churn)))
            (and (= (length alive) megabytes) time))))
