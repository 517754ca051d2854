(defin x 1)
