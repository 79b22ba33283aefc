"""How an agent holds its action values.

The shared checks and probes speak of one Q table. A layout turns that table into the agent's own
arguments, and reads it back from them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellmark.checks import Hosted, show, show_named
from rl_lab import QTable
from rl_lab.remote import RemoteFeatures


@dataclass(frozen=True)
class Layout:
    arguments: Callable[[QTable], dict[str, Any]]  # those after `env`, by name and in order
    table: Callable[..., QTable]  # given those by name, the values that the agent acts on
    share: float = 1  # how much of one update shows in that table
    box: bool = False  # whether observations are points of a Box, and not integers
    entry: str = "value[{s}, {a}]"  # what messages call one value

    def show(self, q: QTable, s: int, a: int | None = None) -> str:
        """One value or, without `a`, all those of the state."""
        name = self.entry.format(s=s, a=":" if a is None else a).replace(", :]", "]")
        return f"{name} = {show(q[s] if a is None else q[s, a])}"

    def show_all(self, q: QTable) -> str:
        arrays = self.arguments(q).items()
        return show_named(**{name: x for name, x in arrays if isinstance(x, np.ndarray)})


ONE_TABLE = Layout(lambda q: {"q": q}, lambda q: q, entry="q[{s}, {a}]")


def tables(*names: str) -> Layout:
    """Several Q tables that start alike. The agent acts on their mean, and a step updates one."""
    return Layout(
        lambda q: {name: q.copy() for name in names},
        lambda **each: np.asarray(sum(each.values()) / len(names)),
        share=1 / len(names),
    )


@dataclass(repr=False, eq=False)
class Features(Hosted):
    """The argument `features`. Gives `vectors[s]` or `vectors[s, a]`, or else one-hot vectors."""

    axes: tuple[int, ...]  # (n_states,) or (n_states, n_actions)
    vectors: NDArray[np.float64] | None = None

    def __repr__(self) -> str:
        return "features"

    def stand_in(self) -> Callable[..., Any]:
        return partial(RemoteFeatures, self.axes, self.vectors)


def features(vectors: NDArray[np.float64]) -> Features:
    return Features(vectors.shape[:-1], vectors)


def linear(*names: str, of_pairs: bool = False) -> Layout:
    """Linear values of Box observations. `names` is "features" and "weights", in the stub's order.

    A value is `weights[a] @ features(observation)` or, if the features are `of_pairs`,
    `weights @ features(observation, a)`.
    """

    def arguments(q: QTable) -> dict[str, Any]:
        if of_pairs:
            made = {"features": Features(q.shape), "weights": q.flatten()}
        else:
            made = {"features": Features(q.shape[:1]), "weights": q.T.copy()}
        return {name: made[name] for name in names}

    def table(features: Features, weights: NDArray[np.float64]) -> QTable:
        if features.vectors is not None:
            return features.vectors @ weights.T
        return weights.reshape(features.axes) if of_pairs else weights.T

    entry = Layout.entry if of_pairs else "weights[{a}, {s}]"
    return Layout(arguments, table, box=True, entry=entry)
