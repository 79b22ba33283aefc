"""Run one of your algorithms on a Gymnasium environment, and see its learning curve."""

import ast
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bellmark.kit.worker.watchdog import time_limit
from rl_lab.mdp import QTable
from rl_lab.tools import discrete, options, student
from rl_lab.tools.algorithms import ALGORITHMS, DEFAULTS, in_course, learn, takes
from rl_lab.tools.discrete import NumberedEnv
from rl_lab.tools.student import ToolError
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import WatchedEnv

PATIENCE = 30  # seconds for one episode, or for all of a planner's sweeps
GREEDY_EPISODES = 100
RANGES = {
    "episodes": options.number(int, 1),
    "alpha": options.number(float, 0, 1),
    "gamma": options.number(float, 0, 1),
    "epsilon": options.number(float, 0, 1),
    "tolerance": options.number(float, 1e-12),
    "capacity": options.number(int, 1, 10_000_000),
    "exponent": options.number(float, 0, 1),
    "floor": options.number(float, 1e-12),
    "beta": options.number(float, 0, 1),
}


class Curve(NamedTuple):
    unit: str
    x: list[int]
    y: list[float]
    measure: str  # what y is: "return" or "steps"


def example() -> str | None:
    own = [
        name for name, algorithm in ALGORITHMS.items() if algorithm.module in student.own_parts()
    ]
    episodic = [name for name in own if takes(name, "episodes")]
    return f"run {episodic[0]} DynaMaze --episodes 100 --epsilon 0.2" if episodic else None


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def env_option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write KEY=VALUE, as in is_slippery=False")
    try:
        return key, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return key, value


