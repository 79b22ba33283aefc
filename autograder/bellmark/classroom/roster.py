"""Find the student that a row of a spreadsheet is about."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

from bellmark.classroom.records import Grade


class Nobody(ValueError):
    """The row matches no student. A row that matches several raises a plain ValueError."""


class Roster:
    def __init__(self, grades: Iterable[Grade], ids: Callable[[Grade], Iterable[str]]) -> None:
        """`ids` gives a student's ids, usernames and emails."""
        self._grades = {grade.folder: grade for grade in grades}
        self._ids = {one.folder: list(filter(None, ids(one))) for one in self._grades.values()}
        self._folders: dict[str, set[str]] = defaultdict(set)
        for folder, grade in self._grades.items():
            for text in {*map(_exact, self._ids[folder]), *_spellings(grade.student.name)}:
                self._folders[text].add(folder)

    def find(self, name: str, ids: Iterable[str]) -> Grade:
        """Raises ValueError, whose text follows "Row 3" in a sentence."""
        ids = list(filter(None, ids))
        shown = ", ".join(filter(None, [*ids, name])) or "no name"
        # A download may put a username or an id beside the name.
        texts = [*ids, name, *(f"{one} {name}" for one in ids if name)]
        matches = [found for text in texts if (found := self._matches(text))]
        if not matches:
            raise Nobody(f"({shown}) matches nobody in the export.")
        agreed = set.intersection(*matches)
        if not agreed:
            raise ValueError(f"({shown}) names one student in one cell and another in the next.")
        # A namesake who submitted nothing must not change a student's grade.
        possible = [folder for folder in sorted(agreed) if not _differ(ids, self._ids[folder])]
        if not possible:
            known = self._ids[min(agreed)][0]
            raise Nobody(f"({shown}) matches nobody: the export has {known} for that name.")
        if len(possible) > 1:
            raise ValueError(f"({shown}) matches {', '.join(possible)}. Give the id or the email.")
        return self._grades[possible[0]]

    def _matches(self, text: str) -> set[str]:
        if exact := self._folders.get(_exact(text)):
            return exact
        return set().union(*(self._folders.get(one, ()) for one in _spellings(text)))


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
