;; Search for the bag of a given size that makes a cube game's draws most likely.
;; Usage: likely-bag [SIZE [GAME]], as in: likely-bag 40 "Game 1: 3 red, 1 blue; 5 red"

(define-values (size-text game-text)
  (let ((sample "Game 6: 5 red, 20 blue, 3 green; 4 red, 20 blue"))
    (match (cdr (command-line))
      (() (values "60" sample))
      ((size) (values size sample))
      ((size game) (values size game))
      (arguments (error "expected a size and one game, in quotes, but got" arguments)))))

(define size (string->number size-text))
(define game (parse-cube-game game-text))
(define draws (cube-game-draws game))
(define least (cube-game-minimum-bag game))

(define (cubes-in bag) (apply + (map cdr bag)))

(unless (and (exact-integer? size) (>= size (cubes-in least)))
  (error (string-append "the size must be a whole number, at least "
                        (number->string (cubes-in least)) " for this game, but it is")
         size-text))

(define (choose n k)
  (do ((i 0 (+ i 1)) (ways 1 (/ (* ways (- n i)) (+ i 1))))
      ((= i k) ways)))

;; Chooses each way to share `spare` more cubes among the colours of `bag`.
(define (a-bag-above bag spare)
  (match bag
    (((colour . count) . others)
     (let ((extra (if (null? others) spare (an-integer-between 0 spare))))
       (cons (cons colour (+ count extra)) (a-bag-above others (- spare extra)))))
    (() '())))

;; Each draw is a handful, taken blindly and then put back.
(define (likelihood bag)
  (define (ways handful) (choose (cdr (assq (car handful) bag)) (cdr handful)))
  (define (chance draw) (/ (apply * (map ways draw)) (choose size (cubes-in draw))))
  (apply * (map chance draws)))

(define best
  (best-solution (lambda (bag) (- (likelihood bag)))
                 (a-bag-above least (- size (cubes-in least)))))

(for-each display (list "The likeliest bag of " size " cubes: " best "\n"
                        "Its chance of these draws: " (inexact (likelihood best)) "\n"))
