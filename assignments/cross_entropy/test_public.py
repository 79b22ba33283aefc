"""Public checks for cross_entropy.py."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, expect_frequencies, same, show
from rl_lab.contest import BUDGET

from ..policy_evaluation.cases import Stage, endings
from ..shared.answers import as_indices, as_policy, listed
from ..shared.contest import compete
from ..shared.inputs import fraction
from ..shared.seeds import expect_seeded, seeded_runs
from ..shared.worlds import bandit, scripted
from .cases import (
    SETTINGS,
    Generation,
    Lever,
    Search,
    Table,
    best_at,
    refitted,
    samples,
    shuffled_rows,
    touring,
    uniform,
)

# Six policies: the score of each at gamma 0.5, and the first two rewards of its two episodes.
CONTENDERS = [
    (5.0, [[3, 4], [3, 4]]),
    (4.0, [[4, 0], [4, 0]]),
    (3.5, [[9, 0], [-2, 0]]),  # best by its first episode
    (3.5, [[-2, 0], [9, 0]]),  # best by its last
    (3.5, [[-1, 9], [-1, 9]]),  # best without the discount
    (-9.0, [[-9, 0], [-9, 0]]),  # furthest from zero
]


def expect_refit(
    student: Student, table: Table, elites: Sequence[Sequence[int]], alpha: float
) -> None:
    got = refitted(student, table, elites, alpha)
    want = student.expected(f"{table.tolist()}, {elites}, alpha = {alpha}", got)
    unchanged = " Change the array that you were given." * same(got, table)
    student.expect(got, want, f"refit leaves the wrong probabilities.{unchanged}")


def expect_row_chances(student: Student, table: Table, times: int) -> None:
    """Sample `times` policies, and count each state's actions."""
    drawn = samples(student, table.copy(), times)
    for s, row in enumerate(table.tolist()):
        counts = Counter(policy[s] for policy in drawn)
        if impossible := [a for a in counts if not row[a]]:
            raise Failure(
                f"sample_policy picks an action of state {s} whose probability is 0.",
                Given=f"probabilities[{s}] = {show(row)}",
                Expected=f"one of the actions {show(np.flatnonzero(row))}",
                Yours=f"action {impossible[0]}",
            )
        expect_frequencies(
            counts,
            dict(enumerate(row)),
            f"sample_policy picks the actions of state {s} with the wrong chances.",
            Given=f"probabilities[{s}] = {show(row)}",
        )


def expect_elites(student: Student, scores: list[float], n_elites: int) -> None:
    result = student.call("select_elites", scores, n_elites)
    for changed in student.changed:
        student.expect(changed, scores, "select_elites changed the scores.")
    try:
        chosen = as_indices(result, n_elites, len(scores), "The result of select_elites")
    except Failure as failure:
        raise student.failure(failure.headline, Yours=show(result)) from None
    if len(set(chosen)) < n_elites:
        raise student.failure("select_elites lists a position twice.", Yours=show(chosen))
    for i, score in enumerate(scores):
        if i not in chosen and any(score > scores[j] for j in chosen):
            headline = f"select_elites leaves out position {i}, and keeps a lower score."
            raise student.failure(headline, Yours=show(chosen))


def expect_gains(search: Search, generation: Generation, scores: list[float], paid: str) -> None:
    """The actions that become more probable must be those of the best policies."""
    n_elites, policies = search.stage.settings["n_elites"], generation.policies()
    if policies == [policies[0]] * len(policies):
        headline = f"In iteration {generation.number} every policy is the same. Draw each afresh."
        raise search.failure(headline, Policies=show(policies))
    best = [i for i, score in enumerate(scores) if sum(x > score for x in scores) < n_elites]
    want = [sorted({policies[i][s] for i in best}) for s in range(len(generation.after))]
    got = [np.flatnonzero(row).tolist() for row in generation.after > generation.before + 1e-9]
    if got != want:
        raise search.failure(
            f"In iteration {generation.number}, only the actions of the best policies, at "
            f"positions {show(best)}, should become more probable.",
            Policies=show(policies),
            Rewards=f"{paid}: the first two of each episode, and then zeros",
            Scores=show(scores),
            Expected=f"{show(want)}: the actions that gain, state by state",
            Yours=show(got),
        )


