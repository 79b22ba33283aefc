"""What runs a check and explains its verdict, on a student's machine and in the grader alike.

This package ships in the student zip. Workers import it too, so this file imports nothing.
"""
