"""Public checks for rtdp.py."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings

from bellmark.checks import Failure, Student, show, show_named
from rl_lab import MDP, Model, QTable, marshmallows, timed_marshmallows

from ..shared import agents, convergence
from ..shared.compare import expect_reference_run, expect_table
from ..shared.inputs import fraction, mild_table, table
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import RTDP, iterate_loops


def expect_solved(student: Student, mdp: MDP, q: QTable, gamma: float, label: str) -> None:
    start = q.copy()
    student.call("value_iteration", mdp.model, q, gamma=gamma, tolerance=1e-6)
    if np.array_equal(q, start):
        raise Failure(f"value_iteration left the table that it was given unchanged, on {label}.")
    want = np.array(student.expected(label, q))
    errors = np.nan_to_num(np.abs(q - want), nan=np.inf)
    s, a = np.unravel_index(errors.argmax(), q.shape)
    if errors[s, a] > 2e-5:  # each of the two is within 9e-6 of Q*
        entry = f"q[{mdp.state_names[s]}, {mdp.action_names[a]}]"
        raise Failure(
            f"value_iteration does not reach Q* on {label}.",
            Given="tolerance = 1e-06",
            Expected=f"{entry} = {want[s, a]:.6g}",
            Yours=f"{entry} = {q[s, a]:.6g}",
        )


def expect_sweeps(student: Student, q: QTable, label: str) -> None:
    """`q` is what the reference solution had after its last sweep."""
    want = np.array(student.expected(label, q))
    expect_table(student, q, want, "value_iteration does not stop after the right sweep.")


@number(1)
@weight(1)
@tags("value_iteration", "sweep", "stopping")
def test_value_iteration(student: Student) -> None:
    """Value iteration finds Q* of the six-state Marshmallows."""
    mdp = marshmallows()
    for gamma in (0.9, fraction(student.random)):
        expect_solved(student, mdp, np.zeros(mdp.shape), gamma, f"Marshmallows, {gamma=}")


@number(2)
@weight(0.5)
@tags("value_iteration", "endings", "sweep")
def test_terminated_outcomes(student: Student) -> None:
    """An outcome that terminated is worth its reward, whatever its next state is worth."""
    r, other = student.random.sample(range(1, 12, 2), 2)  # rewards may be integers
    model: Model = {
        0: {0: [(1.0, 1, r, True)]},
        1: {0: [(1.0, 2, other, True)]},
        2: {0: [(1.0, 2, 0, True)]},
        3: {0: [(1.0, 1, r, False)]},
    }
    q = np.array([[r], [other], [0], [0]], dtype=float)
    student.call("value_iteration", model, q, gamma=0.5, tolerance=1e-6)
    want = np.array([[r], [other], [0], [r + 0.5 * other]])
    headline = "States 0 and 3 both lead to state 1. Only state 3 should count that future."
    expect_table(student, q, want, headline)


@number(3)
@weight(1)
@tags("value_iteration", "sweep", "stopping")
def test_value_iteration_timed(student: Student) -> None:
    """It finds Q* of the timed Marshmallows from any start, and leaves the model unchanged."""
    mdp = timed_marshmallows()
    for gamma in (1.0, fraction(student.random)):
        q = table(student.random, mdp.shape)
        q[-6:] = 0
        expect_solved(student, mdp, q, gamma, f"timed Marshmallows, {gamma=}")
        if student.changed:
            raise Failure("value_iteration changed the model.", Yours=show(student.changed[0]))


@number(4)
@weight(2)
@tags("value_iteration", "stopping", "sweep")
def test_when_to_stop(student: Student) -> None:
    """It stops after the first sweep that changes no entry by more than the tolerance."""
    k = float(student.random.randrange(1, 16, 2))
    # Each state loops to itself for one of these rewards. From 0, its change halves every sweep.
    rewards = {
        "one state": [k],
        "falling": [-k],
        "largest first": [k, k / 64],
        "largest last": [k / 64, k / 64, k],
        "many": [k] * 5,
    }
    for label, each in rewards.items():
        expect_sweeps(student, iterate_loops(student, each, 0, 0.5, 0.2 * k), label)
    expect_sweeps(student, iterate_loops(student, [k], 0, 0.5, k / 4), "exactly the tolerance")
    expect_sweeps(student, iterate_loops(student, [k], 0, 0.999, k / 3), "1,100 sweeps")
    # In the first sweep, only an entry that is not its state's best changes by much.
    model = {
        0: {0: [(1.0, 0, k / 8, False)], 1: [(1.0, 1, -9 * k, False)]},
        1: {0: [(1.0, 1, 0.0, False)], 1: [(1.0, 1, 0.0, False)]},
    }
    q = np.array([[0.0, -k], [0.0, 0.0]])
    student.call("value_iteration", model, q, gamma=0.5, tolerance=k)
    expect_sweeps(student, q, "a poor action")


@number(5)
@weight(1)
@tags("value_iteration", "start", "stopping", "sweep")
def test_starts_from_q(student: Student) -> None:
    """It starts from the given table, and always makes one sweep."""
    k = student.random.randint(2, 30)
    # One state loops to itself for a reward of 1, so with gamma 0.5 it is worth 2.
    from_zero = iterate_loops(student, [1.0], 0, 0.5, 0.3)
    from_above = iterate_loops(student, [1.0], 2 + k, 0.5, 0.3)
    if np.array_equal(from_above, from_zero) and from_zero[0, 0] < 2:
        raise student.failure(
            "value_iteration does not start from the table that it is given.",
            Expected=f"a value above 2, falling from {2 + k}",
            Yours=f"{show(from_above[0, 0])}, the same as from a table of zeros",
        )
    expect_sweeps(student, from_above, "from above")
    expect_sweeps(student, iterate_loops(student, [1.0], 2 - k, 0.5, 1000.0), "one sweep")


@number(6)
@weight(0.5)
@tags("value_iteration")
@settings(max_examples=4)
@given(mdp=convergence.solved_mdps(stochastic=True))
def test_value_iteration_converges(student: Student, mdp: convergence.SolvedMDP) -> None:
    """On generated MDPs, it stops within gamma * tolerance / (1 - gamma) of Q*."""
    q, tolerance = table(student.random, mdp.q_star.shape), 1e-3
    given = show_named(gamma=mdp.gamma, tolerance=tolerance, q=q)
    student.call("value_iteration", mdp.model, q, gamma=mdp.gamma, tolerance=tolerance)
    convergence.expect_near(mdp, q, mdp.gamma * tolerance / (1 - mdp.gamma), given)


@number(7)
@weight(1.5)
@tags("rtdp", "backup", "update")
def test_expected_backups(student: Student) -> None:
    """RTDP sets the visited pair to its expected backup, whichever outcome happens."""
    random = student.random
    episodes: list[Episode] = [  # rewards may be integers
        (start, [*(Move(s, random.randint(1, 5)) for s in path), finish(4, random.randint(1, 5))])
        for start, path in [(0, [1, 2]), (2, [2, 0, 1, 1, 0]), (1, [])]
    ]
    world = scripted((5, 1), episodes)  # state 3 is never visited, so its entry must stay
    q = np.vstack([mild_table(random, (4, 1)), [0]])
    arena = RTDP.play(student, world, q, gamma=fraction(random))
    expect_reference_run(student, RTDP, arena)
    if student.changed:
        raise Failure("rtdp changed the model.", Yours=show(student.changed[0]))
    agents.check_negative_values(student, RTDP)


@number(8)
@weight(1)
@tags("rtdp", "backup", "greedy", "update")
def test_greedy_episodes(student: Student) -> None:
    """RTDP backs up just the action that it picks from the latest table."""
    agents.check_fresh_choice(student, RTDP)
    agents.check_marshmallows(student, RTDP)


@number(9)
@weight(1)
@tags("rtdp", "endings", "update")
def test_ways_to_end(student: Student) -> None:
    """The last step is backed up, and a time limit does not end the future."""
    agents.check_endings(student, RTDP)


@number(10)
@weight(1)
@tags("rtdp", "exploration", "greedy", "update")
def test_explores(student: Student) -> None:
    """RTDP explores with probability epsilon."""
    agents.check_exploration(student, RTDP)


@number(11)
@weight(0.5)
@tags("rtdp", "episodes")
def test_episodes(student: Student) -> None:
    """RTDP runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, RTDP)


