"""Find the student that a row of a spreadsheet is about."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from bellmark.classroom.records import Grade


class Nobody(ValueError):
    """The row matches no student. A row that matches several raises a plain ValueError."""


class Roster:
    def __init__(self, ids: Mapping[Grade, list[str]]) -> None:
        """`ids` has each student's ids, usernames and emails."""
        self._ids = {grade: list(filter(None, own)) for grade, own in ids.items()}
        self._grades: dict[str, set[Grade]] = defaultdict(set)
        for grade, own in self._ids.items():
            for text in {*map(_exact, own), *_spellings(grade.student.name)}:
                self._grades[text].add(grade)

    def find(self, name: str, ids: Iterable[str]) -> Grade:
        """Raises ValueError, whose text follows "Row 3" in a sentence."""
        ids = list(filter(None, ids))
        shown = ", ".join(filter(None, [*ids, name])) or "no name"
        # A download may put a username or an id beside the name.
        texts = [*ids, name, *(f"{one} {name}" for one in ids if name)]
        matches = [found for text in texts if (found := self.matches(text))]
        if not matches:
            raise Nobody(f"({shown}) matches nobody in the export.")
        agreed = sorted(set.intersection(*matches), key=lambda grade: grade.folder)
        if not agreed:
            raise ValueError(f"({shown}) names one student in one cell and another in the next.")
        # A namesake who submitted nothing must not change a student's grade.
        possible = [grade for grade in agreed if not _differ(ids, self._ids[grade])]
        if not possible:
            known = self._ids[agreed[0]][0]
            raise Nobody(f"({shown}) matches nobody: the export has {known} for that name.")
        if len(possible) > 1:
            folders = ", ".join(grade.folder for grade in possible)
            raise ValueError(f"({shown}) matches {folders}. Give the id or the email.")
        return possible[0]

    def matches(self, text: str) -> set[Grade]:
        if exact := self._grades.get(_exact(text)):
            return exact
        return set().union(*(self._grades.get(one, ()) for one in _spellings(text)))


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def _differ(typed: list[str], known: list[str]) -> bool:
    """Whether no id agrees, although both lists have one of a kind: email, number or username."""

    def shape(text: str) -> tuple[bool, bool]:
        return "@" in text, text.isdecimal()

    pairs = [(_exact(one), _exact(other)) for one in typed for other in known]
    agree = any(one in (other, other.partition("@")[0]) for one, other in pairs)
    return not agree and any(shape(one) == shape(other) for one, other in pairs)


def _exact(text: str) -> str:
    """Spreadsheets drop an id's leading zeros, and may add ".0". Brightspace puts "#" first."""
    return re.sub(r"^0*(\d+?)(?:\.0+)?$", r"\1", text.casefold().removeprefix("#"))


def _spellings(name: str) -> set[str]:
    """Equal for "First Last", "Last, First" and Canvas's "lastfirst"."""
    if "@" in name or name.isdecimal():
        return {_exact(name)}
    words = re.split(r"[\s,_]+", name)
    turns = ("".join(words[start:] + words[:start]) for start in range(len(words)))
    return set(filter(None, map(squeezed, turns)))
