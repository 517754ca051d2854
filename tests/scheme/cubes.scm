(include "check.inc")

(define game (parse-cube-game "Game 6: 5 red, 20 blue, 3 green; 7 red, 2 blue"))
(define (games text) (open-input-string text))
(define (draws text) (cube-game-draws (parse-cube-game text)))

(check (map cube-game? (list game '(6) "Game 6: 1 red")) '(#t #f #f))
(check (cube-game-id game) 6)
(check (cube-game-draws game) '(((red . 5) (blue . 20) (green . 3)) ((red . 7) (blue . 2))))
(check (cube-game-minimum-bag game) '((red . 7) (blue . 20) (green . 3)))
(check (cube-game-power game) 420)
(check (cube-game-power game '(red green)) 21)
(check (cube-game-power game '(red teal)) 0)
(check (cube-game-possible? game '((green . 3) (red . 7) (blue . 20) (teal . 0))) #t)
(check (cube-game-possible? game '((green . 3) (red . 6) (blue . 20))) #f)
(check (cube-game-possible? game '((red . 99) (blue . 99))) #f)

(check (draws "game1:2RED,3Teal;4red;\n") '(((red . 2) (teal . 3)) ((red . 4))))
(check (draws "Game 1: 007 GRÜN, 1 light-blue, 2 game, 3 红,")
       '(((grün . 7) (light-blue . 1) (game . 2) (红 . 3))))
(check (cube-game-minimum-bag (parse-cube-game "Game1:1a,2aquamarine,3ultramarine;4Aquamarine,5A"))
       '((a . 5) (aquamarine . 4) (ultramarine . 3)))
(let ((many (parse-cube-game "Game 1: 1a,1b,1c,1d,1e,1f,1g,1h,1i,2j; 3j,5i,7a")))
  (check (length (cube-game-minimum-bag many)) 10)
  (check (cube-game-power many) 105))
(let ((huge (parse-cube-game "Game 18446744073709551616: 100000000000000000001 red, 3 blue; 9 red")))
  (check (cube-game-id huge) (expt 2 64))
  (check (cube-game-power huge) 300000000000000000003))

(check (cube-game-minimum-bag (parse-cube-game "Game 1: 0000000000000000000002 red; 3 red")) '((red . 3)))
(check (cube-game-power (parse-cube-game "Game 1: 10000000000000000000 red; 9999999999999999999 red"))
       (expt 10 19))

(check (read-cube-games (games "")) '())
(check (map cube-game-id (read-cube-games (games "Game 2: 1 red\n \nGame 1: 1 red"))) '(2 1))

(define (numbered count)
  (games (with-output-to-string
           (lambda ()
             (for-each (lambda (id) (for-each display (list "Game " id ": 1 red\n"))) (iota count 1))))))

;; Backtracking into a fold sees the same games again, near and far.
(check (all-solutions
         (cube-games-fold (lambda (game ids) (amb ids (cons (cube-game-id game) ids))) '() (numbered 2)))
       '(() (2) (1) (2 1)))
(check (all-solutions
         (cube-games-fold (lambda (game sum)
                            (+ sum (cube-game-id game) (if (= (cube-game-id game) 3) (amb 0 1) 0)))
                          0
                          (numbered 600)))
       '(180300 180301))

;; An escape leaves the port at the next line.
(let ((port (numbered 3)))
  (call/cc (lambda (return) (cube-games-fold (lambda (game acc) (return game)) 0 port)))
  (check (read-line port) "Game 2: 1 red"))

(check (guard (e (#t (read-error? e))) (parse-cube-game "Game 1")) #t)
(check (guard (e (#t (file-error? e))) (read-cube-games "no-such-file")) #t)
(check-error (parse-cube-game " ") "expected a game")
(check-error (parse-cube-game "Game 1: 1 red\nGame 2: 1 red") "found `Game`")
(check-error (read-cube-games 5) "a path or an input port")
(check-error (cube-games-fold 0 + (games "")) "a procedure")
(check-error (cube-game-id 5) "cube-game")
(check-error (cube-game-possible? game '((red 12))) "a bag")
(check-error (cube-game-possible? game '(("red" . 12))) "a bag")
(check-error (cube-game-power game '("red")) "a list of colours")
