"""Hidden checks for cross_entropy.py."""

from collections import Counter
from random import Random

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, visibility, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, expect_frequencies, show

from ..oracles.elites import elite_sets, explains, votes
from ..oracles.returns import mean_return
from ..policy_evaluation.cases import LONG, Stage, episode, generated
from ..shared.contest import compete
from ..shared.inputs import edge_alphas, edge_gammas, shapes
from ..shared.worlds import scripted
from .cases import (
    Search,
    Table,
    refitted,
    samples,
    shuffled_rows,
    touring,
    uniform,
)
from .test_public import expect_elites, expect_row_chances

# Mixed into the grading seed, which may be as easy to guess as 1. This file never ships.
SALT = "1bc4060a722691c78ddc3c8bf99f85a4"
NO_ENTRY = (
    "find_policy gave no valid policy within the budget and the time limit, so there is no entry. "
    "The details would show the hidden world: run it on other seeds of contest_mdp to find them."
)


def any_table(student: Student, shape: tuple[int, int]) -> Table:
    """Rows of twentieths, some of them zero."""
    picks = [student.random.choices(range(shape[1]), k=4) for _ in range(shape[0])]
    return np.array([np.bincount(row, [0.05, 0.15, 0.3, 0.5], shape[1]) for row in picks])


def replay(search: Search) -> None:
    search.expect_order()
    given = search.stage.settings
    for generation in search.generations():
        before, after, shown = generation.before, generation.after, generation.actions()
        scores = [mean_return(runs, given["gamma"]) for runs in generation.trials]
        choices = [[shown[i] for i in chosen] for chosen in elite_sets(scores, given["n_elites"])]
        fits = [explains(before, after, elites, given["alpha"]) for elites in choices]
        nearest = max(range(len(fits)), key=lambda i: fits[i].sum())
        if not fits[nearest].all():
            s = int(fits[nearest].argmin())
            taken = ", ".join(str(elite.get(s, "unseen")) for elite in choices[nearest])
            raise search.failure(
                f"Iteration {generation.number} does not refit state {s} to the best policies.",
                Scores=show(scores),
                Actions=", ".join(str(policy.get(s, "unseen")) for policy in shown),
                Before=f"probabilities[{s}] = {show(before[s])}",
                Expected=f"a move by alpha towards the elites' actions: {taken}",
                Yours=f"probabilities[{s}] = {show(after[s])}",
            )


@number(15)
@weight(1.5)
@tags("sample_policy", "chances", "rows")
def test_rare_actions(student: Student) -> None:
    """The chances are right for rare, impossible and many actions."""
    expect_row_chances(student, shuffled_rows(student, [0.02, 0.98]), 1500)
    expect_row_chances(student, shuffled_rows(student, [0.1] * 10 + [0, 0]), 500)
    expect_row_chances(student, np.eye(300)[[299, 0, 150]], 5)
    expect_row_chances(student, uniform(3, 1), 2)
    expect_row_chances(student, uniform(1, 1), 1)
    if len({tuple(policy) for policy in samples(student, uniform(60, 2), 5)}) < 5:
        raise student.failure("Five calls gave the same policy twice, out of 2**60.")


