"""Writes kit/worker/grader_names.py. Run it with the Python and the NumPy that Gradescope has."""

import importlib
import pkgutil
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

TABLE = Path(__file__).parents[1] / "autograder/bellmark/kit/worker/grader_names.py"
INNER = ["collections.abc", "concurrent.futures", "importlib.resources", "importlib.util"]
INNER += [f"numpy.{name}" for name in ("char", "fft", "linalg", "ma", "random", "strings")]
INNER += [f"numpy.{name}" for name in ("dtypes", "exceptions", "lib", "testing", "typing")]
# Importing the first four does something, and the rest hold what each machine has.
LEFT_OUT = {"antigravity", "idlelib", "this", "turtledemo", "errno", "posix", "socket", "termios"}


def names_in(name: str) -> str:
    module = importlib.import_module(name)
    inner = (found.name for found in pkgutil.iter_modules(getattr(module, "__path__", [])))
    names = {*dir(module), *vars(module), *inner}
    return " ".join(sorted(name for name in names if not name.startswith("_")))


warnings.simplefilter("ignore")
lines = []
for name in sorted({*sys.stdlib_module_names, "numpy", *INNER} - LEFT_OUT):
    if not name.startswith("_"):
        with suppress(ImportError):  # it is for another operating system
            lines.append(f'    "{name}": "{names_in(name)}",\n')
python, numpy = "{}.{}".format(*sys.version_info), np.__version__.rpartition(".")[0]
TABLE.write_text(
    '"""The names in the grader\'s modules. Written by scripts/grader_names.py."""\n\n'
    f'# ruff: noqa: E501\nVERSIONS = "Python {python} and NumPy {numpy}"\n'
    f"NAMES = {{\n{''.join(lines)}}}\n",
    encoding="utf-8",
)
