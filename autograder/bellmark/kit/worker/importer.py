"""Importing a student's files as a notebook grader would: one top-level statement at a time.

A statement that fails or is slow is skipped, so it costs only the functions that need it.
"""

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from bellmark.kit.worker.errors import SKIPPED, first_cause, one_line, students_file
from bellmark.kit.worker.module_names import STANDARD, hide_other_libraries, is_taken
from bellmark.kit.worker.refusals import Refusals, missing_library
from bellmark.kit.worker.sound import sound_version
from bellmark.kit.worker.statements import Statement, absolute_paths, statements_of
from bellmark.kit.worker.watchdog import OutOfTime, time_limit

TOO_SLOW = "it takes too long"


class Setup(NamedTuple):
    """How to import the student's files."""

    support: list[str]  # the course's own packages
    libraries: list[str]  # what else grading has, besides the standard library
    sound: dict[str, dict[str, str]]  # by module and name, code to use in place of the student's
    statement_seconds: float  # for one top-level statement
    at_home: bool
    longer: Mapping[str, float] = {}  # by line, for those that need more


@dataclass
class _ImportedOnUse:
    statement: Statement
    space: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        exec(self.statement.code, self.space)
        return getattr(self.space[self.statement.can_wait], name)


class Importer:
    """A finder and loader, for `sys.meta_path`, of the files in one student's folder."""

    def __init__(self, folder: str, setup: Setup) -> None:
        self.folder, self.setup = folder, setup
        self.refusals = Refusals(folder, self.is_students, setup.at_home)
        self.modules: dict[str, ModuleType] = {}
        self.skipped: dict[str, str] = {}  # why, by file and line
        self._available = {*STANDARD, *setup.support, *setup.libraries}
        self._folders = [folder, os.path.join(folder, "earlier")]
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._statements: dict[str, list[Statement]] = {}
        self._places: dict[str, ModuleSpec | None] = {}
        # A helper may be named like a package that only the grader or pytest has imported.
        names = [entry.removesuffix(".py") for entry in os.listdir(folder)]
        own = [name for name in names if name.isidentifier() and self._find(name, None)]
        self.displaced = {name: sys.modules.pop(name) for name in own if name in sys.modules}
        if not setup.at_home:
            hide_other_libraries({*self._available, "bellmark"})

    def forget(self) -> None:
        """The next import of each file runs it again."""
        for name, place in self._places.items():
            if place:
                sys.modules.pop(name, None)
        self.modules = {}

    def is_students(self, path: str | None) -> bool:
        return students_file(path, self.folder, self.setup.support) is not None

    def find_spec(self, name: str, path: Sequence[str] | None, _target: Any = None) -> Any:
        found = self._find(name, path)
        if found and found.origin is None:
            return found  # a folder of helpers with no __init__.py
        if found:
            spec = ModuleSpec(name, self, origin=found.origin)  # type: ignore[arg-type]
            spec.submodule_search_locations = found.submodule_search_locations
            spec.has_location = True
            return spec
        return None

    def create_module(self, _spec: ModuleSpec) -> None:
        """Python's own kind of module will do."""

    def exec_module(self, module: ModuleType) -> None:
        self.modules[module.__name__] = module
        space, path = vars(module), str(module.__file__)
        failed: dict[str, BaseException] = {}  # why a name is missing. "*" stands for any name.
        space.update({"__builtins__": self._builtins, SKIPPED: failed})
        sources, sound = self.setup.sound.get(module.__name__, {}), {}

        def swap_in(name: str) -> None:
            own = space.get(name)
            space[name] = sound[name] = sound_version(name, sources[name], module.__name__, own)

        try:
            statements = self._read(path)
        except SyntaxError as error:
            if not sources:
                raise
            statements, failed["*"] = [], error
        for statement in statements:
            if statement.can_wait and "matplotlib" in self._available:
                space[statement.can_wait] = _ImportedOnUse(statement, space)
            elif problem := self._run(statement, space, path):
                failed |= dict.fromkeys(statement.names(), problem)
            if statement.defines in sources:  # at once, since later lines may keep a reference
                swap_in(statement.defines)
        for name in sources.keys() - sound.keys():
            swap_in(name)
        space.update(sound)

        def explain_missing(name: str) -> Any:
            if not name.startswith("__") and (cause := failed.get(name) or failed.get("*")):
                raise cause
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        if failed:
            space.setdefault("__getattr__", explain_missing)

    def _run(self, statement: Statement, space: dict[str, Any], path: str) -> BaseException | None:
        place = f"{students_file(path, self.folder, [])}, line {statement.line}"
        too_slow = TimeoutError(f"{place}, was skipped because {TOO_SLOW}")
        if self.skipped.get(place) == TOO_SLOW:
            return too_slow
        longer, timer = self.setup.longer, None
        seconds = longer.get(place, longer.get("*", self.setup.statement_seconds))
        timed = time_limit(seconds, spare_imports=True) if statement.may_be_slow else nullcontext()
        try:
            with timed as timer:
                exec(statement.code, space)
        except OutOfTime:
            if not (timer and timer.exceeded):
                raise  # the whole check's time is up
            self.skipped[place] = TOO_SLOW
            return too_slow
        except (Exception, SystemExit) as error:
            if type(error).__name__ in ("BdbQuit", "Exit") and self.setup.at_home:
                raise  # `quit` in the debugger
            cause = first_cause(error)
            self.skipped[place] = one_line(cause, self.folder)
            return cause
        return None

    def _read(self, path: str) -> list[Statement]:
        if path not in self._statements:
            self._statements[path] = statements_of(Path(path).read_bytes(), path)
            if self.setup.at_home:
                self.refusals.absolute_paths.update(absolute_paths(self._statements[path]))
        return self._statements[path]

    def _find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if name not in self._places:
            taken = is_taken(name, self.setup.libraries)
            spec = None if taken else PathFinder.find_spec(name, path or self._folders)
            self._places[name] = spec if spec and self._holds_students_code(spec) else None
        return self._places[name]

    def _holds_students_code(self, spec: ModuleSpec) -> bool:
        if spec.origin:
            return spec.origin.endswith(".py") and self.is_students(spec.origin)
        folder = next(iter(spec.submodule_search_locations or ()))
        spec.submodule_search_locations = [folder]  # or Python looks again, on sys.path
        is_free = spec.name not in self._available and self.is_students(os.path.join(folder, "_"))
        return is_free and any(Path(folder).rglob("*.py"))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """The student's own `import`, which must also refuse what pytest has imported already."""
        package = name.partition(".")[0]
        from_c = isinstance(fromlist, list)  # as when breakpoint() loads a debugger
        if not (level or from_c or package in self._available or self._find(package, None)):
            raise missing_library(package)
        return builtins.__import__(name, globals, locals, fromlist, level)
