"""Naming what is wrong with epsilon-greedy choices, wherever the code makes them.

Each conclusion rests on a clear majority, so that it holds even for code that explores a little
when it should not.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from bellmark.checks import plausible

# Given a row, an epsilon and a count: that many choices from the row, always with the same seed.
Picks = Callable[[Sequence[float], float, int], list[int]]

HAIR = 2.0**-40  # a gap between two values that any tolerance overlooks
FEW, MANY = 24, 48  # choices that are enough to find a favourite, and to compare a few shares
ENOUGH = 100  # uniform choices leave out one of four actions with a chance of 1e-12
MOST, SELDOM = 0.7, 0.4  # shares of the choices
ROW, BEST, WORST = [3.0, 2.0, 4.0, 9.0, 1.0, 6.0, 5.0, 7.0], 3, 4
WIDE, NARROW = ([scale * value for value in ROW] for scale in (20, 1e-3))


def favourite(actions: list[int]) -> int | None:
    """The action that most of the choices took, if there is one."""
    [(action, count)] = Counter(actions).most_common(1)
    return action if count >= MOST * len(actions) else None


def explores_by_noise(picks: Picks) -> bool:
    """At one epsilon, it explores if the values are close together and not if they are apart."""
    return set(picks(WIDE, 1.0, FEW)) == {BEST} and favourite(picks(NARROW, 1.0, FEW)) is None


def greedy_hints(picks: Picks, times: int = MANY) -> Iterator[str]:
    # One row with everything awkward in it spares sound code the trials that follow.
    awkward, tied = [-2.0, -2 - HAIR, -9.0, -5.0, -2.0, -2.0, -3.0], [0, 4, 5]
    chosen = picks(awkward, 0.0, times)
    if set(chosen) == set(tied) and are_even(chosen, tied):
        return
    if explores_by_noise(picks) and set(picks(NARROW, 0.0, FEW)) != {BEST}:
        return  # the noise stays at epsilon 0, so no choice is a greedy one
    for epsilon in (0.0, 1.0):  # 1 is for code that has it the wrong way round
        if (usual := favourite(picks(ROW, epsilon, FEW))) is not None:
            break
    if usual == BEST:
        yield from tie_hints(picks, epsilon, times)
        if picks([value - 20 for value in ROW], epsilon, FEW).count(BEST) < SELDOM * FEW:
            yield "greedy-starts-at-zero"
    elif usual == WORST:
        yield "picks-the-worst"
    elif usual is not None and set(picks([1.0] * 4 + [5.0] * 3, epsilon, MANY)) == {0, 1, 2}:
        yield "position-among-ties"
    elif not follows_the_values(picks):
        yield "ignores-q"


def follows_the_values(picks: Picks) -> bool:
    """The run is long enough for code that starts by always exploring."""
    return picks(ROW, 0.0, 3 * ENOUGH) != picks(ROW[::-1], 0.0, 3 * ENOUGH)


def are_even(chosen: list[int], actions: list[int]) -> bool:
    return all(plausible(chosen.count(a), len(chosen), 1 / len(actions)) for a in actions)


def tie_hints(picks: Picks, epsilon: float, times: int) -> Iterator[str]:
    if picks([5 - HAIR] * 6 + [5.0] + [5 - HAIR] * 6, epsilon, FEW).count(6) < SELDOM * FEW:
        yield "near-ties"
    tied = [1, 3, 4, 6]
    row = [5.0 if a in tied else 2.0 for a in range(24)]
    chosen = [a for a in picks(row, epsilon, times) if a in tied]
    if len(chosen) < SELDOM * times:
        yield "any-action-on-a-tie"
    elif (usual := favourite(chosen)) is None:
        # A search that starts at action 0 may be fair to all the others.
        if not are_even(chosen, tied) or set(picks([5.0] * 7 + [2.0], epsilon, FEW)) == {0}:
            yield "uneven-ties"
    elif favourite(picks([0.0] * 8, epsilon, FEW)) is None:
        yield "random-only-if-all-tie"
    elif usual == tied[0]:
        yield "first-of-ties"
    elif usual == tied[-1]:
        yield "last-of-ties"


def exploration_hints(picks: Picks, times: int, *, steady: bool = True) -> Iterator[str]:
    """`times` is how many choices to make at a middling epsilon. A `steady` epsilon stays put."""
    few, many = (set(picks([1.0] + [0.0] * others, 1.0, ENOUGH)) for others in (11, 23))
    if len(few) > 1 and few == many == set(range(len(few))):
        yield "fixed-action-count"
        return
    row, best, last = [2.0, 9.0, 1.0, 3.0], 1, 3
    never, always = picks(row, 0.0, FEW), picks(row, 1.0, ENOUGH)
    if favourite(never) is None and len(set(always[:FEW])) == 1:
        yield "epsilon-reversed"
        never, always = always[:FEW], picks(row, 0.0, ENOUGH)
    if len(set(always)) == 1:
        # Unless the choice follows the values, it is the same draw every time.
        if set(never) == set(always) != set(picks(row[::-1], 1.0, FEW)):
            yield "never-explores"
    elif best not in always and favourite(never) == best:
        yield "explores-only-worse"
    elif last not in always and not plausible(0, ENOUGH - always.count(best), 1 / 3):
        yield "never-explores-last"
    elif steady and follows_the_values(picks):
        [(greedy, _)] = Counter(never).most_common(1)
        shares = [(never, 1.0), (always, 1 / 4), (picks(row, 0.5, times) if times else [], 5 / 8)]
        if not all(plausible(x.count(greedy), len(x), chance) for x, chance in shares):
            yield "wrong-exploration-rate"
