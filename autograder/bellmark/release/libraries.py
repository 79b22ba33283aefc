"""What the grader can import, and imports that would fail there or on a student's machine."""

import re
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution

from bellmark.course import Course
from bellmark.installed import Files
from bellmark.kit.judging.manifest import Manifest
from bellmark.kit.worker.imports import imports
from bellmark.kit.worker.module_names import STANDARD
from bellmark.release.imports import imported_files, module_name


def import_names(course: Course) -> list[str]:
    requirements = course.text("assignments/grader-requirements.txt")
    names = set()
    for package in re.findall(r"(?m)^[A-Za-z][\w.-]*", requirements):
        try:
            record = distribution(package).read_text("RECORD") or ""
        except PackageNotFoundError:  # such as one that only another Python version needs
            record = ""
        installed = re.findall(r"(?m)^([A-Za-z]\w*)(?:/|\.py,|\.[\w.-]*(?:so|pyd),)", record)
        names |= set(installed) or {package.lower().replace("-", "_")}
    return sorted(names)


def missing_libraries(course: Course, manifest: Manifest, grader: Files) -> Iterator[str]:
    """Reads the code, since an import inside a function may run only for a wrong answer."""
    code = {
        path.removeprefix("support/"): content
        for path, content in grader.items()
        if path.startswith(("checks/", "support/"))
    }
    parts = [file.removesuffix(".py") for file in manifest.files]
    files = ("test_public", "test_hidden", "probes")
    loaded = [*course.file.preload, *(f"checks.{part}.{file}" for part in parts for file in files)]
    available = {*STANDARD, *manifest.libraries, *manifest.support, "bellmark", "checks"}
    uses = [("assignments/course.toml", name) for name in course.file.preload]
    for path, content in imported_files(code, loaded).items():
        is_check = path.startswith("checks/")
        source = (
            path.replace("checks/", "assignments/", 1) if is_check else f"student_template/{path}"
        )
        uses += [(f"{source}, line {line},", name) for name, line in imports(path, content)]
    for where, name in uses:
        if (library := name.partition(".")[0]) not in available:
            yield (
                f"{where} imports {library}, which Gradescope will not have. Do without it, or "
                "add its package, and those that it needs, to assignments/grader-requirements.txt."
            )


def missing_helpers(student: Files, grader: Files) -> Iterator[str]:
    """A probe runs only for a wrong answer, so trying the reference would not show these."""
    private = {module_name(p) for p in grader if p.startswith("checks/") and p not in student}
    for path in student:
        if path.startswith("checks/") and path.endswith(".py"):
            for name, line in imports(path, student[path]):
                if name in private or name.rpartition(".")[0] in private:
                    yield (
                        f"{path.replace('checks/', 'assignments/', 1)}, line {line}, goes to "
                        f"students and imports {name}, which does not. If that holds no solution, "
                        "move it to assignments/shared/."
                    )
