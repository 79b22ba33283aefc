"""Arguments that stay with the check, and answering the messages that their stand-ins send."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from bellmark.kit.checking.failure import Failure
from bellmark.kit.worker.errors import garbled

RESHAPED = "Your code changed the shape or the type of an array argument."


class Hosted:
    """An argument, such as an environment, that stays with the check while student code uses it.

    The student's code gets `stand_in()(ask)`. Its `ask("step", 1)` is answered here by
    `on_step(1)`, once the call's array arguments have been brought up to date. Its `repr`
    stands for it in messages, so keep that to a word.
    """

    def stand_in(self) -> Callable[..., Any]:
        """A class or `functools.partial` from the course's support package."""
        raise NotImplementedError


class Enough(Exception):
    """Raised by a hosted object to end the call early, without failing the check."""


@dataclass
class HostedArguments:
    """Answers the stand-ins of one call. Nothing that they send is trusted."""

    objects: list[Hosted]
    arrays: list[Any]
    ended: Failure | Enough | None = None
    broke: Exception | None = None  # a fault in the check, which must not reach the student's code

    def __call__(self, items: Any) -> tuple[bool, Any]:
        """Whether the student's code may go on, and the answer to the last message."""
        # The student's code swallowed the request to stop, so its worker has to be ended.
        if isinstance(self.ended, Failure):
            raise Failure(self.ended.headline, "stopped", **self.ended.details)
        if self.ended or self.broke:
            raise self.broke or garbled()
        try:
            return True, self._answer(items)
        except (Failure, Enough) as ended:
            self.ended = ended
        except Exception as error:
            self.broke = error
        return False, None

    def _answer(self, items: Any) -> Any:
        """`execute._Outbox` describes the list."""
        arrays = self.arrays
        if type(items) is not list or len(items) < len(arrays):
            raise garbled()
        states = [_each_state(flat, array) for flat, array in zip(items, arrays, strict=False)]
        bits = [(1 << i, array, states[i]) for i, array in enumerate(arrays)]
        answer, start, end, methods = None, len(arrays), len(items), self._methods
        while start < end:
            try:
                method, count = methods[items[start]][items[start + 1]]
                if moved := items[start + 2]:
                    for bit, array, its_states in bits:
                        if moved & bit:
                            array[...] = next(its_states)
            except (LookupError, TypeError, ValueError, StopIteration):
                raise garbled() from None
            start += 3 + count
            if start > end:
                raise garbled()
            answer = method(*items[start - count : start])
        return answer

    @cached_property
    def _methods(self) -> dict[int, dict[str, tuple[Any, int]]]:
        """By object and name, each `on_` method and how many arguments it takes."""
        return {
            i: {
                name.removeprefix("on_"): (method, method.__code__.co_argcount - 1)
                for name in _on_names(type(hosted))  # type: ignore[arg-type]
                if callable(method := getattr(hosted, name))
            }
            for i, hosted in enumerate(self.objects)
        }


@cache
def _on_names(kind: type) -> list[str]:
    return [name for name in dir(kind) if name.startswith("on_")]


def _each_state(flat: Any, array: Any) -> Iterator[Any]:
    if flat is None:
        return iter(())
    if type(flat) is not np.ndarray or not array.size:
        raise garbled()
    if flat.dtype != array.dtype or flat.size % array.size:
        raise Failure(RESHAPED)
    return iter(flat.reshape(-1, *array.shape))


def copy_back(changes: Any, arrays: list[Any]) -> None:
    """Give the check's own arrays the values that the student's code wrote into theirs."""
    if type(changes) is not list or len(changes) != len(arrays):
        raise garbled()
    for i, after in enumerate(changes):
        if after is None:
            continue
        if type(after) is not np.ndarray:
            raise garbled()
        if after.shape != arrays[i].shape or after.dtype != arrays[i].dtype:
            raise Failure(RESHAPED)
        arrays[i][...] = after
