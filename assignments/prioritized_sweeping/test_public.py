"""Public checks for prioritized_sweeping.py."""

from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.execute import Step
from bellmark.kit.student import Student, do, new

from ..shared import agents
from ..shared.compare import expect_reference_run
from . import cases
from .cases import LENGTH, POP, SWEEPING, Scenario


def expect_answers(student: Student, steps: list[Step], want: list[Any]) -> None:
    results = student.script(new("PairQueue"), *steps)[1:]
    got = [result for step, result in zip(steps, results, strict=True) if step.name != "push"]
    student.expect(got, want, "The queue gives the wrong answers to pop and len.")


def some_pairs(student: Student, count: int) -> list[tuple[int, int]]:
    return [divmod(n, 3) for n in student.random.sample(range(9), count)]


def expect_scenarios(student: Student, *scenarios: Scenario) -> None:
    for k, scenario in enumerate(scenarios):
        size = len(scenario.q)
        scale = student.random.randrange(1, 16, 2) / student.random.choice((1, 2, 4))
        arena = scenario.play(student, scale, student.random.sample(range(size), size))
        expect_reference_run(student, SWEEPING, arena, f"scenario {k}")


@number(1)
@weight(1)
@tags("PairQueue")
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
@tags("PairQueue")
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
@tags("PairQueue")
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
@weight(2)
@tags("prioritized_sweeping")
def test_sweeps_backwards(student: Student) -> None:
    """A change, up or down, flows back through every pair that has led to it."""
    expect_scenarios(student, cases.CHAIN, cases.CHAIN_DOWN, cases.TWO_WAYS_IN)


@number(5)
@weight(2)
@tags("prioritized_sweeping")
def test_planning_budget(student: Student) -> None:
    """Only so many pairs are popped, the most urgent first, and the rest keep waiting."""
    waiting = [cases.WAITING, cases.URGENT, cases.URGENT_LATER, cases.OVERTAKEN, cases.OUTDATED]
    expect_scenarios(student, cases.NO_PLANNING, cases.BUDGET, *waiting, cases.WAITING_IN_EPISODE)


@number(6)
@weight(1)
@tags("prioritized_sweeping")
def test_theta(student: Student) -> None:
    """A pair is pushed exactly when its priority is greater than theta."""
    expect_scenarios(
        student,
        cases.AT_THETA,
        cases.PREDECESSOR_AT_THETA,
        cases.BELOW_THETA_ADDS_UP,
        cases.ONE_SURPRISE,
    )


@number(7)
@weight(1)
@tags("prioritized_sweeping")
def test_learned_frequencies(student: Student) -> None:
    """Backups use every outcome seen, and a pair can be its own predecessor."""
    expect_scenarios(student, cases.FREQUENCIES, cases.SELF_LOOP)


@number(8)
@weight(1)
@tags("prioritized_sweeping")
def test_ways_to_end(student: Student) -> None:
    """In the model too, termination ends the future and a time limit does not."""
    agents.check_endings(student, SWEEPING)


@number(9)
@weight(1)
@tags("prioritized_sweeping")
def test_choices(student: Student) -> None:
    """On Marshmallows and elsewhere, sweeping acts epsilon-greedily on the latest table."""
    agents.check_fresh_choice(student, SWEEPING, planning_steps=1)
    # The queue empties after each step, so the order of tied pairs makes no difference.
    agents.check_marshmallows(student, SWEEPING, planning_steps=1000, theta=1e-11)
    agents.check_exploration(student, SWEEPING)


@number(10)
@weight(0.5)
@tags("prioritized_sweeping")
def test_episodes(student: Student) -> None:
    """Sweeping runs exactly the episodes asked for, one reset each."""
    agents.check_episodes(student, SWEEPING)


@number(11)
@weight(0.5)
@tags("prioritized_sweeping")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal runs of sweeping."""
    agents.check_same_seed(student, SWEEPING)
