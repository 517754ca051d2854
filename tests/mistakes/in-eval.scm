(eval '(car 1) (interaction-environment))