@number(1)
@weight(1)
@tags("sample_policy", "rows")
def test_certain_rows(student: Student) -> None:
    """A sampled policy has one action for each state, from its own row."""
    for n_states, n_actions in [(4, 3), (2, 5), (1, 2)]:
        actions = student.random.choices(range(n_actions), k=n_states)
        table = np.eye(n_actions)[actions]
        for policy in samples(student, table, 10):
            student.expect(policy, actions, "sample_policy took an action that has no chance.")
    table = shuffled_rows(student, [0.5, 0.25, 0.25], [0.125, 0.875, 0])
    given = table.copy()
    student.call("sample_policy", given, student.rng())
    student.expect(given, table, "sample_policy changed the probabilities.")


@number(2)
@weight(1.5)
@tags("sample_policy", "chances")
def test_chances(student: Student) -> None:
    """Each action comes up as often as its probability says."""
    table = shuffled_rows(student, [0.1, 0.2, 0.7], [0.25, 0.75, 0])
    expect_row_chances(student, table, times=600)


@number(3)
@weight(1)
@tags("sample_policy", "independence")
def test_independent_states(student: Student) -> None:
    """States draw their actions independently of each other."""
    pair = student.random.sample(range(3), 2)
    drawn = samples(student, uniform(3, 2), 150)
    expect_frequencies(
        Counter("agree" if policy[pair[0]] == policy[pair[1]] else "differ" for policy in drawn),
        {"agree": 0.5, "differ": 0.5},
        f"The actions of states {pair[0]} and {pair[1]} should agree half of the time.",
        Given=f"probabilities = {show(uniform(3, 2))}",
    )


@number(4)
@weight(0.5)
@tags("sample_policy", "seeds")
def test_samples_follow_the_seed(student: Student) -> None:
    """Equal seeds give equal policies."""
    runs = seeded_runs(student, lambda rng: samples(student, uniform(3, 4), 20, rng))
    expect_seeded(runs, "policies")


@number(5)
@weight(1.5)
@tags("select_elites", "ranking")
def test_elites(student: Student) -> None:
    """The elites are the policies with the highest scores."""
    for low, n_elites in [(1, 1), (1, 2), (-9, 3), (-20, 2), (-9, 6)]:  # above, across and below 0
        scores = [n / 2 for n in student.random.sample(range(low, low + 20), 6)]
        expect_elites(student, scores, n_elites)
    expect_elites(student, [2.0, -20.0, 9.0, 3.0], 2)  # the furthest from zero is the worst
    expect_elites(student, [-3, -1, -7, -2], 2)  # of type int, and all below zero


@number(6)
@weight(1)
@tags("select_elites", "ties")
def test_tied_scores(student: Student) -> None:
    """Equal scores still give exactly n_elites different positions."""
    for scores, n_elites in [([3.0, 9.0, 3.0, 1.0], 2), ([0.0] * 5, 3), ([7.0, 7.0, 7.0, 1.0], 1)]:
        expect_elites(student, student.random.sample(scores, len(scores)), n_elites)


@number(7)
@weight(1)
@tags("refit", "shares")
def test_shares(student: Student) -> None:
    """With alpha 1, the table becomes the shares of the elites' actions."""
    elites = [student.random.choices(range(3), k=4) for _ in range(3)]
    expect_refit(student, uniform(4, 3), elites[:1], 1.0)
    expect_refit(student, uniform(2, 3), [[0, 2], [1, 2], [0, 2], [0, 0]], 1.0)
    expect_refit(student, uniform(4, 3), [*elites, elites[0], [2, 2, 1, 0]], 1.0)


@number(8)
@weight(1)
@tags("refit", "smoothing")
def test_smoothing(student: Student) -> None:
    """The table moves a fraction alpha of the way to the elites."""
    expect_refit(student, uniform(1, 2), [[1]], 0.2)
    for alpha in (fraction(student.random), 0.0):
        table = shuffled_rows(student, [0.1, 0.2, 0.7], [0.5, 0.25, 0.25])
        expect_refit(student, table, student.random.sample([[0, 1], [1, 2], [2, 0]], 2), alpha)


@number(9)
@weight(0.5)
@tags("refit", "shares", "smoothing")
@settings(max_examples=8)
@given(
    elites=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=5),
    alpha=st.sampled_from([0.5, 0.1, 0.9]),
)
def test_cross_entropy_falls(student: Student, elites: list[tuple[int, int]], alpha: float) -> None:
    """A refit leaves probabilities under which the elites are more likely."""
    # No five elites have these shares, so the table can always improve.
    before = shuffled_rows(student, [0.07, 0.31, 0.62], [0.13, 0.38, 0.49])
    after = refitted(student, before, elites, alpha)
    if not (after >= 0).all() or not same(after.sum(axis=1), [1, 1]):
        raise student.failure("Each row should still be chances that sum to 1.", Yours=show(after))
    # The cross-entropy is minus the logarithm of this chance, divided by the number of elites.
    old, new = (
        np.prod([table[0, a] * table[1, b] for a, b in elites]) for table in (before, after)
    )
    if not new > old:
        raise student.failure(
            "The chance of drawing just these elites should rise.",
            Expected=f"more than {show(old)}",
            Yours=f"{show(new)}, from the table {show(after)}",
        )


