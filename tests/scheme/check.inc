;; What the self-checking scripts include. A check that fails prints a line, and prints nothing else.
(define (report-failure form . words)
  (write form)
  (for-each (lambda (word) (display " ") (write word)) words)
  (newline))

(define (describe-raised object)
  (if (error-object? object)
      (let ((out (open-output-string)))
        (display (error-object-message object) out)
        (for-each (lambda (irritant) (display " " out) (write irritant out)) (error-object-irritants object))
        (get-output-string out))
      object))

(define (run-check form thunk expected)
  (guard (object (#t (report-failure form 'raised (describe-raised object))))
    (let ((actual (thunk)))
      (unless (equal? actual expected) (report-failure form 'gave actual 'not expected)))))

(define (run-check-error form thunk part)
  (guard (object (#t (let ((text (describe-raised object)))
                       (unless (or (not part) (and (string? text) (string-contains text part)))
                         (report-failure form 'raised text 'without part)))))
    (report-failure form 'gave (thunk) 'not 'an 'error)))

(define-syntax check
  (syntax-rules () ((_ form expected) (run-check 'form (lambda () form) expected))))

(define-syntax check-error
  (syntax-rules ()
    ((_ form) (check-error form #f))
    ((_ form part) (run-check-error 'form (lambda () form) part))))
