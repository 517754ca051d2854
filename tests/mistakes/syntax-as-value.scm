(map and '(1) '(2))
