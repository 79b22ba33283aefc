"""Public checks for q_learning.py."""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student
from bellmark.kit.values import same, show_named

from ..shared import agents
from ..shared.compare import expect_reference_run, wrong_step
from ..shared.inputs import mild_reward, mild_table
from ..shared.seeds import expect_seeded, seeded_runs
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import Q_LEARNING, exploring_run, picks


def expect_chances(
    student: Student, row: Sequence[float], epsilon: float, chances: Sequence[float], times: int
) -> None:
    """Tried on a shuffled and shifted copy, since neither should matter."""
    order = student.random.sample(range(len(row)), len(row))
    shift = student.random.randint(-9, 9)
    values = [row[a] + shift for a in order]
    expect_frequencies(
        picks(student, values, epsilon, times),
        {i: chances[a] for i, a in enumerate(order)},
        "epsilon_greedy picks the actions with the wrong chances.",
        Given=show_named(q_values=values, epsilon=epsilon),
    )


@number(1)
@weight(1)
@tags("epsilon_greedy")
def test_greedy(student: Student) -> None:
    """With epsilon 0 the best action is chosen, and the row is left unchanged."""
    for row in ([1, 3, 2], [5, -9], [-3, -2, -1], [0.25, 0.5, 0.125, 0], [-4]):
        shuffled = np.array(student.random.sample(row, len(row)), float)
        values = shuffled.copy()
        actions = student.repeat(30, "epsilon_greedy", values, 0.0, student.rng())
        student.expect(values, shuffled, "epsilon_greedy changed the row.")
        for a in actions:
            student.expect(a, int(shuffled.argmax()), "epsilon_greedy missed the best action.")
        student.repeat(10, "epsilon_greedy", values, 0.7, student.rng())
        student.expect(values, shuffled, "epsilon_greedy changed the row.")


@number(2)
@weight(2)
@tags("epsilon_greedy")
def test_ties(student: Student) -> None:
    """Actions tied for the highest value are equally likely."""
    expect_chances(student, [2, 5, 5], 0.0, [0, 1 / 2, 1 / 2], 100)
    expect_chances(student, [0, 0, 0], 0.0, [1 / 3] * 3, 150)
    expect_chances(student, [4, 4, 4, 1, 1], 0.0, [1 / 3] * 3 + [0, 0], 800)


@number(3)
@weight(2)
@tags("epsilon_greedy")
def test_exploration(student: Student) -> None:
    """With probability epsilon, any action may be chosen, the best too."""
    expect_chances(student, [1, 2], 1.0, [0.5, 0.5], 100)
    expect_chances(student, [1, 2, 7], 0.3, [0.1, 0.1, 0.8], 800)
    expect_chances(student, [1, 2, 3, 7], 0.8, [0.2, 0.2, 0.2, 0.4], 800)


@number(4)
@weight(2)
@tags("q_learning")
def test_one_update_per_step(student: Student) -> None:
    """Each step is followed by one TD update, made in place."""
    random = student.random
    episodes: list[Episode] = [
        (start, [*(Move(s, mild_reward(random)) for s in path), finish(3, mild_reward(random))])
        for start, path in [(0, [1, 2]), (2, [2, 0, 1, 1, 0]), (1, []), (0, [1])]
    ]
    q = np.vstack([mild_table(random, (3, 1)), [0]])
    settings = agents.varied(student, Q_LEARNING)
    arena = Q_LEARNING.play(student, scripted(q.shape, episodes), q, **settings)
    expect_reference_run(student, Q_LEARNING, arena)


@number(5)
@weight(1)
@tags("q_learning")
def test_ways_to_end(student: Student) -> None:
    """Termination ends the future, and a time limit does not."""
    agents.check_endings(student, Q_LEARNING)


@number(6)
@weight(1)
@tags("q_learning")
def test_greedy_episodes(student: Student) -> None:
    """On Marshmallows and elsewhere, each action is chosen from the latest table."""
    agents.check_fresh_choice(student, Q_LEARNING)
    agents.check_marshmallows(student, Q_LEARNING)


@number(7)
@weight(1)
@tags("q_learning")
def test_explores_but_learns_the_best(student: Student) -> None:
    """The agent explores, and its target still uses the best next action."""
    agents.check_exploration(student, Q_LEARNING)
    arena = exploring_run(student, mild_table(student.random, (1, 4))[0].tolist(), episodes=12)
    for step, after in list(zip(arena.steps, arena.tables_after(), strict=True))[::2]:
        want = step.q.copy()
        want[step.s, step.a] = student.expected("updated value", after[step.s, step.a])
        if not same(after, want):
            raise wrong_step(arena, step, step.q, want, after)


@number(8)
@weight(1)
@tags("q_learning")
def test_episodes(student: Student) -> None:
    """Q-learning runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, Q_LEARNING)


@number(9)
@weight(0.5)
@tags("epsilon_greedy")
def test_choices_follow_the_seed(student: Student) -> None:
    """Equal seeds give equal choices."""

    def choices(rng: np.random.Generator) -> list[int]:
        return student.repeat(80, "epsilon_greedy", np.array([1.0, 3.0, 3.0, 3.0]), 0.5, rng)

    expect_seeded(seeded_runs(student, choices), "choices")


@number(10)
@weight(0.5)
@tags("q_learning")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of Q-learning."""
    agents.check_same_seed(student, Q_LEARNING)
