(let ((x (amb 1 2 3)))
  (require (> x 5))
  x)
