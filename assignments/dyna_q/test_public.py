"""Public checks for dyna_q.py."""

from collections import Counter

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings

from bellmark.checks import Failure, Student, describe, do, expect_frequencies, new, show
from rl_lab import Pair, Sample

from ..shared import agents, convergence
from ..shared.inputs import mild_reward, reward
from ..shared.worlds import Episode, Move, finish, scripted
from . import cases
from .cases import DYNA_Q, as_outcomes, as_pairs, as_samples, taught, update_counts


def expect_outcomes(student: Student, answer: object, counts: dict[Sample, int]) -> None:
    total = sum(counts.values())
    want = [(counts[sample] / total, *sample) for sample in sorted(counts)]
    student.expect(as_outcomes(answer), want, "outcomes gives the wrong list (in any order).")


@number(1)
@weight(1)
@tags("LearnedModel", "pairs")
def test_pairs(student: Student) -> None:
    """A model lists each pair it has seen once, and shares nothing with another model."""
    s, other = student.random.sample(range(9), 2)
    seen = [(s, 1), (other, 0), (s, 1), (s, 0)]
    steps = [new("LearnedModel"), do("pairs")]
    for pair in seen:
        steps += [do("update", *pair, 9, 1.0, pair == (other, 0)), do("pairs")]
    answers = student.script(*steps)[1::2]
    for k, answer in enumerate(answers):
        headline = f"After {k} updates, pairs gives the wrong list (in any order)."
        student.expect(as_pairs(answer), sorted(set(seen[:k])), headline)
    *_, first, second = student.script(
        new("LearnedModel").on("first"),
        do("update", s, 1, 9, 1.0, False).on("first"),
        new("LearnedModel").on("second"),
        do("update", other, 0, 9, 1.0, False).on("second"),
        do("pairs").on("first"),
        do("pairs").on("second"),
    )
    got = [as_pairs(first), as_pairs(second)]
    student.expect(got, [[(s, 1)], [(other, 0)]], "Each model should know only its own pairs.")


@number(2)
@weight(2)
@tags("LearnedModel", "outcomes")
def test_outcomes(student: Student) -> None:
    """A pair's outcomes have the frequencies observed so far."""
    often, rarely = ((s, mild_reward(student.random), False) for s in (1, 2))
    n = student.random.randint(2, 6)
    *_, before, _, _, _, after = student.script(
        *taught({often: n}),
        do("outcomes", 0, 1),
        do("update", 0, 0, 3, 5.0, False),
        do("update", 0, 1, *rarely),
        do("update", 0, 1, *often),
        do("outcomes", 0, 1),
    )
    expect_outcomes(student, before, {often: n})
    expect_outcomes(student, after, {often: n + 1, rarely: 1})


@number(3)
@weight(1)
@tags("LearnedModel", "outcomes", "endings")
def test_distinct_samples(student: Student) -> None:
    """Samples with one next state are distinct if their reward or their flag differs."""
    r, whole = reward(student.random), student.random.randint(1, 5)  # rewards may be integers
    for first, other in [
        ((1, r, False), (1, r + 0.25, False)),
        ((1, r, False), (1, r, True)),
        ((1, whole, False), (1, whole + 0.25, False)),
    ]:
        counts = {first: 3, other: 1}
        expect_outcomes(student, student.script(*taught(counts), do("outcomes", 0, 1))[-1], counts)


@number(4)
@weight(2)
@tags("LearnedModel.sample", "sampling")
def test_sample(student: Student) -> None:
    """Sampling follows the observed frequencies, and does not change them."""
    amounts = student.random.sample([1, 2, 7], 3)
    counts = {(s, mild_reward(student.random), False): n for s, n in enumerate(amounts)}
    script = taught(counts)
    *_, drawn, after = student.script(
        *script, do("sample", 0, 1, student.rng()).times(800), do("outcomes", 0, 1)
    )
    expect_outcomes(student, after, counts)
    chances = {sample: n / 10 for sample, n in counts.items()}
    headline = "sample draws with the wrong chances."
    expect_frequencies(as_samples(drawn), chances, headline, After=describe(script))


@number(5)
@weight(1)
@tags("dyna_q", "update", "greedy")
def test_without_planning(student: Student) -> None:
    """With no planning steps, Dyna-Q is Q-learning."""
    agents.check_fresh_choice(student, DYNA_Q, planning_steps=0)
    agents.check_marshmallows(student, DYNA_Q, planning_steps=0)
    agents.check_negative_values(student, DYNA_Q, planning_steps=0)


@number(6)
@weight(1.5)
@tags("dyna_q", "planning", "update")
def test_planning_steps(student: Student) -> None:
    """Each real step is followed by the given number of updates, and each sees the last."""
    # The model holds one sample, so planning has no choice and q is known exactly.
    counts = 1, student.random.randint(2, 5)
    agents.check_forced_updates(student, DYNA_Q, "planning_steps", counts)
    agents.check_negative_values(student, DYNA_Q)


