"""Public checks for prioritized_sweeping.py."""

from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings

from bellmark.checks import Call, Failure, Student, do, new

from ..shared import agents, convergence
from ..shared.compare import expect_reference_run
from .cases import LENGTH, POP, SWEEPING, Scenario, popped


def expect_answers(student: Student, steps: list[Call], want: list[Any]) -> None:
    results = student.script(new("PairQueue"), *steps)[1:]
    got = [result for step, result in zip(steps, results, strict=True) if step.name != "push"]
    student.expect(got, want, "The queue gives the wrong answers to pop and len.")


def some_pairs(student: Student, count: int) -> list[tuple[int, int]]:
    return [divmod(n, 3) for n in student.random.sample(range(9), count)]


def expect_run(
    student: Student, case: str, *episodes: Any, steps: int | None = None, **settings: Any
) -> None:
    """Each of a Scenario's first `steps` gives the right q. Its states and scale are varied."""
    scenario = Scenario(*episodes, **settings)
    size = scenario.n_states
    scale = student.random.randrange(1, 16, 2) / student.random.choice((1, 2, 4))
    arena = scenario.play(student, scale, student.random.sample(range(size), size))
    try:
        expect_reference_run(student, SWEEPING, arena, case, steps)
    except Failure as failure:
        failure.details = {"Case": case} | failure.details
        raise


@number(1)
@weight(1)
@tags("PairQueue", "order")
def test_queue_order(student: Student) -> None:
    """The queue pops the highest priority first."""
    a, b, c, d = some_pairs(student, 4)
    pushes = [do("push", a, 2.0), do("push", b, 2.5), do("push", c, 0.25), do("push", d, 2.25)]
    expect_answers(
        student, [LENGTH, *pushes, LENGTH, POP, LENGTH, POP, POP, POP], [0, 4, b, 3, d, a, c]
    )
    equal = [do("push", a, 1.0), do("push", b, 1.0), LENGTH]
    expect_answers(student, equal, [2])


@number(2)
@weight(1)
@tags("PairQueue", "twice", "order")
def test_queue_keeps_the_higher(student: Student) -> None:
    """A pair pushed twice waits once, with the higher priority."""
    a, b, c = some_pairs(student, 3)
    for first, second in [(1.5, 3.0), (3.0, 1.5)]:
        pushes = [
            do("push", a, first),
            do("push", b, 2.0),
            do("push", c, 4.0),
            do("push", a, second),
        ]
        expect_answers(student, [*pushes, LENGTH, POP, POP, POP, LENGTH], [3, c, a, b, 0])


@number(3)
@weight(1)
@tags("PairQueue", "afresh")
def test_queue_starts_afresh(student: Student) -> None:
    """A popped pair leaves no trace, and two queues share nothing."""
    a, b = some_pairs(student, 2)
    again = [do("push", a, 1.0), do("push", b, 2.0), LENGTH, POP, POP]
    expect_answers(student, [do("push", a, 3.0), do("push", a, 5.0), POP, *again], [a, 2, b, a])
    *_, first, second = student.script(
        new("PairQueue").on("first"),
        do("push", a, 1.0).on("first"),
        new("PairQueue").on("second"),
        LENGTH.on("first"),
        LENGTH.on("second"),
    )
    student.expect([first, second], [1, 0], "Each queue should hold only its own pairs.")


@number(4)
@weight(1.5)
@tags("prioritized_sweeping", "predecessors", "update")
def test_sweeps_backwards(student: Student) -> None:
    """A change, up or down, flows back through every pair that has led to it."""
    # Each pair has one outcome here, so how the model counts them makes no difference.
    case = "A reward at the end of a corridor flows back to its start."
    expect_run(student, case, [[0, 1, 2, 3]], [[0, 0, 0, 8]], planning_steps=9)
    case = "A disappointment at the end of a corridor flows back too."
    expect_run(student, case, [[0, 1, 2]], [[0, 0, 1]], planning_steps=9, q=(2, 4, 8))
    case = "Two pairs have led to a state whose value changes."
    expect_run(student, case, [[0, 2, 1, 2]], [[0, 0, 8, 0]], planning_steps=200, theta=0, steps=3)
    case = "A pair that leads to its own state is its own predecessor."
    expect_run(student, case, [[0, 0]], [[3, 0]], planning_steps=200, theta=0, steps=1)
    agents.check_negative_values(student, SWEEPING)


@number(5)
@weight(1)
@tags("prioritized_sweeping", "outcomes", "predecessors", "update")
def test_learned_frequencies(student: Student) -> None:
    """Backups use every outcome seen, each by its frequency."""
    case = "One pair has paid several rewards. Its backup is their mean."
    expect_run(student, case, [[0], [0], [0], [0]], [[2], [8], [8], [-6]], planning_steps=3)
    case = "A pair has several next states and rewards."
    expect_run(
        student,
        case,
        [[0, 1], [0], [0, 1], [0, 1]],
        [[1, 7], [2], [1, 7], [-4, 7]],
        planning_steps=6,
        q=(5, 3),
    )
    case = "A new outcome changes a state that two pairs led to in earlier episodes."
    expect_run(student, case, [[0, 2], [1, 2], [2]], [[0, 0], [1, 0], [6]], planning_steps=9)


