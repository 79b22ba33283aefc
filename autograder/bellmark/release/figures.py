"""The handout's figures: files in `assignments/figures/`, and plots made from the reference."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.installed import Files
from bellmark.release.cache import cached
from bellmark.release.handout import is_drawn
from bellmark.release.imports import imported_files, module_name
from bellmark.release.problems import Problems
from bellmark.release.sources import digest, run_python, support_files
from bellmark.startup import usable_cores

# The plots already run side by side, so NumPy's own threads would only spin.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


def make_figures(
    course: Course, assignment: Assignment, names: list[str], shipped: Files
) -> tuple[Files, Files]:
    """The images by file name, and the data behind them by its path in the student zip."""
    images = {n: course.read(f"assignments/figures/{n}") for n in names if is_drawn(course, n)}
    plots = sorted({Path(name).stem for name in names if name not in images})
    code = _plotting_code(course, assignment, shipped)
    data = {}
    with ThreadPoolExecutor(usable_cores()) as pool, Problems() as problems:
        module = course.file.figure_module
        for name, job in [(name, pool.submit(_record, module, name, code)) for name in plots]:
            with problems.noting():
                images[f"{name}.png"] = (job.result() / f"{name}.png").read_bytes()
                recorded = (job.result() / f"{name}.json").read_bytes()
                data[f"{course.file.figure_data}/{name}.json"] = recorded
    return images, data


def _plotting_code(course: Course, assignment: Assignment, shipped: Files) -> Files:
    """Only the code that a finished student has, so that each plot is known to work for them."""
    support = support_files(course)
    names = [module_name(path) for path in support if path in shipped]
    code = imported_files(support, [*names, course.file.figure_module])
    for homework in (*_earlier_homework(course, assignment), assignment):
        code |= course.solution(homework)
    return code


def _earlier_homework(course: Course, assignment: Assignment) -> Iterator[Assignment]:
    """The assignments that this one builds on. A plot may compare with their algorithms."""
    for name in course.assignment_names():
        with suppress(UserError):  # a fault in one assignment must not stop another
            other = course.assignment(name)
            graded = set(other.file.parts)
            if graded & set(assignment.earlier) and not graded & set(assignment.file.parts):
                yield other


def _record(module: str, name: str, code: Files) -> Path:
    def build(out: Path) -> None:
        complaint = (
            f"A handout shows the figure {name}, which is not in assignments/figures/ and "
            "could not be made from the reference. Correct that."
        )
        with tempfile.TemporaryDirectory() as folder:
            run_python(code, Path(folder), ["-m", module, name, str(out)], complaint, **ENVIRONMENT)

    figure = f"{module} {name} {version('matplotlib')} {version('numpy')}"
    return cached(digest(code | {"figure": figure.encode()}), build)
