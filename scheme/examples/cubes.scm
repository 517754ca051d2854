;; Advent of Code 2023, day 2: which cube games are possible, and what is their power?
;; Usage: cubes [FILE], where FILE may be - for stdin.

(define bag '((red . 12) (green . 13) (blue . 14)))

(define sample
  "Game 1: 2 green, 7 red; 11 blue, 1 red; 4 green, 4 blue
   Game 2: 13 red, 1 blue; 6 green
   Game 3: 9 blue, 12 green; 12 red, 3 green, 14 blue
   Game 4: 1 red, 1 green; 15 blue, 2 red")

(define source
  (match (cdr (command-line))
    (() (open-input-string sample))
    (("-") (current-input-port))
    ((path) path)
    (paths (error "expected one file of games, but got" paths))))

;; `totals` pairs the sum of the possible games' ids with the sum of the powers.
(define (add-game game totals)
  (cons (if (cube-game-possible? game bag) (+ (car totals) (cube-game-id game)) (car totals))
        (+ (cdr totals) (cube-game-power game))))

(let ((totals (cube-games-fold add-game '(0 . 0) source)))
  (for-each display (list "Part 1: " (car totals) "\nPart 2: " (cdr totals) "\n")))
