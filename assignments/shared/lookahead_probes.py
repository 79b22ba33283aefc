"""Experiments on a search of fixed depth, which suit expectimax and sparse sampling alike.

Each changes one thing between two searches, and yields the mistakes that this shows. Most models
have one action and end in a state that pays nothing, so that other mistakes make no difference.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same
from rl_lab import Model, Outcome

from .answers import listed
from .discounts import (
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

END = 9  # the state that pays nothing and terminates
UNREACHED = 8  # in a short chain, only code that reads the whole model gets here


@dataclass
class Searcher:
    """The student's search. A subclass says how to call it."""

    student: Student
    chances = (1 / 3, 1 / 3, 1 / 3)  # of three outcomes
    wrong_weights = "wrong-weights"  # the id for outcomes that are not added up rightly

    def run(self, model: Model, depth: int, gamma: float, times: int = 1) -> tuple[Any, Any]:
        """The results of `times` searches from state 0, and a Counter of the pairs read."""
        raise NotImplementedError

    def sees_each_outcome_once(self) -> bool:
        return True

    def overwrites_its_state(self) -> bool:
        """Is the second action tried in the state that the first led to, and not at the root?"""
        pairs = self.run(chain([0.0] * 3, actions=2), 1, 1.0)[1]
        if pairs[UNREACHED, 0]:  # it reads everything, so only its values can tell
            got = self.values(world({0: step(1, 0.0, True), 1: step(1, BIG, True)}, 2), depth=1)
            return [near(value / BIG, 0) for value in got] == [True, False]
        return bool(pairs[0, 0] and pairs[1, 1] and not pairs[0, 1])

    def leaves_the_root(self) -> bool:
        reads = self.reads(model := chain([0.0, BIG]))
        return not near(self.weight(model), 0) if reads[UNREACHED] else bool(reads[1])

    def values(self, model: Model, depth: int = 3, gamma: float = 1.0) -> list[float]:
        got = listed(self.run(model, depth, gamma)[0][0])
        return [float(value) for value in (got if isinstance(got, list) else [got])]

    def weight(self, model: Model, depth: int = 3, gamma: float = 1.0) -> float:
        return self.values(model, depth, gamma)[0] / BIG

    def reads(self, model: Model, depth: int = 3) -> Counter[int]:
        return Counter(s for s, _ in self.run(model, depth, 0.5)[1].elements())

    def fork(self, now: Sequence[float], then: Sequence[float] = (0, 0, 0), ends: int = -1) -> Any:
        """Three outcomes, their rewards `now` and one step later, and which one terminates."""
        outcomes = [(self.chances[i], i + 1, now[i], i == ends) for i in range(3)]
        return world({0: outcomes} | {i + 1: step(END, float(then[i])) for i in range(3)})


def step(s_next: int, r: float = 0.0, terminated: bool = False) -> list[Outcome]:
    return [(1.0, s_next, r, terminated)]


def world(outcomes: dict[int, list[Outcome]], actions: int = 1) -> dict[int, Any]:
    """States 0 to END. In each, all actions are alike. One that is not listed terminates."""
    ending = step(END, terminated=True)
    return {s: dict.fromkeys(range(actions), outcomes.get(s, ending)) for s in range(END + 1)}


def chain(rewards: Sequence[float], actions: int = 1) -> dict[int, Any]:
    return world({t: step(t + 1, r) for t, r in enumerate(rewards)}, actions)


def choice(rewards: Sequence[float], s: int) -> dict[int, Any]:
    """A chain of two steps, where the actions of state `s` pay these rewards."""
    model = chain([0.0, 0.0], len(rewards))
    return model | {s: {a: step(s + 1, r) for a, r in enumerate(rewards)}}


PAID_AFTER_AN_END = world({0: step(1, 0.0, True), 1: step(2, BIG)})


def has_fixed_actions(search: Searcher) -> bool:
    """Does it read the same few actions, however many there are? Then most models break it."""
    some, more = ({a for _, a in search.run(world({}, n), 1, 1.0)[1]} for n in (7, 8))
    return some == more and len(some) > 1


