"""Sound versions inside a worker: what takes the place of a student's earlier function or class.

Later code was written against the student's own version. So a sound version keeps that one's
harmless habits, and gives way to it wherever the later code has changed how it behaves.
"""

import copy
import dis
import inspect
import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from bellmark.kit.checking.values import plain
from bellmark.kit.worker.watchdog import OutOfTime, time_limit

SPECIAL = ["__bool__", "__contains__", "__getitem__", "__iter__", "__len__", "__setitem__"]
OWN_SECONDS = 0.25  # for a call that only shows what the student's version returns


def sound_version(name: str, source: str, module: str, own: Any) -> Any:
    """`own` is what the student defined under this name, or None."""
    space: dict[str, Any] = {"__name__": module}
    exec(_compiled(source), space)
    sound = space[name]
    if isinstance(sound, FunctionType) and isinstance(own, FunctionType):
        return _function(sound, own)
    return _class(sound, own) if isinstance(sound, type) and isinstance(own, type) else sound


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<sound version>", "exec", dont_inherit=True)


def _function(sound: FunctionType, own: FunctionType) -> Callable[..., Any]:
    """It is called as the student's own is, and returns the same kind of thing."""
    wanted, given = _parameters(sound.__code__), _parameters(own.__code__)
    # By name if the student kept the names, else by position.
    renamed = dict(zip(given, given if set(wanted) <= set(given) else wanted, strict=False))
    positional, read = given[: own.__code__.co_argcount], _globals_read(own.__code__)
    as_imported: dict[str, str] = {}
    returns_something = _returns_something(own.__code__)

    def changed_from_outside() -> bool:
        values = {name: own.__globals__[name] for name in read if name in own.__globals__}
        values = {n: v for n, v in values.items() if not (callable(v) or type(v) is ModuleType)}
        values |= {name: v for name, v in vars(version).items() if name != "__wrapped__"}
        return any(as_imported.setdefault(n, repr(v)) != repr(v) for n, v in values.items())

    @wraps(own)
    def version(*args: Any, **kwargs: Any) -> Any:
        nonlocal returns_something
        if len(args) > len(positional) or not kwargs.keys() <= renamed.keys():
            return sound(*args, **kwargs)  # as the stub has it, and not as the student does
        named = dict(zip(positional, args, strict=False)) | kwargs
        named = {renamed.get(name, name): value for name, value in named.items()}
        if not named.keys() <= set(wanted) or changed_from_outside():
            return own(*args, **kwargs)
        result = sound(**named)
        if returns_something and (result is None or type(result) is list):
            returns_something = False  # unless it returns now
            with suppress(Exception, OutOfTime), time_limit(OWN_SECONDS):
                result = _as_own_returns(result, own, args, kwargs)
                returns_something = True
        return result

    changed_from_outside()
    return version


def _as_own_returns(result: Any, own: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Theirs may return an array for a list, or the table that it was only asked to change."""
    theirs = own(*_copies(args), **dict(zip(kwargs, _copies(kwargs.values()), strict=True)))
    if result is not None:
        return np.array(result) if isinstance(theirs, np.ndarray) else result
    tables = [arg for arg in (*args, *kwargs.values()) if isinstance(arg, np.ndarray)]
    return next((t for t in tables if t.shape == getattr(theirs, "shape", None)), theirs)


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


@cache
def _globals_read(code: CodeType) -> set[str]:
    return {i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"}


@cache
def _returns_something(code: CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    pairs = zip(steps, steps[1:], strict=False)  # noqa: RUF007
    return any(b.opname == "RETURN_VALUE" and a.argval is not None for a, b in pairs)


def _copies(values: Any) -> list[Any]:
    kinds = np.ndarray, np.random.Generator, list, dict
    return [copy.deepcopy(value) if isinstance(value, kinds) else value for value in values]


def _class(sound: type, own: type) -> type:
    """Its specified methods are sound, and its other attributes are the student's.

    Later code may use those, as in `model.predecessors(s)`, or spoil them, as in `model.counts =
    {}`. From the first such use, two objects of the student's class follow every call: the one
    that later code can reach, and an untouched one. Where their answers differ, the first counts.
    """

    class Combined:
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            calls = [("__init__", args, kwargs)]
            vars(self).update(_sound=sound(*args, **kwargs), _own=None, _calls=calls)

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            if inspect.isfunction(method := inspect.getattr_static(own, name, None)):
                return MethodType(method, self)
            return getattr(reachable(self), name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(reachable(self), name, value)

    def reachable(combined: Any) -> Any:
        if combined._own is None:  # made only now, since their methods may be the ones that hang
            vars(combined).update(_own=object.__new__(own), _untouched=object.__new__(own))
            for call in combined._calls:
                _answer(combined._own, *call), _answer(combined._untouched, *call)
        return combined._own

    def forwarded(name: str) -> Callable[..., Any]:
        def method(combined: Any, *args: Any, **kwargs: Any) -> Any:
            if combined._own is None:
                if not any(isinstance(a, np.random.Generator) for a in (*args, *kwargs.values())):
                    combined._calls.append((name, args, kwargs))
                return getattr(combined._sound, name)(*args, **kwargs)
            theirs = _answer(combined._own, name, args, kwargs)
            untouched = _answer(combined._untouched, name, args, kwargs)
            result = getattr(combined._sound, name)(*args, **kwargs)
            if repr(plain(theirs)) == repr(plain(untouched)):
                return result
            if isinstance(theirs, Exception):
                raise theirs
            return theirs

        return method

    for name in SPECIAL:  # Python looks these up on the class, never through __getattr__
        if inspect.isfunction(method := inspect.getattr_static(own, name, None)):
            setattr(Combined, name, method)
    for name, member in vars(sound).items():
        if inspect.isfunction(member) and name != "__init__":
            setattr(Combined, name, forwarded(name))
    Combined.__name__ = own.__name__
    return Combined


def _answer(target: Any, name: str, args: Any, kwargs: Any) -> Any:
    """What the method returns or raises. Every generator is left as it was, for the next try."""
    generators = [a for a in (*args, *kwargs.values()) if isinstance(a, np.random.Generator)]
    states = [rng.bit_generator.state for rng in generators]
    shared = (random.getstate(), np.random.get_state()) if generators else None
    try:
        return getattr(target, name)(*args, **kwargs)
    except Exception as error:
        return error
    finally:
        for rng, state in zip(generators, states, strict=True):
            rng.bit_generator.state = state
        if shared:
            random.setstate(shared[0])
            np.random.set_state(shared[1])
