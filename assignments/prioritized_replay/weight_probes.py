"""Experiments that name the mistakes in `PrioritizedBuffer.weight`."""

import math
from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do

from ..shared.buffer_probing import GIVEN
from ..shared.observing import near, unless_it_raises
from .cases import NO_FLOOR, filled
from .readings import FLAT, odds, power, probabilities, with_errors


def weights(student: Student, script: list[Call], beta: float) -> list[float]:
    """The weights of the first three slots."""
    asked = [do("weight", slot, beta) for slot in range(3)]
    return [float(weight) for weight in student.script(*script, *asked)[-3:]]


def rising(capacity: int = 3, exponent: float = 1.0) -> list[Call]:
    """Slot 0 keeps its priority of 1, the lowest there has been. The other two get more."""
    script = filled(GIVEN[:3], capacity=capacity, exponent=exponent, floor=NO_FLOOR)
    return [*script, do("set_error", 1, 16.0), do("set_error", 2, 256.0)]


def beta_rises(student: Student) -> bool:
    """Does the same weight keep falling as the buffer is used, while the probabilities stay?"""
    asked = [do("weight", 2, 0.25), do("probabilities")]
    used = [do("sample", student.rng()).times(20), do("weight", 2, 0.25).times(20)]
    answers = unless_it_raises(
        student.script, *with_errors([0.125, 0.25, 0.5]), *asked, *used, *asked
    )
    if not answers:
        return False
    first, before, _, _, last, after = answers[-6:]
    return bool(last < first and np.array_equal(before, after))


@tags("PrioritizedBuffer.weight", "weights")
def weight_formula(student: Student) -> Iterator[str]:
    def slope(exponent: float, beta: float) -> float:
        """The power of the probability to which the weights are proportional."""
        script = rising(exponent=exponent)
        _, low, high = weights(student, script, beta)
        return math.log(high / low) / math.log(odds(student, script, 2, 1))

    if weights(student, rising(), 1.0) and not unless_it_raises(weights, student, rising(), 0.0):
        yield "refuses-zero"
    if beta_rises(student):
        yield "beta-rises"
        return
    whole = slope(1.0, 1.0)
    if abs(whole) < FLAT:
        yield "weights-all-equal"
        return
    if whole > 0:
        yield "weights-upside-down"
    if not (near(slope(1.0, 0.25) / whole, 0.25) and near(abs(whole), 1)):
        yield "wrong-power-of-weights"
    elif near(slope(0.5, 1.0) / whole, 2) and near(power(student, exponent=0.5), 0.5):
        yield "weights-from-priorities"


@tags("PrioritizedBuffer.weight", "weights")
def weight_scale(student: Student) -> Iterator[str]:
    def scaled(script: list[Call]) -> bool:
        found = probabilities(student, script)[:3]
        return all(near(weights(student, script, b)[np.argmin(found)], 1) for b in (1.0, 0.5))

    if not min(probabilities(student, rising())) > 0:
        return
    if not scaled(rising()):
        yield "weights-not-normalised"
    elif not unless_it_raises(scaled, rising(capacity=9)):
        roomy = probabilities(student, rising(capacity=9))
        if len(roomy) == 3 and min(roomy) > 0:
            yield "wrong-lowest"
    elif not scaled([*rising(), do("weight", 0, 1.0), do("set_error", 0, 64.0)]):
        yield "wrong-lowest"


PROBES = [weight_formula, weight_scale]
