;;; The rest of SRFI 151. A field runs from bit `start` up to, but not including, bit `end`.

;;; library: (srfi 151)

;; Returns the bits that are not set in both `a` and `b`.
(define (bitwise-nand a b) (bitwise-not (bitwise-and a b)))

;; Returns the bits that are set in neither `a` nor `b`.
(define (bitwise-nor a b) (bitwise-not (bitwise-ior a b)))

;; Returns the bits that are clear in `a` and set in `b`.
(define (bitwise-andc1 a b) (bitwise-and (bitwise-not a) b))

;; Returns the bits that are set in `a` and clear in `b`.
(define (bitwise-andc2 a b) (bitwise-and a (bitwise-not b)))

;; Returns the bits that are clear in `a` or set in `b`.
(define (bitwise-orc1 a b) (bitwise-ior (bitwise-not a) b))

;; Returns the bits that are set in `a` or clear in `b`.
(define (bitwise-orc2 a b) (bitwise-ior a (bitwise-not b)))

;; Takes each bit from `a` where `mask` is set, and from `b` where it is clear.
(define (bitwise-if mask a b) (bitwise-ior (bitwise-and mask a) (bitwise-andc1 mask b)))

;; Returns `n` with the bit at `index` set if `set?` is true, and clear if not.
(define (copy-bit index n set?)
  (if (eq? (bit-set? index n) (and set? #t))
      n
      (bitwise-xor n (arithmetic-shift 1 index))))

;; Returns `n` with the bits at indexes `i` and `j` exchanged.
(define (bit-swap i j n) (copy-bit j (copy-bit i n (bit-set? j n)) (bit-set? i n)))

;; Returns whether any of the bits of `mask` is set in `n`.
(define (any-bit-set? mask n) (not (zero? (bitwise-and mask n))))

;; Returns whether all the bits of `mask` are set in `n`.
(define (every-bit-set? mask n) (= mask (bitwise-and mask n)))

(define (%field-mask start end)
  (cond ((not (and (exact-integer? start) (>= start 0)))
         (%wrong-type "an exact integer, zero or more" start))
        ((not (and (exact-integer? end) (>= end start)))
         (%wrong-type "an exact integer, no less than the start" end))
        (else (- (arithmetic-shift 1 end) (arithmetic-shift 1 start)))))

;; Returns the bits of `n` from `start` up to `end`, shifted down to index 0.
(define (bit-field n start end)
  (arithmetic-shift (bitwise-and n (%field-mask start end)) (- start)))

;; Returns whether `n` has a set bit from `start` up to `end`.
(define (bit-field-any? n start end) (any-bit-set? (%field-mask start end) n))

;; Returns whether `n` has only set bits from `start` up to `end`.
(define (bit-field-every? n start end) (every-bit-set? (%field-mask start end) n))

;; Returns `n` with the bits from `start` up to `end` clear.
(define (bit-field-clear n start end) (bitwise-andc2 n (%field-mask start end)))

;; Returns `n` with the bits from `start` up to `end` set.
(define (bit-field-set n start end) (bitwise-ior n (%field-mask start end)))

;; Returns `n` with the bits from `start` up to `end` replaced by the lowest bits of `source`.
(define (bit-field-replace n source start end)
  (bitwise-if (%field-mask start end) (arithmetic-shift source start) n))

;; Returns `n` with the bits from `start` up to `end` replaced by the same bits of `source`.
(define (bit-field-replace-same n source start end)
  (bitwise-if (%field-mask start end) source n))

;; Returns `n` with the bits from `start` up to `end` rotated upwards by `count` places.
(define (bit-field-rotate n count start end)
  (let* ((field (bit-field n start end))
         (width (- end start))
         (count (modulo count (max width 1)))
         (rotated (bitwise-ior (arithmetic-shift field count)
                               (arithmetic-shift field (- count width)))))
    (bit-field-replace n rotated start end)))

;; Returns `n` with the bits from `start` up to `end` in reverse order.
(define (bit-field-reverse n start end)
  (let ((field (bits->list (bit-field n start end) (- end start))))
    (bit-field-replace n (list->bits (reverse field)) start end)))

;; Returns the lowest `len` bits of `n`, or all that it needs, as a list of booleans, lowest first.
(define bits->list
  (case-lambda
    ((n) (bits->list n (integer-length n)))
    ((n len)
     (unless (and (exact-integer? len) (>= len 0))
       (%wrong-type "an exact integer, zero or more" len))
     (do ((index (- len 1) (- index 1))
          (booleans '() (cons (bit-set? index n) booleans)))
         ((< index 0) booleans)))))

;; Returns what `bits->list` does, as a vector.
(define bits->vector
  (case-lambda
    ((n) (list->vector (bits->list n)))
    ((n len) (list->vector (bits->list n len)))))

;; Returns the integer whose bits, lowest first, are the booleans in `vector`.
(define (vector->bits vector) (list->bits (vector->list vector)))

;; Returns the integer whose bits, lowest first, are the arguments.
(define (bits . booleans) (list->bits booleans))

;; Calls `(proc bit seed)` on each bit of `n`, lowest first, and makes its result the next seed.
(define (bitwise-fold proc seed n) (fold proc seed (bits->list n)))

;; Calls `proc` on each bit of `n`, as a boolean, lowest first.
(define (bitwise-for-each proc n) (for-each proc (bits->list n)))

;; Builds an integer from its lowest bit up. Until `(stop? seed)`, the next bit is `(mapper seed)`
;; and the next seed is `(successor seed)`.
(define (bitwise-unfold stop? mapper successor seed) (list->bits (unfold stop? mapper successor seed)))

;; Returns a procedure that gives the next bit of `n` at each call, lowest first, without end.
(define (make-bitwise-generator n)
  (unless (exact-integer? n) (%wrong-type "an exact integer" n))
  (let ((position (list 0)))
    (lambda ()
      (let ((index (car position)))
        (set-car! position (+ index 1))
        (bit-set? index n)))))
