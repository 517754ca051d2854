;; Einstein's puzzle: pick the whole answer first, and check it after.
;;
;; Five neighbours live in a row of five houses. No two share a nationality, a house colour, a
;; drink, a brand of tobacco or a pet. Each name below stands for the number of a house.
;;
;; There are 24,883,200,000 ways to number them. `amb-let` chooses a name only when a hint first
;; uses it, so a wrong guess fails at once, and the hints may come in any order.

(define houses '(1 2 3 4 5))

(define (together a b) (require (= a b)))
(define (next-door a b) (require (= (abs (- a b)) 1)))
(define (just-left-of a b) (require (= (+ a 1) b)))

;; The names, in the order of the houses that they stand for.
(define-syntax-rule (by-house name ...)
  (map cdr (sort (list (cons name 'name) ...)
                 (lambda (a b) (< (car a) (car b))))))

(define street
  (amb-let (((red green white yellow blue) (distinct-from houses))
            ((Brit Swede Dane Norwegian German) (distinct-from houses))
            ((tea coffee milk beer water) (distinct-from houses))
            ((PallMall Dunhill Marlboro Winfield Rothmans) (distinct-from houses))
            ((dogs birds cats horses fish) (distinct-from houses)))
    (together Brit red)
    (together Swede dogs)
    (together Dane tea)
    (just-left-of green white)
    (together green coffee)
    (together PallMall birds)
    (together yellow Dunhill)
    (together milk 3)
    (together Norwegian 1)
    (next-door Marlboro cats)
    (next-door horses Dunhill)
    (together Winfield beer)
    (together German Rothmans)
    (next-door Norwegian blue)
    (next-door Marlboro water)
    (list (by-house red green white yellow blue)
          (by-house Brit Swede Dane Norwegian German)
          (by-house tea coffee milk beer water)
          (by-house PallMall Dunhill Marlboro Winfield Rothmans)
          (by-house dogs birds cats horses fish))))

(define (draw-line parts) (print (string-trim-right (string-join parts " "))))

(define (draw-each part) (draw-line (map (lambda (house) part) houses)))

(define (room name)
  (string-append "| " (string-pad-right (symbol->string name) 10) "|"))

(draw-each "  _________  ")
(draw-each " /         \\ ")
(draw-each "/___________\\")
(for-each (lambda (names) (draw-line (map room names))) street)
(draw-each "|___________|")

(let ((owners (second street)) (pets (fifth street)))
  (print "\nThe " (cdr (assq 'fish (map cons pets owners))) " keeps the fish."))
