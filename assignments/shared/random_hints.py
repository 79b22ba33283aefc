"""Naming where random numbers come from, if not from `rng`."""

from collections.abc import Iterator

from bellmark.checks import Student


def global_random_hints(student: Student) -> Iterator[str]:
    """What the last call drew from."""
    if {"random", "np.random"} & set(student.global_draws):
        yield "global-random"
    if "default_rng" in student.global_draws:
        yield "own-generator"
