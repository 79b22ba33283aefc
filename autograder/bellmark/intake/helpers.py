"""Gather the student's own modules and packages from beside the files being graded."""

import site
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from importlib.machinery import PathFinder

from bellmark.intake import problems
from bellmark.intake.entries import Entry, Parts, Unreadable
from bellmark.intake.names import unmarked
from bellmark.intake.source import Sources

_LONGEST_PATH = 240
RUN_AT_STARTUP = {"sitecustomize", "usercustomize"}
# On a student's machine pytest has loaded most of the standard library before it sees their
# folder, so their random.py hides nothing. These it leaves alone, so a helper so named works.
_FREE_STANDARD_NAMES = {
    *("chunk", "colorsys", "graphlib", "mailbox", "pipes", "profile", "sched", "statistics"),
    *("timeit", "trace", "turtle", "wave"),
}


def gather_helpers(
    entries: Sequence[Entry], homes: Collection[Parts], taken: Collection[str], sources: Sources
) -> dict[str, bytes]:
    """Every importable file below the `homes` folders, except under the `taken` module names."""
    copies: dict[Parts, list[Entry]] = defaultdict(list)
    compiled = set()
    for entry in entries:
        for depth in range(len(entry.path)):
            if not entry.fault and entry.path[:depth] in homes:
                if entry.name.endswith((".so", ".pyd")):
                    compiled.add(entry.path[depth])  # half of such a package is worse than none
                elif module := _module(entry.path[depth:]):
                    copies[module].append(entry)
    tops = {module[0] for module in copies}.difference(taken, compiled)
    allowed = {top for top in tops if not _would_shadow(top)}
    return {
        "/".join(module) + ".py": _helper_source(f"{module[-1]}.py", found, sources)
        for module, found in sorted(copies.items())
        if module[0] in allowed
    }


def _module(path: Parts) -> Parts | None:
    """The dotted name that imports this file. Canvas renames helpers too: utils-1.py."""
    name = unmarked(path[-1])
    module = (*(unicodedata.normalize("NFKC", folder) for folder in path[:-1]), name.stem)
    importable = name.is_python and all(part.isidentifier() for part in module)
    return module if importable and len("/".join(module).encode()) <= _LONGEST_PATH else None


def _would_shadow(name: str) -> bool:
    if name in sys.stdlib_module_names:
        return name not in _FREE_STANDARD_NAMES
    if name in RUN_AT_STARTUP or name.startswith("__"):
        return True
    installed = PathFinder.find_spec(name, site.getsitepackages())
    return installed is not None and installed.origin is not None


def _helper_source(name: str, found: list[Entry], sources: Sources) -> bytes:
    """A helper that cannot be used fails when imported, and so costs only the parts that do."""
    versions: dict[bytes, Entry] = {}
    # Beside "utils (1).py", Python imports utils.py.
    for entry in [entry for entry in found if entry.name == name] or found:
        try:
            versions.setdefault(sources.read(entry), entry)
        except Unreadable as error:
            return _raising(problems.unusable(name, entry, str(error)))
    if len(versions) > 1:
        return _raising(problems.two_versions(name, list(versions.values())))
    return next(iter(versions))


def _raising(message: str) -> bytes:
    return f"raise ImportError({message!a})\n".encode()
