"""Plot an experiment with your code, in front of the reference's faint curves."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from textwrap import fill
from typing import Any
from unittest.mock import patch

import numpy as np

from rl_lab import plots
from rl_lab.tools import options, student
from rl_lab.tools.student import ToolError

SECONDS = 3  # of computing, after which no more runs are added
FIRST_RUNS_SECONDS = 14  # slow code still gets one run of each curve
MOST_VALUES = 6  # that one plot compares


def data_file(name: str) -> Path:
    return student.ROOT / "rl_lab" / "data" / f"{name}.json"


def offered() -> list[str]:
    """A homework comes with the data for its own plots only."""
    return [name for name in plots.names() if data_file(name).is_file()]


def example() -> str | None:
    return f"plot {offered()[0]} --out figure.png" if offered() else "plot"


def add_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(offered()) or "none came with this homework"
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help=f"which plot: {names}. Leave it out to list their settings",
    )
    options.add_out(parser, "NAME.png, or NAME.gif for an animation, and a window if possible")
    parser.add_argument("--runs", type=options.number(int, 1), help="seeds to average over")
    parser.add_argument(
        "--seconds",
        type=options.number(float, 0.1),
        help=f"stop adding runs after this much computing (default: {SECONDS}, or with --runs "
        f"or a setting {FIRST_RUNS_SECONDS})",
    )
    for name, kind in options.SETTINGS.items():
        parser.add_argument(
            options.flag(name), type=kind, nargs="+", default=SUPPRESS, help=SUPPRESS
        )


def defaults(name: str) -> dict[str, Any]:
    return getattr(plots.load(name), "SETTINGS", {})


def as_options(settings: dict[str, Any]) -> str:
    return " ".join(
        " ".join([options.flag(name), *map(str, np.atleast_1d("N" if value is None else value))])
        for name, value in settings.items()
        if name in options.SETTINGS
    )


def menu() -> str:
    lines = ["This homework's plots, each with the settings that you can change:"]
    for name in offered():
        lines.append(f"  {name:<22}{str(plots.load(name).__doc__).splitlines()[0]}")
        lines.append(f"{'':24}{as_options(defaults(name))}".rstrip())
    return "\n".join(lines if offered() else ["This homework has no plots."])


def varied_settings(name: str, args: Namespace) -> dict[str, Any]:
    """Where the default is a tuple, the plot compares values, and so takes several."""
    given = options.given_settings(args, name, [s for s in defaults(name) if s in options.SETTINGS])
    varied = {}
    for setting, values in given.items():
        takes_several = isinstance(defaults(name)[setting], tuple)
        if len(values) > (MOST_VALUES if takes_several else 1):
            most = f"at most {MOST_VALUES} values" if takes_several else "one value"
            raise ToolError(f"{name} takes {most} for {options.flag(setting)}.")
        varied[setting] = tuple(sorted(set(values))) if takes_several else values[0]
    return varied


def main(args: Namespace) -> int:
    if args.name is None:
        print(menu())
        return 0
    name = args.name.lower().replace("_", "-")
    if name not in offered():
        raise ToolError(f"There is no plot called {args.name}. {menu()}")
    varied = varied_settings(name, args)
    with patch.dict(defaults(name), varied):
        return show(name, varied, args)


def show(name: str, varied: dict[str, Any], args: Namespace) -> int:
    from matplotlib import pyplot
    from matplotlib.animation import FuncAnimation
    from matplotlib.figure import Figure

    from rl_lab.tools import style
    from rl_lab.tools.lab import Lab

    plot = plots.load(name)
    stored = json.loads(data_file(name).read_bytes())
    first_runs = args.seconds or FIRST_RUNS_SECONDS
    seconds = first_runs if args.seconds or args.runs or varied else SECONDS
    lab = Lab(stored["given"], seconds, first_runs, progress=True, is_varied=bool(varied))
    yours = plot.measure(lab, args.runs or plot.RUNS)
    for line in lab.report():
        print(line)
    # A window would hold up a script, so only someone at a terminal gets one.
    watching = args.out is None and sys.stdout.isatty()
    with style.house_style():
        figure = pyplot.figure(name) if watching else Figure()
        frames = plot.draw(figure, yours, stored["reference"])
        if varied:
            title = f"Yours has {as_options(varied)}. The faint reference has the defaults."
            figure.suptitle(fill(title, 55, break_on_hyphens=False), size=10, weight="bold")
        file = args.out or Path(name + (".gif" if frames else ".png"))
        options.save_figure(figure, file, frames)
        if figure.canvas.required_interactive_framework:
            # An animation plays only while something refers to it.
            _playing = frames and FuncAnimation(figure, frames.show, frames.total, interval=250)
            pyplot.show()
    return int(any(not isinstance(error, NotImplementedError) for error in lab.left_out.values()))
