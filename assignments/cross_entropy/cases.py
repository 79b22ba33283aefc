"""What the public checks, the hidden checks and the probes of this part share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellmark.checks import Failure, Hosted, Student, as_index, same, show, show_named
from rl_lab.remote import RemoteEnv

from ..policy_evaluation.cases import Stage, episode
from ..shared.answers import as_policy
from ..shared.arena import Step
from ..shared.worlds import World, scripted

Table = NDArray[np.float64]
SETTINGS = {
    "iterations": 1,
    "population": 4,
    "n_elites": 1,
    "episodes": 1,
    "alpha": 0.25,
    "gamma": 1.0,
}


def best_at(discount: float) -> list[float]:
    """Two rewards whose return beats that of all other such pairs when gamma is `discount`.

    The return is 100 * (gamma**2 - (gamma - discount)**2).
    """
    return [round(-100 * discount**2, 2), round(200 * discount, 2)]


def uniform(n_states: int, n_actions: int) -> Table:
    return np.full((n_states, n_actions), 1 / n_actions)


def shuffled_rows(student: Student, *rows: Sequence[float]) -> Table:
    return np.array([student.random.sample(row, len(row)) for row in rows], float)


def samples(student: Student, table: Table, times: int, rng: Any = None) -> list[list[int]]:
    drawn = student.repeat(times, "sample_policy", table, rng or student.rng())
    return [as_policy(policy, table.shape, "The result of sample_policy") for policy in drawn]


def refitted(
    student: Student, table: Table, elites: Sequence[Sequence[int]], alpha: float
) -> Table:
    after = table.copy()
    student.call("refit", after, [np.array(policy, np.int64) for policy in elites], alpha)
    for changed in student.changed:
        student.expect(changed, elites, "refit changed the elites.")
    return after


def tour(shape: tuple[int, ...], rewards: Sequence[Sequence[float]]) -> World:
    """Each episode passes every state, and so shows the whole policy. Later steps pay nothing."""
    states = range(shape[0])
    episodes = [episode(states, [*paid, *[0] * (shape[0] - len(paid))]) for paid in rewards]
    return scripted((shape[0], shape[1]), episodes)


@dataclass
class Generation:
    """One iteration, as the environment saw it."""

    number: int
    before: Table
    after: Table
    trials: list[list[list[Step]]]  # for each policy, its episodes

    def actions(self) -> list[dict[int, int]]:
        """Each policy, as far as its episodes show it."""
        return [{step.s: step.a for run in runs for step in run} for runs in self.trials]

    def policies(self) -> list[list[int]]:
        """After a tour, which shows them whole."""
        return [list(shown.values()) for shown in self.actions()]


@dataclass
class Search:
    """A call of cross_entropy_search. `stage.q` is its table of probabilities."""

    stage: Stage
    result: Any = None

    def run(self, student: Student, rng: Any = None, **settings: Any) -> "Search":
        stage = self.stage
        stage.settings = SETTINGS | settings
        arguments = {**stage.settings, "rng": rng or student.rng()}
        self.result = student.call("cross_entropy_search", stage, stage.q, **arguments)
        stage.expect_finished()
        return self

    def generations(self) -> list[Generation]:
        episodes, settings = self.stage.episodes(), self.stage.settings
        trials = _batches(episodes, settings["episodes"])
        batches = _batches(trials, settings["population"])
        ends = [*(batch[0][0][0].q for batch in batches[1:]), self.stage.q]
        starts = [self.stage.first_q, *ends]
        return [Generation(k + 1, starts[k], ends[k], batch) for k, batch in enumerate(batches)]

    def failure(self, headline: str, **details: str) -> Failure:
        return Failure(headline, Given=show_named(**self.stage.settings), **details)

    def expect_order(self) -> None:
        """Each policy keeps its actions, and the table waits for the end of the iteration."""
        for generation in self.generations():
            where = f"In iteration {generation.number},"
            for runs, shown in zip(generation.trials, generation.actions(), strict=True):
                for step in (step for run in runs for step in run):
                    if step.a != shown[step.s]:
                        raise self.failure(
                            f"{where} the episodes of one policy disagree about state {step.s}.",
                            Yours=f"action {step.a} in episode {step.episode + 1}, "
                            f"and later action {shown[step.s]}",
                        )
                    if (step.q != generation.before).any() and not same(step.q, generation.before):
                        raise self.failure(
                            f"{where} probabilities changed before every policy was scored.",
                            Expected=show(generation.before),
                            Yours=f"{show(step.q)} in episode {step.episode + 1}",
                        )


def _batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[i : i + size] for i in range(0, len(items), size)]


def touring(table: Table, rewards: Sequence[Sequence[float]], *, strict: bool = False) -> Search:
    return Search(Stage(tour(table.shape, rewards), table, strict))


@dataclass(repr=False)
class Lever(Hosted):
    """One state and two actions, of which `best` pays. It forgives any number of episodes."""

    best: int
    steps_left: int = 5000

    def __repr__(self) -> str:
        return "env"

    def stand_in(self) -> Callable[..., Any]:
        return partial(RemoteEnv, (1, 2))

    def on_reset(self, seed: Any) -> int:
        return 0

    def on_step(self, action: Any) -> tuple[int, float, bool, bool]:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise Failure("You played far more episodes than were asked for.")
        return 0, 10.0 * (as_index(action, 2, "An action") == self.best), True, True

    def on_close(self) -> None:
        pass
