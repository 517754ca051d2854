;;; The current ports, and the procedures that lend a port to another.

;;; library: (scheme base)

(define %stdin (%standard-port 0))
(define %stdout (%standard-port 1))
(define %stderr (%standard-port 2))

;; The parameter that holds the port to read from when none is given.
(define current-input-port (%make-parameter %stdin #f 0))

;; The parameter that holds the port to write to when none is given.
(define current-output-port (%make-parameter %stdout #f 1))

;; The parameter that holds the port for messages about errors.
(define current-error-port (%make-parameter %stderr #f 2))

;; Calls `proc` on `port`, and closes the port if the call returns.
(define (call-with-port port proc)
  (unless (port? port) (%wrong-type "a port" port))
  (let ((result (proc port)))
    (close-port port)
    result))

;;; library: (scheme file)

;; Calls `proc` on a port that reads the file at `path`, and closes it if the call returns.
(define (call-with-input-file path proc)
  (call-with-port (open-input-file path) proc))

;; Calls `proc` on a port that writes the file at `path`, and closes it if the call returns.
(define (call-with-output-file path proc)
  (%check-procedure proc)
  (call-with-port (open-output-file path) proc))

;; Calls `thunk` with the file at `path` as the current input port.
(define (with-input-from-file path thunk)
  (call-with-input-file path
    (lambda (port) (parameterize ((current-input-port port)) (thunk)))))

;; Calls `thunk` with the file at `path` as the current output port.
(define (with-output-to-file path thunk)
  (%check-procedure thunk)
  (call-with-output-file path
    (lambda (port) (parameterize ((current-output-port port)) (thunk)))))

;;; library: (scheme process-context)

;; Runs the waiting `dynamic-wind` after-thunks and ends the program. `status` is an exit code, or
;; `#t` for success, or `#f` for failure. The default is success, unless a test has failed.
(define exit
  (case-lambda
    (() (exit (not (%test-failed?))))
    ((status)
     (let ((code (%exit-code status)))
       (%unwind-all)
       (emergency-exit code)))))

;;; library: (ambit io)

;; Calls `proc` on a new string port, and returns what it wrote there.
(define (call-with-output-string proc)
  (let ((port (open-output-string)))
    (proc port)
    (get-output-string port)))

;; Calls `thunk`, and returns what it wrote to the current output port.
(define (with-output-to-string thunk)
  (call-with-output-string
    (lambda (port) (parameterize ((current-output-port port)) (thunk)))))

;; Calls `thunk` with a current input port that reads `string`.
(define (with-input-from-string string thunk)
  (parameterize ((current-input-port (open-input-string string))) (thunk)))

;; Returns the list of the lines in `source`: a path, a port, or by default the current input port.
(define read-lines
  (case-lambda
    (() (read-lines (current-input-port)))
    ((source)
     (cond ((string? source) (call-with-input-file source read-lines))
           ((input-port? source)
            (let loop ((lines '()))
              (let ((line (read-line source)))
                (if (eof-object? line) (reverse lines) (loop (cons line lines))))))
           (else (%wrong-type "a path or an input port" source))))))

;;; library: (ambit sicp)

;; Returns the microseconds since some moment of this run, as an exact integer.
(define (runtime) (current-jiffy))
