(define (withdraw balance amount)
  (if (> amount balance)
      (error "not enough \x1b;[31mmoney:" "a\nb" (iota 1000))
      (- balance amount)))

(withdraw 1 2)
