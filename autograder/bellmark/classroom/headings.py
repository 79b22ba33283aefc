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
    "days late": ["days late or excused", "lateness", "late"],
    "excused": ["excused", "late excused"],
}
UNITS = {"days": "d|days?", "hours": "h|hrs?|hours?", "minutes": "mins?|minutes?"}
_COMMENTS = ["comment", "comments", "feedback"]
_POINTS = r"(?:pts?|points?|marks?|score)"
# The start of what follows a name and may change its meaning, as in "Q1 (out of 5)" and "Q1 %".
_REMARK = re.compile(r"[(\[%]|(?:/|out of) ?\d| points grade <|$")


def spellings(manifest: Manifest) -> dict[str, str]:
    """The column that each heading stands for, such as "correction" or "mark q1"."""
    known = WHO | WHAT
    known["days late"] = known["days late"] + [
        form.format(unit)
        for form in ("{} late", "late {}", "lateness {}", "lateness in {}")
        for unit in (*UNITS, "hrs", "mins")
    ]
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


def read_heading(heading: str, known: dict[str, str]) -> tuple[str, str]:
    """Its column, or "" if it is none of ours, and the remark after the column's name."""
    text = re.sub(r"^\d+(\.\d+)*: ", "", plain(heading).casefold())  # Gradescope's numbering
    for remark in reversed(list(_REMARK.finditer(text))):  # a title may hold brackets too
        if key := known.get(_bare(text[: remark.start()])):
            return key, text[remark.start() :]
    return "", ""


def find_columns(table: Table, manifest: Manifest) -> tuple[dict[str, list[int]], list[str]]:
    """The positions of each column that is there, and the unused headings. Raises ValueError."""
    known, header = spellings(manifest), list(map(plain, table.header))
    assignments = assignment_columns(table)
    for index, (title, most) in assignments.items():
        header[index] = title if most is None else f"{title} ({points(most)} pts)"
    columns = defaultdict(list)
    for index, heading in enumerate(header):
        columns[read_heading(heading, known)[0]].append(index)
    if len(late := columns.get("days late", [])) > 1:  # grades.csv has "late" beside "days_late"
        columns[""] += [index for index in late if squeezed(header[index]) == "late"]
        columns["days late"] = [index for index in late if index not in columns[""]] or late
    unused = sorted(columns.pop("", []))
    most_points = {f"mark {question.name}": question.points for question in manifest.written}
    for key, (first, *others) in columns.items():
        if others and key not in WHO:
            raise ValueError(f"two columns, {header[first]!r} and {header[others[0]]!r}. Keep one.")
        if key == "days late":
            lateness_unit(header[first])
        elif key in ("correction", *most_points):
            _require_points(
                header[first], read_heading(header[first], known)[1], most_points.get(key)
            )
    absent = {text: key for text, key in known.items() if key not in columns and key not in WHO}
    _refuse_near_misses([header[index] for index in unused if index not in assignments], absent)
    # An LMS's other assignments may be called anything, such as "Midterm corrections".
    marks = {text: key for text, key in absent.items() if key in most_points}
    _refuse_near_misses([header[index] for index in unused], marks)
    return dict(columns), [
        header[index] or f"number {index + 1}, which has no heading"
        for index in unused
        if header[index] or any(row[index].strip() for row in table.rows.values())
    ]


def _refuse_near_misses(unused: list[str], absent: dict[str, str]) -> None:
    """`absent` has the headings of the columns that are not there."""
    comments = [key for key in absent.values() if key.startswith("comment ")]
    alike = absent | {word: key for key in comments[:1] for word in _COMMENTS}
    for heading in unused:
        name = _bare(_REMARK.split(heading.casefold())[0])
        close = difflib.get_close_matches(name, alike, n=1, cutoff=0.85)
        close = [text for text in close if _digits(text) == _digits(name)]  # q10 is not q1
        words = map(squeezed, re.split(r"[\W_]+", heading))
        if close := close + [word for word in words if word in alike and word != "reason"]:
            key = alike[close[0]].removeprefix("mark ")
            names = [f"{unit} late" for unit in UNITS] if key == "days late" else [key]
            raise ValueError(
                f"a column headed {heading!r}. If it is {' or '.join(map(repr, names))}, call it "
                "that. If not, give it a heading that is less alike."
            )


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


def _require_points(heading: str, remark: str, most: float | None) -> None:
    rest = re.sub(
        rf"{_POINTS}|out of|max(imum)?|\b0 ?[-\u2013]|\+ ?/? ?-|[()\[\]/:+\s]", "", remark
    )
    if rest and not (
        re.fullmatch(r"\d+([.,]\d+)?", rest) and float(rest.replace(",", ".")) == most
    ):
        wanted = "in points" if most is None else f"out of {points(most)} points"
        raise ValueError(f"a column headed {heading!r}, but that column must be {wanted}.")


def _bare(heading: str) -> str:
    """Equal for "q1", "Q 1" and "q1_points"."""
    spelt = heading.replace("%", "percent").replace("(-", "minus")  # these change the meaning
    return re.sub(rf"(?<=.){_POINTS}$", "", squeezed(spelt))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
