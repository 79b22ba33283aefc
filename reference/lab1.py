"""The answers for the id "example". Where a setting is asked for, others work too."""


def dyna_table() -> list[float]:
    return [6.9808, 11.2]


def sweep_order() -> str:
    return "EGFBDCA"


def middle_exit() -> float | str:
    return 0.645


def planning_needed() -> int:
    return 18
