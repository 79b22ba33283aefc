"""Public checks for expectimax.py."""

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.checks import TOLERANCE, Student, as_number, show
from rl_lab import Model, timed_marshmallows

from ..shared.convergence import SolvedMDP, solved_mdps
from ..shared.inputs import fraction
from ..shared.lookahead import (
    REVISITS,
    costs,
    endings,
    expect_rewards_to_count,
    generated,
    graph,
    integer_rewards,
    nodes,
    tree,
)
from .cases import LOOK_UPS_PER_NODE, HostedModel, expect_values, search


def compare(
    student: Student, model: Model, depth: int, s: int = 0, gamma: float = 1.0, name: str = ""
) -> None:
    """Against the reference's result. Gamma is 1 in checks that are not about it."""
    got = search(student, model, s, depth, gamma)
    expect_values(student, got, student.expected(f"call {student.calls}", got), name or model)


def check_look_ups(student: Student, model: Model, s: int, depth: int, gamma: float) -> None:
    """`tree` counts the nodes of the search tree, by state. Nothing else may be looked up."""
    hosted = HostedModel(model)
    student.call("expectimax", hosted, s, depth=depth, gamma=gamma)
    look_ups = hosted.look_ups
    tree, n_actions = nodes(model, s, depth), len(model[s])
    seen = sorted({x for x, _ in look_ups})
    if not set(seen) <= set(tree):
        headline = "You looked up a state that cannot be reached with a step left."
        expected, yours = f"only states {show(sorted(tree))}", f"states {show(seen)}"
    elif look_ups.total() > (most := LOOK_UPS_PER_NODE * n_actions * tree.total()):
        headline = "You looked the model up too often. Is each node searched only once?"
        expected, yours = f"at most {most} look-ups", f"{look_ups.total()} look-ups"
    elif depth and not look_ups:
        headline = "You did not look anything up in the model."
        expected, yours = f"model[{s}][a] for each action, at least", "no look-up"
    else:
        return
    raise student.failure(headline, Model=show(model), Expected=expected, Yours=yours)


@number(1)
@weight(1)
@tags("expectimax", "depth", "chance")
def test_last_step(student: Student) -> None:
    """With one step left an action is worth its expected reward; with none, 0."""
    compare(student, tree(student.random, 2, [0.75, 0.25], 1), depth=1)
    compare(student, tree(student.random, 3, [0.2, 0.5, 0.3], 1), depth=1)
    compare(student, tree(student.random, 2, [1.0], 1), depth=0)


@number(2)
@weight(2)
@tags("expectimax", "future", "rounding")
def test_best_next_action(student: Student) -> None:
    """The future is the best next action's value, discounted."""
    for n_actions, depth in [(1, 2), (2, 2), (3, 2), (1, 4), (2, 3)]:
        model = tree(student.random, n_actions, [1.0], depth)
        compare(student, model, depth, gamma=fraction(student.random))
    compare(student, costs(student.random), depth=2)
    compare(student, integer_rewards(student.random), depth=2, gamma=0.25)


@number(3)
@weight(1.5)
@tags("expectimax", "chance")
def test_chance(student: Student) -> None:
    """Each outcome's future is weighted by its probability."""
    compare(student, tree(student.random, 1, [0.75, 0.25], 2), depth=2)
    compare(student, tree(student.random, 2, [0.4, 0.6], 2), depth=2)
    compare(student, tree(student.random, 2, [0.1, 0.6, 0.3], 2), depth=2)


@number(4)
@weight(1)
@tags("expectimax", "endings")
def test_termination(student: Student) -> None:
    """An outcome that terminates has its reward and no future."""
    compare(student, endings(student.random), depth=2)
    compare(student, endings(student.random), depth=3)


@number(5)
@weight(1)
@tags("expectimax", "repeats")
def test_meeting_a_state_again(student: Student) -> None:
    """A state may come up again, with other steps left or in one list."""
    for successors in REVISITS:
        compare(student, graph(student.random, successors), depth=3)
    compare(student, {0: {0: [(0.25, 0, 1.0, False), (0.75, 0, 5.0, False)]}}, depth=2)


@number(6)
@weight(1)
@tags("expectimax")
def test_marshmallows(student: Student) -> None:
    """On the timed Marshmallows, four steps of search give Q* exactly."""
    model, name = timed_marshmallows().model, "timed_marshmallows().model"
    for s in range(6):  # the states of the first step; each later step has six more
        compare(student, model, depth=4, s=s, name=name)
    for s in student.random.sample(range(6, 24), 3):
        compare(student, model, depth=student.random.randint(2, 5), s=s, name=name)


@number(7)
@weight(1)
@tags("expectimax", "reads")
def test_looks_only_ahead(student: Student) -> None:
    """Only states that can be reached with a step left are looked up."""
    random = student.random
    chain = graph(random, {s: [min(s + 1, 5)] for s in range(6)})
    check_look_ups(student, chain, s=random.randint(1, 2), depth=2, gamma=0.5)
    check_look_ups(student, chain, s=0, depth=0, gamma=0.5)
    always_ends = generated(random, (5, 2), 1, ending=1.0)
    check_look_ups(student, always_ends, s=random.randrange(5), depth=3, gamma=0.5)
    ends_in_1 = {0: {0: [(1.0, 1, 2.0, True)]}, 1: {0: [(1.0, 1, 3.0, True)]}}
    check_look_ups(student, ends_in_1, s=0, depth=2, gamma=1.0)
    # This tree has 9 nodes. Searching each of them twice would make 511 look-ups.
    check_look_ups(student, graph(random, {0: [0]}), s=0, depth=9, gamma=0.5)


@number(8)
@weight(0.5)
@tags("expectimax")
@settings(max_examples=6)
@given(mdp=solved_mdps(stochastic=True), depth=st.integers(1, 3))
def test_deeper_is_closer(student: Student, mdp: SolvedMDP, depth: int) -> None:
    """Each step of depth shrinks the largest possible error against Q* by gamma."""
    # The search counts 0 for all that lies beyond its depth, and that is discounted `depth` times.
    bound = mdp.gamma**depth * abs(mdp.q_star.max(axis=1)).max()
    got = search(student, mdp.model, 0, depth, mdp.gamma)
    if not isinstance(got, list) or len(got) != len(mdp.q_star[0]):
        raise student.failure("The result should have a value for each action.", Yours=show(got))
    for a, best in enumerate(mdp.q_star[0]):
        if not abs(as_number(got[a], "An action's value") - best) <= bound + TOLERANCE:
            raise student.failure(
                f"The value of action {a} is further from Q* than this depth allows.",
                Model=show(mdp.model),
                Expected=f"within {show(bound)} of {show(best)}, where Q* = {show(mdp.q_star)}",
                Yours=show(got[a]),
            )


@number(13)
@weight(0)
@tags("expectimax", "idea")
def test_rewards_count(student: Student) -> None:
    """A value rises and falls with the rewards ahead."""
    expect_rewards_to_count(student, lambda model: search(student, model, 0, depth=3, gamma=1.0))
