"""Your answers to the questions on Homework 2. This command shows them, with your numbers:

    python -m rl_lab.questions lab2

Make each function return its answer, and leave your experiments out of this file.
"""


def replay_chances() -> list[float]:
    """Predict: what prioritized replay draws. Return a list of the three chances."""
    raise NotImplementedError("replay_chances")


def two_updates() -> list[float]:
    """Predict: expected against sample updates. Return [expected, sampled]."""
    raise NotImplementedError("two_updates")


def timely_bonus() -> float | str:
    """Tune: a bonus that comes on time. Return kappa, or "impossible"."""
    raise NotImplementedError("timely_bonus")


def samples_needed() -> int:
    """Experiment: how many samples are enough. Return t, a whole number."""
    raise NotImplementedError("samples_needed")
