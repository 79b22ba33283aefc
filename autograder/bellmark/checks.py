"""All that a check or a probe imports from Bellmark. docs/check-reference.md describes it."""

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.hosting import Enough, Hosted
from bellmark.kit.checking.marks import seconds
from bellmark.kit.checking.stats import expect_frequencies, plausible
from bellmark.kit.checking.student import Student, describe, do, new
from bellmark.kit.checking.values import (
    TOLERANCE,
    as_index,
    as_number,
    same,
    shaped_like,
    show,
    show_named,
)
from bellmark.kit.worker.execute import Call

__all__ = [
    "TOLERANCE",
    "Call",
    "Enough",
    "Failure",
    "Hosted",
    "Student",
    "as_index",
    "as_number",
    "describe",
    "do",
    "expect_frequencies",
    "new",
    "plausible",
    "same",
    "seconds",
    "shaped_like",
    "show",
    "show_named",
]
