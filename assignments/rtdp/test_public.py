"""Public checks for rtdp.py."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.failure import Failure
from bellmark.kit.student import Student
from bellmark.kit.values import show
from rl_lab import MDP, QTable, marshmallows, timed_marshmallows

from ..shared import agents
from ..shared.compare import expect_reference_run, expect_table
from ..shared.inputs import fraction, mild_reward, mild_table, table
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import RTDP, iterate_loops, iterate_with_a_poor_action


def expect_solved(student: Student, mdp: MDP, q: QTable, gamma: float, label: str) -> None:
    student.call("value_iteration", mdp.model, q, gamma=gamma, tolerance=1e-6)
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
    want = np.array(student.expected(label, q))
    expect_table(student, q, want, "value_iteration does not stop after the right sweep.")


@number(1)
@weight(2)
@tags("value_iteration")
def test_value_iteration(student: Student) -> None:
    """Value iteration finds Q* of the six-state Marshmallows."""
    mdp = marshmallows()
    for gamma in (0.9, fraction(student.random)):
        expect_solved(student, mdp, np.zeros(mdp.shape), gamma, f"Marshmallows, {gamma=}")


@number(2)
@weight(1)
@tags("value_iteration")
def test_value_iteration_timed(student: Student) -> None:
    """It finds Q* of the timed Marshmallows from any start, and leaves the model unchanged."""
    mdp = timed_marshmallows()
    for gamma in (1.0, fraction(student.random)):
        q = table(student.random, mdp.shape)
        q[-6:] = 0
        expect_solved(student, mdp, q, gamma, f"timed Marshmallows, {gamma=}")
        if student.changed:
            raise Failure("value_iteration changed the model.", Yours=show(student.changed[0]))


@number(3)
@weight(2)
@tags("value_iteration")
def test_when_to_stop(student: Student) -> None:
    """It stops after the first sweep that changes no entry by more than the tolerance."""
    k = float(student.random.randrange(1, 16, 2))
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
    expect_sweeps(student, iterate_with_a_poor_action(student, k), "a poor action")


@number(4)
@weight(1)
@tags("value_iteration")
def test_starts_from_q(student: Student) -> None:
    """It starts from the given table, and always makes one sweep."""
    k = student.random.randint(2, 30)
    expect_sweeps(student, iterate_loops(student, [1.0], 2 + k, 0.5, 0.3), "from above")
    expect_sweeps(student, iterate_loops(student, [1.0], 2 - k, 0.5, 1000.0), "one sweep")


@number(5)
@weight(2)
@tags("rtdp")
def test_expected_backups(student: Student) -> None:
    """RTDP sets the visited pair to its expected backup, whichever outcome happens."""
    random = student.random
    episodes: list[Episode] = [
        (start, [*(Move(s, mild_reward(random)) for s in path), finish(4, mild_reward(random))])
        for start, path in [(0, [1, 2]), (2, [2, 0, 1, 1, 0]), (1, [])]
    ]
    world = scripted((5, 1), episodes)  # state 3 is never visited, so its entry must stay
    q = np.vstack([mild_table(random, (4, 1)), [0]])
    arena = RTDP.play(student, world, q, gamma=fraction(random))
    expect_reference_run(student, RTDP, arena)
    if student.changed:
        raise Failure("rtdp changed the model.", Yours=show(student.changed[0]))


@number(6)
@weight(1)
@tags("rtdp")
def test_greedy_episodes(student: Student) -> None:
    """RTDP backs up just the action that it picks from the latest table."""
    agents.check_fresh_choice(student, RTDP)
    agents.check_marshmallows(student, RTDP)


@number(7)
@weight(1)
@tags("rtdp")
def test_ways_to_end(student: Student) -> None:
    """The last step is backed up, and a time limit does not end the future."""
    agents.check_endings(student, RTDP)


@number(8)
@weight(1)
@tags("rtdp")
def test_explores(student: Student) -> None:
    """RTDP explores with probability epsilon."""
    agents.check_exploration(student, RTDP)


@number(9)
@weight(0.5)
@tags("rtdp")
def test_episodes(student: Student) -> None:
    """RTDP runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, RTDP)


@number(10)
@weight(0.5)
@tags("rtdp")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of RTDP."""
    agents.check_same_seed(student, RTDP)
