"""Your answers to the questions on Homework 4. This command shows them, with your numbers:

    python -m rl_lab.questions lab4

Make each function return its answer, and leave your experiments out of this file.
"""


def new_weights() -> list[float]:
    """Predict: a semi-gradient update. Return a list of the three weights."""
    raise NotImplementedError("new_weights")


def step_size() -> float | str:
    """Tune: a step size for tiles. Return alpha, or "impossible"."""
    raise NotImplementedError("step_size")


def unseen_state() -> float:
    """Experiment: the value of a state that was never seen. Return the value."""
    raise NotImplementedError("unseen_state")
