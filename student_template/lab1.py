"""Your answers to the questions on Homework 1. This command shows them, with your numbers:

    python -m rl_lab.questions lab1

Make each function return its answer, and leave your experiments out of this file.
"""


def dyna_table() -> list[float]:
    """Predict: two steps of Dyna-Q. Return [Q(A, right), Q(B, left)]."""
    raise NotImplementedError("dyna_table")


def sweep_order() -> str:
    """Predict: the order of a sweep. Return the seven letters in order, as one string."""
    raise NotImplementedError("sweep_order")


def middle_exit() -> float | str:
    """Tune: a discount for the middle exit. Return gamma, or "impossible"."""
    raise NotImplementedError("middle_exit")


def planning_needed() -> int:
    """Experiment: how much planning is enough. Return n, a whole number."""
    raise NotImplementedError("planning_needed")
