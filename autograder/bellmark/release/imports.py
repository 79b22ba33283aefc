"""Following the imports of the course's own code, without running it."""

from collections.abc import Iterable, Mapping
from functools import cache

from bellmark.kit.worker.imports import imports, reached


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imported_files(files: Mapping[str, bytes], names: Iterable[str]) -> dict[str, bytes]:
    """Those of `files` that importing `names` would run, directly or not."""
    paths = {module_name(path): path for path in files if path.endswith(".py")}

    def next_to(name: str) -> list[str]:
        inside = _imported_by(paths[name], files[paths[name]]) if name in paths else []
        return [*inside, name.rpartition(".")[0]]  # importing a.b runs a as well

    found = [paths[name] for name in reached(names, next_to) if name in paths]
    return {path: files[path] for path in sorted(found)}


@cache
def _imported_by(path: str, source: bytes) -> list[str]:
    return [name for name, _ in imports(path, source)]
