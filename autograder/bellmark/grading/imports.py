"""Importing from one bundle after another in one process."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType


@contextmanager
def importing_from(bundle: Path) -> Iterator[None]:
    """Make `checks` and the support packages mean this bundle's."""
    packages = {"checks", *(folder.name for folder in (bundle / "support").iterdir())}
    entries = [str(bundle), str(bundle / "support")]

    def take_out() -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in names}

    before = take_out()
    sys.path[:0] = entries
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for entry in entries:
            sys.path.remove(entry)
        take_out()
        sys.modules.update(before)
