"""Sound versions inside a worker: what takes the place of a student's earlier function or class."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import CodeType, MethodType
from typing import Any

from numpy.random import Generator

SPECIAL = ["__bool__", "__contains__", "__getitem__", "__iter__", "__len__", "__setitem__"]


def sound_version(name: str, source: str, module: str, own: Any) -> Any:
    """`own` is what the student defined under this name, or None."""
    space: dict[str, Any] = {"__name__": module}
    exec(_compiled(source), space)
    sound = space[name]
    return _with_extras(sound, own) if isinstance(sound, type) and isinstance(own, type) else sound


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<sound version>", "exec", dont_inherit=True)


def _with_extras(sound: type, own: type) -> type:
    """A class whose specified methods are sound, and whose other attributes are the student's.

    Later code may call a method that the student added, such as `model.predecessors(s)`. Their
    own object is brought up to date only then, since its methods may be the ones that hang.
    """

    class Combined:
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            state = {"_sound": sound(*args, **kwargs), "_own": object.__new__(own)}
            vars(self).update(state, _calls=[("__init__", args, kwargs)])

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            if inspect.isfunction(method := inspect.getattr_static(own, name, None)):
                return MethodType(method, self)
            return getattr(caught_up(self), name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(caught_up(self), name, value)

    def caught_up(combined: Any) -> Any:
        for name, args, kwargs in combined._calls:
            with suppress(Exception):
                getattr(combined._own, name)(*args, **kwargs)
        combined._calls.clear()
        return combined._own

    def forwarded(name: str) -> Callable[..., Any]:
        def method(combined: Any, *args: Any, **kwargs: Any) -> Any:
            result = getattr(combined._sound, name)(*args, **kwargs)
            if not any(isinstance(arg, Generator) for arg in (*args, *kwargs.values())):
                combined._calls.append((name, args, kwargs))  # repeating a draw would use up rng
            return result

        return method

    for name in SPECIAL:  # Python looks these up on the class, never through __getattr__
        if inspect.isfunction(method := inspect.getattr_static(own, name, None)):
            setattr(Combined, name, method)
    for name, member in vars(sound).items():
        if inspect.isfunction(member) and name != "__init__":
            setattr(Combined, name, forwarded(name))
    Combined.__name__ = own.__name__
    return Combined
