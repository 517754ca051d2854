(import (scheme write))
(define x 1)