@number(16)
@weight(1.5)
@tags("select_elites", "ranking", "ties")
@settings(max_examples=15)
@given(size=st.integers(1, 12), n_elites=st.integers(1, 12), step=st.sampled_from([1, 1e-12, 1e9]))
@example(size=1, n_elites=1, step=1)
@example(size=12, n_elites=12, step=1)
@example(size=12, n_elites=5, step=1e-12)
@example(size=100, n_elites=29, step=1e9)
def test_any_elites(student: Student, size: int, n_elites: int, step: float) -> None:
    """The elites are right for generated scores, however close or large."""
    scores = [-1.0 + step * student.random.randint(-size, size // 2) for _ in range(size)]
    expect_elites(student, scores, min(n_elites, size))


@number(17)
@weight(2)
@tags("refit", "shares", "smoothing")
@settings(max_examples=15)
@given(shape=shapes, n_elites=st.integers(1, 7), alpha=edge_alphas)
@example(shape=(3, 4), n_elites=3, alpha=1.0)
@example(shape=(3, 3), n_elites=7, alpha=0.01)
@example(shape=(1, 1), n_elites=1, alpha=0.5)
@example(shape=(2, 2), n_elites=600, alpha=0.5)
def test_any_refit(student: Student, shape: tuple[int, int], n_elites: int, alpha: float) -> None:
    """refit is right for generated tables and elites."""
    table = any_table(student, shape)
    elites = [student.random.choices(range(shape[1]), k=shape[0]) for _ in range(n_elites)]
    shares = votes(shape, [dict(enumerate(policy)) for policy in elites]) / n_elites
    got = refitted(student, table, elites, alpha)
    student.expect(got, table + alpha * (shares - table), "refit leaves the wrong probabilities.")


@number(18)
@weight(3)
@tags("cross_entropy_search", "elites", "table")
@settings(max_examples=6)
@given(shape=shapes, n_elites=st.integers(1, 4), alpha=edge_alphas, gamma=edge_gammas)
@example(shape=(9, 3), n_elites=2, alpha=0.5, gamma=0.0)
@example(shape=(4, 3), n_elites=3, alpha=0.9, gamma=1.0)
@example(shape=(3, 2), n_elites=4, alpha=1.0, gamma=0.5)
@example(shape=(3, 2), n_elites=1, alpha=0.0, gamma=0.5)
def test_every_iteration_is_legal(
    student: Student, shape: tuple[int, int], n_elites: int, alpha: float, gamma: float
) -> None:
    """On generated MDPs, each iteration refits the table to its elites."""
    sizes = {"iterations": 3, "population": 4, "episodes": student.random.randint(1, 2)}
    world = generated(student, shape, 12 * sizes["episodes"], time_limit=3).world
    stage = Stage(world, any_table(student, shape))
    replay(Search(stage).run(student, **sizes, n_elites=n_elites, alpha=alpha, gamma=gamma))


@number(19)
@weight(1)
@tags("cross_entropy_search", "sampling")
def test_fresh_policies(student: Student) -> None:
    """Every policy that is played is a new draw from the table."""
    # With alpha 0 the table stands still, so every policy has the same chances.
    table = shuffled_rows(student, [0.7, 0.2, 0.1])
    search = touring(table.copy(), [[student.random.random()] for _ in range(300)])
    search.run(student, iterations=3, population=100, alpha=0.0)
    expect_frequencies(
        Counter(step.a for step in search.stage.steps),
        dict(enumerate(table[0].tolist())),
        "The policies that you play are not drawn with the table's chances.",
        Given=f"probabilities = {show(table)}, alpha = 0",
    )
    search = touring(uniform(16, 12), [[1.0]] * 12)
    search.run(student, iterations=3, population=4, n_elites=2, alpha=0.01)
    played = [policy for generation in search.generations() for policy in generation.policies()]
    modes = [generation.before.argmax(axis=1).tolist() for generation in search.generations()]
    if repeated := [policy for policy in played if (played + modes).count(policy) > 1]:
        raise search.failure(
            "You played a policy that was not a new draw: the same one twice, or the likeliest.",
            Table="16 states, in which all of 12 actions start equally probable",
            Yours=show(repeated[0]),
        )


@number(20)
@weight(1)
@tags("cross_entropy_search", "budget", "elites")
def test_ties_and_long_searches(student: Student) -> None:
    """The search keeps to the rules when scores tie, and in long runs."""
    search = touring(uniform(4, 3), [[1.0]] * 10)
    replay(search.run(student, iterations=2, population=5, n_elites=2))
    # 29 / 100 * 100 is just under 29, so a count that goes through a fraction loses an elite.
    search = touring(uniform(1, 3), [[k] for k in student.random.sample(range(100), 100)])
    replay(search.run(student, population=100, n_elites=29))
    # The table settles early here, and the search must go on all the same.
    search = touring(uniform(1, 2), [[1.0]] * 240)
    replay(search.run(student, iterations=120, population=2, alpha=0.5))
    # A single policy is its own elite, and its episode is played whole.
    stage = Stage(scripted((1, 2), [episode([0] * LONG, [1.0] * LONG)]), uniform(1, 2))
    replay(Search(stage).run(student, population=1))


@number(22)
@weight(0)
@visibility("visible")
@tags("find_policy")
def test_leaderboard(student: Student) -> None:
    """Optional: your leaderboard entry, in a world that you have not seen."""
    try:
        value, _ = compete(student, Random(SALT + student.seed).getrandbits(128))
    except Failure as failure:
        # The student's code can choose a failure's text, and so could copy the world into it.
        if failure.kind == "not started":
            raise Failure("not started: find_policy in cross_entropy.py", failure.kind) from None
        raise Failure(NO_ENTRY, "stopped") from None
    student.scores["Policy value"] = value
    student.note = f"Your leaderboard entry is {value:g}."
