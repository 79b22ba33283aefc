"""Naming what is wrong with epsilon-greedy choices, wherever the code makes them.

Each conclusion rests on a clear majority, so that it holds even for code that explores a little
when it should not.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bellmark.checks import Hint, plausible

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


def never_explores() -> Hint:
    return Hint("never-explores", "You never explore, whatever epsilon is.", "Choosing an action")


def first_of_ties() -> Hint:
    return Hint(
        "first-of-ties",
        "You always take the first of the tied actions, as argmax does. Each should be equally "
        "likely.",
        "Choosing an action",
    )


def favourite(actions: list[int]) -> Favourite:
    [(action, count)] = Counter(actions).most_common(1)
    return Favourite(action, count / len(actions))


def greedy_hints(picks: Picks, times: int = MANY) -> Iterator[Hint]:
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
        yield Hint(
            "ignores-q",
            "Even with epsilon 0, you choose at random and not by the values that you were given.",
            "Choosing an action",
        )
    elif usual.action == worst:
        yield Hint(
            "picks-the-worst",
            "Your greedy choice is the action with the lowest value.",
            "Choosing an action",
        )
    elif usual.action == best:
        yield from tie_hints(picks, epsilon, times)
        yield from negative_row_hints(picks, epsilon)
    elif set(picks([1.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0], epsilon, MANY)) == {0, 1, 2}:
        yield Hint(
            "position-among-ties",
            "You use a position in the list of best actions, not the action at that position.",
            "Choosing an action",
        )
    else:
        yield Hint(
            "ignores-q",
            "Your greedy choice is not the best action of the values that you were given.",
            "Choosing an action",
        )


def negative_row_hints(picks: Picks, epsilon: float) -> Iterator[Hint]:
    row, best, worst = [-3.0, -2.0, -4.0, -9.0, -1.0, -6.0, -5.0, -7.0], 4, 3
    actions = picks(row, epsilon, FEW)
    if actions.count(worst) > 0.7 * FEW:
        yield Hint(
            "largest-magnitude",
            "Your greedy choice is the value furthest from zero, which may be the worst.",
            "Choosing an action",
        )
    elif actions.count(best) < 0.4 * FEW:
        yield Hint(
            "greedy-starts-at-zero",
            "When every value is negative you miss the best action, as a search that starts from "
            "0 does.",
            "Choosing an action",
        )


def tie_hints(picks: Picks, epsilon: float, times: int) -> Iterator[Hint]:
    if picks([5 - HAIR] * 6 + [5.0] + [5 - HAIR] * 6, epsilon, FEW).count(6) < 0.4 * FEW:
        yield Hint(
            "near-ties",
            "You treat values that are merely close as tied. Only those exactly at the maximum "
            "tie.",
            "Choosing an action",
        )
    tied = [1, 3, 4, 6]
    row = [5.0 if a in tied else 2.0 for a in range(24)]
    chosen = [a for a in picks(row, epsilon, times) if a in tied]
    if len(chosen) < 0.45 * times:
        yield Hint(
            "any-action-on-a-tie",
            "On a tie you pick among all actions, not just among the tied best.",
            "Choosing an action",
        )
    elif (usual := favourite(chosen)).share < 0.85:
        if not all(plausible(chosen.count(a), len(chosen), 1 / len(tied)) for a in tied):
            yield Hint(
                "uneven-ties",
                "Some tied actions come up more often than others. Each should be equally likely.",
                "Choosing an action",
            )
    elif favourite(picks([0.0] * 8, epsilon, FEW)).share < 0.5:
        yield Hint(
            "random-only-if-all-tie",
            "You break ties at random only when every action ties. Some of them may tie, too.",
            "Choosing an action",
        )
    elif usual.action == tied[0]:
        yield first_of_ties()
    elif usual.action == tied[-1]:
        yield Hint(
            "last-of-ties",
            "You always take the last of the tied actions. Each should be equally likely.",
            "Choosing an action",
        )


def exploration_hints(picks: Picks, times: int, *, steady: bool = True) -> Iterator[Hint]:
    """`times` is how many choices to make at a middling epsilon. A `steady` epsilon stays put."""
    row, best, last = [2.0, 9.0, 1.0, 3.0], 1, 3
    enough = 100  # uniform choices leave out one of four actions with a chance of 1e-12
    never, always = picks(row, 0.0, FEW), picks(row, 1.0, enough)
    reverse = favourite(never).share < 0.75 and len(set(always[:FEW])) == 1
    if reverse:
        yield Hint(
            "epsilon-reversed",
            "You explore with probability 1 - epsilon. Epsilon is the chance of exploring.",
            "Choosing an action",
        )
        never, always = always[:FEW], picks(row, 0.0, enough)
    greedy = favourite(never)
    if len(set(always)) == 1:
        # Unless the choice follows the values, it is the same draw every time.
        if set(never) == set(always) != set(picks(row[::-1], 1.0, FEW)):
            yield never_explores()
    elif best not in always and greedy.action == best:
        yield Hint(
            "explores-only-worse",
            "When you explore you leave out the best action. Exploring picks among all of them.",
            "Choosing an action",
        )
    elif last not in always and not plausible(0, enough - always.count(greedy.action), 1 / 3):
        yield Hint(
            "never-explores-last",
            "When you explore you never pick the last action. The upper end of rng.integers is "
            "already left out.",
            "Choosing an action",
        )
    elif steady and greedy.clear:
        some = picks(row, 0.5, times) if times else []
        shares = [(never, 1.0), (always, 1 / 4), (some, 5 / 8)]
        if some and last in always and last not in some:
            yield Hint(
                "reuses-the-draw",
                "Below an epsilon of 1 you never explore the last actions, as if the number that "
                "decides whether to explore also picked the action.",
                "Choosing an action",
            )
        elif not all(plausible(x.count(greedy.action), len(x), chance) for x, chance in shares):
            yield Hint(
                "wrong-exploration-rate",
                "Your chance of exploring is not the epsilon that you were given.",
                "Choosing an action",
            )
