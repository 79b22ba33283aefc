"""What a bundle knows of each part's mistakes: `checks/mistakes.json`, written at release."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bellmark.kit.checking.failure import Failure
from bellmark.kit.judging.manifest import read_json

# The two mistakes that the engine names by itself, in any part.
KEEPS_STATE, NO_RETURN = "keeps-state", "no-return"


@dataclass(frozen=True)
class Mistake:
    says: str
    see: str  # where to read more, as a sentence, or nothing
    price: float | None
    line: list[str]  # patterns that find it in a student's code
    fails: dict[str, list[str]]  # by function, the checks that its edits of the reference fail
    # If no probe names it: for each check that its edit fails, the `evidence` of that failure.
    evidence: dict[str, str] = field(default_factory=dict)


@dataclass
class Mistakes:
    folder: Path  # read only once a check has failed

    @cached_property
    def by_part(self) -> dict[str, dict[str, Mistake]]:
        parts = read_json(self.folder / "mistakes.json")
        return {part: {id: Mistake(**m) for id, m in ms.items()} for part, ms in parts.items()}

    def fail_together(self, part: str, function: str) -> list[set[str]]:
        """The sets of the function's checks that one known mistake fails."""
        mistakes = self.by_part.get(part, {}).values()
        return [set(mistake.fails[function]) for mistake in mistakes if function in mistake.fails]


def evidence(failure: Failure) -> str:
    """Equal for two programs that went wrong in the same way, wherever in their code."""
    details = [text for label, text in failure.details.items() if label != "Code"]
    return hashlib.sha256(repr([failure.headline, details]).encode()).hexdigest()[:12]
