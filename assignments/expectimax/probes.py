"""Experiments that name mistakes in expectimax. Most are in shared/lookahead_probes.py."""

from collections.abc import Iterator
from typing import Any

from rl_lab import Model

from ..shared.lookahead_probes import EXPERIMENTS, UNREACHED, Searcher, chain, probes_for
from .cases import LOOK_UPS_PER_NODE, HostedModel


class Expectimax(Searcher):
    chances = (0.2, 0.5, 0.3)

    def run(self, model: Model, depth: int, gamma: float, times: int = 1) -> tuple[Any, Any]:
        hosted = HostedModel(model)
        results = self.student.repeat(times, "expectimax", hosted, 0, depth=depth, gamma=gamma)
        return results, hosted.look_ups


def look_ups(search: Searcher) -> Iterator[str]:
    if search.reads(chain([0.0]))[UNREACHED]:
        yield "reads-the-whole-model"
    # A search that is repeated at each level reads state 6 at least 2**6 times.
    elif search.reads(chain([0.0] * 6), depth=8)[6] > 2 * LOOK_UPS_PER_NODE:
        yield "searches-twice"


PROBES = probes_for("expectimax", Expectimax, EXPERIMENTS | {look_ups: ("reads",)})
