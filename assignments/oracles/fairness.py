"""What the audit asks of a lab part: that its questions are fair to 1,000 students."""

import importlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..shared.questions import IMPOSSIBLE, Question, questions_in
from .keys import WITHIN, Numbers, Setting, Value, quietly

IDS = [f"s{20270000 + 7 * k}" for k in range(1000)]
GUESS_EARNS = 0.25  # the share of ids for which the best fixed guess may be right
FRIEND_EARNS = 0.15  # likewise for another student's answer
TOLD_APART = 0.5  # the share of ids for which a mistake must give an answer of its own
FINER = 5  # "impossible" must also hold for this many values in each step of a setting
STANDARD_ERRORS = 5  # that must fit in an experiment's tolerance

# Does some runs of an experiment as a student would. Gives their results, the true mean, and the
# most by which the mean of `n.runs` results can miss that and still lead to an answer that passes.
Experiment = Callable[[Numbers, Any], tuple[list[float], float, float]]


def unfair_questions(questions: ModuleType, hidden: ModuleType) -> Iterator[str]:
    checks = [check for name, check in vars(hidden).items() if name.startswith("test")]
    keys = {check.key.asked.name: check.key for check in checks if hasattr(check, "key")}
    for asked in questions_in(questions):
        found = unfair(keys[asked.name]) if asked.name in keys else ["has no hidden check."]
        yield from (f"The question {asked.name} {why}" for why in found)


def unfair(key: Value | Setting, ids: list[str] = IDS) -> Iterator[str]:
    drawn, right = [], []
    for id in ids:
        try:
            key.asked.asked_of(id)
            drawn.append(n := key.asked.numbers(id))
            right.append(key.working_choices(n) if isinstance(key, Setting) else key.answer(n))
        except Exception as error:
            yield f"breaks for the id {id}: {error!r}."
            return
    if isinstance(key, Setting):
        right = [found or [IMPOSSIBLE] for found in right]
    for id, n, answer in zip(ids, drawn, right, strict=True):
        if why := _no_clear_answer(key, n, answer):
            yield f"{why} for the id {id}. Change how its numbers are drawn."
            return
    passes = _passes(key, drawn, right)
    if (share := passes.mean(axis=0).max()) > GUESS_EARNS:
        yield f"has one answer that is right for {share:.0%} of ids. Vary its numbers more."
    if (share := _friends_share(key, passes)) > FRIEND_EARNS:
        yield f"accepts a friend's answer {share:.0%} of the time. Vary its numbers more."
    for mistake in key.mistakes if isinstance(key, Value) else ():
        share = float(np.mean([_is_named(key, n, mistake) for n in drawn[:100]]))
        if share < TOLD_APART:
            yield f"can name {mistake} for only {share:.0%} of ids. Make its numbers show that."


def _no_clear_answer(key: Value | Setting, n: Numbers, right: Any) -> str:
    if right is None or (right == [IMPOSSIBLE] and not key.asked.form.read(IMPOSSIBLE)):
        return "has no well-formed answer"
    if isinstance(key, Setting) and right == [IMPOSSIBLE]:
        choices = key.asked.form.choices
        finer = np.linspace(choices[0], choices[-1], FINER * len(choices)).tolist()
        if any(key.works(n, quietly, value) for value in finer):
            return 'accepts both "impossible" and a setting'
    return ""


def _passes(key: Value | Setting, drawn: list[Numbers], right: list[Any]) -> Any:
    """A row for each id and a column for each guess: every choice, or else every id's answer."""
    if isinstance(key, Setting):
        guesses = [*key.asked.form.choices, IMPOSSIBLE]
        return np.array([[guess in found for guess in guesses] for found in map(set, right)])
    table = np.array(right)
    if table.dtype.kind == "U":
        return (table[:, None] == table).all(axis=2)
    within = np.array([getattr(n, "within", WITHIN) for n in drawn])
    return abs(table[:, None] - table).max(axis=2) <= within[:, None]


def _friends_share(key: Value | Setting, passes: Any) -> float:
    if isinstance(key, Value):
        return float(passes.mean())
    given = (passes / passes.sum(axis=1, keepdims=True)).mean(axis=0)
    return float(passes.mean(axis=0) @ given)


def _is_named(key: Any, n: Numbers, mistake: str) -> bool:
    answer = key.answer(n, quietly, mistake)
    return not key.accepts(n, answer) and key.mistake(n, answer) == mistake


def unfair_tolerance(course: Path, asked: Question, part: str, run: Experiment) -> Iterator[str]:
    """Each correct solution of `part` does the experiment, for an id of its own."""
    files = [course / f"reference/{part}.py"]
    files += sorted(course.glob(f"reference/other_solutions/*/{part}.py"))
    for id, file in zip(IDS, files, strict=False):
        with solution(file, course / "reference") as code, redirect_stdout(io.StringIO()):
            results, truth, room = run(n := asked.numbers(id), code)
        mean, spread = np.mean(results), STANDARD_ERRORS * np.std(results)
        seen = f"The question {asked.name}, for the id {id} and with {file.relative_to(course)},"
        if abs(mean - truth) > spread / np.sqrt(len(results)) + 1e-6:
            yield f"{seen} measures {mean:.4g} where its key has {truth:.4g}. Correct the key."
        if spread / np.sqrt(getattr(n, "runs", 1)) > room:
            yield f"{seen} is too noisy. Ask for more runs, or widen the tolerance."


@contextmanager
def solution(file: Path, reference: Path) -> Iterator[ModuleType]:
    """The file as a module, which imports the files beside it or else the reference's."""
    folders, path = [file.parent, reference], sys.path[:]
    names = {other.stem for folder in folders for other in folder.glob("*.py")}
    before = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.path[:0] = map(str, folders)
    try:
        yield importlib.import_module(file.stem)
    finally:
        sys.path[:] = path
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(before)
