"""At home, hiding what the student's Python and NumPy have and the grader's older ones lack.

Code that uses `math.sumprod` then fails before the upload, and code with a fallback takes it.
"""

import sys
from collections import namedtuple
from functools import cache
from types import ModuleType
from typing import Any

from bellmark.kit.worker.grader_names import NAMES, VERSIONS
from bellmark.kit.worker.syntax import GRADER_PYTHON

_Version = namedtuple("_Version", "major minor micro releaselevel serial")


@cache
def is_newer(module: str, name: str) -> bool:
    return module in NAMES and not name.startswith("_") and name not in NAMES[module].split()


def lacking(module: str, name: str) -> str:
    return f"Grading has no {module}.{name}, as it runs {VERSIONS}"


@cache
def as_in_grading(module: ModuleType) -> ModuleType:
    """What the student's `import` gives in its place. Libraries keep the real module."""
    title = module.__name__
    if title not in NAMES:
        return module
    added: set[str] = set()  # by the student

    class Older(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if name == "__all__":  # for `import *`
                names = getattr(module, name, None) or [n for n in vars(module) if n[0] != "_"]
                return [name for name in names if not is_newer(title, name)]
            if module is sys and name == "version_info":
                return _Version(*GRADER_PYTHON, 12, "final", 0)
            value = getattr(module, name)
            if is_newer(title, name) and name not in added:
                raise AttributeError(lacking(title, name))
            return as_in_grading(value) if type(value) is ModuleType else value

        def __setattr__(self, name: str, value: Any) -> None:
            added.add(name)
            setattr(module, name, value)

        def __delattr__(self, name: str) -> None:
            delattr(module, name)

    return Older(title)
