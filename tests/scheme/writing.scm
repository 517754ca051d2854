; How each kind of value is printed.
(include "check.inc")

(define (text printer value) (call-with-output-string (lambda (port) (printer value port))))
(define (written value) (text write value))

(check (written '(1 -2.5 1/3 "a\"\\\n\x1;" #\a #\space #\xa0 #t #f () #(x) #u8(1) 'q . end))
       "(1 -2.5 1/3 \"a\\\"\\\\\\n\\x1;\" #\\a #\\space #\\xa0 #t #f () #(x) #u8(1) (quote q) . end)")
(check (text display '("a b" #\c |d e|)) "(a b c d e)")
(check (map (lambda (name) (written (string->symbol name)))
            '("" "." "a b" "1" "+i" "-.4" "+NaN.0abc" "#t" ",a" "a|b" "a\\b" "\"" "1+" "..." "λ"))
       '("||" "|.|" "|a b|" "|1|" "|+i|" "|-.4|" "|+NaN.0abc|" "|#t|" "|,a|" "|a\\|b|" "|a\\\\b|"
         "|\"|" "1+" "..." "λ"))

(define long (string-append (make-string 300 #\a) (make-string 300 #\x141)))
(check (list (text display long) (text write-string long)) (list long long))

; Sharing and cycles.
(define twice (let ((part (list 1))) (list part part)))
(define ring (list 1 "2"))
(set-cdr! (cdr ring) ring)
(check (written twice) "((1) (1))")
(check (text write-simple twice) "((1) (1))")
(check (text write-shared twice) "(#0=(1) #0#)")
(check (written (list ring ring)) "(#0=(1 \"2\" . #0#) #0#)")
(check (text display (cons 0 ring)) "(0 . #0=(1 2 . #0#))")
(check-error (text write-simple ring) "cycle")

; What cannot be read back.
(define-record-type <point> (make-point x y) point? (x point-x) (y point-y set-point-y!))
(define point (make-point 1 "two"))
(check (written point) "#<point x: 1 y: \"two\">")
(set-point-y! point point)
(check (written point) "#0=#<point x: 1 y: #0#>")
(check (written (guard (e (#t e)) (error "bad thing:" 1 "x"))) "#<error \"bad thing:\" 1 \"x\">")
(check (map written (list car (eof-object) (if #f #f) (make-hash-table) (delay 1) (open-input-string "")))
       '("#<procedure car>" "#<eof>" "#<unspecified>" "#<hash-table>" "#<promise>" "#<input port string>"))

(check (call-with-output-string (lambda (port) (pretty-print '(define (f x) (g 'x x)) port 20)))
       "(define (f x)\n  (g 'x x))\n")
