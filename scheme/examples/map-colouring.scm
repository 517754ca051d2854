;; Colour the map of South America with as few colours as possible.
;;
;; The number of colours is a choice like any other. It is made first, so every colouring with
;; fewer has been ruled out by the time one succeeds.

;; Each country, with its neighbours among those above it.
(define countries
  '((Brazil)
    (Argentina Brazil)
    (Bolivia Brazil Argentina)
    (Paraguay Brazil Argentina Bolivia)
    (Uruguay Brazil Argentina)
    (Chile Argentina Bolivia)
    (Peru Brazil Bolivia Chile)
    (Colombia Brazil Peru)
    (Ecuador Peru Colombia)
    (Venezuela Brazil Colombia)
    (Guyana Brazil Venezuela)
    (Suriname Brazil Guyana)
    (French-Guiana Brazil Suriname)))

;; Returns an alist from each country to its colour.
(define (a-colouring palette)
  (fold (lambda (country coloured)
          (let ((colour (an-element-of palette)))
            (for-each (lambda (neighbour)
                        (require (not (eq? colour (cdr (assq neighbour coloured))))))
                      (cdr country))
            (alist-cons (car country) colour coloured)))
        '()
        countries))

;; A choice in a top-level definition stays open, so the next definition can fail back into it.
(define palette (take '(green blue yellow red purple) (an-integer-between 1 5)))
(define colouring (reverse (a-colouring palette)))

(define (painted colour)
  (filter-map (lambda (entry) (and (eq? (cdr entry) colour) (symbol->string (car entry))))
              colouring))

(for-each (lambda (colour) (print colour ": " (string-join (painted colour) ", "))) palette)
(print "It takes " (length palette) " colours, and there are "
       (count-solutions (a-colouring palette)) " ways to use them.")
