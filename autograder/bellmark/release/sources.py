"""Which of the course's files go where. Only what is named here ships."""

import hashlib
import io
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from glob import glob
from pathlib import Path

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.installed import ENGINE, Files
from bellmark.release.imports import imported_files, module_name

TEMPLATES = Path(__file__).parent / "files"
SCRIPTS = ("setup.sh", "run_autograder")  # what Gradescope runs
GRADING_ENGINE = [
    "checks.py",
    "errors.py",
    "settings.py",
    "grading",
    "intake",
    "kit",
    "policy",
    "sandbox",
    "startup.py",
]


def python_files(folder: Path, prefix: str) -> Files:
    """Hidden files are left out: editors and macOS leave them beside the real ones."""
    names = (name.replace(os.sep, "/") for name in glob("**/*.py", root_dir=folder, recursive=True))
    return {f"{prefix}/{name}": (folder / name).read_bytes() for name in sorted(names)}


def engine_files(names: list[str]) -> Files:
    files: Files = {}
    for name in ["__init__.py", *names]:
        if (ENGINE / name).is_dir():
            files |= python_files(ENGINE / name, f"bellmark/{name}")
        else:
            files[f"bellmark/{name}"] = (ENGINE / name).read_bytes()
    return files


def support_files(course: Course) -> Files:
    files: Files = {}
    for package in course.file.support:
        files |= python_files(course.root / "student_template" / package, package)
    return files


def public_check_files(course: Course, assignment: Assignment) -> Files:
    """All that a public check or a probe may import. Those of earlier parts come too."""
    folder = course.root / "assignments"
    files = {"checks/__init__.py": b"", "checks/shared/__init__.py": b""}
    files |= python_files(folder / "shared", "checks/shared")
    for part in assignment.parts:
        files[f"checks/{part}/__init__.py"] = b""
        files |= python_files(folder / part, f"checks/{part}")
        files.pop(f"checks/{part}/test_hidden.py", None)
    for part in assignment.file.parts:
        course.read(f"assignments/{part}/test_public.py")  # an error if it is missing
    return files


def grader_files(course: Course, assignment: Assignment) -> Files:
    """The bundle's source files. Its manifest and expected values are worked out from these."""
    folder = course.root / "assignments"
    files = engine_files(GRADING_ENGINE) | public_check_files(course, assignment)
    files |= python_files(folder / "oracles", "checks/oracles")
    for part in assignment.parts:
        files = python_files(folder / part, f"checks/{part}") | files
        files[f"stubs/{part}.py"] = course.read(f"student_template/{part}.py")
    files |= _reference_for_checks(course, assignment, files)
    files |= {f"support/{name}": content for name, content in support_files(course).items()}
    files["requirements.txt"] = course.read("assignments/grader-requirements.txt")
    return files | {name: template(name).encode() for name in SCRIPTS}


def _reference_for_checks(course: Course, assignment: Assignment, files: Files) -> Files:
    """A hidden check may import a solution, as `..reference.PART`. No other solution ships."""
    parts = "|".join(assignment.parts)
    package = {"checks/reference/__init__.py": b""}
    for name, source in course.solution(assignment).items():
        text = re.sub(rf"(?m)^from ({parts}) import", r"from .\1 import", source.decode())
        text = re.sub(rf"(?m)^import ({parts})\b", r"from . import \1", text)
        package[f"checks/reference/{name}"] = text.encode()
    users = [name for name in files if name.startswith("checks/") and b".reference" in files[name]]
    needed = imported_files(files | package, map(module_name, users))
    return {name: source for name, source in package.items() if name in needed}


def template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def digest(files: Mapping[str, bytes]) -> str:
    """Python's version counts as an input: sums round differently from one to the next."""
    hashed = hashlib.sha256(sys.version.encode())
    for name, content in sorted(files.items()):
        hashed.update(f"{name}\0{len(content)}\0".encode() + content)
    return hashed.hexdigest()[:24]


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """With no dates and fixed modes, so that the same files give the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name.encode(errors="replace").decode())
            entry.create_system = 3  # Unix
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def run_python(
    files: Files, folder: Path, arguments: list[str], complaint: str, **env: str
) -> None:
    """Writes the files into the folder, and runs Python there. Raises UserError if that fails."""
    write_files(files, folder)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHONPATH"))}
    run = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=inherited | env | {"PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode:
        raise UserError(f"{complaint}\n\n{(run.stdout + run.stderr)[-6000:]}")
