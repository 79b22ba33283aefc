"""Judging on the student's own machine, under pytest."""
