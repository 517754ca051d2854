;; Pack the most useful rucksack of at most 15 kg, by branch and bound.
;;
;; `best-solution` looks for the least cost, so the cost here is the worth of what is left behind.
;; That only grows as the packing goes on, so `require-cheaper` can drop a branch early.

(define-record-type item (make-item name weight worth) item?
  (name item-name)
  (weight item-weight)
  (worth item-worth))

(define capacity 15)

(define items
  (map (lambda (fields) (apply make-item fields))
       '((tent 6 50) (water 4 45) (food 4 38) (sleeping-bag 3 32) (stove 3 18) (coat 2 21)
         (rope 3 12) (camera 2 14) (map 1 25) (torch 1 11) (book 1 4) (guitar 5 16))))

(define (total field items) (apply + (map field items)))

(define (a-packing)
  (let pack ((undecided items) (packed '()) (room capacity) (loss 0))
    (require (>= room 0))
    (require-cheaper loss)
    (match undecided
      (() (reverse packed))
      ((next . rest)
       (amb (pack rest (cons next packed) (- room (item-weight next)) loss)
            (pack rest packed room (+ loss (item-worth next))))))))

(define (worth-left-behind packed) (- (total item-worth items) (total item-worth packed)))

(define best (best-solution worth-left-behind (a-packing)))

(print "Pack " (map item-name best) ".")
(print "That weighs " (total item-weight best) " kg and is worth " (total item-worth best) ".")
(print "The search met " (cdr (assq 'failures (search-statistics))) " dead ends; there are "
       (expt 2 (length items)) " ways to pack.")