def form(search: Searcher) -> Iterator[str]:
    got = listed(search.run(choice([BIG, 3 * BIG, 2 * BIG], 0), 2, 1.0)[0][0])
    if not isinstance(got, list) or len(got) != 3 or any(isinstance(x, list) for x in got):
        yield "not-action-values"
        return
    if not starts_from_zero(search):
        yield "not-from-zero"
    yield from action_faults(search)


def starts_from_zero(search: Searcher) -> bool:
    """Whether the path is cut off by the depth or terminates."""
    unpaid = (chain([0.0] * steps, actions=2) for steps in (5, 0))
    return not any(any(search.values(model, depth=2)) for model in unpaid)


def action_faults(search: Searcher) -> Iterator[str]:
    """Each action's value should have its own reward, and no other action's."""
    model = choice([0.0, BIG, 0.0], 0)
    if search.overwrites_its_state():
        yield "state-overwritten"
    elif 0 < sum(near(value / BIG, 0) for value in search.values(choice([BIG] * 3, 0))) < 3:
        yield "actions-left-out"
    elif len(got := search.values(model)) == 3 and search.leaves_the_root():
        if not all_near([got[0] / BIG, got[2] / BIG], 0):
            yield "actions-mixed"
        elif second_action_has_no_future(search, depth=2):
            spare_depth_helps = not second_action_has_no_future(search, depth=6)
            yield "depth-runs-down" if spare_depth_helps else "known-state-has-no-future"


def second_action_has_no_future(search: Searcher, depth: int) -> bool:
    """The two actions are alike, and lead to one state."""
    got = search.values(chain([0.0, BIG], actions=2), depth)
    return [near(value / BIG, 0) for value in got] == [False, True]


def horizon(search: Searcher) -> Iterator[str]:
    def counts(step_number: int, depth: int) -> bool:
        weight = search.weight(chain(only(step_number - 1, step_number)), depth)
        return math.isfinite(weight) and not near(weight, 0)

    if counts(4, depth=3):
        # A search doubles its reads with each step here, and a rollout does not.
        # Nor does a search that remembers its states, but then the depth changes no read.
        reads, deeper = (search.reads(chain([0.0] * 4, actions=2), depth) for depth in (1, 3))
        if 0 < reads[3] <= reads[2] and not reads[UNREACHED] and reads != deeper:
            yield "rollouts-at-the-leaves"
        else:
            yield "depth-ignored" if counts(7, depth=3) else "one-step-too-deep"
        return
    if any(not counts(n, depth=n) and counts(n, depth=6) for n in (3, 1)):
        yield "one-step-too-shallow"
    reads = search.reads(chain([0.0] * 6), depth=3)
    if reads[3] and not reads[UNREACHED]:
        yield "reads-past-the-depth"
    usual = search.values(chain([1.0], actions=2), depth=2)
    try:
        got = search.run(chain([1.0], actions=2), 0, 1.0)[0][0]
    except Failure as failure:
        if failure.kind != "raised":
            raise
        got = None
    if len(usual) == 2 and not same(got, [0, 0]) and starts_from_zero(search):
        yield "depth-zero"


def searches_only_after_an_end(search: Searcher) -> bool:
    after_an_end, otherwise = (search.reads(world({0: step(1, 0.0, e)}))[1] for e in (True, False))
    return bool(after_an_end and not otherwise)


