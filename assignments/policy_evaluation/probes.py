"""Experiments that name mistakes in policy_evaluation.py. Those on its two estimates are here."""

from collections.abc import Iterator, Sequence

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same

from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    UNEVEN_GAMMA,
    all_near,
    discount_faults,
    near,
    only,
    rounding_faults,
)
from ..shared.worlds import Episode
from . import playing_probes, returns_probes
from .playing_probes import play, probe_of, through

PROBES = [*returns_probes.PROBES, *playing_probes.PROBES]


def estimate(
    student: Student, name: str, *episodes: Episode, gamma: float = 1, s: int = 0
) -> float:
    """The score, or the value of state s."""
    got = play(student, name, *episodes, gamma=gamma)[0]
    if isinstance(got, dict) and not got:  # as when an episode's only step is left out
        return 0.0
    return float(got if name == "evaluate_policy" else got[s])


def root_cause(student: Student, name: str = "first_visit_values") -> str | None:
    """A mistake that spoils the first state's value, from which most experiments read."""
    got = play(student, name, *[through([0, 1, 2], [BIG] * 3)] * 2)[0]
    if not isinstance(got, dict):
        return None
    if [abs(got.get(s, 0)) > 0 for s in (0, 1)] == [False, True]:
        return "first-step-skipped"

    def unpaid_state(paid_elsewhere: float) -> float:
        episodes = through([0], [paid_elsewhere]), through([1], [0.0])
        return float(play(student, name, *episodes)[0].get(1, 0) / BIG)

    return "episodes-mixed" if unpaid_state(BIG) > 0 and near(unpaid_state(0.0), 0) else None


def averaging(student: Student, name: str) -> Iterator[str]:
    """Every episode has one step here, so that its return is its reward."""

    def of(rewards: Sequence[float], gamma: float = 1.0) -> float:
        return (
            estimate(student, name, *(through([0], [BIG * r]) for r in rewards), gamma=gamma) / BIG
        )

    paid = [3, 11, 2, 6]
    _, tape = play(student, name, *(through([0], [r]) for r in paid))
    if tape.overran:
        return
    if len(tape.actions) != len(paid):
        yield "one-episode" if len(tape.actions) == 1 else "episode-count"
        return
    if root_cause(student, name) or near(got := abs(of(paid)), 0):
        return
    if near(got, sum(paid)):
        yield "sum-not-mean"
    elif any(near(got, r) for r in paid):
        yield "one-return-only"
    elif not near(got, sum(paid) / len(paid)) or not near(abs(of([0, 4])), 2):
        yield "not-the-mean"
    elif not same(abs(estimate(student, name, through([0], [1.0]), through([0], [3.0]))), 2):
        yield "not-the-mean"  # by a little, where rounding cannot be the cause
    elif not near(of([1, 3], LOW_GAMMA), of([3, 1], LOW_GAMMA)):
        yield "discount-runs-on"


def discounting(student: Student, name: str) -> Iterator[str]:
    def weights(gamma: float) -> list[float]:
        episodes = [through([0, 1, 2], only(t, 3)) for t in range(3)]
        return [estimate(student, name, one, one, gamma=gamma) / BIG for one in episodes]

    def result(unit: float) -> float:
        episode = through([0, 1, 2], [2 * unit, 3 * unit, 5 * unit])
        return estimate(student, name, episode, episode, gamma=UNEVEN_GAMMA)

    if root_cause(student, name) or "discount-runs-on" in averaging(student, name):
        return
    first, second, third = weights(1.0)
    if first and all_near([second, third], [2 * first, 3 * first]):
        yield "all-returns-added"
    else:
        faults = discount_faults(weights(LOW_GAMMA), weights(HIGH_GAMMA))
        yield from (fault for fault in faults if fault != "scaled")  # as by a wrong mean
    yield from rounding_faults(result)


for name in "evaluate_policy", "first_visit_values":
    PROBES += [
        probe_of(name, averaging, "means", "episodes", "visits"),
        probe_of(name, discounting, "means", "episodes", "visits"),
    ]


@tags("evaluate_policy", "means")
def length_of_an_episode(student: Student) -> Iterator[str]:
    short, long = (
        estimate(student, "evaluate_policy", *[through(range(n), only(0, n))] * 2) for n in (1, 3)
    )
    if short and near(long / short, 1 / 3):
        if "all-returns-added" in discounting(student, "evaluate_policy"):
            return  # the mean of all the steps' returns is one mistake
        yield "mean-over-steps"


@tags("first_visit_values", "means", "visits")
def keys(student: Student) -> Iterator[str]:
    got, tape = play(student, "first_visit_values", *[through([0, 1, 2], [1.0, 2.0, 0.0])] * 2)
    if tape.overran:
        return
    if not isinstance(got, dict):
        yield "not-a-dict"
    elif got.keys() - {0, 1, 2}:
        yield "unvisited-states"


@tags("first_visit_values", "visits")
def visits(student: Student) -> Iterator[str]:
    def weights(states: list[int]) -> list[float]:
        episodes = [through(states, only(t, 3)) for t in (0, 2)]
        return [estimate(student, "first_visit_values", one, one) / BIG for one in episodes]

    def share(states: list[int]) -> float:
        """What this episode counts for, beside one that pays nothing."""
        episodes = through(states, only(0, 3)), through([0], [0.0])
        return estimate(student, "first_visit_values", *episodes) / BIG

    if root_cause(student):
        return
    once, (early, late) = weights([0, 1, 2]), weights([0, 1, 0])
    if near(once[0], 0) or not near(*once):
        return
    if near(late, 0):
        yield from ["revisit-reward-lost"] * near(early, once[0])
    elif near(early, 0):
        yield "last-visit"
    elif not all_near([early, late], once[0]) or not near(share([0, 1, 0]), share([0, 1, 2])):
        yield "every-visit"


@tags("first_visit_values", "means")
def later_states(student: Student) -> Iterator[str]:
    def value(s: int, *episodes: Episode, gamma: float = 1.0) -> float:
        return estimate(student, "first_visit_values", *episodes, gamma=gamma, s=s) / BIG

    if cause := root_cause(student):
        yield cause
        return
    here, elsewhere = through([0], [BIG]), through([1], [BIG])
    if near(2 * value(0, *[here, elsewhere] * 2), whole := value(0, here, here)) and whole:
        yield "divides-by-all-episodes"
    first, second = ([through([0, 1, 2], only(t, 3))] * 2 for t in (0, 1))
    if not near(value(1, *first), 0):
        yield "earlier-rewards-counted"
    elif whole and near(value(1, *second, gamma=0.5), value(0, *first, gamma=0.5) / 2):
        yield "discounted-from-the-start"
    # The same episode, with its states numbered otherwise.
    paid = [BIG, 2 * BIG, 4 * BIG]
    in_order = [value(s, *[through([0, 1, 2], paid)] * 2) for s in (0, 1)]
    if not all_near([value(s, *[through([2, 0, 1], paid)] * 2) for s in (2, 0)], in_order):
        yield "indexed-by-state"
