"""Experiments that name the mistakes in Dyna-Q+'s exploration bonus."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Failure, Student

from ..shared import counting
from ..shared.arena import Arena
from ..shared.attempts import attempt
from ..shared.counting import TOO_MANY, Paths
from ..shared.counting_probes import without_symptoms
from ..shared.observing import near, unless_it_raises
from ..shared.worlds import scripted
from .cases import NO_BONUS

KAPPA = 0.25
REWARD = 2.0
NOISE = 1e-4  # in a bonus as it is measured here
# State 0 is left at time 2 and never again, so at times 3 to 7 its tau is 1 to 5.
ONE_EPISODE = [[2, 0, 1, 1, 1, 1, 1, 1]]
TAUS = np.arange(1.0, 6.0)
SEEDS = 16  # enough that an agent which acts at random takes action 0 twice, with one of them


def bonuses(
    student: Student, paths: Paths, n_actions: int = 1, seed: int = 0, **settings: Any
) -> NDArray[np.float64]:
    """By step, state and action: the mean bonus of the entry's updates, or NaN if it had none.

    Two runs make the same draws, one of them with kappa 0. Without a bonus every target is
    `REWARD` above its entry, so the ratio of the two changes gives the bonus.
    """
    episodes, end = counting.along(paths, [REWARD] * 3)
    q = [[0.0] + [-REWARD] * (n_actions - 1)] * (end + 1)  # so action 0 is the one tried
    settings = {"planning_steps": 24 * n_actions, "kappa": KAPPA} | settings

    def moved(**chosen: Any) -> NDArray[np.float64]:
        rng = np.random.default_rng(seed)
        return counting.changes(student, NO_BONUS, episodes, q, **settings | chosen, rng=rng)

    without = moved(kappa=0.0)
    if not np.abs(without).max() < TOO_MANY:
        raise student.failure("The changes in q are not those of a number of TD updates.")
    without[np.abs(without) < 0.5] = np.nan
    found = np.full((sum(map(len, paths)), end + 1, n_actions), np.nan)  # it may stop early
    found[: len(without)] = REWARD * (moved() / without - 1)
    return found


def distorts_the_reward(student: Student) -> bool:
    """Is an update out of proportion to its reward? Then `bonuses` are out by a factor."""
    half, whole = (
        counting.updates(student, NO_BONUS, [[0, 0]], [r])[0, 0] for r in (REWARD / 2, REWARD)
    )
    return not near(half, whole)


def returns_to_state_zero(student: Student, paths: Paths) -> bool:
    """Does it take a later step for one from state 0, which the paths leave for good at time 2?"""
    real = unless_it_raises(counting.updates, student, NO_BONUS, paths, planning_steps=0)
    return real is not None and bool(real[2:, 0].any())


def alike(got: NDArray[np.float64], want: NDArray[np.float64]) -> bool:
    """Equal wherever both were measured, and that is in most places."""
    known = np.isfinite(got) & np.isfinite(want)
    return bool(known.mean() > 0.5 and np.allclose(got[known], want[known], rtol=2e-3, atol=NOISE))


def measured(found: NDArray[np.float64]) -> bool:
    """The pair was planned after all the steps but one, at least."""
    return bool(np.isnan(found).sum() <= 1)


def takes_root_of_negative(student: Student, paths: Paths) -> bool:
    """math.sqrt raises an error, np.sqrt gives NaN, and ** 0.5 a complex number."""
    episodes, end = counting.along(paths)
    arena = Arena(scripted((end + 1, 1), episodes), np.zeros((end + 1, 1)))
    try:
        attempt(student, NO_BONUS, arena, planning_steps=20, kappa=KAPPA)
    except Failure as failure:
        return any(word in failure.headline for word in ("domain", "nonnegative", "complex"))
    return bool(np.isnan(arena.q).any())


@tags("dyna_q_plus", "bonus", "update", "greedy")
def outside_planning(student: Student) -> Iterator[str]:
    episodes, _ = counting.along([[0, 1, 0, 1, 0, 0, 1, 0]])

    def moved(n_actions: int, kappa: float) -> NDArray[np.float64]:
        q = [[0.0] + [-0.5] * (n_actions - 1)] * 3
        return counting.changes(student, NO_BONUS, episodes, q, planning_steps=0, kappa=kappa)

    if not np.allclose(moved(1, 0.0), moved(1, 4.0), equal_nan=True):
        yield "bonus-in-real-update"
    if ((moved(2, 0.0) != 0) != (moved(2, 4.0) != 0)).any():
        yield "bonus-in-choice"


def some_bonus_grows(student: Student) -> bool:
    """In a longer episode, and for untried actions too."""
    found = bonuses(student, [[0] + [1] * 24], n_actions=2)
    found[:, 1, 0] = np.nan  # the pair of the real steps, whose own updates may have a bonus
    return bool((np.diff(found, axis=0) > NOISE).any())


def formula(student: Student) -> Iterator[str]:
    def seen(**settings: Any) -> NDArray[np.float64]:
        return bonuses(student, ONE_EPISODE, **settings)[2:7, 0, 0]

    if takes_root_of_negative(student, ONE_EPISODE):
        yield "negative-tau"
        return
    by_step = bonuses(student, ONE_EPISODE)[:, 0, 0]
    just_taken, found = by_step[1], by_step[2:7]
    waited = by_step[2:]  # some agents plan only after the last step
    if np.isfinite(waited).any() and not (np.abs(waited) > NOISE).any():
        if (np.abs([seen(gamma=0.5), seen(kappa=64.0)]) > NOISE).any():
            yield "wrong-bonus-factor"
        elif not counting.saves_up_its_updates(student, NO_BONUS):  # then no growth can be seen
            yield "wrong-growth" if some_bonus_grows(student) else "no-bonus"
        return
    if not measured(found):
        return
    more = bonuses(student, ONE_EPISODE, planning_steps=96)
    if not alike(more[2:7, 0, 0], found):
        if np.nansum(np.abs(more[2:7, 0, 0]) - np.abs(found)) < 0:
            yield "planning-counts-as-trying"
        else:
            yield "planning-raises-bonus"
        return
    hints = list(curve(found))
    yield from hints
    if not hints and just_taken > KAPPA / 2 and not any(outside_planning(student)):
        yield "time-noted-late"


def curve(found: NDArray[np.float64]) -> Iterator[str]:
    """Work backwards from the bonuses at `TAUS` to a power, a shift of tau and a factor."""
    shapes = [(power, shift) for power in (0.5, 1, 2) for shift in (0, 1, -1)]
    for power, shift in shapes:
        shape = (TAUS + shift) ** power
        factor = np.nansum(found) / shape[np.isfinite(found)].sum()
        if alike(found / factor, shape):
            break
    else:
        yield "wrong-growth"
        return
    if shift:
        yield "tau-off-by-one"
    if power >= 1:
        yield "no-square-root"
    if factor < 0:
        yield "bonus-subtracted"
    if not near(abs(factor), KAPPA):
        yield "wrong-bonus-factor"


def untried_bonuses(student: Student) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of the states left at times 1 and 2: an untried action's bonus, then and for four steps more.

    The first has waited 1 to 5 steps. If the agent is not greedy, other seeds are tried.
    """
    for seed in range(SEEDS):
        found = bonuses(student, ONE_EPISODE, n_actions=2, seed=seed)
        if np.isfinite(found[1, [2, 0], 0]).all():  # action 0 moves only if it was the one tried
            return found[:5, 2, 1], found[1:6, 0, 1]
    raise student.failure("Action 1 was always tried, so the experiment says nothing.")


