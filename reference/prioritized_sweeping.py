from collections import defaultdict

from numpy.random import Generator

from backups import expected_backup
from dyna_q import LearnedModel
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable


class PairQueue:
    def __init__(self) -> None:
        self.priorities: dict[Pair, float] = {}

    def push(self, pair: Pair, priority: float) -> None:
        self.priorities[pair] = max(priority, self.priorities.get(pair, priority))

    def pop(self) -> Pair:
        pair = max(self.priorities, key=self.priorities.__getitem__)
        del self.priorities[pair]
        return pair

    def __len__(self) -> int:
        return len(self.priorities)


def prioritized_sweeping(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    theta: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    model = LearnedModel()
    queue = PairQueue()
    predecessors: dict[int, set[Pair]] = defaultdict(set)

    def consider(pair: Pair) -> None:
        priority = abs(expected_backup(q, model.outcomes(*pair), gamma) - q[pair])
        if priority > theta:
            queue.push(pair, priority)

    for _ in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            model.update(s, a, s_next, float(r), terminated)
            predecessors[s_next].add((s, a))
            consider((s, a))
            for _ in range(planning_steps):
                if len(queue) == 0:
                    break
                popped = queue.pop()
                q[popped] = expected_backup(q, model.outcomes(*popped), gamma)
                for predecessor in predecessors[popped[0]]:
                    consider(predecessor)
            s = s_next
