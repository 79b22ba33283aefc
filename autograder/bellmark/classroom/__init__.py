"""Grading a whole class from an export."""