@number(12)
@weight(0.5)
@tags("rtdp", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of RTDP."""
    agents.check_same_seed(student, RTDP)


@number(13)
@weight(0.5)
@tags("rtdp")
@settings(max_examples=3)
@given(mdp=convergence.solved_mdps(stochastic=True))
def test_converges(student: Student, mdp: convergence.SolvedMDP) -> None:
    """On generated MDPs, RTDP that explores approaches Q*."""
    # Once every pair has been backed up, the largest error is at most gamma times what it was.
    convergence.check_convergence(student, RTDP, mdp)


@number(21)
@weight(0)
@tags("value_iteration", "sweep")
def test_adds_the_future(student: Student) -> None:
    """With gamma 1, a sure step is worth its reward and the value of the state after it."""
    first, second = (float(student.random.randint(1, 50)) for _ in range(2))
    steps = [(1.0, 1, first, False), (1.0, 2, second, False), (1.0, 2, 0.0, True)]
    q = np.array([[0.0], [second], [0.0]])
    model = {s: {0: [outcome]} for s, outcome in enumerate(steps)}
    student.call("value_iteration", model, q, gamma=1.0, tolerance=1e-6)
    expect_table(student, q, np.array([[first + second], [second], [0]]), "The table is wrong.")


@number(22)
@weight(0)
@tags("rtdp", "update", "episodes")
def test_learns(student: Student) -> None:
    """RTDP learns from a reward."""
    agents.check_learns(student, RTDP)
