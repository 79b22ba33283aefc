"""Decorators for checks, besides those of gradescope-utils."""

from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])


def seconds(limit: float) -> Callable[[F], F]:
    """Give a check its own limit of CPU time, in place of the assignment's `check_seconds`."""

    def mark(check: F) -> F:
        check.__seconds__ = limit  # type: ignore[attr-defined]
        return check

    return mark
