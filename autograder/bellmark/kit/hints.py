"""Naming a mistake by its behaviour.

A probe is a fixed experiment whose outcome does not depend on how random numbers are drawn. The
outcomes of a subject's probes are its signature. Each catalogued mistake's signature is stored
at release, and code whose signature equals exactly one of them is told which.
"""

import importlib
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from bellmark.kit.student import Student
from bellmark.kit.values import same
from bellmark.kit.verdict import Hint

Signature = list[Any]  # one outcome for each probe; None where the code raised or hung
Probe = Callable[[Student], Any]


def about(value: float, within: float) -> dict[str, float]:
    """In a probe's outcome: an estimate, which matches any other that is this close."""
    return {"about": round(value, 4), "within": within}


def probes_of(part: str, subject: str) -> list[Probe]:
    name = f"checks.{part}.probes"
    if not find_spec(name):
        return []
    members = vars(importlib.import_module(name)).values()
    return [member for member in members if subject in getattr(member, "__tags__", ())]


def alike(got: Any, stored: Any) -> bool:
    if isinstance(stored, dict) and "about" in stored:
        estimate = got.get("about") if isinstance(got, dict) else None
        return isinstance(estimate, (int, float)) and (
            abs(estimate - stored["about"]) <= stored["within"]
        )
    if isinstance(stored, list):
        return isinstance(got, list) and len(got) == len(stored) and all(map(alike, got, stored))
    return same(got, stored)


def answers_wrongly(signature: Signature, known: dict[str, Any]) -> bool:
    """Unrelated mistakes can crash the same probes, so only a wrong answer counts as evidence."""
    outcomes = zip(signature, known["correct"], strict=True)
    return any(got is not None and not alike(got, right) for got, right in outcomes)


def diagnose(signature: Signature, known: dict[str, Any]) -> Hint | None:
    """The one catalogued mistake that behaves like this, if there is exactly one."""
    matches = [m for m in known["mistakes"] if alike(signature, m["signature"])]
    if len(matches) != 1 or not answers_wrongly(signature, known):
        return None
    return Hint(matches[0]["id"], matches[0]["says"], matches[0]["see"])
