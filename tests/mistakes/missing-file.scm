(load "nope.scm")
