;; Einstein's puzzle again, with a home-made amb of define-macro and call/cc.
;;
;; None of the built-in search is used here. The whole trick is a stack of continuations: a choice
;; pushes the way back to itself, and a dead end pops the newest and jumps there.

(define ways-back '())

(define (dead-end)
  (when (null? ways-back) (error "the puzzle has no solution"))
  (let ((way-back (car ways-back)))
    (set! ways-back (cdr ways-back))
    (way-back #f)))

;; Returns #t now, and returns again, with #f, after a dead end.
(define (first-visit?)
  (call/cc (lambda (way-back)
             (set! ways-back (cons way-back ways-back))
             #t)))

;; A macro, so that an alternative is evaluated only when its turn comes.
(define-macro (amb . alternatives)
  (if (null? alternatives)
      '(dead-end)
      `(if (first-visit?) ,(car alternatives) (amb ,@(cdr alternatives)))))

(define (insist test) (unless test (amb)))

(define (one-of items)
  (insist (pair? items))
  (amb (car items) (one-of (cdr items))))

;; Gives each name a house of its own. `gensym` makes a variable that the body cannot mention.
(define-macro (place names . body)
  (let ((vacant (gensym)))
    `(let* ((,vacant '(1 2 3 4 5))
            ,@(append-map (lambda (name)
                            `((,name (one-of ,vacant)) (,vacant (delete ,name ,vacant))))
                          names))
       ,@body)))

;; Which of the names stands for the house with this number.
(define-macro (name-at number . names)
  `(cdr (assv ,number (map cons (list ,@names) ',names))))

(define (next-door? a b) (= (abs (- a b)) 1))

(define-record house colour owner drink tobacco pet)

;; Each hint is checked as soon as all that it mentions is placed. Compare the `einstein` example,
;; where `amb-let` works that order out.
(define street
  (place (red green white yellow blue)
    (insist (= (+ green 1) white))
    (place (Brit Swede Dane Norwegian German)
      (insist (and (= Brit red) (= Norwegian 1) (next-door? Norwegian blue)))
      (place (tea coffee milk beer water)
        (insist (and (= Dane tea) (= green coffee) (= milk 3)))
        (place (PallMall Dunhill Marlboro Winfield Rothmans)
          (insist (and (= yellow Dunhill) (= Winfield beer) (= German Rothmans)
                       (next-door? Marlboro water)))
          (place (dogs birds cats horses fish)
            (insist (and (= Swede dogs) (= PallMall birds)
                         (next-door? Marlboro cats) (next-door? horses Dunhill)))
            (map (lambda (number)
                   (make-house (name-at number red green white yellow blue)
                               (name-at number Brit Swede Dane Norwegian German)
                               (name-at number tea coffee milk beer water)
                               (name-at number PallMall Dunhill Marlboro Winfield Rothmans)
                               (name-at number dogs birds cats horses fish)))
                 '(1 2 3 4 5))))))))

(define (draw-line part-of) (print (string-trim-right (string-join (map part-of street) " "))))

(define (draw-each part) (draw-line (lambda (house) part)))

(define (draw-rooms field)
  (draw-line (lambda (house)
               (string-append "| " (string-pad-right (symbol->string (field house)) 10) "|"))))

(draw-each "  _________  ")
(draw-each " /         \\ ")
(draw-each "/___________\\")
(for-each draw-rooms (list house-colour house-owner house-drink house-tobacco house-pet))
(draw-each "|___________|")

(let ((house (find (lambda (house) (eq? (house-pet house) 'fish)) street)))
  (print "\nThe " (house-owner house) " keeps the fish."))
