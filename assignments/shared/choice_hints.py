"""Naming what is wrong with epsilon-greedy choices, wherever the code makes them.

Each conclusion rests on a clear majority, so that it holds even for code that explores a little
when it should not.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bellmark.checks import plausible

# Given a row, an epsilon and a count: that many choices from the row.
Picks = Callable[[Sequence[float], float, int], list[int]]

HAIR = 2.0**-40
FEW, MANY = 24, 48  # choices that are enough to find a favourite, and to compare a few shares


class Favourite(NamedTuple):
    action: int
    share: float

    @property
    def clear(self) -> bool:
        return self.share >= 0.7


def never_explores() -> str:
    return "never-explores"


def first_of_ties() -> str:
    return "first-of-ties"


def favourite(actions: list[int]) -> Favourite:
    [(action, count)] = Counter(actions).most_common(1)
    return Favourite(action, count / len(actions))


def greedy_hints(picks: Picks, times: int = MANY) -> Iterator[str]:
    # One row with everything awkward in it spares sound code the trials that follow.
    awkward = [-9.0, -2 - HAIR, -2.0, -5.0, -2.0, -2.0, -3.0]
    counts = Counter(picks(awkward, 0.0, times))
    if counts.keys() == {2, 4, 5} and all(plausible(n, times, 1 / 3) for n in counts.values()):
        return
    row, best, worst = [3.0, 2.0, 4.0, 9.0, 1.0, 6.0, 5.0, 7.0], 3, 4
    epsilon = 0.0 if (usual := favourite(picks(row, 0.0, FEW))).clear else 1.0  # if reversed
    if epsilon:
        usual = favourite(picks(row, epsilon, FEW))
    if not usual.clear:
        yield "ignores-q"
    elif usual.action == worst:
        yield "picks-the-worst"
    elif usual.action == best:
        yield from tie_hints(picks, epsilon, times)
        yield from negative_row_hints(picks, epsilon)
    elif set(picks([1.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0], epsilon, MANY)) == {0, 1, 2}:
        yield "position-among-ties"
    else:
        yield "ignores-q"


def negative_row_hints(picks: Picks, epsilon: float) -> Iterator[str]:
    row, best, worst = [-3.0, -2.0, -4.0, -9.0, -1.0, -6.0, -5.0, -7.0], 4, 3
    actions = picks(row, epsilon, FEW)
    if actions.count(worst) > 0.7 * FEW:
        yield "largest-magnitude"
    elif actions.count(best) < 0.4 * FEW:
        yield "greedy-starts-at-zero"


def tie_hints(picks: Picks, epsilon: float, times: int) -> Iterator[str]:
    if picks([5 - HAIR] * 6 + [5.0] + [5 - HAIR] * 6, epsilon, FEW).count(6) < 0.4 * FEW:
        yield "near-ties"
    tied = [1, 3, 4, 6]
    row = [5.0 if a in tied else 2.0 for a in range(24)]
    chosen = [a for a in picks(row, epsilon, times) if a in tied]
    if len(chosen) < 0.45 * times:
        yield "any-action-on-a-tie"
    elif (usual := favourite(chosen)).share < 0.85:
        if not all(plausible(chosen.count(a), len(chosen), 1 / len(tied)) for a in tied):
            yield "uneven-ties"
    elif favourite(picks([0.0] * 8, epsilon, FEW)).share < 0.5:
        yield "random-only-if-all-tie"
    elif usual.action == tied[0]:
        yield first_of_ties()
    elif usual.action == tied[-1]:
        yield "last-of-ties"


def exploration_hints(picks: Picks, times: int, *, steady: bool = True) -> Iterator[str]:
    """`times` is how many choices to make at a middling epsilon. A `steady` epsilon stays put."""
    row, best, last = [2.0, 9.0, 1.0, 3.0], 1, 3
    enough = 100  # uniform choices leave out one of four actions with a chance of 1e-12
    never, always = picks(row, 0.0, FEW), picks(row, 1.0, enough)
    reverse = favourite(never).share < 0.75 and len(set(always[:FEW])) == 1
    if reverse:
        yield "epsilon-reversed"
        never, always = always[:FEW], picks(row, 0.0, enough)
    greedy = favourite(never)
    if len(set(always)) == 1:
        # Unless the choice follows the values, it is the same draw every time.
        if set(never) == set(always) != set(picks(row[::-1], 1.0, FEW)):
            yield never_explores()
    elif best not in always and greedy.action == best:
        yield "explores-only-worse"
    elif last not in always and not plausible(0, enough - always.count(greedy.action), 1 / 3):
        yield "never-explores-last"
    elif steady and greedy.clear:
        some = picks(row, 0.5, times) if times else []
        shares = [(never, 1.0), (always, 1 / 4), (some, 5 / 8)]
        if some and last in always and last not in some:
            yield "reuses-the-draw"
        elif not all(plausible(x.count(greedy.action), len(x), chance) for x, chance in shares):
            yield "wrong-exploration-rate"
