"""Importing one assignment's checks after another's, in one process."""

import importlib
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from types import ModuleType


class CheckImports:
    """Inside `with`, `checks` and the support packages are those found in these folders."""

    def __init__(self, folders: Sequence[Path], support: Collection[str]) -> None:
        self._entries = [str(folder) for folder in folders]
        self._packages = {"checks", *support}
        self._put_aside: dict[str, ModuleType] = {}
        importlib.invalidate_caches()

    def __enter__(self) -> None:
        self._swap_modules()
        sys.path[:0] = self._entries

    def __exit__(self, *_: object) -> None:
        for entry in self._entries:
            if entry in sys.path:  # student code may have changed it
                sys.path.remove(entry)
        self._swap_modules()

    def _swap_modules(self) -> None:
        names = [name for name in sys.modules if name.partition(".")[0] in self._packages]
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self._put_aside)
        self._put_aside = taken
