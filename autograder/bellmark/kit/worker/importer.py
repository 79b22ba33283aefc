"""Importing a student's files as a notebook grader would: one top-level statement at a time.

A statement that fails or is slow is skipped, so it costs only the functions that need it.
"""

import builtins
import os
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from bellmark.kit.worker.errors import SKIPPED, first_cause, one_line, students_file
from bellmark.kit.worker.module_names import STANDARD, hide_other_libraries, is_taken
from bellmark.kit.worker.needs import Effects, effects_of
from bellmark.kit.worker.newer_names import as_in_grading, is_newer, lacking
from bellmark.kit.worker.refusals import Refusals, missing_library
from bellmark.kit.worker.sound import sound_version
from bellmark.kit.worker.statements import Statement, absolute_paths, statements_of
from bellmark.kit.worker.top_level import Budget, Skipped, no_way_out


class Setup(NamedTuple):
    """How to import the student's files."""

    support: list[str]  # the course's own packages
    libraries: list[str]  # what else grading has, besides the standard library
    sound: dict[str, dict[str, str]]  # by module and name, code to use in place of the student's
    seconds: float  # the assignment's CPU time for one check
    at_home: bool
    left_out: Collection[str] = ()  # modules that hold only their sound versions
    graded: Collection[str] = ()  # the functions and classes that checks call


@dataclass
class _ImportedOnUse:
    statement: Statement
    space: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        exec(self.statement.code, self.space)
        return getattr(self.space[self.statement.lazy_import], name)


class Importer:
    """A finder and loader, for `sys.meta_path`, of the files in one student's folder."""

    def __init__(self, folder: str, setup: Setup) -> None:
        self.folder, self.setup = folder, setup
        self.refusals = Refusals(folder, self.is_students, setup.at_home)
        self.modules: dict[str, ModuleType] = {}
        self.skipped: dict[str, str] = {}  # why, by file and line
        self._available = {*STANDARD, *setup.support, *setup.libraries}
        self._budget = Budget(setup.seconds)
        self._cwd, self._path = os.getcwd(), list(sys.path)
        self._builtins = {
            name: value
            for name, value in (vars(builtins) | {"__import__": self._import}).items()
            if not (setup.at_home and is_newer("builtins", name))
        }
        self._statements: dict[str, list[Statement]] = {}
        self._effects: dict[Statement, Effects] = {}
        self._tried: set[Statement] = set()
        self._places: dict[tuple[str, ...], ModuleSpec | None] = {}  # by name and added folders
        # A helper may be named like a package that only the grader or pytest has imported.
        names = [entry.removesuffix(".py") for entry in os.listdir(folder)]
        own = [name for name in names if name.isidentifier() and self._find(name, None)]
        self.displaced = {name: sys.modules.pop(name) for name in own if name in sys.modules}
        if not setup.at_home:
            hide_other_libraries({*self._available, "bellmark"})

    def forget(self) -> None:
        """The next import of each file runs it again."""
        for (name, *_), place in self._places.items():
            if place:
                sys.modules.pop(name, None)
        self.modules = {}
        self._budget.renew()
        sys.path[:] = [entry for entry in sys.path if entry in self._path]
        with suppress(OSError):
            os.chdir(self._cwd)

    def is_students(self, path: str | None) -> bool:
        return students_file(path, self.folder, self.setup.support) is not None

    def find_spec(self, name: str, path: Sequence[str] | None, _target: Any = None) -> Any:
        spec = self._find(name, path)
        if spec and spec.origin:  # a folder of helpers with no __init__.py has none
            spec.loader = self  # type: ignore[assignment]
        return spec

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
            statements = [] if module.__name__ in self.setup.left_out else self._read(path)
        except SyntaxError as error:
            if not sources:
                raise
            statements, failed["*"] = [], error
        with no_way_out():
            for statement in statements:
                if statement.lazy_import and "matplotlib" in self._available:
                    space[statement.lazy_import] = _ImportedOnUse(statement, space)
                elif problem := self._run(statement, space, path):
                    failed |= dict.fromkeys(statement.names, problem)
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
        place = f"{students_file(path, self.folder, [])}, line {statement.node.lineno}"
        try:
            if statement.may_be_slow:
                self._budget.run(statement, self._effects_of(statement), space)
            else:
                exec(statement.code, space)
        except Skipped as why:
            self.skipped[place] = str(why)
            return TimeoutError(f"{place}, was skipped because {why}")
        except (Exception, SystemExit) as error:
            if type(error).__name__ in ("BdbQuit", "Exit") and self.setup.at_home:
                raise  # `quit` in the debugger
            cause = first_cause(error)
            if (
                statement not in self._tried
            ):  # a rerun may fail only because a slow line was left out
                self.skipped[place] = one_line(cause, self.folder)
            return cause
        finally:
            self._tried.add(statement)
        return None

    def _effects_of(self, statement: Statement) -> Effects:
        """In the light of every file read so far, which includes those that import this one."""
        if not self._effects:
            statements = [each for file in self._statements.values() for each in file]
            self._effects = effects_of(statements, self.setup.graded)
        return self._effects[statement]

    def _read(self, path: str) -> list[Statement]:
        if path not in self._statements:
            self._statements[path] = statements_of(Path(path).read_bytes(), path)
            self._effects = {}
            if self.setup.at_home:
                self.refusals.absolute_paths.update(absolute_paths(self._statements[path]))
        return self._statements[path]

    def _find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        key = (name, *self._folders())
        if key not in self._places:
            taken = is_taken(name, self.setup.libraries)
            spec = None if taken else PathFinder.find_spec(name, path or key[1:])
            self._places[key] = spec if spec and self._holds_students_code(spec) else None
        return self._places[key]

    def _folders(self) -> list[str]:
        """The student's folder, and those inside it that their code has put on sys.path."""
        # A full path that is written out leads somewhere only on the student's own machine.
        only_here = tuple(self.refusals.absolute_paths)
        first: list[str] = []
        last: list[str] = []
        side = first
        for entry in sys.path:
            if entry in self._path:
                side = last
            elif isinstance(entry, str) and not entry.startswith(only_here):
                side.append(os.path.abspath(entry))
        folders = [*first, self.folder, *last, os.path.join(self.folder, "earlier")]
        return [folder for folder in folders if self.is_students(os.path.join(folder, "_"))]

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
        is_known = package in self._available or package in self.modules
        if not (level or from_c or is_known or self._find(package, None)):
            raise missing_library(package)
        module = builtins.__import__(name, globals, locals, fromlist, level)
        if from_c or not self.setup.at_home or self.is_students(getattr(module, "__file__", None)):
            return module
        for wanted in fromlist or ():
            if is_newer(name, wanted) and hasattr(module, wanted):
                raise ImportError(lacking(name, wanted))
        return as_in_grading(module)
