"""Run the public checks, and write the zip to upload to Gradescope."""

import ast
import json
import os
import subprocess
import sys
import zipfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rl_lab.tools import student
from rl_lab.tools.imports import with_own_imports
from rl_lab.tools.student import ToolError

EXAMPLE = "submit"


def add_arguments(parser: ArgumentParser) -> None:
    """It has no options."""


def is_stub(file: Path) -> bool:
    """It has functions, and none of them is written. A homework may need only some of a file."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):
        return False
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    firsts = [line for f in functions for line in f.body[bool(ast.get_docstring(f)) :][:1]]
    return bool(firsts) and all(
        ast.unparse(line).startswith("raise NotImplementedError") for line in firsts
    )


def find_file(name: str) -> Path | None:
    """The file that the checks use, unless that is still the stub in earlier/."""
    own, earlier = student.ROOT / name, student.ROOT / "earlier" / name
    if own.is_file():
        return own
    if earlier.is_file() and not is_stub(earlier):
        return earlier
    return None


def write_zip(archive: Path, files: dict[str, Path]) -> None:
    try:
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as out:
            for name, file in sorted(files.items()):
                out.write(file, name)
    except OSError as error:
        raise ToolError(f"Cannot write {archive.name}: {error}. Is it open elsewhere?") from None


def run_checks() -> bool:
    command = [sys.executable, "-m", "pytest"]
    if sys.stdout.isatty():
        return subprocess.run(command, cwd=student.ROOT).returncode == 0
    # Through our own stdout, which outlives a closed pipe.
    with subprocess.Popen(
        command,
        cwd=student.ROOT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as pytest:
        sys.stdout.writelines(pytest.stdout or ())
    return pytest.returncode == 0


def main(args: Namespace) -> int:
    try:
        manifest = json.loads((student.ROOT / "checks" / "manifest.json").read_bytes())
    except (OSError, ValueError):
        raise ToolError(
            "checks/manifest.json is missing or damaged. Copy checks/ from the homework's zip."
        ) from None
    solutions = {name: file for name in manifest["files"] if (file := find_file(name))}
    if not solutions:
        raise ToolError(f"Nothing to submit: put {', '.join(manifest['files'])} in {student.ROOT}.")
    files = with_own_imports(solutions, find_file)
    archive = student.ROOT / f"{manifest['assignment']}-submission.zip"
    write_zip(archive, files)  # first, so that stopping the checks never leaves an old zip
    passed = run_checks()
    print(f"\nWrote {archive}\n  with {', '.join(sorted(files))}")
    for name in manifest["files"]:
        if name not in files:
            print(f"MISSING: {name}. Copy yours into {student.ROOT} and submit again.")
    if passed:
        print("Every public check passed. Hidden checks also count towards your grade.")
    else:
        print("Not every public check passed. The zip still earns the points of those that did.")
    print(f"Nothing has been sent yet: upload {archive.name} to Gradescope.")
    return 0
