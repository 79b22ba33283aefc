"""The words for those findings of lookahead_probes.py that read the same for every search."""

from bellmark.checks import Hint

SEARCH_HINTS = [
    Hint(
        "not-action-values",
        "You do not return one value for each action. Return all of them, not the best value or "
        "the best action.",
        "Searching the tree",
    ),
    Hint(
        "not-from-zero",
        "Your values are not 0 even when every reward is. Sums start at 0, and with no step left "
        "a state is worth 0.",
        "Searching the tree",
    ),
    Hint(
        "actions-mixed",
        "One action's reward shows in another action's value. Each action has a sum of its own, "
        "which starts at 0.",
        "Searching the tree",
    ),
    Hint(
        "depth-ignored",
        "Rewards far beyond the depth still count. Each level of the search has one step fewer "
        "left.",
        "Searching the tree",
    ),
    Hint(
        "one-step-too-deep",
        "You search one step too many. With no step left, every action is worth 0.",
        "Searching the tree",
    ),
    Hint(
        "one-step-too-shallow",
        "You search too few steps: the reward of the last one does not count. Only with no step "
        "left is an action worth 0.",
        "Searching the tree",
    ),
    Hint(
        "reads-past-the-depth",
        "You ask about a state that is reached with no step left. Its value is 0, whatever its "
        "rewards are.",
        "The cost of a search",
    ),
    Hint("depth-zero", "At depth 0 you do not return a 0 for each action.", "Searching the tree"),
    Hint(
        "searches-the-same-state",
        "You search again from the state you were in, not from the outcome's next state.",
        "Searching the tree",
    ),
    Hint(
        "flag-reversed",
        "You add a future only after an outcome that terminated. It should be the other way round.",
        "Searching the tree",
    ),
    Hint(
        "best-action-not-value",
        "Your future is the number of the best next action. It should be that action's value.",
        "Searching the tree",
    ),
    Hint(
        "no-future",
        "Only the first step's reward counts. An outcome that does not terminate has a future too.",
        "Searching the tree",
    ),
    Hint(
        "rewards-ignored",
        "Your result is 0 when only the first step pays. Add each reward to its future, and store "
        "the sum in the array that you return.",
        "Searching the tree",
    ),
    Hint(
        "reward-left-out",
        "Along a single path, the reward of one of the first three steps does not count at all.",
        "Searching the tree",
    ),
    Hint(
        "wrong-sign",
        "A higher reward at some step lowers your value. The reward and the future are both added.",
        "Searching the tree",
    ),
    Hint(
        "no-discount",
        "You do not discount the future by the gamma that you were given.",
        "Searching the tree",
    ),
    Hint(
        "first-reward-discounted",
        "You discount the step's own reward. Only the future is discounted.",
        "Searching the tree",
    ),
    Hint(
        "discounted-backwards",
        "You discount the early rewards most. It is the later ones that count less.",
        "Searching the tree",
    ),
    Hint(
        "wrong-discount",
        "A reward k steps ahead does not count gamma to the power k. Use gamma once at each "
        "level, and pass it down unchanged.",
        "Searching the tree",
    ),
    Hint(
        "best-starts-at-zero",
        "Your best next value has a floor, such as 0. When every action costs, the best is "
        "negative, however large the cost.",
        "Searching the tree",
    ),
    Hint(
        "same-next-action",
        "Your future repeats the action just taken. It should be the next state's best action.",
        "Searching the tree",
    ),
    Hint(
        "mean-over-actions",
        "You average over the next state's actions. The agent chooses there, so take the best.",
        "Searching the tree",
    ),
    Hint(
        "sum-over-actions",
        "You add up the values of the next state's actions. The agent chooses one, so take the "
        "best.",
        "Searching the tree",
    ),
    Hint(
        "worst-next-action",
        "You take the next state's worst action, as if an opponent chose it.",
        "Searching the tree",
    ),
    Hint(
        "not-the-best-action",
        "Your future is not the value of the next state's best action, when that is neither the "
        "first nor the last.",
        "Searching the tree",
    ),
    Hint(
        "past-termination",
        "You add a future after an outcome that terminated.",
        "Searching the tree",
    ),
    Hint(
        "searches-after-termination",
        "You search on after an outcome that terminated, and then discard the result.",
        "The cost of a search",
    ),
    Hint(
        "terminal-reward-dropped",
        "You skip outcomes that terminate. Their reward still counts.",
        "Searching the tree",
    ),
    Hint(
        "stops-at-termination",
        "Once one outcome terminates, you leave out the action's later outcomes. They still count.",
        "Searching the tree",
    ),
    Hint(
        "remembers-by-state",
        "A state is valued differently if you have met it before. Its value depends on the steps "
        "left, so do not remember it by state alone.",
        "The cost of a search",
    ),
    Hint(
        "remembers-between-calls",
        "You keep something from one call to the next, when the world or gamma may differ. Look "
        "for a global or a default argument.",
        "The cost of a search",
    ),
    Hint(
        "integer-values",
        "Your values are cut to whole numbers. An array made from integers, such as integer "
        "rewards, cannot hold fractions.",
        "Searching the tree",
    ),
    Hint(
        "rounded",
        "Your values are right to only a few digits. Do not round them, or keep them as float32.",
        "Searching the tree",
    ),
]
