"""The answers for the id "example". Where a setting is asked for, others work too."""


def new_weights() -> list[float]:
    return [1.55, 2, 7.2]


def step_size() -> float | str:
    return 0.116


def unseen_state() -> float:
    return 6.8235
