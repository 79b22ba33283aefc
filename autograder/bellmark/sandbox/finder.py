"""Imports the submission, going to the disk once for each file.

Checks import it afresh for every example, and its files cannot change meanwhile.
"""

import functools
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType


class _Loader(SourceFileLoader):
    @functools.cached_property
    def _code(self) -> CodeType | None:
        return super().get_code(self.name)

    def get_code(self, fullname: str) -> CodeType | None:
        return self._code


class Finder(FileFinder):
    def __init__(self, folder: str) -> None:
        super().__init__(folder, (_Loader, [".py"]))
        self._found: dict[str, ModuleSpec | None] = {}

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if fullname not in self._found:
            self._found[fullname] = super().find_spec(fullname, target)
        return self._found[fullname]
