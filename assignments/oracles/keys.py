"""Hidden checks of the lab's answers. Each shows its working, whether it passes or fails.

A key is a function of the student's numbers `n`. It calls `say` with each step of its working.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, visibility, weight

from bellmark.checks import Failure, Student

from ..shared.questions import IMPOSSIBLE, Check, Question, id_for, questions_in, read_answer

Numbers = SimpleNamespace
Say = Callable[[str], object]
WITHIN = 0.01  # unless the numbers have a `within` of their own


def quietly(_: str) -> None:
    pass


@dataclass(frozen=True)
class Value:
    """There is one right answer: `solve(n, say)`. With a mistake's id, it makes that mistake."""

    asked: Question
    solve: Callable[..., Any]
    mistakes: tuple[str, ...]

    def answer(self, n: Numbers, say: Say = quietly, *mistake: str) -> Any:
        return self.asked.form.read(self.solve(n, say, *mistake))

    def accepts(self, n: Numbers, answer: Any, say: Say = quietly) -> bool:
        return agree(n, answer, self.answer(n, say))

    def mistake(self, n: Numbers, answer: Any) -> str:
        """Only if no other mistake gives that answer too."""
        found = [id for id in self.mistakes if agree(n, answer, self.answer(n, quietly, id))]
        return found[0] if len(found) == 1 else ""


def agree(n: Numbers, got: list[Any], want: list[Any]) -> bool:
    within = getattr(n, "within", WITHIN) + 1e-9
    return all(
        a == b if isinstance(b, str) else abs(a - b) <= within
        for a, b in zip(got, want, strict=True)
    )


@dataclass(frozen=True)
class Setting:
    """Any answer is right if `works(n, say, answer)`. `reasoning(n)` only explains which do."""

    asked: Question
    works: Callable[[Numbers, Say, Any], bool]
    reasoning: Callable[[Numbers], str] | None

    def working_choices(self, n: Numbers) -> list[float]:
        return [choice for choice in self.asked.form.choices if self.works(n, quietly, choice)]

    def answer(self, n: Numbers, say: Say = quietly) -> Any:
        if self.reasoning:
            say(self.reasoning(n))
        if not (found := self.working_choices(n)):
            say("No setting does all that was asked.")
            return IMPOSSIBLE
        self.works(n, say, middle := found[len(found) // 2])
        return middle

    def accepts(self, n: Numbers, answer: Any, say: Say = quietly) -> bool:
        if answer == IMPOSSIBLE:
            return bool(self.answer(n, say) == IMPOSSIBLE)
        if not (works := self.works(n, say, answer)):
            self.answer(n, say)
        return works

    def mistake(self, n: Numbers, answer: Any) -> str:
        return ""


def value_of(asked: Question, *mistakes: str) -> Callable[[Callable[..., Any]], Check]:
    return lambda solve: _check(Value(asked, solve, mistakes))


def setting_for(
    asked: Question, reasoning: Callable[[Numbers], str] | None = None
) -> Callable[[Callable[[Numbers, Say, Any], bool]], Check]:
    return lambda works: _check(Setting(asked, works, reasoning))


def _check(key: Value | Setting) -> Check:
    asked = key.asked

    def check(student: Student) -> None:
        id = id_for(student, asked)
        n, working = asked.numbers(id), list[str]()
        try:
            answer = read_answer(student, asked)
        except Failure as failure:
            key.answer(n, working.append)
            failure.details |= _shown(key, n, working)
            raise
        if key.accepts(n, answer, working.append):
            student.note = "\n".join(
                [f'{rounded(answer, 10)} is right, for the id "{id}".', *working]
            )
            return
        details = _shown(key, n, working) | {"Yours": rounded(answer, 10)}
        wrong = Failure(f'That is not right, for the id "{id}".', **details)
        wrong.mistake = key.mistake(n, answer)
        raise wrong

    check.__doc__, vars(check)["key"] = asked.title, key
    every = questions_in(sys.modules[asked.draw.__module__])
    place = len(every) + every.index(asked) + 1  # after the public checks
    for mark in number(place), weight(asked.points), tags(asked.name):
        mark(check)
    visibility("after_published")(check)  # or students could resubmit until they were right
    return check


def key_of(check: Check) -> Value | Setting:
    key: Value | Setting = vars(check)["key"]
    return key


def _shown(key: Value | Setting, n: Numbers, working: list[str]) -> dict[str, str]:
    steps = {f"Step {k}": line for k, line in enumerate(working, 1)}
    answer = key.answer(n)
    label = "Works" if isinstance(key, Setting) and answer != IMPOSSIBLE else "Expected"
    return steps | {label: rounded(answer)}


def rounded(value: Any, places: int = 4) -> str:
    if isinstance(value, list) and isinstance(value[0], str):
        return repr("".join(value))
    if isinstance(value, list):
        text = ", ".join(rounded(item, places) for item in value)
        return f"[{text}]" if len(value) > 1 else text
    return repr(value) if isinstance(value, str) else f"{round(value, places) + 0.0:.10g}"
