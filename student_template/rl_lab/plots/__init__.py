"""One module for each plot: `dyna-maze` is dyna_maze.py. Nothing else needs to list it.

A module has a docstring whose first line says what it shows, and:

    RUNS                                the default number of seeds
    SETTINGS                            optional: what options such as --alpha can change. A tuple
                                        holds values to compare. Read it when called, not on import
    measure(lab, runs) -> Data          runs the student's code, through one `lab.compare`
    draw(figure, yours, reference)      two results of `measure`; `reference` may be {}
    given() -> Data                     optional: run on the reference at release, for Q* and the
                                        like, and handed to `measure` as `lab.given`

An animation's `draw` leaves a still in the figure and returns `style.Frames`.
"""

import importlib
import pkgutil
from types import ModuleType


def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