@number(10)
@weight(1)
@tags("cross_entropy_search", "budget")
def test_budget(student: Student) -> None:
    """The search plays iterations x population x episodes episodes."""
    for sizes in [(1, 1, 1), (2, student.random.randint(4, 6), 3), (0, 3, 2)]:
        iterations, population, episodes = sizes
        rewards = [[float(k)] for k in range(iterations * population * episodes)]
        search = touring(uniform(2, 2), rewards, strict=True)
        search.run(student, iterations=iterations, population=population, episodes=episodes)
    stage = Stage(scripted((3, 2), endings(student)), uniform(3, 2), strict=True)
    Search(stage).run(student, population=3)


@number(11)
@weight(1.5)
@tags("cross_entropy_search", "elites")
def test_moves_towards_the_best(student: Student) -> None:
    """Each iteration favours the actions of its own best policies."""
    orders = [student.random.sample(range(6), 6) for _ in range(2)]
    # Every policy of the second iteration scores below the best of the first.
    paid = [[[a - 20 * k, b] for i in orders[k] for a, b in CONTENDERS[i][1]] for k in range(2)]
    search = touring(uniform(6, 6), paid[0] + paid[1])
    search.run(student, iterations=2, population=6, n_elites=2, episodes=2, gamma=0.5)
    search.expect_order()
    for k, generation in enumerate(search.generations()):
        scores = [CONTENDERS[i][0] - 20 * k for i in orders[k]]
        expect_gains(search, generation, scores, show(paid[k]))

    # Each of these policies is the best for one discount, and only one of them for gamma.
    alpha, gamma = 0.25, 0.6
    discounts = student.random.sample([gamma, alpha, 1 - alpha, 1 - gamma, 0.0, 1.0], 6)
    # Then the rewards are integers, and the scores differ only by fractions.
    integers: list[list[float]] = [[0, k] for k in (2, 1, 5, 3, 0, 4)]
    for rewards, discount, n_elites in [
        ([*map(best_at, discounts)], gamma, 1),
        (integers, 0.125, 3),
    ]:
        search = touring(uniform(8, 6), rewards)
        search.run(student, population=6, n_elites=n_elites, alpha=alpha, gamma=discount)
        scores = [first + discount * second for first, second in rewards]
        expect_gains(search, search.generations()[0], scores, show(rewards))


@number(12)
@weight(1)
@tags("cross_entropy_search", "table")
def test_learns_a_bandit(student: Student) -> None:
    """Each iteration samples from the table as it then stands."""
    certain = student.random.choices(range(4), k=5)
    search = touring(np.eye(4)[certain], [[1.0]] * 3).run(student, population=3)
    if (played := search.generations()[0].policies()) != [certain] * 3:
        raise search.failure(
            "You played an action to which the table that you were given gives no chance.",
            Expected=f"the policy {show(certain)}, whose actions all have probability 1",
            Yours=show(played),
        )
    for alpha in (student.random.choice([0.2, 0.3, 0.6, 0.7]), 1.0):
        # Among 45 policies, the better action all but surely comes up twice.
        rewards = student.random.sample([1.0, 2.0], 2)
        table = np.array([[0.5, 0.5], [1.0, 0.0]])
        search = Search(Stage(bandit(rewards, episodes=2 * 45, length=1), table))
        search.run(student, iterations=2, population=45, n_elites=2, alpha=alpha)
        given = f"probabilities[0] = [0.5, 0.5], and its two actions pay {show(rewards)}"
        want = student.expected(f"alpha = {alpha}", table[0])
        if not same(table[0], want):
            raise search.failure(
                "The search leaves the wrong probabilities. In both iterations both elites take "
                "the better action, so the row should move by alpha towards it twice.",
                World=given,
                Expected=show(want),
                Yours=show(table[0]),
            )
    later = [step.a for step in search.stage.steps[45:]]
    if set(later) != {rewards.index(2.0)}:
        raise search.failure(
            "In iteration 2 you played an action to which the table gives no chance.",
            World=given,
            Table=f"probabilities[0] = {show(want)} after iteration 1",
            Yours=f"actions {show(later)}",
        )