def episodes_and_untried(student: Student) -> Iterator[str]:
    """The same waits as in `ONE_EPISODE`: over several episodes, and for other kinds of pair."""
    split = [[2, 0, 1], [1, 1], [1, 1, 1], [1]]  # the last is for code that plays one too few
    usual = bonuses(student, ONE_EPISODE)[2:7, 0, 0]
    if not measured(usual) or alike(usual, 0 * usual):
        return
    if takes_root_of_negative(student, split):
        later = np.zeros(len(usual))
    else:
        later = bonuses(student, split)[2:7, 0, 0]
    falls_behind = measured(later) and abs(later[-1]) < abs(usual[-1]) - NOISE
    if falls_behind and not returns_to_state_zero(student, split):
        # The last of these waits ends two steps into an episode.
        if abs(later[-1]) < abs(usual[1]) + NOISE:
            yield "clock-reset-each-episode"
            return
        yield "clock-misses-steps"
    ended = bonuses(student, [[2, 0], [1] * 6, [1]])[2:7, 0, 0]
    if alike(ended, 0 * usual):
        yield "no-bonus-when-terminal"
    untried, known_later = untried_bonuses(student)
    if alike(untried, 0 * usual):
        yield "no-bonus-when-untried"
    elif alike(untried[1:], untried[:-1]):
        yield "wrong-growth"
    elif alike(untried, known_later):
        yield "untried-waits-from-discovery"
    elif alike(untried[1:], usual[:-1]) or alike(untried[:-1], usual[1:]):
        yield "tau-off-by-one"


@tags("dyna_q_plus", "bonus")
def in_planning(student: Student) -> Iterator[str]:
    # An agent that loses track of its state tries other pairs than these experiments mean it to.
    if unless_it_raises(counting.loses_its_state, student, NO_BONUS):
        return
    if counting.after_a_loop(student, NO_BONUS, 0, planning_steps=0) not in (0, 8):
        return  # it starts from values of its own, so a target is not REWARD above its entry
    hints = list(formula(student))
    yield from hints
    # With any other mistake, the bonus is not the same in the runs that are compared next.
    if set(hints) <= {"tau-off-by-one", "no-square-root", "bonus-subtracted"}:
        yield from episodes_and_untried(student)


PROBES = [
    outside_planning,
    *without_symptoms({distorts_the_reward: {"wrong-bonus-factor"}}, [in_planning]),
]