@number(6)
@weight(2)
@tags("prioritized_sweeping", "budget", "update")
def test_planning_budget(student: Student) -> None:
    """Only so many pairs are popped, the most urgent first, and the rest keep waiting."""
    case = "With no planning steps, nothing is popped and nothing changes."
    expect_run(student, case, [[0, 1]], [[3, 5]], planning_steps=0, q=(1, 2))
    case = "The planning steps run out before the news reaches the start."
    expect_run(student, case, [[0, 1, 2, 3, 4]], [[0, 0, 0, 0, 16]], planning_steps=3)
    case = "A self-loop is popped once for each planning step."
    expect_run(student, case, [[0, 0]], [[3, 1]], planning_steps=4)
    case = "Pairs wait into later episodes, whose own steps teach nothing."
    expect_run(
        student, case, [[0, 1, 2], [3], [3], [3]], [[0, 0, 8], [0], [0], [0]], planning_steps=1
    )
    case = "A pair is still waiting during the steps of the next episode."
    expect_run(student, case, [[0, 1], [2, 0, 1]], [[0, 8], [0, 0, 8]], planning_steps=1)
    case = "A step that teaches little waits behind an older pair that is more wrong."
    expect_run(student, case, [[0, 1], [2], [2]], [[0, 8], [1], [1]], planning_steps=1)
    case = "Of two predecessors, the one seen first has the higher priority."
    expect_run(
        student, case, [[0, 2], [1, 2], [1], [2]], [[0, 0], [0, 0], [0], [24]], planning_steps=2
    )
    case = "Of two predecessors, the one seen last has the higher priority."
    expect_run(
        student, case, [[0, 2], [0], [1, 2], [2]], [[0, 0], [0], [0, 0], [24]], planning_steps=2
    )
    case = "A waiting pair is pushed again with a lower priority. It keeps the higher one."
    expect_run(student, case, [[0, 1], [1], [2]], [[0, 8], [-4], [2]], planning_steps=1)
    case = "A waiting pair's error shrinks below theta. It is still backed up."
    expect_run(
        student,
        case,
        [[0, 1], [1], [2], [2]],
        [[0, 8], [-7], [1], [1]],
        planning_steps=1,
        theta=0.375,
    )


@number(7)
@weight(1)
@tags("prioritized_sweeping", "theta", "outcomes", "update")
def test_theta(student: Student) -> None:
    """A pair is pushed exactly when its priority is greater than theta."""
    case = "Three pairs have priorities equal to theta, above it and below it."
    expect_run(student, case, [[0], [1], [2]], [[1], [1.25], [0.5]], planning_steps=3, theta=1)
    case = "A predecessor's priority equals theta."
    expect_run(student, case, [[0, 1, 2]], [[0, 0, 4]], planning_steps=5, theta=1)
    case = "Two errors, each below theta, add up to one above it."
    expect_run(student, case, [[0, 1]], [[0.75, 1.5]], planning_steps=5, theta=1)
    case = "The last reward is a surprise, but the model's mean hardly moves."
    expect_run(student, case, [[0], [0], [0]], [[1], [1], [2.5]], planning_steps=1, theta=0.75)


@number(8)
@weight(1)
@tags("prioritized_sweeping", "endings", "update")
def test_ways_to_end(student: Student) -> None:
    """In the model too, termination ends the future and a time limit does not."""
    agents.check_endings(student, SWEEPING)


@number(9)
@weight(1)
@tags("prioritized_sweeping", "greedy", "exploration", "outcomes", "update")
def test_choices(student: Student) -> None:
    """On Marshmallows and elsewhere, sweeping acts epsilon-greedily on the latest table."""
    agents.check_fresh_choice(student, SWEEPING, planning_steps=1)
    # The queue empties after each step, so the order of tied pairs makes no difference.
    agents.check_marshmallows(student, SWEEPING, planning_steps=1000, theta=1e-11)
    agents.check_exploration(student, SWEEPING)


@number(10)
@weight(0.5)
@tags("prioritized_sweeping", "episodes")
def test_episodes(student: Student) -> None:
    """Sweeping runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, SWEEPING)


@number(11)
@weight(0.5)
@tags("prioritized_sweeping", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of sweeping."""
    agents.check_same_seed(student, SWEEPING)


@number(12)
@weight(0.5)
@tags("prioritized_sweeping")
@settings(max_examples=3)
@given(mdp=convergence.solved_mdps())
def test_converges(student: Student, mdp: convergence.SolvedMDP) -> None:
    """On generated MDPs, sweeping that empties its queue comes close to Q*."""
    # Errors up to theta are left alone, and they can add up to theta / (1 - gamma).
    theta = 0.01
    drained = {"planning_steps": 1000, "theta": theta}
    convergence.check_convergence(student, SWEEPING, mdp, theta / (1 - mdp.gamma), **drained)


@number(19)
@weight(0)
@tags("PairQueue", "order")
def test_queue_returns_its_pairs(student: Student) -> None:
    """Every pair that was pushed comes out once, even if it is the only one."""
    for count in (1, 3):
        pairs = some_pairs(student, count)
        got = popped(student, [do("push", pair, k + 1.0) for k, pair in enumerate(pairs)], count)
        student.expect(sorted(got, key=str), sorted(pairs), "The wrong pairs come out.")


@number(20)
@weight(0)
@tags("prioritized_sweeping", "update", "episodes")
def test_learns(student: Student) -> None:
    """Sweeping learns from a reward."""
    agents.check_learns(student, SWEEPING)


@number(21)
@weight(0)
@tags("prioritized_sweeping", "predecessors")
def test_plans(student: Student) -> None:
    """Sweeping reaches a step that is not taken again."""
    agents.check_plans(student, SWEEPING, planning_steps=20)