def future(search: Searcher) -> Iterator[str]:
    def weights(gamma: float) -> list[float]:
        return [search.weight(chain(only(t, 3)), 6, gamma) for t in range(3)]

    high = weights(HIGH_GAMMA)
    if not near(high[1], 0):
        for fault in discount_faults(weights(LOW_GAMMA), high):
            if fault != "scaled":
                yield fault
            elif search.sees_each_outcome_once():  # or else that explains a wrong factor
                yield search.wrong_weights
    elif not near(high[0], search.weight(chain([BIG]), 2, HIGH_GAMMA)):
        if not search.leaves_the_root():
            yield "searches-the-same-state"
            if near(high[0], search.weight(chain([BIG]), 6, LOW_GAMMA)):
                yield "no-discount"
    elif searches_only_after_an_end(search) or not near(search.weight(PAID_AFTER_AN_END), 0):
        yield "flag-reversed"
    elif search.values(choice([0.0, 0.0, BIG], 1)) != search.values(choice([BIG, 0.0, 0.0], 1)):
        yield from ["best-action-not-value"] * (not any(action_faults(search)))
    elif near(search.weight(chain([0.0, -BIG])), 0):
        if not near(high[0], 0):
            paid_twice = search.weight(chain([BIG, BIG]), 6, HIGH_GAMMA)
            yield from ["no-future"] * near(paid_twice, high[0])
        elif search.values(chain([-BIG])) == [0] and search.reads(chain([0.0]))[0]:
            yield "reward-left-out"


def best_action(search: Searcher) -> Iterator[str]:
    single = search.weight(chain([0.0, BIG]))
    if near(single, 0) or search.weight(chain([BIG])) <= 0:
        return
    if (faults := set(action_faults(search))) & {"actions-left-out", "state-overwritten"}:
        return
    alike = search.weight(choice([BIG] * 4, 1))
    if abs(search.weight(choice([-BIG] * 4, 1))) < abs(alike) / 100:  # a floor of 0, or of -1e9
        yield "best-starts-at-zero"
    if faults:
        return
    pays = [3.0, 11.0, 2.0, 5.0]
    got = [value / BIG / alike for value in search.values(choice([BIG * r for r in pays], 1))]
    if all_near(got, pays):
        yield "same-next-action"
    elif all_near(got, sum(pays) / len(pays)):
        yield "sum-over-actions" if near(alike, len(pays) * single) else "mean-over-actions"
    elif all_near(got, min(pays)):
        yield "worst-next-action"
    elif not all_near(got, max(pays)):
        yield "not-the-best-action"
    elif not near(alike, single):
        yield search.wrong_weights


def chance(search: Searcher) -> Iterator[str]:
    first, second = search.weight(chain([BIG])), search.weight(chain([0.0, BIG]))
    if near(first, 0) or not search.sees_each_outcome_once():
        return
    now = [search.weight(search.fork(only(i, 3))) / first for i in range(3)]
    together = search.weight(search.fork([BIG] * 3)) / first
    then = [search.weight(search.fork([0.0] * 3, only(i, 3))) for i in range(3)]
    futures_are_right = all_near(then, [p * second for p in search.chances])
    if not near(together, sum(now)):
        yield "luckiest-outcome" if near(together, max(now)) else search.wrong_weights
    elif any(near(weight, 0) for weight in now):
        yield "outcomes-left-out"
    elif all_near(now, search.chances):
        if not futures_are_right and "depth-runs-down" not in action_faults(search):
            yield "future-not-weighted"
    elif futures_are_right and not near(second, 0):
        yield "reward-not-weighted"
    elif all_near(now, now[0]) and len(set(search.chances)) > 1:
        yield "ignores-probabilities"
    else:
        yield search.wrong_weights


