"""Experiments that name mistakes in expectimax. Most are in shared/lookahead_probes.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bellmark.checks import Hint
from rl_lab import Model

from ..shared.lookahead_hints import SEARCH_HINTS
from ..shared.lookahead_probes import EXPERIMENTS, Searcher, chain, probes_for
from .cases import LOOK_UPS_PER_NODE, HostedModel

HINTS = [
    *SEARCH_HINTS,
    Hint(
        "fields-mixed-up",
        "You take an outcome's reward for its next state. The order is (probability, s_next, r, "
        "terminated).",
        "Searching the tree",
    ),
    Hint(
        "actions-left-out",
        "Some actions keep a value of 0, whatever they pay. Work out every action's value before "
        "you return.",
        "Searching the tree",
    ),
    Hint(
        "scaled",
        "Even with certain outcomes, your values are off by a factor. Only probabilities and "
        "gamma multiply a reward.",
        "Searching the tree",
    ),
    Hint(
        "unequal-factors",
        "Even with certain outcomes, your rewards are multiplied by something besides gamma.",
        "Searching the tree",
    ),
    Hint(
        "luckiest-outcome",
        "You keep the best outcome. The agent cannot choose its luck, so add up all of them, each "
        "by its probability.",
        "Searching the tree",
    ),
    Hint(
        "last-outcome-only",
        "Only an action's last outcome counts, as if each overwrote the one before. Its value "
        "adds up all of them.",
        "Searching the tree",
    ),
    Hint(
        "outcomes-left-out",
        "Some of an action's outcomes do not count. Its value adds up all of them.",
        "Searching the tree",
    ),
    Hint(
        "reward-not-weighted",
        "You do not weight an outcome's reward by its probability.",
        "Searching the tree",
    ),
    Hint(
        "future-not-weighted",
        "You do not weight an outcome's future by its probability.",
        "Searching the tree",
    ),
    Hint(
        "unweighted-mean",
        "You average the outcomes equally. Each counts by its probability.",
        "Searching the tree",
    ),
    Hint(
        "wrong-weights",
        "Your outcomes do not count by their probabilities. Multiply each by its own, once, and "
        "divide by nothing.",
        "Searching the tree",
    ),
    Hint(
        "wrong-future-weights",
        "Each outcome's reward counts by its probability, but its future does not.",
        "Searching the tree",
    ),
    Hint(
        "terminal-weight",
        "An outcome that terminates is not added up like the others. Its reward counts by its "
        "probability too.",
        "Searching the tree",
    ),
    Hint(
        "repeated-state-lost",
        "Outcomes count differently when they share a next state. If it is listed twice, both "
        "count in full.",
        "Searching the tree",
    ),
    Hint(
        "reads-the-whole-model",
        "You look up states that cannot be reached. A search reads only what lies ahead of it.",
        "The cost of a search",
    ),
    Hint(
        "searches-twice",
        "You search each next state more than once, which multiplies the work at every level.",
        "The cost of a search",
    ),
    Hint(
        "changes-the-model",
        "You change the model, which belongs to the caller.",
        "The cost of a search",
    ),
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
