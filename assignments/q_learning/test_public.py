"""Public checks for q_learning.py.

The rules of the loop hold for every agent in the course, so those checks are written once, in
shared/agents.py. `student.expected` is what the course's solution gave for the same inputs.
"""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings

from bellmark.checks import Failure, Student, expect_frequencies, same, show_named

from ..shared import agents
from ..shared.compare import expect_reference_run, wrong_step
from ..shared.convergence import SolvedMDP, check_convergence, solved_mdps
from ..shared.inputs import alpha_and_gamma, mild_reward, mild_table
from ..shared.seeds import expect_seeded, seeded_runs
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import Q_LEARNING, picks


def expect_chances(
    student: Student, row: Sequence[float], *, epsilon: float, chances: Sequence[float], calls: int
) -> None:
    """Tried on a shuffled and shifted copy, since neither should matter."""
    order = student.random.sample(range(len(row)), len(row))
    shift = student.random.randint(-9, 9)
    values = [row[a] + shift for a in order]
    expect_frequencies(
        picks(student, values, epsilon, calls),
        {i: chances[a] for i, a in enumerate(order)},
        "epsilon_greedy picks the actions with the wrong chances.",
        Given=show_named(q_values=values, epsilon=epsilon),
    )


@number(1)
@weight(1)
@tags("epsilon_greedy", "greedy")
def test_greedy(student: Student) -> None:
    """With epsilon 0 the best action is chosen, and the row is left unchanged."""
    mixed: list[list[float]] = [[1, 3, 2], [5, -9], [0.25, 0.5, 0.125, 0], [-4]]
    rows = [student.random.sample(row, len(row)) for row in mixed]
    rows.append([-3, -1, -2])  # all negative, with the best at neither end
    for row in rows:
        values = np.array(row, float)
        actions = student.repeat(30, "epsilon_greedy", values, 0.0, student.rng())
        student.expect(values, row, "epsilon_greedy changed the row.")
        for a in actions:
            student.expect(a, row.index(max(row)), "epsilon_greedy missed the best action.")
        student.repeat(10, "epsilon_greedy", values, 0.7, student.rng())  # nor when it explores
        student.expect(values, row, "epsilon_greedy changed the row.")


@number(2)
@weight(2)
@tags("epsilon_greedy", "greedy")
def test_ties(student: Student) -> None:
    """Actions tied for the highest value are equally likely."""
    expect_chances(student, [2, 5, 5], epsilon=0.0, chances=[0, 1 / 2, 1 / 2], calls=100)
    expect_chances(student, [0, 0, 0], epsilon=0.0, chances=[1 / 3] * 3, calls=150)
    expect_chances(student, [4, 4, 4, 1, 1], epsilon=0.0, chances=[1 / 3] * 3 + [0, 0], calls=800)


@number(3)
@weight(2)
@tags("epsilon_greedy", "exploration", "greedy")
def test_exploration(student: Student) -> None:
    """With probability epsilon, any action may be chosen, the best too."""
    expect_chances(student, [1, 2], epsilon=1.0, chances=[0.5, 0.5], calls=100)
    expect_chances(student, [1, 2, 7], epsilon=0.3, chances=[0.1, 0.1, 0.8], calls=800)
    expect_chances(student, [1, 2, 3, 7], epsilon=0.8, chances=[0.2, 0.2, 0.2, 0.4], calls=800)


@number(4)
@weight(1.5)
@tags("q_learning", "update")
def test_one_update_per_step(student: Student) -> None:
    """Each step is followed by one TD update, made in place.

    There is one action, so the episodes follow fixed paths and the table after each step is known.
    """
    random, end = student.random, 3
    paths = [[0, 1, 2], [2, 2, 0, 1, 1, 0], [1], [0, 1]]
    episodes: list[Episode] = [
        (start, [*(Move(s, mild_reward(random)) for s in rest), finish(end, mild_reward(random))])
        for start, *rest in paths
    ]
    q = np.vstack([mild_table(random, (end, 1)), [0]])
    arena = Q_LEARNING.play(student, scripted(q.shape, episodes), q, **alpha_and_gamma(random))
    expect_reference_run(student, Q_LEARNING, arena)
    agents.check_negative_values(student, Q_LEARNING)


@number(5)
@weight(1)
@tags("q_learning", "endings", "update")
def test_ways_to_end(student: Student) -> None:
    """Termination ends the future, and a time limit does not.

    Each episode is one step, from state 0 into a state whose value is not 0.
    """
    agents.check_ending(student, Q_LEARNING, terminated=True, truncated=False)
    agents.check_ending(student, Q_LEARNING, terminated=False, truncated=True)
    agents.check_ending(student, Q_LEARNING, terminated=True, truncated=True)