def endings(search: Searcher) -> Iterator[str]:
    loop = world({0: step(0, BIG, True)})
    ended = search.weight(loop, depth=2)
    # Code that never leaves state 0 can show a future only in a loop.
    shallow, deep = (search.reads(chain([0.0]), depth) for depth in (2, 4))
    stays = deep[0] > shallow[0] and not deep[1]
    goes_round = stays and search.reads(loop, depth=4)[0] > search.reads(loop, depth=2)[0]
    counts_again = goes_round and not near(search.weight(loop, depth=4), ended)
    if counts_again or not near(search.weight(PAID_AFTER_AN_END), 0):
        if not near(search.weight(chain([0.0, BIG])), 0) or stays:
            yield "termination-ignored"
    elif (reads := search.reads(PAID_AFTER_AN_END))[1] and not reads[UNREACHED]:
        yield from ["searches-after-termination"] * (not searches_only_after_an_end(search))
    if near(ended, 0) and not near(search.weight(chain([BIG])), 0):
        yield "terminal-reward-lost"
    elif not near(search.weight(chain([0.0, BIG])), 0):
        # Nothing is paid later, so it should make no difference which outcome terminates.
        last_ends = search.fork([BIG, 0.0, 2 * BIG], ends=2)
        if not near(search.weight(last_ends), search.weight(search.fork([BIG, 0.0, 2 * BIG]))):
            yield search.wrong_weights
    going_on, after_an_end = (search.weight(search.fork(only(2, 3), ends=i)) for i in (-1, 0))
    if not near(going_on, 0) and near(after_an_end, 0) and search.sees_each_outcome_once():
        yield "stops-at-termination"

    def gains_by_an_end(now: list[float], then: list[float]) -> bool:
        ends, goes_on = (search.weight(search.fork(now, then, ends=i)) for i in (1, -1))
        return ends > goes_on > 0 and not near(ends, goes_on)

    # Only the first outcome pays. In the control, it does so at once.
    if gains_by_an_end([0.0] * 3, only(0, 3)) and not gains_by_an_end(only(0, 3), [0.0] * 3):
        yield "future-carried-over"


def repeats(search: Searcher) -> Iterator[str]:
    def differ(one: Model, other: Model) -> bool:
        return not near(search.weight(one, depth=4), search.weight(other, depth=4))

    if {"state-overwritten", "depth-runs-down", "known-state-has-no-future"} & {
        *action_faults(search)
    }:
        return
    loop = world({0: step(0, BIG)})
    if differ(chain([BIG]), chain([BIG, BIG])) and not differ(chain([BIG]), loop):
        yield from ["known-state-has-no-future"] * ("depth-ignored" not in horizon(search))
    rewards = [BIG, BIG, 4 * BIG]
    one_state = [(p, 1, r, False) for p, r in zip(search.chances, rewards, strict=True)]
    if differ(world({0: one_state, 1: step(END)}), search.fork(rewards)):
        yield "repeated-state-lost"
    # State 2 is met after one step and after two. In the control, 3 stands in for it once.
    loops = {s: step(s + 2, BIG) for s in range(2, 8)}
    for order in ((1, 2), (2, 1)):
        root = {0: [(0.5, s_next, 0.0, False) for s_next in order]}
        if differ(world(root | loops | {1: step(2)}), world(root | loops | {1: step(3)})):
            yield "remembers-by-state"
            return


def memory(search: Searcher) -> Iterator[str]:
    model = chain([1.0, 2.0])
    [once], reads = search.run(model, 3, 1.0)
    [_, again], reads_twice = search.run(model, 3, 1.0, times=2)
    if reads_twice.total() < 2 * reads.total() or repr(again) != repr(once):
        yield "keeps-state"


def rounding(search: Searcher) -> Iterator[str]:
    def result(unit: float) -> float:
        rewards = [2 * unit, 3 * unit, 5 * unit]
        return search.values(search.fork(rewards, rewards), gamma=UNEVEN_GAMMA)[0]

    return rounding_faults(result)


Experiment = Callable[[Any], Iterator[str]]

# With the rules that each is about, root causes first.
EXPERIMENTS: dict[Experiment, tuple[str, ...]] = {
    form: ("form", "depth", "future", "chance", "endings", "repeats"),
    horizon: ("depth", "future", "chance", "endings", "repeats", "reads"),
    future: ("future", "endings"),
    best_action: ("future", "best"),
    chance: ("chance",),
    endings: ("endings", "reads"),
    repeats: ("repeats",),
    memory: ("memory",),
    rounding: ("rounding",),
}


def probes_for(
    subject: str, searcher: type[Searcher], experiments: dict[Experiment, tuple[str, ...]]
) -> list[Any]:
    def probe_of(experiment: Experiment) -> Any:
        @tags(subject, *experiments[experiment])
        @wraps(experiment)
        def probe(student: Student) -> Iterator[str]:
            search = searcher(student)
            yield from ["fixed-actions"] if has_fixed_actions(search) else experiment(search)

        return probe

    return [probe_of(experiment) for experiment in experiments]
