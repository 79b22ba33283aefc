"""The probes that suit every agent."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student

from . import action_probes, episode_probes, update_probes
from .arena import Agent
from .attempts import attempt as attempt
from .attempts import until_a_rule_is_broken as until_a_rule_is_broken

Probe = Callable[[Student], Iterator[str]]
AgentProbe = Callable[[Student, Agent], Iterator[str]]

# Each with the rules that it is about, and the settings that it needs. Mistakes that disturb
# everything else come first, and the long runs last, since slow code may run out of time in them.
AGENT_PROBES: list[tuple[AgentProbe, str, list[str]]] = [
    (episode_probes.steps_for_each_action, "alone", []),
    (update_probes.earlier_rewards, "alone", []),
    (episode_probes.resets, "episodes", []),
    (update_probes.rows_that_learn, "update", []),
    (update_probes.earlier_states, "update", []),
    (update_probes.first_update, "update", ["gamma"]),
    (update_probes.self_loop, "update", ["gamma"]),
    (update_probes.latest_values, "update", []),
    (update_probes.steady_alpha, "update", ["alpha"]),
    (episode_probes.endings, "endings", []),
    (action_probes.greedy_choices, "greedy", ["epsilon", "gamma"]),
    (action_probes.fresh_choices, "greedy", ["epsilon", "gamma"]),
    (action_probes.one_choice_an_episode, "greedy exploration", ["epsilon"]),
    (action_probes.randomness, "randomness", []),
    (episode_probes.long_episode, "episodes", []),
    (action_probes.exploration, "exploration greedy", ["epsilon", "gamma"]),
]


def despite_a_crash(experiment: AgentProbe, student: Student, agent: Agent) -> Iterator[str]:
    """Code that crashes when it plans or explores may still show its other mistakes without."""
    try:
        yield from experiment(student, agent)
    except Failure as failure:
        if failure.kind != "raised":
            raise
        plain = agent.settings | agent.one_update | agent.those_it_takes(epsilon=0.0)
        yield from experiment(student, replace(agent, settings=plain))


def for_agent(agent: Agent, without: Collection[str] = ()) -> list[Probe]:
    """The shared probes that suit the agent. `without` names probes, or mistakes, to leave out."""

    def bound(experiment: AgentProbe, rules: str) -> Probe:
        def probe(student: Student) -> Iterator[str]:
            hints = despite_a_crash(experiment, student, agent)
            yield from (hint for hint in hints if hint not in without)

        probe.__name__ = experiment.__name__
        tags(agent.name, *rules.split())(probe)
        return probe

    return [
        bound(experiment, rules)
        for experiment, rules, needs in AGENT_PROBES
        if agent.takes(*needs) and experiment.__name__ not in without
    ]
