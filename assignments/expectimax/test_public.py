"""Public checks for expectimax.py."""

from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.student import Student
from rl_lab import Model, timed_marshmallows

from ..shared.inputs import fraction
from ..shared.lookahead import REVISITS, endings, generated, graph, tree
from .cases import check_look_ups, expect_values, search


def compare(
    student: Student, model: Model, depth: int, s: int = 0, gamma: float = 1.0, name: str = ""
) -> None:
    """Against the reference's result. Gamma is 1 in checks that are not about it."""
    got, _ = search(student, model, s, depth, gamma)
    expect_values(student, got, student.expected(f"call {student.calls}", got), name or model)


@number(1)
@weight(1)
@tags("expectimax")
def test_last_step(student: Student) -> None:
    """With one step left an action is worth its expected reward; with none, 0."""
    compare(student, tree(student.random, 2, [0.75, 0.25], 1), depth=1)
    compare(student, tree(student.random, 3, [0.2, 0.5, 0.3], 1), depth=1)
    compare(student, tree(student.random, 2, [1.0], 1), depth=0)


@number(2)
@weight(2)
@tags("expectimax")
def test_best_next_action(student: Student) -> None:
    """The future is the best next action's value, discounted."""
    for n_actions, depth in [(1, 2), (2, 2), (3, 2), (1, 4), (2, 3)]:
        model = tree(student.random, n_actions, [1.0], depth)
        compare(student, model, depth, gamma=fraction(student.random))


@number(3)
@weight(1.5)
@tags("expectimax")
def test_chance(student: Student) -> None:
    """Each outcome's future is weighted by its probability."""
    compare(student, tree(student.random, 1, [0.75, 0.25], 2), depth=2)
    compare(student, tree(student.random, 2, [0.4, 0.6], 2), depth=2)
    compare(student, tree(student.random, 2, [0.1, 0.6, 0.3], 2), depth=2)


@number(4)
@weight(1)
@tags("expectimax")
def test_termination(student: Student) -> None:
    """An outcome that terminates has its reward and no future."""
    compare(student, endings(student.random), depth=2)
    compare(student, endings(student.random), depth=3)


@number(5)
@weight(1)
@tags("expectimax")
def test_meeting_a_state_again(student: Student) -> None:
    """A state may come up again, with other steps left or in one list."""
    for successors in REVISITS:
        compare(student, graph(student.random, successors), depth=3)
    compare(student, {0: {0: [(0.25, 0, 1.0, False), (0.75, 0, 5.0, False)]}}, depth=2)


@number(6)
@weight(1.5)
@tags("expectimax")
def test_marshmallows(student: Student) -> None:
    """On the timed Marshmallows, four steps of search give Q* exactly."""
    model, name = timed_marshmallows().model, "timed_marshmallows().model"
    for s in range(6):
        compare(student, model, depth=4, s=s, name=name)
    for s in student.random.sample(range(6, 24), 3):
        compare(student, model, depth=student.random.randint(2, 5), s=s, name=name)


@number(7)
@weight(1)
@tags("expectimax")
def test_looks_only_ahead(student: Student) -> None:
    """Only states that can be reached with a step left are looked up."""
    random = student.random
    chain = graph(random, {s: [min(s + 1, 5)] for s in range(6)})
    check_look_ups(student, chain, random.randint(1, 2), 2, 0.5)
    check_look_ups(student, chain, 0, 0, 0.5)
    check_look_ups(student, generated(random, (5, 2), 1, ending=1.0), random.randrange(5), 3, 0.5)
    check_look_ups(
        student, {0: {0: [(1.0, 1, 2.0, True)]}, 1: {0: [(1.0, 1, 3.0, True)]}}, 0, 2, 1.0
    )
    check_look_ups(student, graph(random, {0: [0]}), 0, 9, 0.5)