@number(7)
@weight(1)
@tags("dyna_q", "planning", "picking", "update")
def test_planning_is_uniform(student: Student) -> None:
    """Planning picks uniformly among all the pairs seen, in this episode or an earlier one."""
    planning_steps = student.random.randint(35, 45)
    paths = [[1, 2, 0, 0, 0, 0, 0, 0], [0] * 24]  # the states of two episodes, with four actions
    samples: dict[Pair, list[Sample]] = {}
    # The planning of the real steps between which no new pair was seen is counted together.
    by_seen: dict[frozenset[Pair], Counter[Pair]] = {}
    for step, counts in update_counts(student, (4, 4), paths, planning_steps):
        if counts.total() != planning_steps:
            raise Failure(
                "A real step was followed by the wrong number of updates.",
                Expected=f"1 for the step and planning_steps = {planning_steps}",
                Yours=f"{counts.total() + 1} in all",
            )
        samples.setdefault((step.s, step.a), []).append(step.move[:3])
        by_seen.setdefault(frozenset(samples), Counter()).update(counts)
    seen, counts = max(by_seen.items(), key=lambda item: item[1].total())
    pairs = sorted(seen)
    expect_frequencies(
        counts,
        dict.fromkeys(pairs, 1 / len(pairs)),
        "Planning picks the pairs with the wrong chances. Neither visits nor outcomes matter.",
        Given=f"episodes through the states {show(paths[0])} and then only state 0",
        Visits=", ".join(f"{pair}: {len(samples[pair])}" for pair in pairs),
        Outcomes=", ".join(f"{pair}: {len(set(samples[pair]))}" for pair in pairs),
    )


@number(8)
@weight(1)
@tags("dyna_q", "endings", "update")
def test_ways_to_end(student: Student) -> None:
    """In planning too, termination ends the future and a time limit does not."""
    agents.check_endings(student, DYNA_Q)
    # State 0 terminates in a state whose entry is 8. It is then planned during another episode.
    r = mild_reward(student.random)
    episodes: list[Episode] = [(0, [finish(2, r)]), (1, [*[Move(1, 0.0)] * 40, finish(2, 0.0)])]
    q = np.array([[0.0], [0.0], [8.0]])
    arena = DYNA_Q.play(student, scripted(q.shape, episodes), q, planning_steps=6, alpha=1.0)
    headline = "With alpha 1, a pair that terminated is worth its reward, however it is planned."
    student.expect(arena.steps[-1].q[0, 0], r, headline)


@number(9)
@weight(1)
@tags("dyna_q", "greedy", "exploration", "update")
def test_choices(student: Student) -> None:
    """Dyna-Q acts epsilon-greedily on the table that planning left."""
    agents.check_choice_after_planning(student, DYNA_Q, planning_steps=6)
    agents.check_exploration(student, DYNA_Q)


@number(10)
@weight(0.5)
@tags("dyna_q", "episodes")
def test_episodes(student: Student) -> None:
    """Dyna-Q runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, DYNA_Q)


@number(11)
@weight(0.5)
@tags("dyna_q", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of Dyna-Q."""
    agents.check_same_seed(student, DYNA_Q)


@number(12)
@weight(0.5)
@tags("dyna_q")
@settings(max_examples=3)
@given(mdp=convergence.solved_mdps())
def test_converges(student: Student, mdp: convergence.SolvedMDP) -> None:
    """On generated MDPs, Dyna-Q approaches Q* at least as fast as Q-learning must."""
    # These MDPs are deterministic, so the model is exact and no planning update can do harm.
    convergence.check_convergence(student, DYNA_Q, mdp, planning_steps=2)
    cases.check_planning_converges(student)


@number(21)
@weight(0)
@tags("LearnedModel", "outcomes")
def test_one_sample(student: Student) -> None:
    """A model that has seen one sample gives it back."""
    sample = (student.random.randint(1, 9), float(student.random.randint(1, 99)), False)
    answer = student.script(*taught({sample: 1}, (0, 0)), do("outcomes", 0, 0))[-1]
    student.expect(as_outcomes(answer), [(1, *sample)], "outcomes gives the wrong list.")


@number(22)
@weight(0)
@tags("dyna_q", "update", "episodes")
def test_learns(student: Student) -> None:
    """Dyna-Q learns from a reward."""
    agents.check_learns(student, DYNA_Q)


@number(23)
@weight(0)
@tags("dyna_q", "planning")
def test_plans(student: Student) -> None:
    """Planning reaches a step that is not taken again."""
    agents.check_plans(student, DYNA_Q, planning_steps=60)
