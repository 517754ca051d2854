(import (scheme base) (shapes))

(area 3)
