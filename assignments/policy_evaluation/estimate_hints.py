"""The words for what the probes find in evaluate_policy ("score") and first_visit_values."""

from bellmark.checks import Hint

HINTS = [
    Hint(
        "score-all-returns-added",
        "You add up the returns of all of an episode's steps, so later rewards count several "
        "times. Its score is the return of the first step.",
        "Scoring a policy",
    ),
    Hint(
        "value-all-returns-added",
        "A state's sample adds up the returns of all the later steps, so later rewards count "
        "several times. It is the return of one step.",
        "The value of every state",
    ),
    Hint(
        "score-one-episode",
        "You play one episode, however many are asked for. In a random world they differ.",
        "Scoring a policy",
    ),
    Hint(
        "score-episode-count",
        "evaluate_policy plays more or fewer episodes than were asked for.",
        "Scoring a policy",
    ),
    Hint(
        "score-stops-when-alike",
        "You stop early when the episodes agree. Play every one, since the next may differ.",
        "Scoring a policy",
    ),
    Hint(
        "score-sum",
        "You add up the episodes' returns, and do not divide by their number.",
        "Scoring a policy",
    ),
    Hint(
        "score-last",
        "Only the last episode counts in your score. It is the mean of all their returns.",
        "Scoring a policy",
    ),
    Hint(
        "score-first",
        "Only the first episode counts in your score. It is the mean of all their returns.",
        "Scoring a policy",
    ),
    Hint(
        "score-best",
        "Your score is the best episode's return. It is the mean of all of them.",
        "Scoring a policy",
    ),
    Hint(
        "score-not-the-mean",
        "Your score is not the plain mean of the episodes' returns. Start each return from "
        "nothing, and divide their sum once.",
        "Scoring a policy",
    ),
    Hint(
        "score-skips-zeros",
        "You leave episodes with a return of 0 out of the mean. They count like any other.",
        "Scoring a policy",
    ),
    Hint(
        "score-discount-runs-on",
        "Later episodes are discounted more than the first. The discount starts again in each.",
        "Scoring a policy",
    ),
    Hint(
        "score-no-discount",
        "Your score adds up each episode's rewards without discounting them by the gamma that you "
        "were given.",
        "Scoring a policy",
    ),
    Hint(
        "score-first-reward-discounted",
        "Your score discounts an episode's first reward. Only the later ones are discounted.",
        "Scoring a policy",
    ),
    Hint(
        "score-discounted-backwards",
        "Your score discounts the early rewards most. It is the later ones that count less.",
        "Scoring a policy",
    ),
    Hint(
        "score-reward-left-out",
        "Some of an episode's rewards do not count in your score. It takes the return from the "
        "first step, which has them all.",
        "Scoring a policy",
    ),
    Hint(
        "score-wrong-discount",
        "In your score, the reward of step k does not count gamma to the power k. Take each "
        "episode's return from its first step alone.",
        "Scoring a policy",
    ),
    Hint(
        "score-integer-values",
        "Your score, or a return in it, is cut to a whole number. An array made from integer "
        "rewards cannot hold fractions.",
        "Scoring a policy",
    ),
    Hint(
        "score-rounded",
        "Your score is right to only a few digits. Do not round it, or keep returns as float32.",
        "Scoring a policy",
    ),
    Hint(
        "value-one-episode",
        "first_visit_values plays one episode, however many are asked for.",
        "The value of every state",
    ),
    Hint(
        "value-episode-count",
        "first_visit_values plays more or fewer episodes than were asked for.",
        "The value of every state",
    ),
    Hint(
        "value-sum",
        "You add up a state's samples, and do not divide by their number.",
        "The value of every state",
    ),
    Hint(
        "value-last",
        "Each episode's sample overwrites the one before. A state's value is the mean of all of "
        "them.",
        "The value of every state",
    ),
    Hint(
        "value-first",
        "You keep only a state's first visit of all. Each episode has a first visit of its own.",
        "The value of every state",
    ),
    Hint(
        "value-best",
        "You keep a state's best sample. Its value is the mean of all of them.",
        "The value of every state",
    ),
    Hint(
        "value-not-the-mean",
        "A state's value is not the plain mean of its samples. Start each episode's return from "
        "nothing, and divide by the number of samples.",
        "The value of every state",
    ),
    Hint(
        "value-skips-zeros",
        "You leave returns of 0 out of a state's mean. They are samples like any other.",
        "The value of every state",
    ),
    Hint(
        "value-discount-runs-on",
        "Samples from later episodes are discounted more than the first. The discount starts "
        "again in each.",
        "The value of every state",
    ),
    Hint(
        "value-no-discount",
        "Your samples add up the rewards without discounting them by the gamma that you were "
        "given.",
        "The value of every state",
    ),
    Hint(
        "value-first-reward-discounted",
        "A state's sample discounts the reward of its own step. Only the later ones are "
        "discounted.",
        "The value of every state",
    ),
    Hint(
        "value-discounted-backwards",
        "Your samples discount the early rewards most. It is the later ones that count less.",
        "The value of every state",
    ),
    Hint(
        "value-reward-left-out",
        "Some rewards do not count in the value of an episode's first state. Its sample is the "
        "return from that step, which has them all.",
        "The value of every state",
    ),
    Hint(
        "value-wrong-discount",
        "In a state's sample, a reward k steps later does not count gamma to the power k.",
        "The value of every state",
    ),
    Hint(
        "value-integer-values",
        "Your values, or the returns in them, are cut to whole numbers. An array made from "
        "integers cannot hold fractions.",
        "The value of every state",
    ),
    Hint(
        "value-rounded",
        "Your values are right to only a few digits. Do not round them, or keep them as float32.",
        "The value of every state",
    ),
]
