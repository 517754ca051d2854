(map (lamda (x) (* x x)) '(1 2 3))
