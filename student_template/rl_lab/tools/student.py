"""Find the student's homework and code, and say what went wrong in it."""

import importlib
import json
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bellmark.kit.worker import errors
from rl_lab import installation

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parent  # the unzipped homework
LIBRARIES = {"PIL", "gradescope_utils", "hypothesis", "matplotlib", "pytest", "tqdm"}


class ToolError(Exception):
    """Something for the student to put right. The message says what."""


def add_earlier_homework() -> None:
    """Last on the path, so the student's own copy of a file wins over its stub."""
    sys.path.append(str(ROOT / "earlier"))


def manifest() -> dict[str, Any]:
    """What the release says of this homework, or {} outside a homework's folder."""
    with suppress(OSError, ValueError):
        return dict(json.loads((ROOT / "checks" / "manifest.json").read_bytes()))
    return {}


def require_manifest() -> dict[str, Any]:
    if not (found := manifest()):
        raise ToolError(
            "checks/manifest.json is missing or damaged. Copy checks/ from the homework's zip."
        )
    return found


def own_parts() -> list[str]:
    """This homework's parts, without the earlier ones that it builds on."""
    return [part["name"] for part in manifest().get("parts", [])]


def has_part(name: str) -> bool:
    """True also of a file that the homework has and the student has lost."""
    return f"{name}.py" in manifest().get("files", []) or find_spec(name) is not None


def load(module: str, name: str) -> Any:
    """The student's function or class `name`, from the file `module`.py."""
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ToolError(f"{module}.py is missing. Put it in {ROOT}.") from None
    if not hasattr(found, name):
        raise ToolError(f"{module}.py has no {name}. Keep the names that the stub came with.")
    return getattr(found, name)


def explain(error: BaseException) -> str:
    """The error in a few lines, with the student's file and line where there is one."""
    if isinstance(error, ModuleNotFoundError) and error.name in LIBRARIES:
        return installation.advice(error.name)
    _, text, file, line, function, code, _ = errors.describe_error(error, str(ROOT), ["rl_lab"])
    if isinstance(error, NotImplementedError) and file:
        name, stub = text or function, file.removeprefix("earlier/")
        if stub != file:
            return f"{name} is from an earlier homework. Copy your {stub} into {ROOT}."
        return f"{name} in {file} is not written yet."
    if isinstance(error, ToolError):
        return f"{error}\n  {file}, line {line}: {code}" if file else str(error)
    return "\n".join(errors.explain(error, ROOT, ["rl_lab"]))
