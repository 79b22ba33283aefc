from math import comb, log, sqrt

from ..oracles.keys import Numbers, Say, rounded, setting_for, value_of
from . import questions


@value_of(
    questions.search_values,
    "unweighted-mean",
    "no-discount",
    "past-termination",
    "mean-over-actions",
    "one-step-too-shallow",
)
def test_search_values(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    gamma = 1 if mistake == "no-discount" else n.gamma
    best = {"A": 0.0, "B": 0.0}

    def value(s: str, a: int, depth: int) -> float:
        total, terms = 0.0, []
        for p, s_next, r, terminated in n.model[s][a]:
            ends = depth == 1 or (terminated and mistake != "past-termination")
            future = 0 if ends else best[s_next]
            total += (0.5 if mistake == "unweighted-mean" else p) * (r + gamma * future)
            terms.append(f"{p} * {r}" if ends else f"{p} * ({r} + {gamma} * {future:g})")
        say(f"Depth {depth}: {s}, {['left', 'right'][a]} = {' + '.join(terms)} = {total:g}")
        return total

    for s in "AB":
        row = [value(s, a, 1) for a in (0, 1)]
        best[s] = sum(row) / 2 if mistake == "mean-over-actions" else max(row)
    say(f"So with one step left, A is worth {best['A']:g} and B is worth {best['B']:g}.")
    return [value("A", a, 1 if mistake == "one-step-too-shallow" else 2) for a in (0, 1)]


@value_of(
    questions.first_visits,
    "every-visit",
    "last-visit",
    "divides-by-all-episodes",
    "value-discounted-from-the-start",
)
def test_first_visits(n: Numbers, say: Say, mistake: str = "") -> list[float]:
    samples: dict[str, list[float]] = {"A": [], "B": []}
    for episode, (states, rewards) in enumerate([("ABAB", n.one), ("CBC", n.two)], 1):
        for t, s in enumerate(states):
            counted = states.rindex(s) if mistake == "last-visit" else states.index(s)
            if s in samples and (t == counted or mistake == "every-visit"):
                terms = list(enumerate(rewards[t:]))
                g = sum(n.gamma**k * r for k, r in terms)
                samples[s].append(
                    g * n.gamma ** (t * (mistake == "value-discounted-from-the-start"))
                )
                written = " + ".join(f"{n.gamma**k:g} * {r}" for k, r in terms)
                say(f"Episode {episode}, from the first visit to {s}: {written} = {g:g}")
    by_all = mistake == "divides-by-all-episodes"
    means = [sum(seen) / (2 if by_all else len(seen)) for seen in samples.values()]
    say(f"The means of A's one return and of B's two are {rounded(means)}.")
    return means


def exploration_bounds(n: Numbers) -> str:
    left, right = n.counts
    now, then = (sqrt(log(left + k)) * (k**-0.5 - left**-0.5) for k in (right, right + 1))
    return (
        f"Right's bonus exceeds left's by c * {now:.4f} now, and by c * {then:.4f} next. Left's "
        f"lead in value, {n.values[0] - n.values[1]:g}, must lie between those two."
    )


@setting_for(questions.one_more_try, exploration_bounds)
def test_one_more_try(n: Numbers, say: Say, c: float) -> bool:
    def scores(left: int, right: int) -> tuple[float, float]:
        bonus = c * sqrt(log(left + right))
        return n.values[0] + bonus / sqrt(left), n.values[1] + bonus / sqrt(right)

    now, then = scores(*n.counts), scores(n.counts[0], n.counts[1] + 1)
    say(
        f"With c = {c}, value + c * sqrt(ln(total) / count) is {now[0]:.3f} for left and "
        f"{now[1]:.3f} for right. After one more of right, it is {then[0]:.3f} and {then[1]:.3f}."
    )
    return now[1] > now[0] and then[0] > then[1]


@value_of(questions.optimism)
def test_optimism(n: Numbers, say: Say) -> float:
    wins = range(n.width + 1)
    exactly = [comb(n.width, k) * n.chance**k * (1 - n.chance) ** (n.width - k) for k in wins]
    reached = [1 - sum(exactly[:k]) ** n.actions for k in wins[1:]]
    say(f"Each of the {n.actions} actions is sampled {n.width} times, and the luckiest one counts.")
    say(f"Its chances of winning at least 1, 2, ... times are {rounded(reached)}.")
    mean = float(sum(reached) * n.prize / n.width)
    say(f"The mean estimate is {sum(reached):.4f} wins * {n.prize} / {n.width} = {mean:.4f}.")
    return mean
