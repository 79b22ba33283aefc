"""Finding a part's probes: experiments that each yield the id of any mistake that they show."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec

from bellmark.kit.checking.properties import import_checks
from bellmark.kit.checking.student import Student

Probe = Callable[[Student], Iterable[str]]
ALONE = "alone"  # the tag of a probe whose mistake would mislead all the others


def tags_of(probe: Probe) -> tuple[str, ...]:
    return tuple(getattr(probe, "__tags__", ()))


def probes_in(part: str) -> list[Probe]:
    """The tagged functions that are not checks, and any module-level list of them, in order."""
    found: dict[Probe, None] = {}
    for name in f"checks.{part}.probes", f"checks.{part}.test_public":
        members = vars(import_checks(name)).items() if find_spec(name) else ()
        for key, member in members:
            for probe in member if isinstance(member, (list, tuple)) else [member]:
                is_check = key.startswith("test") or hasattr(probe, "__weight__")
                if callable(probe) and tags_of(probe) and not is_check:
                    found[probe] = None
    return sorted(found, key=lambda probe: ALONE not in tags_of(probe))
