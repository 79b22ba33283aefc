"""Grading one submission with one bundle. This package ships to Gradescope."""
