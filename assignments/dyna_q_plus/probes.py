"""Experiments that name the mistakes in dyna_q_plus.py."""

from ..shared import counting_probes, probing
from ..shared.counting_probes import unless
from . import bonus_probes, model_probes, planning_probes
from .cases import NO_BONUS

PROBES = [
    *model_probes.PROBES,
    *(
        unless(planning_probes.plans_unknown_states, {"wrong-number-of-updates"}, probe)
        for probe in counting_probes.for_agent(NO_BONUS, "planning")
    ),
    *planning_probes.PROBES,
    *bonus_probes.PROBES,
    # Planning may change every action of a state.
    *probing.for_agent(NO_BONUS, without=["updates-whole-row"]),
]
