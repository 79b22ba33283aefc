"""Experiments that name the mistakes in dyna_q_plus.py."""

from functools import partial

from ..shared import counting_probes, probing
from ..shared.counting import always_plans
from ..shared.counting_probes import Causes, bound, planned_flag, shows, without_symptoms
from ..shared.update_probes import earlier_states, latest_values
from . import bonus_probes, model_probes, planning_probes
from .cases import NO_BONUS

CAUSES: Causes = {
    planning_probes.plans_unknown_states: {"wrong-number-of-updates"},
    planning_probes.misplaces_real_updates: {"wrong-number-of-updates", "tau-off-by-one"},
    planning_probes.leaves_before_learning: {"no-replay-after-last-step"},
    partial(always_plans, agent=NO_BONUS): {
        "bonus-in-choice",
        "bonus-in-real-update",
        "updates-twice",
        "wrong-step-size",
    },
    shows(earlier_states, NO_BONUS): {
        "planning-raises-bonus",
        "planning-update-differs",
        "wrong-number-of-updates",
    },
    shows(latest_values, NO_BONUS): {"planning-update-differs"},
    shows(planned_flag, NO_BONUS): {
        "mixes-in-real-step",
        "planning-update-differs",
        "termination-ignored",
    },
}
PROBES = [
    bound(NO_BONUS, planned_flag, "planning", "endings", "update"),
    *model_probes.PROBES,
    *without_symptoms(CAUSES, counting_probes.for_agent(NO_BONUS, "planning")),
    *without_symptoms(CAUSES, [*planning_probes.PROBES, *bonus_probes.PROBES]),
    # Planning may change every action of a state.
    *without_symptoms(CAUSES, probing.for_agent(NO_BONUS, without=["updates-whole-row"])),
]
