"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bellmark.kit.student import Hosted, Student
from bellmark.kit.values import as_index, same, show
from rl_lab import Model, Outcome, Pair
from rl_lab.remote import remote_model

from ..shared.answers import listed
from ..shared.lookahead import nodes

LOOK_UPS_PER_NODE = 20  # for each action


@dataclass(repr=False, eq=False)
class HostedModel(Hosted):
    """Model access that counts the look-ups of each pair."""

    model: Model
    look_ups: Counter[Pair] = field(default_factory=Counter)

    def __repr__(self) -> str:
        return "model"

    def stand_in(self) -> Callable[..., Any]:
        return partial(remote_model, (len(self.model), len(self.model[0])))

    def on_outcomes(self, state: Any, action: Any) -> list[Outcome]:
        s = as_index(state, len(self.model), "A state of the model")
        a = as_index(action, len(self.model[s]), "An action of the model")
        self.look_ups[s, a] += 1
        return list(self.model[s][a])


def search(
    student: Student, model: Model, s: int, depth: int, gamma: float
) -> tuple[Any, Counter[Pair]]:
    """The student's result, and their look-ups."""
    hosted = HostedModel(model)
    got = student.call("expectimax", hosted, s, depth=depth, gamma=gamma)
    return listed(got), hosted.look_ups


def expect_values(student: Student, got: Any, want: Any, model: Model | str) -> None:
    if not same(got, want):
        raise student.failure(
            "expectimax returns the wrong action values.",
            Model=model if isinstance(model, str) else show(model),
            Expected=show(want),
            Yours=show(got),
        )


def check_look_ups(student: Student, model: Model, s: int, depth: int, gamma: float) -> None:
    _, look_ups = search(student, model, s, depth, gamma)
    tree, n_actions = nodes(model, s, depth), len(model[s])
    seen = sorted({x for x, _ in look_ups})
    if not set(seen) <= set(tree):
        headline = "You looked up a state that cannot be reached with a step left."
        expected, yours = f"only states {show(sorted(tree))}", f"states {show(seen)}"
    elif look_ups.total() > (most := LOOK_UPS_PER_NODE * n_actions * tree.total()):
        headline = "You looked the model up too often. Is each node searched only once?"
        expected, yours = f"at most {most} look-ups", f"{look_ups.total()} look-ups"
    elif depth and not look_ups:
        headline = "You did not look anything up in the model."
        expected, yours = f"model[{s}][a] for each action, at least", "no look-up"
    else:
        return
    raise student.failure(headline, Model=show(model), Expected=expected, Yours=yours)
