"""The answers for the id "example". Where a setting is asked for, others work too."""


def search_values() -> list[float]:
    return [20.192, 6.744]


def first_visits() -> list[float]:
    return [10, 12.25]


def one_more_try() -> float | str:
    return 18.4


def optimism() -> float:
    return 41.5481
