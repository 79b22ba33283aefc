"""Experiments that name mistakes in sparse_sampling. Most are in shared/lookahead_probes.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bellmark.checks import Hint
from rl_lab import Model

from ..shared.lookahead_hints import SEARCH_HINTS
from ..shared.lookahead_probes import END, EXPERIMENTS, Searcher, probes_for, step, world
from ..shared.simulator import HostedSimulator
from .cases import dealer

HINTS = [
    *SEARCH_HINTS,
    Hint(
        "arguments-swapped",
        "You give simulator.sample the action first. It takes the state, and then the action.",
        "Searching the tree",
    ),
    Hint(
        "actions-left-out",
        "You leave out some of the actions. Estimate each of 0 to simulator.n_actions - 1 before "
        "you return.",
        "Searching the tree",
    ),
    Hint(
        "one-sample-each",
        "You draw only one sample of an action, whatever the width is. Each of the samples needs "
        "a call of its own.",
        "The cost of a search",
    ),
    Hint(
        "too-few-samples",
        "You draw fewer samples of an action than the width.",
        "The cost of a search",
    ),
    Hint(
        "too-many-samples",
        "You draw more samples of an action than the width. One call gives a sample's next state, "
        "reward and flag together.",
        "The cost of a search",
    ),
    Hint(
        "samples-not-searched",
        "Some samples that did not terminate get no search. Each gets one of its own.",
        "The cost of a search",
    ),
    Hint(
        "narrow-below-the-root",
        "You draw fewer samples of each action below the root. The width is the same at every "
        "level.",
        "The cost of a search",
    ),
    Hint(
        "searches-twice",
        "You draw more samples below the root than at it. Search each sample's next state once, "
        "with the same width.",
        "The cost of a search",
    ),
    Hint(
        "searches-shared",
        "You reuse one search for samples with the same next state. Each gets a new one.",
        "The cost of a search",
    ),
    Hint(
        "fields-mixed-up",
        "You take a sample's reward for its next state. The order is (s_next, r, terminated).",
        "Searching the tree",
    ),
    Hint(
        "scaled",
        "Even in a world without chance, your estimates are off by a factor. Divide each action's "
        "sum by the width, and by nothing else.",
        "Searching the tree",
    ),
    Hint(
        "unequal-factors",
        "Even in a world without chance, your rewards are multiplied by something besides gamma. "
        "Divide each action's sum by the width alone.",
        "Searching the tree",
    ),
    Hint(
        "luckiest-outcome",
        "You keep the best sample. The agent cannot choose its luck, so take the mean.",
        "Searching the tree",
    ),
    Hint(
        "last-outcome-only",
        "Only an action's last sample counts, as if each overwrote the one before. The estimate "
        "is the mean of all their targets.",
        "Searching the tree",
    ),
    Hint(
        "outcomes-left-out",
        "Some of an action's samples do not count. The estimate is the mean of all their targets.",
        "Searching the tree",
    ),
    Hint(
        "reward-not-weighted",
        "You add up the samples' rewards without dividing by their number.",
        "Searching the tree",
    ),
    Hint(
        "future-not-weighted",
        "The samples' futures are not divided by their number. The mean is over whole targets, "
        "reward and future together.",
        "Searching the tree",
    ),
    Hint(
        "wrong-weights",
        "Your estimate is not the plain mean of the samples. Add up an action's targets, and "
        "divide once by the width.",
        "Searching the tree",
    ),
    Hint(
        "wrong-future-weights",
        "You take the mean of the samples' rewards, but not the mean of their futures.",
        "Searching the tree",
    ),
    Hint(
        "terminal-weight",
        "A sample that terminates is not averaged like the others. Its target is its reward, and "
        "it counts as one sample.",
        "Searching the tree",
    ),
    Hint(
        "repeated-state-lost",
        "Samples count differently when they repeat. How often one comes up is what stands in for "
        "its probability.",
        "Searching the tree",
    ),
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
