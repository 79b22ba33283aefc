"""Run one of your algorithms on a Gymnasium environment, and see its learning curve."""

import ast
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from rl_lab.tools import discrete, options, student
from rl_lab.tools.algorithms import ALGORITHMS, DEFAULTS, defaults_of, in_course
from rl_lab.tools.driving import Curve, Job, drive

GREEDY_EPISODES = 100


def example() -> str | None:
    own = [name for name, row in ALGORITHMS.items() if row.module in student.own_parts()]
    episodic = [name for name in own if "episodes" in defaults_of(name)]
    return f"run {episodic[0]} Marshmallows --episodes 50 --gamma 0.9" if episodic else None


def env_option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write KEY=VALUE, as in is_slippery=False")
    try:
        return key, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return key, value


def add_arguments(parser: ArgumentParser) -> None:
    # With none here, choosing one names the file that it needs.
    here = in_course(ALGORITHMS) or list(ALGORITHMS)
    parser.add_argument(
        "algorithm",
        metavar="ALGORITHM",
        type=lambda text: text.lower().replace("-", "_"),
        choices=here,
        help="%(choices)s",
    )
    parser.add_argument(
        "env_id", metavar="ENV_ID", help=f"a Gymnasium environment, such as {discrete.SUGGESTIONS}"
    )
    for name in options.SETTINGS | DEFAULTS:
        users = [f"{one} ({defaults_of(one)[name]})" for one in here if name in defaults_of(one)]
        parser.add_argument(
            options.flag(name),
            type=options.SETTINGS.get(name) or options.number(type(DEFAULTS[name]), 0),
            default=SUPPRESS,
            metavar="N",
            help=f"for {', '.join(users)}" if users else SUPPRESS,
        )
    parser.add_argument("--seed", type=options.number(int, 0), default=0, help="default: 0")
    parser.add_argument(
        "--max-steps",
        type=options.number(int, 1),
        metavar="N",
        help=f"in an episode (default: the environment's limit, or {discrete.DEFAULT_TIME_LIMIT})",
    )
    parser.add_argument(
        "--option",
        type=env_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="passed to the environment",
    )
    options.add_out(parser, "ALGORITHM-ENV_ID.png")


def print_curve(curve: Curve) -> None:
    groups = np.array_split(np.arange(len(curve.x)), min(10, len(curve.x)))
    means = np.array([np.take(curve.y, group).mean() for group in groups])
    widths = 1 + 39 * (means - means.min()) / (np.ptp(means) or 1)
    print(f"\n{curve.unit + 's':>15}{'mean ' + curve.measure:>14}")
    for group, mean, width in zip(groups, means, widths, strict=True):
        span = "-".join(str(curve.x[i]) for i in sorted({group[0], group[-1]}))
        print(f"{span:>15}{mean:>14.3f}  {'#' * int(width)}")


def save_curve(curve: Curve, greedy: float | None, title: str, file: Path) -> None:
    from matplotlib.figure import Figure

    from rl_lab.tools import style

    with style.house_style():
        figure = Figure()
        axes = figure.subplots()
        window = len(curve.x) // 20
        if window > 1:
            axes.plot(curve.x, curve.y, ".", color=style.SKY, ms=3, label=f"Each {curve.unit}")
            smooth = np.convolve(curve.y, np.ones(window) / window, "valid")
            axes.plot(curve.x[window - 1 :], smooth, c=style.BLUE, label=f"Mean of last {window}")
        else:
            axes.plot(curve.x, curve.y, "o-", color=style.BLUE, label=f"Each {curve.unit}")
        if greedy is not None:
            axes.axhline(greedy, color=style.VERMILION, linestyle="--", label="Greedy, afterwards")
        axes.set(title=title, xlabel=curve.unit, ylabel="return (undiscounted)")
        if curve.measure == "steps":
            axes.set(ylabel="steps in the episode", yscale="log")
        figure.legend(loc="outside lower center", ncols=2)
        options.save_figure(figure, file)


def main(args: Namespace) -> int:
    name = args.algorithm
    settings = defaults_of(name) | options.given_settings(args, name, defaults_of(name))
    env = discrete.make(args.env_id, args.max_steps, dict(args.option))
    title = f"{ALGORITHMS[name].title} on {args.env_id}"
    print(f"{title}: " + ", ".join(f"{key} {value}" for key, value in settings.items()))
    # A maze pays the same however long the way, so only the steps show the learning.
    measure = "steps" if args.env_id in discrete.MAZES else "return"
    curve, play_greedily = drive(Job(name, settings, args.seed, measure), env)
    print_curve(curve)
    mean = None
    if play_greedily:
        greedy = play_greedily(GREEDY_EPISODES)
        mean = float(np.mean(greedy.returns))
        print(f"\nMean return of the greedy policy over {GREEDY_EPISODES} episodes: {mean:.3f}")
        if curve.measure == "steps":
            mean = float(np.mean(greedy.lengths))
            print(f"Its mean steps in an episode: {mean:.1f}")
    else:
        print(f"\nMean {curve.measure} over {len(curve.y)} episodes: {np.mean(curve.y):.3f}")
    default = re.sub(r"[^\w-]", "-", f"{name}-{args.env_id}") + ".png"
    save_curve(curve, mean, title, args.out or Path(default))
    return 0
