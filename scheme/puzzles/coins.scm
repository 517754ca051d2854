;;; The Scheme half of (ambit coins): the fold, on endless streams of counts.

(define no-coins
  (letrec ((zeros (cons-stream 0 zeros)))
    (cons-stream 1 zeros)))

;; new[i] = old[i] + new[i - coin]. The first `coin` counts have no second term.
(define (add-coin coin counts)
  (%check-coin coin)
  (unless (stream-pair? counts) (error "expected a stream of counts, but got" counts))
  (letrec ((new (let copy ((old counts) (left coin))
                  (cond ((null? old) '())
                        ((= left 0) (stream-map + old new))
                        (else (cons-stream (stream-car old) (copy (stream-cdr old) (- left 1))))))))
    new))

(define (change-stream coins)
  (let ((coins (if (vector? coins) (vector->list coins) coins)))
    (unless (list? coins) (error "expected a list, but got" coins))
    (fold-right add-coin no-coins coins)))
