"""The answers for the id "example". Where a setting is asked for, others work too."""


def replay_chances() -> list[float]:
    return [0.142, 0.2899, 0.5681]


def two_updates() -> list[float]:
    return [11.88, 18.5267]


def timely_bonus() -> float | str:
    return 0.202


def samples_needed() -> int:
    return 58
