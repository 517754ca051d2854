; Files, the environment and the clock.
(include "check.inc")

(define path
  (format "~a/ambit-system-~a-~a"
          (or (get-environment-variable "TMPDIR") (get-environment-variable "TEMP") "/tmp")
          (current-second)
          (current-jiffy)))
(define (file-error-of thunk) (guard (e ((file-error? e) 'file-error)) (thunk)))
(define (save bytes) (call-with-port (open-binary-output-file path) (lambda (port) (write-bytevector bytes port))))

(check (file-exists? path) #f)
(check (file-error-of (lambda () (open-input-file path))) 'file-error)
(check (file-error-of (lambda () (delete-file path))) 'file-error)
(check (file-error-of (lambda () (open-output-file "."))) 'file-error)
(check-error (open-input-file ".") "directory")

(with-output-to-file path (lambda () (write '(a "λ")) (newline) (display "last")))
(check (file-exists? path) #t)
(check (with-input-from-file path read) '(a "λ"))
(check-error (call-with-output-file path "not a procedure") "procedure")
(check (read-lines path) '("(a \"λ\")" "last"))
(check (call-with-port (open-binary-input-file path) (lambda (port) (read-bytevector 6 port)))
       #u8(40 97 32 34 206 187))

(save #u8(#xff #xfe 97 0 13 0 10 0 #xbb 3))
(check (read-lines path) '("a" "λ"))
(save #u8(#xef #xbb #xbf 49 13 50))
(check (call-with-input-file path (lambda (port) (list (read-char port) (read port)))) '(#\1 2))
(save #u8(97 10 #xe9 10))
(check-error (read-lines path) "line 2")

; Far more than one buffer holds.
(define numbers (iota 20000))
(call-with-output-file path (lambda (port) (write numbers port) (write numbers port)))
(check (call-with-input-file path (lambda (port) (list (read port) (read port) (read port))))
       (list numbers numbers (eof-object)))
(delete-file path)
(check (file-exists? path) #f)

(check (get-environment-variable "NO SUCH=VARIABLE") #f)
(check (map (lambda (entry) (get-environment-variable (car entry))) (get-environment-variables))
       (map cdr (get-environment-variables)))
(check (every string? (command-line)) #t)
(check (and (inexact? (current-second)) (> (current-second) 1.7e9)) #t)
(check (map exact-integer? (list (current-jiffy) (jiffies-per-second) (runtime))) '(#t #t #t))
(check (<= (current-jiffy) (current-jiffy)) #t)
