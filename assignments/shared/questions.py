"""The lab's questions: each student's numbers, and the form of an answer. No key is here."""

import inspect
import textwrap
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from types import ModuleType, SimpleNamespace
from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.checks import Failure, Student, show

Check = Callable[[Student], None]
Draw = Callable[[Random], dict[str, Any]]
IMPOSSIBLE = "impossible"
LONGEST_ID = 80
# Compared with the letters and digits of an id. The first is the stub's own example.
PLACEHOLDERS = {"ab1234", "", "0", "id", "myid", "yourid", "youridhere", "studentid", "netid"}
PLACEHOLDERS |= {"yourstudentid", "todo", "none", "test", "xxx", "xxxx", "name", "yourname"}


def clean_id(typed: Any) -> str:
    """The same however it is spaced or cased. Raises ValueError, saying why, if it is no id."""
    if type(typed) not in (str, int):
        raise ValueError("It should be one id, in quotes. A group gives one member's id.")
    text = unicodedata.normalize("NFKC", str(typed)[: 10 * LONGEST_ID]).casefold()
    text = "".join(c for c in text if c.isprintable() and not c.isspace())
    if "".join(filter(str.isalnum, text)) in PLACEHOLDERS:
        raise ValueError("It is empty or a placeholder. Write your own student id.")
    if len(text) > LONGEST_ID or not all(c.isalnum() or c in "@._-+/'" for c in text):
        raise ValueError("It should be one id and nothing else. A group gives one member's id.")
    return text


@dataclass(frozen=True)
class Form:
    """What an answer looks like. It is the same for every id, so it tells nothing of the key."""

    says: str
    read: Callable[[Any], Any]  # gives the answer in one spelling, or None if it is ill formed
    choices: Sequence[float] = ()  # for a setting, the values among which one that works is sought


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e12


def numbers(count: int = 1) -> Form:
    def read(value: Any) -> list[float] | None:
        value = value.tolist() if hasattr(value, "tolist") else value
        values = value if isinstance(value, list) else [value]
        return values if len(values) == count and all(map(_is_number, values)) else None

    return Form("a number" if count == 1 else f"a list of {count} numbers", read)


def order(letters: str) -> Form:
    def read(value: Any) -> list[str] | None:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = "".join(value)
        found = [c for c in value.upper() if c.isalnum()] if isinstance(value, str) else []
        return found if sorted(found) == sorted(letters) else None

    return Form(f'the letters {letters}, in your order, such as "{letters[::-1]}"', read)


def setting(highest: float, step: float) -> Form:
    """If any value works, a multiple of `step` must."""

    def read(value: Any) -> float | str | None:
        if isinstance(value, str) and value.strip().casefold() == IMPOSSIBLE:
            return IMPOSSIBLE
        return value if _is_number(value) and 0 <= value <= highest else None

    choices = [round(k * step, 9) for k in range(round(highest / step) + 1)]
    return Form(f'a number from 0 to {highest:g}, or "{IMPOSSIBLE}"', read, choices)


def count(highest: int) -> Form:
    def read(value: Any) -> int | None:
        return int(value) if _is_number(value) and value in range(1, highest + 1) else None

    return Form(f"a whole number from 1 to {highest}", read, range(1, highest + 1))


@dataclass(frozen=True)
class Question:
    name: str  # of the function that returns the answer
    title: str
    text: str  # with a {field} for each of the student's numbers
    points: float
    form: Form
    draw: Draw

    def numbers(self, id: str) -> SimpleNamespace:
        return SimpleNamespace(**self.draw(Random(f"{id} {self.name}")))

    def asked_of(self, id: str) -> str:
        """Indented blocks keep their lines, and the rest is wrapped afresh."""
        blocks = self.text.format(**vars(self.numbers(id))).split("\n\n")
        return "\n\n".join(b if b.startswith(" ") else textwrap.fill(b, 90) for b in blocks)


def question(points: float, form: Form) -> Callable[[Draw], Question]:
    """For a function that draws the numbers. Its docstring is the title and then the text."""

    def made(draw: Draw) -> Question:
        title, _, text = inspect.cleandoc(draw.__doc__ or "").partition("\n")
        return Question(draw.__name__, title.rstrip("."), text.strip("\n"), points, form, draw)

    return made


def questions_in(module: ModuleType) -> list[Question]:
    return [value for value in vars(module).values() if isinstance(value, Question)]


def read_id(student: Student) -> str:
    typed = student.call("student_id")
    try:
        student.student_id = clean_id(typed)
    except ValueError as error:
        raise _no_id(str(error), Yours=show(typed)) from None
    return student.student_id


def _no_id(why: str, **details: str) -> Failure:
    failure = Failure(f"No answer can be marked without your id, in lab_id.py. {why}", **details)
    failure.mistake = "no-id"
    return failure


def id_for(student: Student, asked: Question) -> str:
    """An answer that lacks an id is a failure, and goes to staff. No answer is just not started."""
    try:
        return read_id(student)
    except Failure as failure:
        if failure.kind not in ("not started", "wrong", "raised"):
            raise
        student.call(asked.name)
        student.student_id = "(missing)"
        if failure.kind == "not started":
            raise _no_id("Make student_id return it, and submit that file too.") from None
        raise


def read_answer(student: Student, asked: Question) -> Any:
    given = student.call(asked.name)
    if (answer := asked.form.read(given)) is None:
        raise Failure(f"{asked.name} should return {asked.form.says}.", Yours=show(given))
    return answer


def form_checks(module: ModuleType) -> Iterator[tuple[str, Check]]:
    """A public check for each question, by name."""
    for position, asked in enumerate(questions_in(module), 1):

        def check(student: Student, asked: Question = asked) -> None:
            id = id_for(student, asked)
            read_answer(student, asked)
            student.note = f'Well formed, for the id "{id}". That does not mean that it is right.'

        check.__doc__ = f"{asked.title} (form only)"
        for mark in number(position), weight(0), tags(asked.name, "required"):
            mark(check)
        yield f"test_form_of_{asked.name}", check
