"""Naming a mistake by its behaviour.

A probe is an experiment on the student's code. It yields a hint for each mistake that it has
shown, whatever else may be wrong with the code.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from bellmark.kit.checking.properties import import_checks
from bellmark.kit.checking.student import Student
from bellmark.kit.checking.values import same

Probe = Callable[[Student], Any]


@dataclass(frozen=True)
class Hint:
    """All three are fixed text, so that student code cannot choose what a student is shown."""

    id: str
    says: str
    see: str  # a heading in a handout


def tags_of(probe: Probe) -> tuple[str, ...]:
    return tuple(getattr(probe, "__tags__", ()))


def probes_in(part: str) -> list[Probe]:
    """The tagged functions that are not checks, and any module-level list of them."""
    found: dict[Probe, None] = {}
    for name in f"checks.{part}.probes", f"checks.{part}.test_public":
        members = vars(import_checks(name)).items() if find_spec(name) else ()
        for key, member in members:
            for probe in member if isinstance(member, (list, tuple)) else [member]:
                is_check = key.startswith("test") or hasattr(probe, "__weight__")
                if callable(probe) and tags_of(probe) and not is_check:
                    found[probe] = None
    return list(found)


def yields_hints(probe: Probe) -> bool:
    """Otherwise it returns plain data, and `recognise` names the mistake from that."""
    return inspect.isgeneratorfunction(probe)


def about(value: float, within: float) -> dict[str, float]:
    """In a probe's data: an estimate, which matches any other that is this close."""
    return {"about": round(value, 4), "within": within}


def alike(got: Any, stored: Any) -> bool:
    if isinstance(stored, dict) and "about" in stored:
        estimate = got.get("about") if isinstance(got, dict) else None
        return isinstance(estimate, (int, float)) and (
            abs(estimate - stored["about"]) <= stored["within"]
        )
    if isinstance(stored, list):
        return isinstance(got, list) and len(got) == len(stored) and all(map(alike, got, stored))
    return same(got, stored)


def recognise(outcomes: list[Any], recorded: dict[str, Any]) -> Iterator[Hint]:
    """The one catalogued mistake whose probes returned this data at release, if there is one.

    An outcome is None where the code crashed. Unrelated mistakes can crash the same probes, so
    only a wrong answer counts as evidence.
    """
    matches = [m for m in recorded["mistakes"] if alike(outcomes, m["outcomes"])]
    pairs = zip(outcomes, recorded["correct"], strict=True)
    if len(matches) == 1 and any(got is not None and not alike(got, right) for got, right in pairs):
        yield Hint(matches[0]["id"], matches[0]["says"], matches[0]["see"])
