"""Experiments that name mistakes in sparse_sampling. Most are in shared/lookahead_probes.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rl_lab import Model

from ..shared.lookahead_hints import SEARCH_HINTS
from ..shared.lookahead_probes import END, EXPERIMENTS, Searcher, probes_for, step, world
from ..shared.simulator import HostedSimulator
from .cases import dealer

HINTS = [
    *SEARCH_HINTS,
    "arguments-swapped",
    "actions-left-out",
    "one-sample-each",
    "too-few-samples",
    "too-many-samples",
    "samples-not-searched",
    "narrow-below-the-root",
    "searches-twice",
    "searches-shared",
    "fields-mixed-up",
    "scaled",
    "unequal-factors",
    "luckiest-outcome",
    "last-outcome-only",
    "outcomes-left-out",
    "reward-not-weighted",
    "future-not-weighted",
    "wrong-weights",
    "wrong-future-weights",
    "terminal-weight",
    "repeated-state-lost",
]


class SparseSampling(Searcher):
    def run(self, model: Model, depth: int, gamma: float, times: int = 1) -> tuple[Any, Any]:
        """The width is the number of outcomes at the root, so that each is dealt once."""
        width = len(model[0][0])
        for tried in (width, width + 1):  # the second is for code that draws one sample too few
            simulator = dealer(model, budget=1000)
            settings = {"depth": depth, "width": tried, "gamma": gamma}
            results = self.student.repeat(times, "sparse_sampling", simulator, 0, **settings)
            if simulator.calls or not depth:
                break
        return results, Counter(call.s for call in simulator.calls)

    def sees_each_outcome_once(self) -> bool:
        reads = self.reads(self.fork([0.0] * 3), depth=2)
        # Code that searches the root again makes 3 + 9 calls there, and 27 more if too deep.
        return reads[0] == 3 or (reads[0] in (12, 39) and not reads[1])


def pairs_sampled(search: Searcher) -> Iterator[str]:
    simulator = HostedSimulator((4, 4), lambda s, a: (0, 0.0, True), budget=1000)
    search.student.call("sparse_sampling", simulator, 3, depth=2, width=2, gamma=1.0)
    actions = {call.a for call in simulator.calls if call.s == 3}
    if actions == {3} and len({call.s for call in simulator.calls}) == 4:
        yield "arguments-swapped"
    elif 0 < len(actions) < 4 and {call.s for call in simulator.calls} <= {0, 3}:
        yield "actions-left-out"


def calls(search: Searcher) -> Iterator[str]:
    """The width is 3 here, and there is one action."""
    reads = search.reads(search.fork([1.0, 2.0, 3.0]))
    below = [reads[s] for s in (1, 2, 3)]
    if not any(below):
        if search.reads(search.fork([1.0, 2.0, 3.0]), depth=1)[0] == 1:
            yield "one-sample-each"
        return
    if reads[0] != 3:
        yield {1: "one-sample-each", 2: "too-few-samples"}.get(reads[0], "too-many-samples")
    elif not all(below):
        yield "samples-not-searched"
    elif max(below) != 3:
        yield "narrow-below-the-root" if max(below) < 3 else "searches-twice"
    # The same again, but all three samples lead to state 1.
    shared = world({0: [(1 / 3, 1, r, False) for r in (1.0, 2.0, 3.0)], 1: step(END)})
    if search.reads(shared)[1] < sum(below):
        yield "searches-shared"


FIRST = {pairs_sampled: ("reads", "chance"), calls: ("reads", "chance", "repeats")}
PROBES = probes_for("sparse_sampling", SparseSampling, FIRST | EXPERIMENTS, HINTS)
