"""A copy of the course, and the edits that an instructor makes to it during a term."""

import ast
import shutil
from collections.abc import Sequence
from pathlib import Path

from bellmark.course import bundled_course
from bellmark.installed import FOLDERS
from scripts.bench.measure import Command


class EditedCourse:
    """Each `change` method returns what it changed, in words."""

    def __init__(self, work: Path) -> None:
        self._root, self._cache = work / "course", work / "course-cache"
        for name in FOLDERS:
            shutil.copytree(bundled_course().root / name, self._root / name)

    def command(self, words: Sequence[str | Path]) -> Command:
        """With a cache of its own, so that no earlier run has met these edits."""
        return Command(words, self._root, {"XDG_CACHE_HOME": str(self._cache)})

    def change_points(self) -> str:
        parts = ["backups", "q_learning", "dyna_q", "prioritized_sweeping", "rtdp"]
        points = zip(parts, [10, 25, 25, 25, 15], strict=True)
        self._add_setting("[points]", *(f"{part} = {value}" for part, value in points))
        return "points"

    def change_visibility(self) -> str:
        self._add_setting("[visibility]", 'rtdp = "after_due_date"')
        return "visibility"

    def change_one_check(self, part: str = "rtdp") -> str:
        """Adds a statement to the first of the part's public checks."""
        path = self._root / "assignments" / part / "test_public.py"
        source = path.read_text(encoding="utf-8")
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
        check = next(function for function in functions if function.name.startswith("test"))
        lines = source.splitlines(keepends=True)
        lines.insert(check.end_lineno or 0, "    assert student is not None\n")
        path.write_text("".join(lines), encoding="utf-8")
        return "one check"

    def _add_setting(self, *lines: str) -> None:
        with open(self._root / "assignments" / "hw1.toml", "a", encoding="utf-8") as file:
            print("", *lines, sep="\n", file=file)
