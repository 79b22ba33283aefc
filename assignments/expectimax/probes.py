"""Experiments that name mistakes in expectimax. Most are in shared/lookahead_probes.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rl_lab import Model

from ..shared.lookahead_hints import SEARCH_HINTS
from ..shared.lookahead_probes import EXPERIMENTS, Searcher, chain, probes_for
from .cases import LOOK_UPS_PER_NODE, HostedModel

HINTS = [
    *SEARCH_HINTS,
    "fields-mixed-up",
    "actions-left-out",
    "scaled",
    "unequal-factors",
    "luckiest-outcome",
    "last-outcome-only",
    "outcomes-left-out",
    "reward-not-weighted",
    "future-not-weighted",
    "unweighted-mean",
    "wrong-weights",
    "wrong-future-weights",
    "terminal-weight",
    "repeated-state-lost",
    "reads-the-whole-model",
    "searches-twice",
    "changes-the-model",
]


class Expectimax(Searcher):
    chances = (0.2, 0.5, 0.3)

    def run(self, model: Model, depth: int, gamma: float, times: int = 1) -> tuple[Any, Any]:
        hosted = HostedModel(model)
        results = self.student.repeat(times, "expectimax", hosted, 0, depth=depth, gamma=gamma)
        return results, Counter(s for s, _ in hosted.look_ups.elements())


def look_ups(search: Searcher) -> Iterator[str]:
    if search.reads(chain([0.0]))[5]:
        yield "reads-the-whole-model"
        return
    # A search that is repeated at each level reads the seventh state 64 times, or more.
    if search.reads(chain([0.0] * 6), depth=8)[6] > 2 * LOOK_UPS_PER_NODE:
        yield "searches-twice"


def model_kept(search: Searcher) -> Iterator[str]:
    search.student.call("expectimax", search.fork([3.0, 1.0, 2.0]), 0, depth=2, gamma=0.5)
    if search.student.changed:
        yield "changes-the-model"


PROBES = probes_for(
    "expectimax", Expectimax, EXPERIMENTS | {look_ups: ("reads",), model_kept: ("memory",)}, HINTS
)
