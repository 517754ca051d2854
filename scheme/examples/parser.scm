;; Find every reading of an ambiguous sentence.
;; Usage: parser [WORD ...]
;;
;; The parser eats words with `set!`. Backtracking undoes that, so each alternative starts from
;; the same place in the sentence, and no procedure has to put a word back.

(define vocabulary
  '((article the a)
    (adjective old small red)
    (noun astronomer sailor dog hill boat telescope saw)
    (verb saw watched followed)
    (preposition on in with near)))

(define unread '())

(define (word kind)
  (require (pair? unread))
  (let ((next (car unread)))
    (require (memq next (cdr (assq kind vocabulary))))
    (set! unread (cdr unread))
    next))

;; Operands are evaluated from left to right, so each rule reads its parts in order.
(define (sentence) (list (noun-phrase) (verb-phrase)))
(define (noun-phrase) (qualified (cons (word 'article) (described-noun))))
(define (described-noun) (amb (list (word 'noun)) (cons (word 'adjective) (described-noun))))
(define (verb-phrase) (qualified (list (word 'verb) (noun-phrase))))
(define (prepositional-phrase) (list (word 'preposition) (noun-phrase)))

;; Here is the ambiguity: a phrase may end, or take in the prepositional phrase that follows it.
(define (qualified phrase)
  (amb phrase (qualified (list phrase (prepositional-phrase)))))

(define (parse words)
  (set! unread words)
  (let ((tree (sentence)))
    (require (null? unread))
    tree))

(define words
  (match (cdr (command-line))
    (() '(the astronomer saw a sailor on the hill with a telescope))
    (texts (map string->symbol (append-map string-split (map string-downcase texts))))))

(define readings (all-solutions (parse words)))

(for-each print readings)
(print "Readings: " (length readings))
(when (null? readings)
  (print "The words that this parser knows are:")
  (for-each print vocabulary))
