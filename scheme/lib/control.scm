;;; Control: dynamic state, exceptions and promises.
