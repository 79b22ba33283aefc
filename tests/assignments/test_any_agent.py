"""The shared checks and probes, on agents that hold their values in different ways."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import find, given, settings

from assignments.oracles import rules
from assignments.shared import agents, convergence, layouts, probing, runs
from assignments.shared.arena import Agent
from assignments.shared.compare import expect_arrays
from assignments.shared.worlds import finish, scripted
from bellmark.catalogue import entries
from bellmark.kit.checking.failure import Failure
from tests.assignments.sample_agents import FORMS, Q_LEARNING, TABLE

SLIPS = {
    "termination-ignored": ("0 if terminated else ", ""),
    "no-discount": ("gamma * future", "future"),
    "first-of-ties": ("rng.choice(np.flatnonzero(row == row.max()))", "row.argmax()"),
    "global-random": ("rng.random()", "np.random.rand()"),
    "decays-epsilon": ("done = False", "done = False; epsilon *= 0.99 ** (episode % 50 == 49)"),
    "caps-the-episode": ("while not done:", "for _ in (t for t in range(100) if not done):"),
    "max-starts-at-zero": ("np.max(", "(lambda row: max(0, *row))("),
}


def edited(source, *edits):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


def hints(student, agent, **options):
    found = set()
    for probe in probing.for_agent(agent, **options):
        with suppress(Failure):  # as in grading, that ends the probe and keeps its hints
            found.update(probe(student))
    return found


@pytest.mark.parametrize("form", FORMS)
def test_a_correct_agent_passes_the_shared_checks_and_gets_no_hint(student_of, form):
    agent, source = FORMS[form]
    for check in agents.rule_checks(agent, points=1):
        check(student_of(source, recording=True))
    assert hints(student_of(source, probing=True), agent) == set()


@pytest.mark.parametrize("form", FORMS)
def test_seven_mistakes_at_once_are_each_named(student_of, form):
    agent, source = FORMS[form]
    assert hints(student_of(edited(source, *SLIPS.values()), probing=True), agent) == set(SLIPS)


MISLEADING = {
    "steps-twice": [("s, r, terminated,", "env.step(a); s, r, terminated,")],
    "sums-the-rewards": [
        ("done = False", "done, total = False, 0"),
        ("future = 0", "total += r; r = total; future = 0"),
    ],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mistake", MISLEADING)
def test_a_mistake_that_misleads_other_probes_is_named_among_others(student_of, form, mistake):
    agent, source = FORMS[form]
    others = SLIPS["no-discount"], SLIPS["first-of-ties"]
    student = student_of(edited(source, *others, *MISLEADING[mistake]), probing=True)
    alone = [probe for probe in probing.for_agent(agent) if "alone" in probe.__tags__]
    assert [id for probe in alone for id in probe(student)] == [mistake]


EXPLORE = "a = rng.integers(env.action_space.n)"
ONE_HINT_EACH = {
    "update-outside-the-loop": [
        ("            q[before, a] += step\n", ""),
        ("or truncated\n", "or truncated\n        q[before, a] += step\n"),
    ],
    "first-episode-only": [
        ("        done = False\n", ""),
        ("    for episode", "    done = False\n    for episode"),
    ],
    "explores-by-noise": [
        ("rng.random() < epsilon", "True"),
        (EXPLORE, "a = np.argmax(row + rng.normal(size=len(row)) / (episode + 1))"),
    ],
    "fixed-action-count": [(EXPLORE, "a = rng.integers(4)")],
    "wrong-step-size": [("step = alpha", "step = alpha / (1 - epsilon + epsilon / len(row))")],
    "drops-the-fraction": [("q[before, a] += step", "q[before, a] = (value + step) // 1")],
    "decays-alpha": [("done = False", "done = False; alpha *= 0.99")],
    "decays-epsilon": [("done = False", "done = False; epsilon = 0.999**episode")],
    "missing-episode": [("range(episodes)", "range(episodes // 10 * 10)")],
    "zeroes-terminal-row": [("or truncated\n", "or truncated\n            if done: q[s] = -1\n")],
    "frozen-target": [
        ("done = False", "done = False; frozen = q.copy()"),
        ("np.max(q[s].copy())", "np.max(frozen[s])"),
    ],
}


@pytest.mark.parametrize("mistake", ONE_HINT_EACH)
def test_a_mistake_gets_its_own_hint_and_none_for_what_follows(student_of, mistake):
    source = edited(Q_LEARNING, *ONE_HINT_EACH[mistake])
    assert hints(student_of(source, probing=True), TABLE) == {mistake}


def test_code_that_plays_too_few_episodes_still_shows_its_other_mistakes(student_of):
    source = edited(Q_LEARNING, *ONE_HINT_EACH["missing-episode"], SLIPS["first-of-ties"])
    assert hints(student_of(source, probing=True), TABLE) == {"missing-episode", "first-of-ties"}


def test_code_that_crashes_when_it_explores_still_shows_its_other_mistakes(student_of):
    others = (EXPLORE, "a = rng.choice(np.delete(range(len(row)), row.argmax()))")
    source = edited(Q_LEARNING, others, SLIPS["termination-ignored"])
    found = hints(student_of(source, probing=True), TABLE)
    assert found == {"explores-only-worse", "termination-ignored"}


def test_updating_both_tables_is_not_called_a_wrong_step_size(student_of):
    agent, source = FORMS["two tables"]
    both = edited(
        source,
        ("(q1, q2)[rng.integers(2)][before, a] += step", "for q in q1, q2: q[before, a] += step"),
    )
    assert hints(student_of(both, probing=True), agent) == set()


def test_a_hint_can_be_left_out(student_of):
    source = edited(Q_LEARNING, SLIPS["no-discount"], SLIPS["first-of-ties"])
    found = hints(student_of(source, probing=True), TABLE, without=["no-discount"])
    assert found == {"first-of-ties"}


def test_a_whole_probe_can_be_left_out():
    names = {probe.__name__ for probe in probing.for_agent(TABLE)}
    fewer = {probe.__name__ for probe in probing.for_agent(TABLE, without=["first_update"])}
    assert names - fewer == {"first_update"}


@pytest.mark.parametrize(("name", "value"), [("epsilon", "0.3"), ("gamma", "1")])
def test_an_agent_may_lack_a_setting(student_of, name, value):
    agent = Agent("agent", {key: x for key, x in TABLE.settings.items() if key != name})
    source = edited(Q_LEARNING, (f" {name},", ""), (f" {name}", f" {value}"))
    checks = agents.rule_checks(agent, points=1)
    assert [check.__name__ for check in checks] == [
        "test_episodes",
        "test_endings",
        "test_same_seed",
    ]
    for check in checks:
        check(student_of(source, recording=True))
    agents.check_learns(student_of(source), agent)
    wrong = edited(source, SLIPS["termination-ignored"])
    assert hints(student_of(wrong, probing=True), agent) == {"termination-ignored"}
    with pytest.raises(ValueError, match=f"needs {name}"):
        agents.check_exploration(student_of(source), agent)


@pytest.mark.parametrize("form", FORMS)
def test_an_agent_with_seven_mistakes_still_learns(student_of, form):
    agent, source = FORMS[form]
    agents.check_learns(student_of(source), agent)
    agents.check_learns(student_of(edited(source, *SLIPS.values())), agent)


@pytest.mark.parametrize(
    "update",
    ["pass", "q[before, a] = 1", "q[before, a] = r", "q += r", "q[before, a] = rng.random()"],
)
def test_an_agent_that_only_pretends_does_not_learn(student_of, update):
    with pytest.raises(Failure, match="A reward should change"):
        agents.check_learns(student_of(edited(Q_LEARNING, ("q[before, a] += step", update))), TABLE)


def test_an_agent_with_weights_is_told_of_weights(student_of):
    agent, source = FORMS["features of states"]
    wrong = edited(source, *SLIPS.values())
    for check in agents.rule_checks(agent, points=1)[1:]:
        check(reference := student_of(source, recording=True))
        with pytest.raises(Failure) as caught:
            check(student_of(wrong, answers=reference.answers))
        assert not re.search(r"\bq\b|table", f"{caught.value.headline} {caught.value.details}")


def test_mistakes_are_named_in_code_that_learns_in_its_own_table_of_zeros(student_of):
    source = edited(
        Q_LEARNING,
        ("    for episode", "    given, q = q, np.zeros(q.shape)\n    for episode"),
        ("q[before, a] += step", "q[before, a] += step; given[before, a] = q[before, a]"),
        SLIPS["termination-ignored"],
    )
    found = hints(student_of(source, probing=True), TABLE)
    assert found == {"clears-the-table", "termination-ignored"}


@pytest.mark.parametrize(
    ("slip", "check", "told"),
    [
        ("caps-the-episode", agents.check_episodes, "before the episode had ended"),
        ("decays-epsilon", agents.check_exploration, "epsilon has changed"),
        ("first-of-ties", agents.check_exploration, "break ties"),
        ("global-random", agents.check_same_seed, "does not come from rng"),
        ("max-starts-at-zero", agents.check_negative_values, "q is wrong"),
    ],
)
def test_the_commonest_mistakes_fail_a_public_check_whatever_the_seed(
    student_of, slip, check, told
):
    for seed in "abc":
        reference = replace(student_of(Q_LEARNING, recording=True), seed=seed)
        if check is agents.check_negative_values:
            check(reference, TABLE)
        wrong = student_of(edited(Q_LEARNING, SLIPS[slip]), answers=reference.answers)
        with pytest.raises(Failure, match=told):
            check(replace(wrong, seed=seed), TABLE)


def test_the_hidden_check_of_choices_says_that_epsilon_changed(student_of):
    source = edited(Q_LEARNING, ("done = False", "done = False; epsilon *= 0.99"))
    with pytest.raises(Failure, match="epsilon has changed"):
        rules.check_action_rules(student_of(source), TABLE)


def test_features_may_overlap(student_of):
    agent, source = FORMS["features of states"]
    vectors = np.array([[1.0, 0.5, 0.0], [0.0, 2.0, -1.0]])
    start = {"features": layouts.features(vectors), "weights": np.array([[1.0, 2.0, 1.0]])}
    # The value is 2 and the next is 3, so the step is 0.5 * (4.5 + 0.5 * 3 - 2) = 2.
    [change] = runs.first_changes(student_of(source), agent, start, r=4.5, times=1, gamma=0.5)
    assert change == {"weights[0, 0]": 3.0, "weights[0, 1]": 3.0}

    run = agent.play(student_of(source), scripted((2, 1), [(0, [finish(1, 6.0)])]), start)
    assert run.q.tolist() == [[4.5], [5.0]]
    expect_arrays(run, 0, {"weights": [[0, 0, 0]]}, {"weights": [[3, 3, 1]]})
    with pytest.raises(Failure, match="your values are wrong"):
        expect_arrays(run, 0, {"weights": [[1, 2, 1]]})


@settings(max_examples=30, derandomize=True, database=None, deadline=None)
@given(convergence.solved_mdps(stochastic=True))
def test_the_chosen_q_star_solves_a_generated_mdp(mdp):
    for s, a in np.ndindex(mdp.q_star.shape):
        outcomes = mdp.model[s][a]
        futures = [0 if end else mdp.gamma * mdp.q_star[to].max() for _, to, _, end in outcomes]
        backup = sum(p * (r + ahead) for (p, _, r, _), ahead in zip(outcomes, futures, strict=True))
        assert backup == pytest.approx(mdp.q_star[s, a])


def test_convergence_fails_on_a_small_mdp_and_only_for_a_wrong_agent(student_of):
    def fails(source, mdp):
        try:
            convergence.check_convergence(student_of(source), TABLE, mdp)
        except Failure:
            return True
        return False

    wrong = edited(Q_LEARNING, SLIPS["no-discount"])
    quickly = settings(max_examples=20, derandomize=True, database=None, deadline=None)
    smallest = find(convergence.solved_mdps(), lambda mdp: fails(wrong, mdp), settings=quickly)
    assert smallest.q_star.shape == (1, 1)
    assert not fails(Q_LEARNING, smallest)


def test_the_manuals_examples_pass_correct_agents(student_of, course):
    page, names = course.text("docs/shared-helpers.md"), {"__package__": "assignments.my_part"}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    source = Q_LEARNING.replace("def agent", "def my_agent")
    source += FORMS["features of states"][1].replace("def agent", "def my_linear_agent")
    checks = [check for name, check in names.items() if name.startswith("test_")]
    assert len(checks) == 6
    for check in checks:
        student = student_of(source, recording=True)
        student.modules = dict.fromkeys(["my_agent", "my_linear_agent"], "written")
        check(student)
    assert all(f"`{probe.__name__}`" in page for probe in names["PROBES"])


def test_hw4s_hints_speak_of_its_own_handout_and_never_of_a_table(course):
    modules = "episode_probes update_probes action_probes update_hints target_hints choice_hints"
    source = "".join(course.text(f"assignments/shared/{name}.py") for name in modules.split())
    source += course.text("assignments/shared/feature_hints.py")
    source += course.text("assignments/approximate_q/probes.py")
    never_named = {"updates-whole-row", "updates-wrong-row", "uses-a-step-size"}
    known = entries(course, "approximate_q")
    ids = set(re.findall(r'"([a-z0-9-]+)"', source)) & known.keys() - never_named
    handout = course.text("assignments/approximate_q/handout.md")
    assert "termination-ignored" in ids
    assert [id for id in ids if f"## {known[id].see}\n" not in handout] == []
    assert [id for id in ids if re.search(r"\b(q|table|entry)\b", known[id].says)] == []
