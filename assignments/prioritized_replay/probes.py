"""Experiments that name the mistakes in prioritized_replay.py."""

from ..shared import replay_probing
from ..shared.counting_probes import without_symptoms
from . import agent_probes, draw_probes, error_probes, priority_probes, slot_probes, weight_probes
from .cases import PRIORITIZED

FROM_SMALL_REWARDS = {"new-priority-from-error", "priority-not-from-error", "draws-a-batch"}
PROBES = [
    *error_probes.PROBES,
    *priority_probes.PROBES,
    *slot_probes.PROBES,
    *draw_probes.PROBES,
    *weight_probes.PROBES,
    *without_symptoms(
        {agent_probes.draws_a_batch: {"stale-table"}}, replay_probing.for_agent(PRIORITIZED)
    ),
    *without_symptoms({agent_probes.rounds_rewards: FROM_SMALL_REWARDS}, agent_probes.PROBES),
]
