"""`bellmark audit`: measuring the checks against code that is known to be right or wrong."""
