"""`make bench`. docs/speed.md holds the method and the figures."""