def add_arguments(parser: ArgumentParser) -> None:
    here = in_course(ALGORITHMS) or list(
        ALGORITHMS
    )  # choosing one then names the file that it needs
    parser.add_argument(
        "algorithm",
        metavar="ALGORITHM",
        type=lambda text: text.lower().replace("-", "_"),
        choices=here,
        help="%(choices)s",
    )
    parser.add_argument(
        "env_id", metavar="ENV_ID", help=f"any discrete environment, such as {discrete.SUGGESTIONS}"
    )
    for name, default in DEFAULTS.items():
        users = [algorithm for algorithm in here if takes(algorithm, name)]
        parser.add_argument(
            flag(name),
            type=RANGES.get(name, options.number(type(default), 0)),
            metavar="N",
            help=f"for {', '.join(users)} (default: {default})" if users else SUPPRESS,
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


def settings_for(name: str, args: Namespace) -> dict[str, float]:
    settings = {key: default for key, default in DEFAULTS.items() if takes(name, key)}
    given = {key: getattr(args, key) for key in DEFAULTS if getattr(args, key) is not None}
    if lacking := [flag(key) for key in given if key not in settings]:
        raise ToolError(
            f"{name} does not take {' or '.join(lacking)}. "
            f"It takes {', '.join(map(flag, settings))}."
        )
    return settings | given


def act_greedily(world: NumberedEnv, q: QTable, episodes: int) -> WatchedEnv:
    env = WatchedEnv(world)
    actions = q.argmax(axis=1).tolist()
    for episode in range(episodes):
        s, _ = env.reset()
        while len(env.returns) == episode:
            s = env.step(actions[s])[0]
    return env


def per_episode(env: WatchedEnv, measure: str) -> list[float]:
    return list(env.lengths) if measure == "steps" else env.returns


def learn_by_episode(
    world: NumberedEnv, call: Callable[..., None], n: int, measure: str
) -> tuple[QTable, Curve]:
    from tqdm import tqdm

    env, q = WatchedEnv(world), np.zeros(world.shape)
    with tqdm(total=n, unit="episode", leave=False) as bar, time_limit(PATIENCE) as limit:

        def before_episode() -> None:
            if bar.n == n:
                raise ToolError(f"env.reset() was called more than {n} times for {n} episodes.")
            bar.update()
            limit.restart()

        env.before_episode = before_episode
        call(env, q)
    if len(set(env.returns)) == 1 and len(set(env.lengths)) > 1:
        measure = "steps"  # another maze, in effect
    return q, Curve("episode", list(range(1, n + 1)), per_episode(env, measure), measure)


def learn_by_sweep(
    world: NumberedEnv, call: Callable[..., None], measure: str
) -> tuple[QTable, Curve]:
    """A planner has no episodes, so its curve is of the greedy policy after 1, 2, 4... sweeps."""
    table = Backups(world.shape)
    tables = {0: table.values.copy()}

    def keep(entries: Sequence[int]) -> None:
        sweeps = table.total // table.q.size
        if sweeps >= max(1, 2 * max(tables)):
            tables[sweeps] = table.values.copy()

    table.on_write = keep
    with time_limit(PATIENCE):
        call(WatchedEnv(world), table)
    tables[table.total // table.q.size] = table.values
    y = [float(np.mean(per_episode(act_greedily(world, q, 20), measure))) for q in tables.values()]
    return table.values, Curve("sweep", list(tables), y, measure)


def print_curve(curve: Curve) -> None:
    groups = np.array_split(np.arange(len(curve.x)), min(10, len(curve.x)))
    means = np.array([np.take(curve.y, group).mean() for group in groups])
    widths = 1 + 39 * (means - means.min()) / (np.ptp(means) or 1)
    print(f"\n{curve.unit + 's':>15}{'mean ' + curve.measure:>14}")
    for group, mean, width in zip(groups, means, widths, strict=True):
        span = "-".join(str(curve.x[i]) for i in sorted({group[0], group[-1]}))
        print(f"{span:>15}{mean:>14.3f}  {'#' * int(width)}")


def save_curve(curve: Curve, greedy: float, title: str, file: Path) -> None:
    from matplotlib.figure import Figure

    from rl_lab.tools import style

    with style.house_style():
        figure = Figure()
        axes = figure.subplots()
        window = len(curve.x) // 20
        if window > 1:
            axes.plot(curve.x, curve.y, ".", color=style.SKY, ms=3, label="Each episode")
            smooth = np.convolve(curve.y, np.ones(window) / window, "valid")
            axes.plot(curve.x[window - 1 :], smooth, c=style.BLUE, label=f"Mean of last {window}")
        else:
            axes.plot(curve.x, curve.y, "o-", color=style.BLUE, label="While learning")
        axes.axhline(greedy, color=style.VERMILION, linestyle="--", label="Greedy, afterwards")
        axes.set(title=title, xlabel=curve.unit, ylabel="return (undiscounted)")
        if curve.measure == "steps":
            axes.set(ylabel="steps in the episode", yscale="log")
        figure.legend(loc="outside lower center", ncols=2)
        options.save_figure(figure, file)


def main(args: Namespace) -> int:
    name = args.algorithm
    settings = settings_for(name, args)
    world = discrete.make(args.env_id, args.seed, args.max_steps, dict(args.option))
    if takes(name, "model") and world.P is None:
        raise ToolError(
            f"{name} needs a model, and {args.env_id} has none (env.unwrapped.P). "
            "Try FrozenLake, or an algorithm that learns from experience."
        )
    title = f"{ALGORITHMS[name].title} on {args.env_id}"
    print(f"{title}: {world.shape[0]} states, {world.shape[1]} actions")
    print(", ".join(f"{key} {value}" for key, value in settings.items()))

    def call(env: WatchedEnv, table: QTable | Backups) -> None:
        learn(name, env, table, args.seed, **settings)

    # A maze pays the same however long the way, so only the steps show the learning.
    measure = "steps" if args.env_id in discrete.MAZES else "return"
    if takes(name, "episodes"):
        q, curve = learn_by_episode(world, call, int(settings["episodes"]), measure)
    else:
        q, curve = learn_by_sweep(world, call, measure)
    print_curve(curve)
    greedy = act_greedily(world, q, GREEDY_EPISODES)
    mean = float(np.mean(greedy.returns))
    print(f"\nMean return of the greedy policy over {GREEDY_EPISODES} episodes: {mean:.3f}")
    if curve.measure == "steps":
        mean = float(np.mean(greedy.lengths))
        print(f"Its mean steps in an episode: {mean:.1f}")
    default = re.sub(r"[^\w-]", "-", f"{name}-{args.env_id}") + ".png"
    save_curve(curve, mean, title, args.out or Path(default))
    return 0