@number(13)
@weight(1)
@tags("cross_entropy_search", "result")
def test_result(student: Student) -> None:
    """The result takes the most probable action of the final table."""
    # A small alpha leaves each state's likeliest action as it was, and a large one changes it.
    for iterations, alpha in [(1, 0.05), (1, 0.9), (0, 0.5)]:
        table = shuffled_rows(student, *[[0.375, 0.25, 0.25, 0.125]] * 12)
        search = touring(table, [[float(k)] for k in range(2 * iterations)])
        search.run(student, iterations=iterations, population=2, alpha=alpha)
        policy = as_policy(search.result, table.shape, "The result of cross_entropy_search")
        for s, a in enumerate(policy):
            if table[s, a] < table[s].max() - 1e-9:
                raise search.failure(
                    f"The result does not take the most probable action in state {s}.",
                    Table=f"probabilities[{s}] = {show(table[s])} at the end",
                    Expected=f"action {table[s].argmax()}",
                    Yours=f"action {a}",
                )


@number(14)
@weight(0.5)
@tags("cross_entropy_search", "seeds")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal searches."""

    def trace(rng: np.random.Generator) -> list[Any]:
        search = touring(uniform(4, 4), [[1.0]] * 12).run(student, rng, iterations=2, population=6)
        return [*(g.policies() for g in search.generations()), show(search.result)]

    runs = seeded_runs(student, trace)
    expect_seeded(runs, "policies")


@number(21)
@weight(0)
@tags("find_policy")
def test_practice(student: Student) -> None:
    """Optional: a practice run for the leaderboard."""
    value, used = compete(student, seed=0)
    student.note = (
        f"In contest_mdp(0) your policy is worth {value:g}, for {used:,} of {BUDGET:,} steps."
    )


@number(23)
@weight(0)
@tags("sample_policy", "idea")
def test_likely_actions_come_up(student: Student) -> None:
    """Each state's likeliest action comes up most often."""
    table = shuffled_rows(student, *[[0.9, 0.05, 0.05]] * 4)
    drawn = [listed(policy) for policy in student.repeat(60, "sample_policy", table, student.rng())]
    for s, best in enumerate(table.argmax(axis=1)):
        taken = [policy[s : s + 1] for policy in drawn if isinstance(policy, list)]
        if (count := sum(same(action, [best]) for action in taken)) <= len(drawn) / 2:
            headline = f"State {s} should mostly get action {best}."
            raise student.failure(headline, Yours=f"{count} times in {len(drawn)}")


@number(24)
@weight(0)
@tags("select_elites", "idea")
def test_best_is_an_elite(student: Student) -> None:
    """The best policy is among the elites, and the worst is not."""
    for _ in range(4):
        scores = [float(n) for n in student.random.sample(range(1, 99), 10)]
        got = listed(student.call("select_elites", scores, 3))
        has = [
            isinstance(got, list) and any(same(i, scores.index(score)) for i in got)
            for score in (max(scores), min(scores))
        ]
        if has != [True, False]:
            headline = "The highest score's position should be listed, and not the lowest's."
            raise student.failure(headline, Yours=show(got))


@number(25)
@weight(0)
@tags("refit", "idea")
def test_elite_actions_gain(student: Student) -> None:
    """The action that every elite takes becomes the most probable."""
    policy, table = student.random.choices(range(4), k=6), uniform(6, 4)
    result = student.call("refit", table, [np.array(policy) for _ in range(3)], 0.5)
    if isinstance(result, np.ndarray) and result.shape == table.shape:
        table = result  # other checks demand a change in place
    student.expect(table.argmax(axis=1), policy, "These are not the most probable actions.")


@number(26)
@weight(0)
@tags("cross_entropy_search", "idea")
def test_finds_the_better_action(student: Student) -> None:
    """Of two actions, the search comes to favour the one that pays."""
    for best in student.random.sample([0, 1], 2):
        table, sizes = uniform(1, 2), {"iterations": 2, "population": 40, "n_elites": 2}
        given = SETTINGS | sizes | {"alpha": 0.5, "rng": student.rng()}
        result = student.call("cross_entropy_search", Lever(best), table, **given)
        if not (table[0, best] > table[0, 1 - best] or same(result, [best])):
            raise student.failure(
                f"Only action {best} pays, but neither the table nor the result favours it.",
                Yours=f"probabilities = {show(table)}, and the result {show(result)}",
            )