@number(6)
@weight(1)
@tags("q_learning", "greedy", "update")
def test_greedy_episodes(student: Student) -> None:
    """On Marshmallows and elsewhere, each action is chosen from the latest table.

    With epsilon 0 and no ties, only one run is right. First the agent stays in one state, where
    each update makes another action the best. Then it plays three episodes of Marshmallows.
    """
    agents.check_fresh_choice(student, Q_LEARNING)
    agents.check_marshmallows(student, Q_LEARNING)


@number(7)
@weight(1)
@tags("q_learning", "exploration", "greedy", "update")
def test_explores_but_learns_the_best(student: Student) -> None:
    """The agent explores, and its target still uses the best next action.

    First its choices are counted, on rows that cannot change, in short runs and in a long one.
    Then it acts at random in episodes of two steps, and each first step must learn the same value.
    """
    agents.check_exploration(student, Q_LEARNING)
    count, actions = 12, 4
    first_row, second_row = [1.0] * actions, mild_table(student.random, (1, actions))[0]
    q = np.array([first_row, second_row] * count + [[0.0] * actions])  # new states each episode
    end = len(q) - 1
    episodes: list[Episode] = [(s, [Move(s + 1, 2.0), finish(end, 0.0)]) for s in range(0, end, 2)]
    arena = Q_LEARNING.play(student, scripted(q.shape, episodes), q, epsilon=1.0)
    for step, after in zip(arena.steps, arena.tables_after(), strict=True):
        if step.t == 0:
            want = step.q.copy()
            want[step.s, step.a] = student.expected("updated value", after[step.s, step.a])
            if not same(after, want):
                raise wrong_step(arena, step, step.q, want, after)


@number(8)
@weight(1)
@tags("q_learning", "episodes", "update")
def test_episodes(student: Student) -> None:
    """Q-learning runs exactly the episodes asked for, one reset each.

    It is asked for one episode, for several and for none, and then for one of 260 steps.
    """
    agents.check_episodes(student, Q_LEARNING)


@number(9)
@weight(0.5)
@tags("epsilon_greedy", "randomness")
def test_choices_follow_the_seed(student: Student) -> None:
    """Equal seeds give equal choices."""
    row = np.array([1.0, 3.0, 3.0, 3.0])  # with ties, so that greedy choices are random too

    def choices(rng: np.random.Generator) -> list[int]:
        return student.repeat(80, "epsilon_greedy", row.copy(), 0.5, rng)

    expect_seeded(seeded_runs(student, choices), "choices")


@number(10)
@weight(0.5)
@tags("q_learning", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of Q-learning.

    It plays the same episodes, full of ties, with one seed, that seed again, and another.
    """
    agents.check_same_seed(student, Q_LEARNING)


@number(17)
@weight(0.5)
@tags("q_learning", "update", "endings")
@settings(max_examples=6)
@given(mdp=solved_mdps())
def test_converges_on_generated_mdps(student: Student, mdp: SolvedMDP) -> None:
    """Acting at random, Q-learning still converges to Q*.

    Hypothesis makes up small deterministic MDPs whose Q* is known. Each time that your agent has
    tried every pair, its largest error must have shrunk by the factor 1 - alpha * (1 - gamma). If
    it has not, Hypothesis looks for the simplest MDP in which that happens.
    """
    check_convergence(student, Q_LEARNING, mdp, alpha=0.75)


@number(18)
@weight(0)
@tags("epsilon_greedy", "greedy", "exploration")
def test_favours_the_best(student: Student) -> None:
    """With epsilon 0.5, the best action is the one chosen most often, wherever it is."""
    values = [float(value) for value in student.random.sample(range(10, 99, 10), 4)]
    for shift in student.random.sample(range(4), 4):
        row = values[shift:] + values[:shift]
        [(usual, _)] = picks(student, row, 0.5, 150).most_common(1)
        if row[usual] != max(row):
            raise Failure(
                "epsilon_greedy picks another action more often than the best one.",
                Given=show_named(q_values=row, epsilon=0.5),
                Yours=f"action {usual}, most often",
            )


@number(19)
@weight(0)
@tags("q_learning", "update", "episodes")
def test_learns(student: Student) -> None:
    """Q-learning learns from rewards, and passes their value back."""
    agents.check_learns(student, Q_LEARNING)
