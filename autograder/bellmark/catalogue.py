"""The known mistakes: `reference/mistakes/<part>.toml`, each a small edit of the reference."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bellmark.course import Course
from bellmark.errors import UserError


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    id: Annotated[str, Meta(pattern="^[a-z0-9-]+$")]
    says: Annotated[str, Meta(min_length=1, max_length=200)]  # shown to students: no code
    see: str  # a heading in the part's handout
    edits: Annotated[list[tuple[str, str]], Meta(min_length=1)]  # (old text, new text)


class CatalogueFile(Struct, frozen=True, forbid_unknown_fields=True):
    mistake: list[Entry] = []
    format: Literal[1] = 1


@dataclass(frozen=True)
class Mistake:
    id: str
    part: str
    says: str
    see: str
    source: bytes  # the part's file, with the mistake in it


def mistakes(course: Course, part: str) -> list[Mistake]:
    where = f"reference/mistakes/{part}.toml"
    if not (course.root / where).is_file():
        return []
    found: dict[str, Mistake] = {}
    for entry in course.toml(where, CatalogueFile).mistake:
        if entry.id in found:
            raise UserError(f"{where}: two mistakes have the id {entry.id}. Rename one.")
        source = course.text(f"reference/{part}.py")
        for old, new in entry.edits:
            if source.count(old) != 1:
                raise UserError(
                    f"{where}: {entry.id} replaces {old!r}, which occurs {source.count(old)} "
                    f"times in reference/{part}.py. Quote text that occurs once."
                )
            source = source.replace(old, new)
        try:
            compile(source, part, "exec")
        except SyntaxError as error:
            raise UserError(f"{where}: {entry.id} is not Python: {error}. Fix its edits.") from None
        found[entry.id] = Mistake(
            f"{part}/{entry.id}", part, entry.says, entry.see, source.encode()
        )
    return list(found.values())
