"""Experiments that name mistakes in sparse_sampling. Most are in shared/lookahead_probes.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rl_lab import Model

from ..shared.lookahead_probes import END, EXPERIMENTS, Searcher, probes_for, step, world
from .cases import dealer

WIDTH = 3  # in a fork


class SparseSampling(Searcher):
    wrong_weights = "not-the-mean"

    def run(self, model: Model, depth: int, gamma: float, times: int = 1) -> tuple[Any, Any]:
        """The width is the number of outcomes at the root, so that each is dealt once."""
        width = len(model[0][0])
        for tried in (width, width + 1):  # the second is for code that draws one sample too few
            simulator = dealer(model, budget=5000)
            settings = {"depth": depth, "width": tried, "gamma": gamma}
            results = self.student.repeat(times, "sparse_sampling", simulator, 0, **settings)
            if simulator.calls or not depth:
                break
        return results, Counter((call.s, call.a) for call in simulator.calls)

    def overwrites_its_state(self) -> bool:
        """Or else are one action's samples drawn along a path, each from the last one's state?"""
        path = {s: step(s + 1) for s in range(END)} | {0: [(1 / WIDTH, 1, 0.0, False)] * WIDTH}
        along_it = Counter(range(WIDTH))
        return super().overwrites_its_state() or self.reads(world(path), depth=1) == along_it

    def sees_each_outcome_once(self) -> bool:
        reads = self.reads(self.fork([0.0] * 3), depth=2)
        # Code that never leaves the root has all its samples there, for two levels or three.
        at_the_root = [WIDTH + WIDTH**2, WIDTH + WIDTH**2 + WIDTH**3]
        if not any(below := [reads[s] for s in (1, 2, 3)]):
            return reads[0] in (WIDTH, *at_the_root)
        return reads[0] == WIDTH and all(below)


def calls(search: Searcher) -> Iterator[str]:
    if search.overwrites_its_state():
        return
    depth = WIDTH + 2  # enough even for code that uses up a step with each sample
    reads = search.reads(search.fork([1.0, 2.0, 3.0]), depth)
    below = [reads[s] for s in (1, 2, 3)]
    if reads[0] == 1:
        yield "one-sample-each"
    if reads[0] == 1 or not any(below):
        return
    if reads[0] != WIDTH:
        yield "too-few-samples" if reads[0] < WIDTH else "too-many-samples"
    elif not all(below):
        yield "samples-not-searched"
    elif max(below) != WIDTH:
        yield "narrow-below-the-root" if max(below) < WIDTH else "too-many-samples"
    # The same again, but all three samples lead to state 1.
    shared = world({0: [(1 / WIDTH, 1, r, False) for r in (1.0, 2.0, 3.0)], 1: step(END)})
    if search.reads(shared, depth)[1] < sum(below):
        yield "searches-shared"


PROBES = probes_for(
    "sparse_sampling", SparseSampling, {calls: ("reads", "chance", "repeats")} | EXPERIMENTS
)
