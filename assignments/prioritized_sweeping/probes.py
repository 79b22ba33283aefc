"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.execute import Step
from bellmark.kit.student import Student, do, new

from ..shared import probing
from . import cases
from .cases import LENGTH, POP, SWEEPING, Scenario

A, B, C, D = (1, 0), (0, 1), (2, 1), (1, 1)


def drained(student: Student, *steps: Step) -> list[Any]:
    """What is left in the queue after these steps, in the order it comes out."""
    length = student.script(new("PairQueue"), *steps, LENGTH)[-1]
    return [length, student.script(new("PairQueue"), *steps, POP.times(min(length, 5)))[-1]]


def pushes(*entries: tuple[tuple[int, int], float]) -> list[Step]:
    return [do("push", *entry) for entry in entries]


@tags("PairQueue")
def order(student: Student) -> list[Any]:
    scripts = [
        pushes((A, 20.0), (B, 40.0), (C, 10.0), (D, 30.0)),
        pushes((A, 2.25), (B, 2.5), (C, 2.0)),
        pushes((A, 15.0), (B, 20.0), (C, 40.0), (A, 30.0)),
        pushes((A, 30.0), (B, 20.0), (C, 40.0), (A, 15.0)),
        [*pushes((A, 30.0), (A, 50.0)), POP, *pushes((A, 10.0), (B, 20.0))],
        pushes((A, -30.0), (B, -10.0), (C, -20.0), (D, 5.0)),
    ]
    return [drained(student, *script) for script in scripts]


@tags("PairQueue")
def lengths(student: Student) -> list[Any]:
    other = [new("PairQueue").on("other"), LENGTH.on("other")]
    answers = student.script(
        new("PairQueue"), *pushes((A, 1.0), (B, 1.0)), LENGTH, POP, LENGTH, *other
    )
    return [answers[3], answers[5], answers[7]]


@tags("prioritized_sweeping")
def scenarios(student: Student) -> list[Any]:
    every = [value for value in vars(cases).values() if isinstance(value, Scenario)]
    return [[list(q[:-1, 0]) for q in scenario.play(student).tables_after()] for scenario in every]


@tags("prioritized_sweeping")
def conduct(student: Student) -> list[Any]:
    return probing.conduct(student, SWEEPING)


@tags("prioritized_sweeping")
def choices(student: Student) -> list[Any]:
    return probing.action_choices(student, SWEEPING, planning_steps=1)
