ovens = 3
