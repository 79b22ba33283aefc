"""Decide what each column of the --adjust file holds, and refuse a heading that leaves doubt."""

import difflib
import re
from collections import defaultdict

from bellmark.classroom.lms_gradebook import SCHOOL_IDS, assignment_columns
from bellmark.classroom.records import points
from bellmark.classroom.roster import squeezed
from bellmark.classroom.sheets import Table, plain
from bellmark.kit.judging.manifest import Manifest

# The headings that each column may have.
WHO = {
    "id": ["id", "sid", "student number", "user id", "canvas id", *SCHOOL_IDS],
    "email": ["email", "email address", "student email"],
    "name": ["name", "student", "student name", "full name"],
    "first name": ["first name", "given name"],
    "last name": ["last name", "family name", "surname"],
}
WHAT = {
    "correction": ["correction", "corrections", "adjustment", "adjust"],
    "reason": ["reason", "correction reason", "reason for correction", "adjustment reason"],
    "days late": ["days late", "late days", "days late or excused", "lateness", "late"],
    "excused": ["excused", "late excused"],
}
UNITS = {"days": "d|days?", "hours": "h|hrs?|hours?", "minutes": "mins?|minutes?"}
_COMMENTS = ["comment", "comments", "feedback"]
_POINTS = r"(?:pts?|points?|marks?|score)"
# What follows a column's name and may change its meaning, as in "Q1 (out of 5)" and "Q1 %".
_REMARK = re.compile(r"[(\[%].*|(?:/|out of) ?\d.*")


def spellings(manifest: Manifest) -> dict[str, str]:
    """The column that each heading stands for, such as "correction" or "mark q1"."""
    known = WHO | WHAT
    known["days late"] = [*known["days late"], *(f"{unit} late" for unit in UNITS)]
    for question in manifest.written:
        name, title = question.name, question.title
        names = [name, f"written {name}", f"{name} {title}", *filter(squeezed, [title])]
        known[f"mark {name}"] = names
        known[f"comment {name}"] = [
            form.format(one, word)
            for form in ("{0} {1}", "{1} {0}", "{1} on {0}", "{1} for {0}")
            for one in names
            for word in _COMMENTS
        ] + _COMMENTS * (len(manifest.written) == 1)
    return {_bare(text): key for key, texts in known.items() for text in texts}


def column_of(heading: str, known: dict[str, str]) -> str:
    """Empty if it is none of ours."""
    heading = re.sub(r"^\d+(\.\d+)*: ", "", plain(heading))  # Gradescope numbers its questions
    whole = known.get(squeezed(heading), "")
    is_comment = whole.startswith("comment ")  # "Q1 (comment)" is not q1
    return whole if is_comment else known.get(_bare(heading), "")


def find_columns(table: Table, manifest: Manifest) -> tuple[dict[str, list[int]], list[str]]:
    """The positions of each column that is there, and the unused headings. Raises ValueError."""
    known, header = spellings(manifest), list(map(plain, table.header))
    for index, (title, most) in assignment_columns(table).items():
        header[index] = title if most is None else f"{title} ({points(most)} pts)"
    columns = defaultdict(list)
    for index, heading in enumerate(header):
        columns[column_of(heading, known)].append(index)
    if len(late := columns.get("days late", [])) > 1:  # grades.csv has "late" beside "days_late"
        columns[""] += [index for index in late if squeezed(header[index]) == "late"]
        columns["days late"] = [index for index in late if index not in columns[""]] or late
    unused = [header[index] for index in sorted(columns.pop("", [])) if header[index]]
    most_points = {f"mark {question.name}": question.points for question in manifest.written}
    for key, (first, *others) in columns.items():
        if others and key not in WHO:
            raise ValueError(f"two columns, {header[first]!r} and {header[others[0]]!r}. Keep one.")
        if key == "days late":
            lateness_unit(header[first])
        elif key in ("correction", *most_points):
            _require_points(header[first], most_points.get(key))
    absent = {text: key for text, key in known.items() if key not in columns and key not in WHO}
    for heading in unused:
        words = [squeezed(word) for word in re.split(r"[\W_]+", heading)]
        close = difflib.get_close_matches(_bare(heading), absent, n=1, cutoff=0.85)
        close = [text for text in close if _digits(text) == _digits(_bare(heading))]
        close += [word for word in words if word in absent and word not in (*_COMMENTS, "reason")]
        if close or (_bare(heading) in _COMMENTS and len(manifest.written) > 1):
            key = absent[close[0]] if close else f"comment {manifest.written[0].name}"
            raise ValueError(
                f"a column headed {heading!r}. If it is {key.removeprefix('mark ')!r}, call it "
                "that. If not, give it a heading that is less alike."
            )
    return dict(columns), unused


def lateness_unit(heading: str) -> str:
    """Days, unless the heading names another. Raises ValueError."""
    text = heading.casefold().replace("days late or excused", "")
    rest = re.sub(r"late(ness)?|\bin\b|[\W_]", "", text)
    if rest in ("hms", "hhmmss"):
        return "H:M:S"
    for unit, pattern in UNITS.items():
        if re.fullmatch(f"(?:{pattern})*", rest) and "%" not in text:
            return unit
    raise ValueError(f"a column headed {heading!r}. Give lateness in days, hours or minutes.")


def _require_points(heading: str, most: float | None) -> None:
    remark = "".join(_REMARK.findall(heading.casefold()))
    rest = re.sub(rf"{_POINTS}|out of|max(imum)?|\b0 ?[-\u2013]|[()\[\]/:+\-\s]", "", remark)
    if rest and not (
        re.fullmatch(r"\d+([.,]\d+)?", rest) and float(rest.replace(",", ".")) == most
    ):
        wanted = "in points" if most is None else f"out of {points(most)} points"
        raise ValueError(f"a column headed {heading!r}, but that column must be {wanted}.")


def _bare(heading: str) -> str:
    """Equal for "q1", "Q1 (10 pts)", "Q1 /10" and "q1_points"."""
    name = re.sub(r" points grade <.*", "", heading.casefold())  # as Brightspace writes it
    return re.sub(rf"(?<=.){_POINTS}$", "", squeezed(_REMARK.sub("", name)))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
