"""How `run` drives each kind of algorithm, to get a learning curve and a policy."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from bellmark.kit.worker.watchdog import time_limit
from rl_lab.features import TileCoder
from rl_lab.mdp import MDP, QTable
from rl_lab.tools.algorithms import call, learn, stop_if_diverged, takes
from rl_lab.tools.discrete import NumberedEnv
from rl_lab.tools.options import require_enough_policies
from rl_lab.tools.student import ToolError
from rl_lab.tools.table import Backups
from rl_lab.tools.watched import WatchedEnv

PATIENCE = 30  # seconds for one episode or iteration, or for all of a planner's sweeps
MOST_FEATURES = 100_000

Choose = Callable[[Any], int]  # the action for an observation


class Curve(NamedTuple):
    unit: str
    x: list[int]
    y: list[float]
    measure: str  # what y is: "return" or "steps"


class Job(NamedTuple):
    name: str  # of the algorithm
    settings: dict[str, Any]
    seed: int
    measure: str


def drive(
    job: Job, env: gymnasium.Env[Any, Any]
) -> tuple[Curve, Callable[[int], WatchedEnv] | None]:
    """Also gives a function that plays episodes greedily, if the algorithm learns anything."""
    if takes(job.name, "features"):
        env, curve, choose = with_features(job, env)
        return curve, lambda episodes: play(env, choose, episodes)
    world = NumberedEnv(env, job.seed)
    print(f"{world.shape[0]} states, {world.shape[1]} actions")
    if world.P is None and (takes(job.name, "model") or takes(job.name, "simulator")):
        raise ToolError(
            f"{job.name} needs a model, and this environment has none (env.unwrapped.P). "
            "Try FrozenLake, or an algorithm that learns from experience."
        )
    if takes(job.name, "s"):
        return by_search(job, world), None
    table = np.zeros(world.shape)
    if takes(job.name, "probabilities"):
        curve = by_iteration(job, world, table)
    elif takes(job.name, "episodes"):
        curve = by_episode(
            job,
            WatchedEnv(world),
            lambda watched: learn(job.name, watched, table, job.seed, **job.settings),
        )
    else:
        curve = by_sweep(job, world, table)
    return curve, lambda episodes: play(world, greedy(table), episodes)


def greedy(table: QTable) -> Choose:
    actions: list[int] = table.argmax(axis=1).tolist()
    return actions.__getitem__


def play(world: gymnasium.Env[Any, Any], choose: Choose, episodes: int) -> WatchedEnv:
    env = world if isinstance(world, WatchedEnv) else WatchedEnv(world)
    for episode in range(episodes):
        s, _ = env.reset()
        while len(env.returns) == episode:
            s = env.step(choose(s))[0]
    return env


def per_episode(env: WatchedEnv, measure: str) -> list[float]:
    return list(env.lengths) if measure == "steps" else env.returns


def score(job: Job, world: NumberedEnv, table: QTable) -> float:
    return float(np.mean(per_episode(play(world, greedy(table), 20), job.measure)))


def by_episode(job: Job, env: WatchedEnv, act: Callable[[WatchedEnv], object]) -> Curve:
    from tqdm import tqdm

    n, measure = job.settings["episodes"], job.measure
    with tqdm(total=n, unit="episode", leave=False) as bar, time_limit(PATIENCE) as limit:

        def before_episode() -> None:
            if bar.n == n:
                raise ToolError(f"env.reset() was called more than {n} times for {n} episodes.")
            bar.update()
            limit.restart()

        env.before_episode = before_episode
        act(env)
    if len(set(env.returns)) == 1 and len(set(env.lengths)) > 1:
        measure = "steps"  # another maze, in effect
    return Curve("episode", list(range(1, n + 1)), per_episode(env, measure), measure)


def by_sweep(job: Job, world: NumberedEnv, q: QTable) -> Curve:
    """A planner has no episodes, so its curve is of the greedy policy after 1, 2, 4... sweeps."""
    table = Backups(world.shape)
    tables = {0: table.values.copy()}

    def keep(entries: Sequence[int]) -> None:
        sweeps = table.total // q.size
        if sweeps >= max(1, 2 * max(tables)):
            tables[sweeps] = table.values.copy()

    table.on_write = keep
    settings = job.settings | {"offset": 0, "start": world.reset()[0]}
    with time_limit(PATIENCE):
        learn(job.name, WatchedEnv(world), table, job.seed, **settings)
    q[:] = tables[math.ceil(table.total / q.size)] = table.values
    return Curve(
        "sweep", list(tables), [score(job, world, t) for t in tables.values()], job.measure
    )


def by_iteration(job: Job, world: NumberedEnv, probabilities: QTable) -> Curve:
    require_enough_policies(job.settings)
    probabilities[:] = 1 / world.shape[1]
    values = {"env": world, "probabilities": probabilities, "iterations": 1}
    values["rng"] = np.random.default_rng([job.seed, 1])
    scores = []
    for _ in range(job.settings["iterations"]):
        with time_limit(PATIENCE):
            call(job.name, job.settings | values)
        scores.append(score(job, world, probabilities))
    return Curve("iteration", list(range(1, len(scores) + 1)), scores, job.measure)


def by_search(job: Job, world: NumberedEnv) -> Curve:
    """The agent searches afresh at every step, and takes an action of the highest value."""
    assert world.P
    states, actions = (list(map(str, range(size))) for size in world.shape)
    simulator, chance = MDP(world.P, [0], states, actions).simulator(job.seed), Random(job.seed)
    values = {"model": world.P, "simulator": simulator, "rng": np.random.default_rng([job.seed, 1])}

    def choose(s: int) -> int:
        found = np.array(call(job.name, job.settings | values | {"s": s}), dtype=float)
        if found.shape == (2, len(actions)):  # values and counts
            found = np.where(found[1] > 0, found[0], found[0].min() - 1)
        if found.shape != (len(actions),) or not np.isfinite(found).all():
            raise ToolError("A search should give one finite value for each action.")
        return int(chance.choice(np.flatnonzero(found == found.max()).tolist()))

    return by_episode(
        job, WatchedEnv(world), lambda watched: play(watched, choose, job.settings["episodes"])
    )


def with_features(job: Job, world: gymnasium.Env[Any, Any]) -> tuple[Any, Curve, Choose]:
    """A Box gets tile coding, and a finite space one feature for each state."""
    space, actions = world.observation_space, world.action_space
    features: Callable[[Any], Any]
    if isinstance(space, Box):
        if not (space.is_bounded() and len(space.shape) == 1 and isinstance(actions, Discrete)):
            raise ToolError(
                "Tile coding needs bounded observations and Discrete actions. Try MountainCar."
            )
        tilings, tiles = job.settings["tilings"], job.settings["tiles"]
        if tilings * (tiles + 1) ** space.shape[0] > MOST_FEATURES:
            raise ToolError(f"That makes over {MOST_FEATURES:,} features. Lower --tiles.")
        features = coder = TileCoder(space.low, space.high, tilings=tilings, tiles=tiles)
        weights = np.zeros((int(actions.n), coder.n_features))
        world.reset(seed=job.seed)
    else:
        world = numbered = NumberedEnv(world, job.seed)
        weights = np.zeros(numbered.shape[::-1])
        features = lambda s: np.eye(1, numbered.shape[0], s)[0]  # noqa: E731
    print(f"{weights.shape[1]} features, {weights.shape[0]} actions")
    watched = WatchedEnv(world)
    watched.before_step = lambda: stop_if_diverged(weights, watched)
    settings = job.settings | {"features": features}
    curve = by_episode(
        job, watched, lambda watched: learn(job.name, watched, weights, job.seed, **settings)
    )
    return world, curve, lambda observation: int((weights @ features(observation)).argmax())
