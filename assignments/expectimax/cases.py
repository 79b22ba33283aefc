"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bellmark.checks import Hosted, Student, as_index, same, show
from rl_lab import Model, Outcome, Pair
from rl_lab.remote import remote_model
from rl_lab.remote_samples import plain_model

from ..shared.answers import listed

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

    def on_text(self, state: Any) -> str:
        """For `print` and debuggers. It is not a look-up."""
        if state is None:
            return show(self.model)
        return show(self.model[as_index(state, len(self.model), "A state of the model")])


class UncountedModel(HostedModel):
    """The student's code gets a plain copy, which is quicker to read."""

    def stand_in(self) -> Callable[..., Any]:
        return partial(plain_model, self.model)


def search(student: Student, model: Model, s: int, depth: int, gamma: float) -> Any:
    return listed(student.call("expectimax", UncountedModel(model), s, depth=depth, gamma=gamma))


def expect_values(student: Student, got: Any, want: Any, model: Model | str) -> None:
    if not same(got, want):
        raise student.failure(
            "expectimax returns the wrong action values.",
            Model=model if isinstance(model, str) else show(model),
            Expected=show(want),
            Yours=show(got),
        )
