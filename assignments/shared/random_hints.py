"""Naming where random numbers come from, if not from `rng`."""

from collections.abc import Iterator

from bellmark.checks import Hint, Student


def global_random_hints(student: Student) -> Iterator[Hint]:
    """What the last call drew from."""
    if {"random", "np.random"} & set(student.global_draws):
        yield Hint(
            "global-random",
            "You draw from np.random or the random module, so the seed of rng does not repeat your "
            "choices. Draw from rng.",
            "Randomness",
        )
    if "default_rng" in student.global_draws:
        yield Hint(
            "own-generator",
            "You draw from a generator of your own, so a seed does not repeat a run. Use rng.",
            "Randomness",
        )


def same_choices_hint() -> Hint:
    return Hint(
        "fixed-seed",
        "Your random choices are the same whatever the seed of rng, as if they came from a "
        "generator with a seed of your own.",
        "Randomness",
    )
