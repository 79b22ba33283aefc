"""A Q table that reports every write. Comparing values would miss a backup that changes nothing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_lab.tools.student import ToolError

INTEGERS = frozenset({int, np.int64, np.int32})
# NumPy functions that write to their first argument, and the names of their arguments.
MASKED_WRITERS: dict[Any, tuple[str, ...]] = {
    np.copyto: ("dst", "src", "casting", "where"),
    np.putmask: ("a", "mask"),
    np.place: ("arr", "mask"),
}
_plain_flat: Any = vars(np.ndarray)["flat"].__get__


class Backups:
    """Hand `q` to an algorithm. Each entry written, through `q` or a view of it, is one backup."""

    def __init__(self, shape: tuple[int, int], start: float = 0.0) -> None:
        self.q = _Table(shape)
        self.q.fill(start)
        self.q.backups = self
        self.values = self.q.view(np.ndarray)  # the same memory, unwatched
        self.start = start
        self.total = 0
        # Called after each write with the entries written, as `s * n_actions + a`.
        self.on_write: Callable[[Sequence[int]], None] = lambda entries: None
        self.numbers = np.arange(self.q.size, dtype=np.int64)
        self._counts = [0] * self.q.size

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each pair has been written."""
        return np.reshape(self._counts, self.q.shape)

    def record(self, entries: Sequence[int]) -> None:
        for entry in entries:
            self._counts[entry] += 1
        self.total += len(entries)
        self.on_write(entries)

    def require_all_counted(self) -> None:
        """A plain view of `q`, such as `np.asarray(q)` gives, does not report its writes."""
        if (self.values != self.start)[self.counts == 0].any():
            raise ToolError(
                "This tool counts the writes to q, and cannot see those made through "
                "np.asarray(q) or q.view(np.ndarray). Write to q itself. Grading allows either."
            )


class _Table(np.ndarray[Any, np.dtype[np.float64]]):
    """Only the original has `backups`. A view reaches it through `base`, and a copy cannot."""

    backups: Backups | None = None

    def __setitem__(self, key: Any, value: Any) -> None:
        np.ndarray.__setitem__(self, key, value)
        if self.backups and type(key) is tuple and len(key) == 2:
            s, a = key
            if type(s) in INTEGERS and type(a) in INTEGERS:  # the usual case, made quick
                n_states, n_actions = self.shape
                return self.backups.record([int(s) % n_states * n_actions + int(a) % n_actions])
        # `q[s] += x` changes the row in place, then assigns the row to itself.
        if not (type(value) is _Table and _same_view(value, self[key])):
            _wrote(self, lambda numbers: numbers[key])

    def __iter__(self) -> Any:
        """The same items as NumPy gives, but quicker, since `max(q[s])` is in every backup."""
        return _plain_flat(self) if self.ndim == 1 else super().__iter__()

    def max(self, *args: Any, **kwargs: Any) -> Any:
        """The commonest read, without the slow way round through `__array_ufunc__`."""
        return self.view(np.ndarray).max(*args, **kwargs)

    def fill(self, value: Any) -> None:
        super().fill(value)
        _wrote(self)

    def put(self, indices: Any, values: Any, mode: Any = "raise") -> None:
        super().put(indices, values, mode)
        _wrote(self, lambda numbers: numbers.take(indices, mode=mode))

    @property
    def flat(self) -> Any:
        return _Flat(self)

    @flat.setter
    def flat(self, values: Any) -> None:
        _Flat(self)[:] = values

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        outputs = kwargs.get("out", ())
        plain = {name: _plain(value) for name, value in kwargs.items()}
        if outputs:
            plain["out"] = tuple(map(_plain, outputs))
        result = getattr(ufunc, method)(*map(_plain, inputs), **plain)
        if method == "at":
            _wrote(inputs[0], lambda numbers: numbers[inputs[1]])
        for output in outputs:
            _wrote(output, _where(plain.get("where", True) if method == "__call__" else True))
        return outputs[0] if len(outputs) == 1 else result

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        out = kwargs.get("out")
        if func is np.max and args and out is None:
            return self.max(*args[1:], **kwargs)
        if type(out) is _Table:
            func(*args, **{**kwargs, "out": _plain(out)})
            _wrote(out)
            return out
        result = super().__array_function__(func, types, args, kwargs)
        if func in MASKED_WRITERS:
            names = MASKED_WRITERS[func]
            given = dict(zip(names, args, strict=False), **kwargs)
            target = given[names[0]]
            mask = np.reshape(given["mask"], target.shape) if "mask" in given else True
            _wrote(target, _where(given.get("where", mask)))
        return result


class _Flat:
    """Stands in for `q.flat`, whose type cannot be subclassed."""

    def __init__(self, table: _Table) -> None:
        self._table = table
        self._flat = _plain(table).flat

    def __setitem__(self, key: Any, value: Any) -> None:
        self._flat[key] = value
        _wrote(self._table, lambda numbers: numbers.flat[key])

    def __getitem__(self, key: Any) -> Any:
        return self._flat[key]

    def __iter__(self) -> Any:
        return self._flat

    def __len__(self) -> int:
        return len(self._flat)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._flat, name)


def _wrote(view: Any, select: Callable[[Any], Any] = np.ravel) -> None:
    """Report the entries that `select` picks from an array laid out like `view`."""
    if type(view) is not _Table:
        return
    backups = view.backups or getattr(view.base, "backups", None)
    if backups and view.size:
        offset = view.ctypes.data - backups.values.ctypes.data
        numbers = np.ndarray(view.shape, np.int64, backups.numbers, offset, view.strides)
        backups.record(np.ravel(select(numbers)).tolist())


def _where(mask: Any) -> Callable[[Any], Any]:
    return lambda numbers: numbers[np.broadcast_to(np.array(mask, bool), numbers.shape)]


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if type(value) is _Table else value


def _same_view(one: _Table, other: Any) -> bool:
    return type(other) is _Table and one.__array_interface__ == other.__array_interface__
