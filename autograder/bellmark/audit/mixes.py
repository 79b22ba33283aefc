"""Code with several known mistakes at once, as real code has."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from bellmark.audit.habits import with_habits
from bellmark.catalogue import KnownMistake, edited, mistakes
from bellmark.course import Assignment, Course
from bellmark.installed import Files

FEWEST, MOST = 2, 5
# It is there to try the time limits, and one run does that.
SLOW = "reference/other_solutions/slow"


@dataclass(frozen=True)
class Mix:
    mistakes: list[KnownMistake]
    style: str  # the folder of the correct solution that they were put into
    files: Files

    @property
    def name(self) -> str:
        style = f" in {self.style}" * (self.style != "reference")
        return " + ".join(f"{mistake.part}/{mistake.id}" for mistake in self.mistakes) + style


def solution_folders(course: Course) -> list[str]:
    others = sorted(
        path for path in course.root.glob("reference/other_solutions/*") if path.is_dir()
    )
    return ["reference", *(folder.relative_to(course.root).as_posix() for folder in others)]


def mixes(
    course: Course, assignment: Assignment, parts: Sequence[str], count: int, seed: str = "mixes"
) -> Iterator[Mix]:
    """Every other mix has all its mistakes in one part, where they can best hide each other.

    Half of the mixes also have harmless habits.
    """
    catalogue = {part: found for part in parts if (found := mistakes(course, part))}
    styles = {
        folder: course.solution(assignment, folder)
        for folder in solution_folders(course)
        if folder != SLOW
        if any((course.root / folder / f"{part}.py").is_file() for part in parts)
    }
    reference = styles["reference"]
    for number in range(count if catalogue else 0):
        random = Random(f"{seed} {number}")
        in_turn = list(catalogue.values())[number // 2 % len(catalogue)]
        candidates = [m for found in catalogue.values() for m in found] if number % 2 else in_turn
        wanted, chosen = random.randint(FEWEST, MOST), list[KnownMistake]()
        for mistake in random.sample(candidates, len(candidates)):
            if len(chosen) < wanted and _can_join(reference, chosen, mistake):
                chosen.append(mistake)
        if len(chosen) >= FEWEST:
            style = random.choice(list(styles))
            files = _with_mistakes(styles[style], reference, chosen)
            if not _imports_resolve(files):  # a file wants a helper that the reference lacks
                style, files = "reference", _with_mistakes(reference, reference, chosen)
            yield Mix(chosen, style, with_habits(files) if number % 4 > 1 else files)


def _with_mistakes(solution: Files, reference: Files, chosen: list[KnownMistake]) -> Files:
    files = dict(solution)
    for name in {f"{mistake.part}.py" for mistake in chosen}:
        edits = [edit for m in chosen if f"{m.part}.py" == name for edit in m.edits]
        files[name] = _in_style(files[name].decode(), reference[name].decode(), edits)
    return files


def _imports_resolve(files: Files) -> bool:
    return all(
        re.search(rf"(?m)^(def |class )?{alias.name}\b", files[f"{node.module}.py"].decode())
        for source in files.values()
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and f"{node.module}.py" in files
        for alias in node.names
    )


def _can_join(reference: Files, chosen: list[KnownMistake], new: KnownMistake) -> bool:
    """Two edits of one line would make a third mistake, and not these two."""
    source = reference[f"{new.part}.py"].decode()
    same_file = [mistake for mistake in chosen if mistake.part == new.part]
    if any(
        m.hints[0] == new.hints[0] or _lines(source, m) & _lines(source, new) for m in same_file
    ):
        return False
    with suppress(ValueError):
        return bool(edited(source, [edit for m in (*same_file, new) for edit in m.edits]))
    return False


def _lines(source: str, mistake: KnownMistake) -> set[int]:
    lines: set[int] = set()
    for old, _ in mistake.edits:
        first = source.count("\n", 0, source.find(old.strip()))
        lines.update(range(first, first + old.strip().count("\n") + 1))
    return lines


def _in_style(other: str, reference: str, edits: list[tuple[str, str]]) -> bytes:
    """The other solution with the edits, if it has the same text and names. Else the reference."""
    wrong = edited(reference, edits)
    with suppress(ValueError):
        styled = edited(other, edits)
        same_places = all(_around(other, old) == _around(reference, old) for old, _ in edits)
        if same_places and _names(styled) - _names(other) <= _names(wrong) - _names(reference):
            return styled.encode()
    return wrong.encode()


def _around(source: str, text: str) -> tuple[str, int]:
    """The function that the text is in, and how far its line is indented."""
    before = source[: source.find(text.strip())]
    line = before.rpartition("\n")[2]
    return before.rpartition("def ")[2].partition("(")[0], len(line) - len(line.lstrip())


def _names(source: str) -> set[str]:
    nodes = ast.walk(ast.parse(source))
    return {getattr(node, "id", getattr(node, "attr", "")) for node in nodes}
