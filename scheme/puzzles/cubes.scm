;;; The Scheme half of (ambit cubes): games, and the fold over a file of them.

(define-record-type cube-game
  (make-game id minimum-bag draws)
  cube-game?
  (id cube-game-id)
  (minimum-bag cube-game-minimum-bag)
  (draws cube-game-draws))

(define (parts->game parts) (make-game (car parts) (cadr parts) (cddr parts)))

(define (parse-cube-game string) (parts->game (%parse-game string)))

(define (cube-games-fold f init source)
  (unless (procedure? f) (error "expected a procedure, but got" f))
  (if (string? source)
      (call-with-input-file source (lambda (port) (cube-games-fold f init port)))
      ;; `pages` grows at its end, so that a return into the middle finds the same lines again.
      (let loop ((pages (list (%first-page source))) (index 0) (acc init))
        (let ((found (%game-at (car pages) index source)))
          (cond ((pair? found) (loop pages (+ index 1) (f (parts->game found) acc)))
                ((null? found) (loop pages (+ index 1) acc))
                (else (when found (set-cdr! pages (list found)))
                      (if (null? (cdr pages)) acc (loop (cdr pages) 0 acc))))))))

(define (read-cube-games source) (reverse (cube-games-fold cons '() source)))

;; Only a lookup that goes wrong pays for a look at the whole bag.
(define (cube-game-possible? game bag)
  (let loop ((needs (cube-game-minimum-bag game)))
    (or (null? needs)
        (let ((held (assq (car (car needs)) bag)))
          (cond ((and held (real? (cdr held)))
                 (and (<= (cdr (car needs)) (cdr held)) (loop (cdr needs))))
                ((every (lambda (entry) (and (symbol? (car entry)) (real? (cdr entry)))) bag) #f)
                (else (error "expected a bag such as ((red . 12) (blue . 14)), but got" bag)))))))

(define cube-game-power
  (case-lambda
    ((game)
     (do ((bag (cube-game-minimum-bag game) (cdr bag)) (power 1 (* power (cdr (car bag)))))
         ((null? bag) power)))
    ((game colours)
     (unless (and (list? colours) (every symbol? colours))
       (error "expected a list of colours such as (red blue), but got" colours))
     (let ((bag (cube-game-minimum-bag game)))
       (apply * (map (lambda (colour) (cond ((assq colour bag) => cdr) (else 0))) colours))))))
