"""Your answers to the questions on Homework 3. This command shows them, with your numbers:

    python -m rl_lab.questions lab3

Make each function return its answer, and leave your experiments out of this file.
"""


def search_values() -> list[float]:
    """Predict: an expectimax search. Return [left, right]."""
    raise NotImplementedError("search_values")


def first_visits() -> list[float]:
    """Predict: first-visit Monte Carlo. Return [A, B]."""
    raise NotImplementedError("first_visits")


def one_more_try() -> float | str:
    """Tune: just enough exploration. Return c, or "impossible"."""
    raise NotImplementedError("one_more_try")


def optimism() -> float:
    """Experiment: the optimism of sparse sampling. Return the mean estimate."""
    raise NotImplementedError("optimism")
