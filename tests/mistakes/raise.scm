(raise 'oops)
