;; Input and output: write data to a file, then read it back as data and as characters.
(define path "bench-data.tmp")
(when (file-exists? path) (delete-file path))
(call-with-output-file path
  (lambda (out)
    (do ((n 0 (+ n 1))) ((= n 60000))
      (write (list 'item n "some text" (vector 'a (* n n)) '(x y (z))) out)
      (newline out))))
(define (total next measure)
  (call-with-input-file path
    (lambda (in) (do ((x (next in) (next in)) (sum 0 (+ sum (measure x)))) ((eof-object? x) sum)))))
(display (list (total read cadr) (total read-char (lambda (c) (if (char-alphabetic? c) 1 0)))))
(newline)
(delete-file path)
