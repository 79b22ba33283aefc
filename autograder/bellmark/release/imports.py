"""Following the imports of the course's own code, without running it."""

from collections.abc import Iterable, Mapping
from functools import cache

from bellmark.kit.worker.imports import imports


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imported_files(files: Mapping[str, bytes], names: Iterable[str]) -> dict[str, bytes]:
    """Those of `files` that importing `names` would run, directly or not."""
    paths = {module_name(path): path for path in files if path.endswith(".py")}
    found: dict[str, bytes] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if "." in name:  # importing a.b runs a as well
            waiting.append(name.rpartition(".")[0])
        if (path := paths.get(name)) and path not in found:
            found[path] = files[path]
            waiting += _imported_by(path, files[path])
    return dict(sorted(found.items()))


@cache
def _imported_by(path: str, source: bytes) -> list[str]:
    return [name for name, _ in imports(path, source)]
