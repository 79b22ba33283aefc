"""For probes: running cross_entropy_search, and reading what it did.

Each episode passes through every state, so its actions show a whole policy. With so many states,
two policies that are drawn separately are never the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bellmark.checks import TOLERANCE, Student, same

from ..policy_evaluation.cases import episode
from ..policy_evaluation.tape import Tape
from ..shared.answers import listed
from ..shared.worlds import Episode
from .cases import SETTINGS, Table, uniform

SHAPE = (8, 8)


@dataclass
class Run:
    tape: Tape
    first_table: Table
    result: Any

    @property
    def played(self) -> list[list[int]]:
        return self.tape.actions

    @property
    def moved(self) -> bool:
        return not same(self.tape.table, self.first_table)

    @property
    def has_settled(self) -> bool:
        """Is some action more probable than all the others of its state together?"""
        return bool(self.tape.table.max() > 1 / 2)

    def favourite(self) -> int | None:
        """The last policy played that the final table favours, or else that is the result."""
        likeliest = self.tape.table.argmax(axis=1).tolist() if self.moved else self.result
        return max((i for i, policy in enumerate(self.played) if policy == likeliest), default=None)


def search(
    student: Student, rewards: Sequence[Sequence[float]], table: Table | None = None, **given: Any
) -> Run:
    """`rewards` has those of the first steps, for each episode in turn."""
    table = uniform(*SHAPE) if table is None else table
    states = range(len(table))
    episodes = [episode(states, [*paid, *[0] * (len(table) - len(paid))]) for paid in rewards]
    # Unless an experiment is about them, gamma equals alpha, so that a mix-up makes no difference.
    usual = {"rng": student.rng(), "gamma": given.get("alpha", SETTINGS["alpha"])}
    tape, settings = Tape(episodes, table.copy()), SETTINGS | usual | given
    return Run(
        tape, table, listed(student.call("cross_entropy_search", tape, tape.table, **settings))
    )


def played_on(student: Student, one: Episode, **given: Any) -> Tape:
    tape = Tape([one], uniform(*SHAPE))
    student.call("cross_entropy_search", tape, tape.table, **SETTINGS | given, rng=student.rng())
    return tape


def rising(count: int) -> list[list[float]]:
    return [[float(k)] for k in range(count)]


def takes_after(policies: list[list[int]], earlier: list[list[int]]) -> bool:
    """Did some earlier policy take most of these policies' actions too?

    For four earlier policies the share is about 0.4 by chance, and over 0.9 after a large refit.
    """
    return bool((np.array(policies)[:, None] == np.array(earlier)).any(axis=1).mean() > 0.7)


def gains(policy: list[int], before: Table, after: Table) -> bool:
    """Did every one of its actions become more probable?"""
    return all(after[s, a] > before[s, a] + TOLERANCE for s, a in enumerate(policy))


def moves_the_table(student: Student) -> bool:
    return search(student, rising(9), iterations=2, alpha=0.4).moved


def plays_the_population(student: Student) -> bool:
    """A control: one iteration plays one episode each of about `population` different policies."""
    population = 5
    played = search(student, rising(9), population=population, n_elites=1).played
    return len(played) == len({*map(tuple, played)}) and abs(len(played) - population) <= 1
