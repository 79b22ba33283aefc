"""Sound versions inside a worker: what takes the place of a student's earlier function or class.

Later code was written against the student's own version. So a sound version keeps that one's
harmless habits, and gives way to it wherever the later code has changed how it behaves.
"""

import copy
import dis
import inspect
import random
from collections.abc import Callable
from functools import cache, wraps
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bellmark.kit.checking.values import plain, same, storable
from bellmark.kit.worker.watchdog import OutOfTime, time_limit

# Methods that decide how an object is made, or how its attributes are found.
NOT_TAKEN_OVER = {
    "__init__",
    "__new__",
    "__del__",
    "__getattr__",
    "__getattribute__",
    "__setattr__",
}
OWN_SECONDS = 0.25  # for a call that only shows what the student's version returns


def sound_version(name: str, source: str, module: str, own: Any) -> Any:
    """`own` is what the student defined under this name, or None."""
    space: dict[str, Any] = {"__name__": module}
    exec(_compiled(source), space)
    sound = space[name]
    if isinstance(sound, FunctionType) and isinstance(inspect.unwrap(own), FunctionType):
        return _function(sound, own)
    return _class(sound, own) if isinstance(sound, type) and isinstance(own, type) else sound


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<sound version>", "exec", dont_inherit=True)


def _function(sound: FunctionType, own: Any) -> Callable[..., Any]:
    """It is called as the student's own is, and returns the same kind of thing."""
    code = inspect.unwrap(own).__code__
    wanted, given = _parameters(sound.__code__), _parameters(code)
    # By name if the student kept the names, else by position.
    renamed = dict(zip(given, given if set(wanted) <= set(given) else wanted, strict=False))
    positional, defaults = given[: code.co_argcount], _defaults(own, renamed, wanted)
    was_changed, may_return_more = _watch_globals(inspect.unwrap(own)), _returns_something(code)

    @wraps(own)
    def version(*args: Any, **kwargs: Any) -> Any:
        nonlocal may_return_more
        if len(args) > len(positional) or not kwargs.keys() <= renamed.keys():
            return sound(*args, **kwargs)  # called as the stub says, whatever their signature
        named = dict(zip(positional, args, strict=False)) | kwargs
        named = defaults | {renamed.get(name, name): value for name, value in named.items()}
        if not named.keys() <= set(wanted) or was_changed(args, kwargs):
            return own(*args, **kwargs)
        result = sound(**named)
        if may_return_more and (result is None or type(result) is list):
            try:
                with time_limit(OWN_SECONDS):
                    return _as_own_returns(result, own, args, kwargs)
            except (Exception, OutOfTime):
                may_return_more = False
        return result

    for name in (name for name in dir(own) if not name.startswith("__")):
        setattr(version, name, getattr(own, name))  # such as `cache_clear`
    return version


def _defaults(own: Any, renamed: dict[str, str], wanted: tuple[str, ...]) -> dict[str, Any]:
    given = inspect.signature(own).parameters.values()
    with_one = (p for p in given if p.default is not p.empty and renamed.get(p.name) in wanted)
    return {renamed[parameter.name]: parameter.default for parameter in with_one}


def _watch_globals(own: FunctionType) -> Callable[[Any, Any], bool]:
    """Tells whether a global has been changed so that a call of `own` goes otherwise."""
    names, space = _globals_read(own.__code__), own.__globals__
    first: dict[str, Any] = {}  # each global's value when it was first seen

    def note_globals() -> bool:
        """Whether any differs from its first value. Attributes of a function count too."""
        now = {n: space[n] for n in names if n in space and type(space[n]) is not ModuleType}
        data = {name: value for name, value in now.items() if not callable(value)}
        first.update({name: _copies([data[name]])[0] for name in data.keys() - first.keys()})
        marked = getattr(now.get(own.__name__), "__dict__", {}).keys() - {"__wrapped__"}
        return bool(marked) or any(not same(data[n], first[n], tolerance=0) for n in data)

    def goes_otherwise(args: Any, kwargs: Any) -> bool:
        if not note_globals():
            return False
        as_before = space | dict(zip(first, _copies(first.values()), strict=True))
        untouched = FunctionType(
            own.__code__, as_before | {own.__name__: own}, None, own.__defaults__, own.__closure__
        )
        untouched.__kwdefaults__ = own.__kwdefaults__
        return _effect(own, args, kwargs) != _effect(untouched, args, kwargs)

    note_globals()
    return goes_otherwise


def _effect(function: Callable[..., Any], args: Any, kwargs: Any) -> str:
    """What a call on copies returns, and what it leaves in them."""
    args, kwargs = _copies(args), dict(zip(kwargs, _copies(kwargs.values()), strict=True))
    return repr(storable([_answer(function, "__call__", args, kwargs), args, kwargs]))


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

    class WithClassAttributes(type):
        def __getattr__(cls, name: str) -> Any:
            return getattr(own, name)

    class Combined(metaclass=WithClassAttributes):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            calls = [("__init__", args, kwargs)]
            vars(self).update(_sound=sound(*args, **kwargs), _own=None, _calls=calls)

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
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

    for name in set(dir(own)) - NOT_TAKEN_OVER:
        member = inspect.getattr_static(own, name, None)
        if isinstance(member, (FunctionType, classmethod, staticmethod, property)):
            setattr(Combined, name, member)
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
