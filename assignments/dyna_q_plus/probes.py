"""Experiments that name the mistakes in dyna_q_plus.py."""

from ..shared import counting_probes, probing
from ..shared.counting_probes import unless
from ..shared.probing import Probe
from . import bonus_probes, model_probes, planning_probes
from .cases import NO_BONUS

# Mistakes that other probes name, each with the hints that would only follow from it.
CAUSES = {
    planning_probes.plans_unknown_states: {"wrong-number-of-updates"},
    planning_probes.misplaces_real_updates: {"wrong-number-of-updates", "tau-off-by-one"},
    planning_probes.leaves_before_learning: {"no-replay-after-last-step"},
}


def without_symptoms(probe: Probe) -> Probe:
    for cause, symptoms in CAUSES.items():
        probe = unless(cause, symptoms, probe)
    return probe


PROBES = [
    *model_probes.PROBES,
    *map(without_symptoms, counting_probes.for_agent(NO_BONUS, "planning")),
    *planning_probes.PROBES,
    *map(without_symptoms, bonus_probes.PROBES),
    # Planning may change every action of a state.
    *probing.for_agent(NO_BONUS, without=["updates-whole-row"]),
]
