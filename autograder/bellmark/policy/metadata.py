"""Gradescope's submission_metadata.json. Each rule decodes only the fields that it needs."""

import math
from datetime import datetime
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Shape = TypeVar("Shape")


class MetadataError(Exception):
    """A rule is on and the metadata cannot say how it applies: never the student's fault."""


class Metadata(msgspec.Struct, frozen=True):
    """Not yet decoded, so that damage matters only to a rule that is on."""

    text: str
    fault: str = ""

    def decode(self, shape: type[Shape]) -> Shape:
        if self.fault:
            raise MetadataError(f"The submission's metadata cannot be read: {self.fault}")
        try:
            # Not strict: Gradescope writes some numbers as strings.
            return msgspec.json.decode(self.text, type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise MetadataError(f"The submission's metadata is damaged: {error}") from error


def read_metadata(path: Path | None) -> Metadata | None:
    """Never raises. None means that there is no metadata to expect, as in a local run."""
    if path is None:
        return None
    try:
        return Metadata(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        return Metadata("", fault=str(error))


def finite_number(value: object) -> float | None:
    """Gradescope writes a score as a number or as text, and may leave it out."""
    try:
        number = float(value) if isinstance(value, (int, float, str)) else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def show_moment(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"
