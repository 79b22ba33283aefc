"""report.html: one offline page about the class, written a student at a time."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from bellmark.classroom.files import replacing
from bellmark.classroom.overview import Overview
from bellmark.classroom.records import Grade, points


def write_report(
    path: Path, title: str, grades: Sequence[Grade], overview: Overview, ignored: Sequence[str]
) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent, encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["points"] = points
    page = templates.get_template("report.html.jinja").generate(
        title=title, grades=grades, overview=overview, ignored=ignored
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)
