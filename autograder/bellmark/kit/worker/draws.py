"""The random generators that student code is given, and those that it can reach by itself."""

import random
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np

_entropy = random.Random()  # what default_rng() draws on when it is given no seed
_real_entropy = getattr(np.random.bit_generator, "randbits", None)


class Packed:
    """Arrives as a copy of the generator, three times sooner than NumPy's own pickle would."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def __repr__(self) -> str:
        return "rng"

    def __reduce__(self) -> Any:
        bits: Any = self._rng.bit_generator
        seeds = bits.seed_seq
        if type(bits) is np.random.PCG64 and not (seeds.spawn_key or seeds.n_children_spawned):
            return _unpacked, (seeds.entropy, bits.state)
        return self._rng.__reduce__()


def _unpacked(entropy: Any, state: Any) -> np.random.Generator:
    bits = np.random.PCG64(entropy)
    bits.state = state
    return np.random.Generator(bits)


def seed_all(seed: int) -> None:
    """So that even code which ignores `rng` gets the same grade every time."""
    random.seed(seed)
    np.random.seed(seed)
    _entropy.seed(seed + 1)
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def restore_entropy() -> None:
    np.random.bit_generator.randbits = _real_entropy  # type: ignore[attr-defined]


def states(modules: Iterable[ModuleType]) -> dict[str, Any]:
    """Where each generator stands. Those that the modules keep count as "default_rng"."""
    kept: list[Any] = [_entropy.getstate()]
    for module in modules:
        for value in vars(module).values():
            if isinstance(value, np.random.Generator):
                kept.append(repr(value.bit_generator.state))
            elif isinstance(value, np.random.RandomState):
                kept.append(_legacy_state(value))
            elif type(value) is random.Random:
                kept.append(value.getstate())
    return {"random": random.getstate(), "np.random": _legacy_state(np.random), "default_rng": kept}


def _legacy_state(generator: Any) -> tuple[bytes, int]:
    _, key, position, *_ = generator.get_state()
    return key.tobytes(), position
