"""Command-line options that several commands share."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_lab.tools.student import ToolError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rl_lab.tools.style import Frames

FORMATS = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".gif")


def number(kind: type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not low <= kind(text) <= high:
            limits = f"at least {low}" if high == math.inf else f"from {low:,.13g} to {high:,.13g}"
            raise ArgumentTypeError(f"must be {limits}, not {text}")
        return kind(text)

    parse.__name__ = kind.__name__  # argparse says "invalid int value"
    return parse


COUNT, SHARE, POSITIVE = number(int, 1), number(float, 0, 1), number(float, 1e-12, 1e12)
# Whatever `run` or a plot lets a student vary, with its range.
SETTINGS = {
    **dict.fromkeys(["alpha", "beta", "epsilon", "exponent", "gamma"], SHARE),
    **dict.fromkeys(["floor", "tolerance"], POSITIVE),
    **dict.fromkeys(["c", "kappa", "theta"], number(float, 0, 1e12)),
    **dict.fromkeys(["planning_steps", "replay_steps"], number(int, 0)),
    **dict.fromkeys(["episodes", "updates", "simulations", "width"], COUNT),
    **dict.fromkeys(["iterations", "population", "n_elites"], COUNT),
    **dict.fromkeys(["depth", "tilings", "tiles"], number(int, 1, 50)),
    "capacity": number(int, 1, 10_000_000),
    "branching": number(int, 1, 1000),
    "states": number(int, 1, 100_000),
    "initial_value": number(float, -1e6, 1e6),
}


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def given_settings(args: Namespace, taker: str, taken: Collection[str]) -> dict[str, Any]:
    """Those on the command line. One that the algorithm or plot does not take is refused."""
    given = {name: value for name, value in vars(args).items() if name in {*SETTINGS, *taken}}
    if lacking := [flag(name) for name in given if name not in taken]:
        raise ToolError(
            f"{taker} does not take {' or '.join(lacking)}. "
            f"It takes {', '.join(map(flag, taken)) or 'no settings'}."
        )
    return given


def require_enough_policies(settings: Mapping[str, Any]) -> None:
    if settings["n_elites"] > settings["population"]:
        raise ToolError("--n-elites cannot be more than --population.")


def add_out(parser: ArgumentParser, default: str) -> None:
    def picture(text: str) -> Path:
        if Path(text).suffix.lower() not in FORMATS:
            raise ArgumentTypeError(f"the name must end in one of {', '.join(FORMATS)}")
        return Path(text).expanduser()

    parser.add_argument(
        "--out", type=picture, metavar="FILE", help=f"where to save it (default: {default})"
    )


def add_no_pause(parser: ArgumentParser) -> None:
    parser.add_argument("--no-pause", action="store_true", help="do not wait for Enter")


def pause(args: Namespace, what: str) -> None:
    """Only for someone at a terminal, so that a script or a notebook never waits."""
    if not args.no_pause and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError):
            input(f"\nPress Enter for the next {what}. ")


def save_figure(figure: "Figure", file: Path, frames: "Frames | None" = None) -> None:
    from rl_lab.tools import style

    try:
        style.save(figure, file, frames)
    except OSError as error:
        raise ToolError(f"Cannot write {file}: {error.strerror}. Try another --out.") from None
    print(f"Saved {file.resolve()}", flush=True)
