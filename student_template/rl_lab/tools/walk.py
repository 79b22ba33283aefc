"""Step through the lecture's Marshmallows example with your td_update."""

from argparse import ArgumentParser, Namespace

import numpy as np

from bellmark.kit.worker.watchdog import time_limit
from rl_lab.marshmallows import ACTION_NAMES, HORIZON, STATE_NAMES, marshmallows
from rl_lab.mdp import QTable
from rl_lab.tools import options, student

ALPHA, GAMMA = 0.1, 0.9
# State, action, next state, reward, and the value that the pair should then have.
STEPS = [
    ("0T", "wait", "0T", 0, 0.0),
    ("0T", "eat", "0F", 0, 0.0),
    ("0F", "wait", "0F", 0, 0.0),
    ("0F", "eat", "1F", -1, -0.1),
    ("0T", "eat", "0F", 0, 0.0),
    ("0F", "wait", "0F", 0, 0.0),
    ("0F", "wait", "0F", 0, 0.0),
    ("0F", "wait", "1F", -1, -0.1),
    ("0T", "eat", "0F", 0, -0.009),
]


def example() -> str | None:
    return "walk" if "backups" in student.own_parts() else None


def add_arguments(parser: ArgumentParser) -> None:
    options.add_no_pause(parser)


def show(q: QTable, before: QTable, expected: QTable, pair: tuple[int, int]) -> None:
    print(f"\n{'':6}" + "".join(f"{name:>11} " for name in ACTION_NAMES).rstrip())
    for s, state in enumerate(STATE_NAMES):
        cells, remarks = "", []
        for a, action in enumerate(ACTION_NAMES):
            value = f"{q[s, a] + 0.0:.6g}"  # adding 0.0 turns -0 into 0
            changed = q[s, a] != before[s, a]
            cells += f"{f'[{value}]':>12}" if changed or (s, a) == pair else f"{value:>11} "
            if not np.isclose(q[s, a], expected[s, a]):
                remarks.append(f"WRONG: {action} should be {expected[s, a]:g}, not {value}")
            elif (s, a) == pair:
                remarks.append(f"changed from {before[s, a]:g}" if changed else "stays the same")
        print(f"  {state:<4}{cells}   {'<- ' * bool(remarks)}{'; '.join(remarks)}".rstrip())


def main(args: Namespace) -> int:
    with time_limit(10):
        td_update = student.load("backups", "td_update")
    print(f"Marshmallows, with alpha = {ALPHA} and gamma = {GAMMA}. Q starts at 0.")
    print("1T means hunger 1 with the marshmallow still there. [ ] marks the entry updated.")
    expected = np.zeros(marshmallows().shape)
    wrong = []
    for index, (state, action, next_state, r, value) in enumerate(STEPS):
        options.pause(args, "step")
        episode, step = divmod(index, HORIZON)
        place = f"episode {episode + 1}, step {step + 1}"
        ending = ", truncated" * (step + 1 == HORIZON)
        print(f"\n{place.capitalize()}: {state}, {action} -> {next_state}, reward {r}{ending}")
        pair = STATE_NAMES.index(state), ACTION_NAMES.index(action)
        before, q = expected.copy(), expected.copy()
        with time_limit(5):
            sample = STATE_NAMES.index(next_state), float(r), False
            td_update(q, *pair, *sample, alpha=ALPHA, gamma=GAMMA)
        expected[pair] = value
        show(q, before, expected, pair)
        if not np.allclose(q, expected):
            wrong.append(place)
            print("\n  The walk goes on from the right table.")
    print("\nThe slide ends with -0.09, a misprint: 0.1 * 0.9 * -0.1 is -0.009.")
    if wrong:
        print(f"{len(wrong)} of {len(STEPS)} updates are wrong, the first at {wrong[0]}.")
        print("For more help, run: pytest checks/backups")
    else:
        print(f"All {len(STEPS)} updates are right.")
    return int(bool(wrong))
