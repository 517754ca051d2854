;; Einstein's puzzle with unknowns: each hint narrows what is possible, before anything is guessed.
;;
;; Each name stands for the number of a house, from 1 to 5. The hints are those of `einstein`, word
;; for word, so that the two can be compared: only the way that the names get their values differs.

(define (five-different)
  (let ((houses (unknowns 5 1 5)))
    (require (distinct? houses))
    houses))

(define (together a b) (require (= a b)))
(define (next-door a b) (require (= (abs (- a b)) 1)))
(define (just-left-of a b) (require (= (+ a 1) b)))

(define (fish-keeper)
  (match (list-tabulate 5 (lambda (kind) (five-different)))
    (((red green white yellow blue)
      (Brit Swede Dane Norwegian German)
      (tea coffee milk beer water)
      (PallMall Dunhill Marlboro Winfield Rothmans)
      (dogs birds cats horses fish))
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
     (print "Before any guess, the fish may be in these houses: " (possible-values fish))
     (cdr (assv fish (map cons
                          (list Brit Swede Dane Norwegian German)
                          '(Brit Swede Dane Norwegian German)))))))

(for-each (lambda (keeper) (print "The " keeper " keeps the fish."))
          (all-solutions (fish-keeper)))
