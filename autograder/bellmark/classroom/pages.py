"""Fill in the templates of the class report and the feedback pages."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import jinja2

from bellmark.classroom.overview import full_marks
from bellmark.classroom.records import Deduction, points, signed

LINES_AROUND = 3  # shown on each side of a deduction


def render(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates"), encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"points": points, "signed": signed}
    templates.globals |= {"full_marks": full_marks, "stretches": _stretches}
    return templates


def _stretches(
    lines: Sequence[str], deductions: Sequence[Deduction]
) -> Iterator[tuple[bool, list[int]]]:
    """A file's line numbers in runs, each with whether it is near a deduction."""
    around = range(-LINES_AROUND, LINES_AROUND + 1)
    near = {one.line + step for one in deductions if one.line for step in around}
    for is_near, numbers in groupby(range(1, len(lines) + 1), near.__contains__):
        yield is_near, list(numbers)
