"""The handout's figures: drawn ones from `assignments/figures/`, the rest from the reference."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from bellmark.course import Course
from bellmark.errors import UserError
from bellmark.release.cache import cached
from bellmark.release.sources import Files, digest, support_files
from bellmark.startup import usable_cores


def make_figures(course: Course, names: list[str]) -> tuple[Files, Files]:
    """The images by file name, and the data behind them by its path in the student zip."""
    drawn = course.root / "assignments" / "figures"
    images = {name: (drawn / name).read_bytes() for name in names if (drawn / name).is_file()}
    measured = sorted({Path(name).stem for name in names if name not in images})
    data = {}
    with ThreadPoolExecutor(usable_cores()) as pool:
        for name, folder in zip(
            measured, pool.map(lambda n: _record(course, n), measured), strict=True
        ):
            images[f"{name}.png"] = (folder / f"{name}.png").read_bytes()
            data[f"{course.file.figure_data}/{name}.json"] = (folder / f"{name}.json").read_bytes()
    return images, data


def _record(course: Course, name: str) -> Path:
    folders = [course.root / "reference", course.root / "student_template"]
    inputs = support_files(course) | {
        path.name: path.read_bytes() for path in folders[0].glob("*.py")
    }
    inputs["figure"] = f"{name} {version('matplotlib')} {version('numpy')}".encode()
    inputs["module"] = course.file.figure_module.encode()

    def build(out: Path) -> None:
        path = os.pathsep.join(map(str, folders))
        run = subprocess.run(
            [sys.executable, "-B", "-m", course.file.figure_module, name, str(out)],
            cwd=out,
            env=os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        if run.returncode:
            raise UserError(
                f"A handout shows the figure {name}, which is not in assignments/figures/ and "
                f"could not be made from the reference. Correct that.\n\n{run.stderr[-2000:]}"
            )

    return cached(digest(inputs), build)
