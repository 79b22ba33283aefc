"""Fixed experiments whose outcomes tell known mistakes apart."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student, do, new

from ..shared import agents, probing
from ..shared.worlds import Episode, Move, finish, scripted
from . import cases
from .cases import DYNA_Q, as_outcomes, as_pairs, as_samples, taught

A, B, C = (1, 0.5, False), (2, -1.0, False), (3, 2.0, True)


@tags("LearnedModel")
def pairs(student: Student) -> list[Any]:
    updates = [do("update", 0, 1, *A), do("pairs"), do("update", 0, 1, *B)]
    updates += [do("update", 0, 0, *A), do("update", 4, 0, *C), do("pairs")]
    other = [new("LearnedModel").on("other"), do("pairs").on("other")]
    answers = student.script(new("LearnedModel"), *updates, *other)
    return [as_pairs(answers[k]) for k in (2, -3, -1)]


@tags("LearnedModel")
def outcomes(student: Student) -> list[Any]:
    same_state = {A: 2, (1, 1.75, False): 1, (1, 1.7500001, False): 1}
    scripts = [
        [*taught({A: 3, B: 1, C: 2}), do("update", 0, 0, *B)],
        taught(same_state),
        taught({A: 1, (1, 0.5, True): 2}),
        [*taught({A: 1}), do("outcomes", 0, 1), do("update", 0, 1, *B)],
        taught({A: 1, B: 1100}),
    ]
    asked = [student.script(*script, do("outcomes", 0, 1))[-1] for script in scripts]
    return [as_outcomes(answer)[:6] for answer in asked]


@tags("LearnedModel.sample")
def samples(student: Student) -> list[Any]:
    seen = []
    for counts in [{A: 1, B: 6, C: 1}, {A: 2, B: 1, C: 1}]:
        draws = do("sample", 0, 1, student.rng()).times(1000)
        *_, drawn, after = student.script(*taught(counts), draws, do("outcomes", 0, 1))
        unchanged = [outcome[0] for outcome in as_outcomes(after)] == [
            n / sum(counts.values()) for n in counts.values()
        ]
        found = as_samples(drawn)
        shares = [about(found[sample] / 1000, 0.11) for sample in counts] if unchanged else []
        seen += [[sorted(found) if unchanged else [], shares]]
    return seen


@tags("LearnedModel.sample")
def sample_sources(student: Student) -> list[Any]:
    draws = [do("sample", 0, 1, np.random.default_rng(seed)).times(60) for seed in (1, 1, 2)]
    early = [*taught({A: 1}), do("sample", 0, 1, student.rng()), do("update", 0, 1, *B)]
    *_, first, again, other = student.script(*early, *draws)
    return [first == again, first == other]


@tags("dyna_q")
def forced_updates(student: Student) -> list[Any]:
    """With one sample in the model, planning has no choice."""
    world = scripted((2, 1), [(0, [Move(0, 1.0), Move(0, 1.0), finish(1, 1.0)])])
    seen: list[Any] = []
    for planning_steps in (0, 1, 3):
        settings = {"planning_steps": planning_steps, "alpha": 0.3}
        arena = DYNA_Q.play(student, world, np.array([[-4.0], [0.0]]), **settings)
        short: list[Episode] = [(0, [finish(1, 2.0)])] * 2
        seen += [step.q[0, 0] for step in arena.steps]
        seen += probing.final_values(student, DYNA_Q, [5.0, 0.0], short, **settings)
    return seen


@tags("dyna_q")
def planned_pairs(student: Student) -> list[Any]:
    """Shares of planning for: an earlier episode, the latest pair, a lone action, a repeat."""
    steps = cases.update_counts(student, (4, 1), [[1], [2, *[0] * 20]], 40)[-10:]
    totals = sum((counts for _, counts in steps), Counter())
    wide = cases.update_counts(student, (3, 4), [[1, *[0] * 60]], 20)[-20:]
    twos = cases.update_counts(student, (3, 1), [[1, *[0] * 70]], 2)[1:]
    return [
        [about(totals[s, 0] / 400, 0.15) for s in range(3)],
        about(sum(n for _, counts in wide for (s, _), n in counts.items() if s == 1) / 400, 0.15),
        sorted({counts[0, 0] for _, counts in twos}),
    ]


@tags("dyna_q")
def planned_rewards(student: Student) -> list[Any]:
    """With alpha 1, q shows what planning drew. With 1/2, its last digit shows the real step."""
    world = scripted((2, 1), [(0, [*[Move(0, 1.0), Move(0, 0.0)] * 60, finish(1, 0.0)])])
    whole = DYNA_Q.play(student, world, np.zeros((2, 1)), alpha=1.0, gamma=0.0).steps[2::2]
    half = DYNA_Q.play(student, world, np.zeros((2, 1)), planning_steps=2, gamma=0.0).steps
    digits = {round(8 * half[k + 1].q[0, 0] - half[k].q[0, 0], 6) for k in range(1, 120, 2)}
    drawn = sorted({float(step.q[0, 0]) for step in whole})
    return [drawn[:3], all(d % 2 == 0 for d in digits), bool(digits & {2, 4})]


@tags("dyna_q")
def planned_ending(student: Student) -> list[Any]:
    """The pair that terminated, and whether the row that no step starts from was left alone."""
    ended, _, terminal = cases.after_planning_an_ending(student, 1.0)
    return [ended, bool(terminal == 8)]


@tags("dyna_q")
def next_values(student: Student) -> list[Any]:
    return probing.next_values(student, DYNA_Q, planning_steps=0)


@tags("dyna_q")
def conduct(student: Student) -> list[Any]:
    return probing.conduct(student, DYNA_Q)


@tags("dyna_q")
def choices(student: Student) -> list[Any]:
    seconds = {agents.choice_after_planning(student, DYNA_Q, planning_steps=6).a for _ in range(25)}
    return [sorted(seconds), probing.action_choices(student, DYNA_Q, planning_steps=0)]
