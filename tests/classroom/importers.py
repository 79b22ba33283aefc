"""Each LMS's rules for an import, as far as they are public. Each gives what the LMS would store.

Canvas's and Moodle's follow their source code: gradebook_importer.rb and abstract_assignment.rb in
instructure/canvas-lms, and mod/assign/feedback in moodle/moodle. The others follow help pages.
"""

import csv
import io
import re
import zipfile


def _rows(path):
    header, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), strict=True)
    assert all(len(row) == len(header) for row in rows)
    return header, rows


def canvas_grades(path, column):
    """By Canvas id. `column` is the assignment's id, or its title. None erases a grade."""
    header, rows = _rows(path)
    assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    [index] = [i for i, text in enumerate(header) if text == column or f"({column})" in text]
    grades = {}
    for row in rows:
        is_policy = all(re.fullmatch(r"\s*(Muted|Manual Posting.*)?\s*", cell) for cell in row)
        if "Points Possible" not in row[0] and not is_policy:
            cell = row[index].replace(",", ".")
            grades[int(row[1])] = cell if cell == "EX" else float(cell) if cell else None
    return grades


def moodle_grades(path, words=("Identifier", "Grade", "Last modified (grade)"), most=100):
    """By participant number."""
    header, rows = _rows(path)
    identifier, grade, _ = map(header.index, words)
    rows = [row for row in rows if row[identifier][-1].isdecimal()]
    given = {int(row[identifier].split()[-1]): row[grade].replace(",", ".") for row in rows}
    return {who: float(cell) for who, cell in given.items() if cell and float(cell) <= most}


def blackboard_grades(path, column):
    """By username."""
    header, rows = _rows(path)
    [index] = [i for i, text in enumerate(header) if text.endswith(f"|{column}")]
    return {row[header.index("Username")]: float(row[index]) for row in rows if row[index]}


def brightspace_grades(path, item):
    """By the first column, which must be one of its two keys."""
    header, rows = _rows(path)
    assert header[0] in ("OrgDefinedId", "Username")
    assert header[-1] == "End-of-Line Indicator"
    assert all(row[-1] == "#" for row in rows)
    [index] = [i for i, text in enumerate(header) if text.startswith(f"{item} Points Grade")]
    return {row[0].removeprefix("#"): float(row[index]) for row in rows if row[index]}


def _files(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def canvas_feedback(path, download):
    """By Canvas id, the name and content that the student gets. It is named like their upload."""
    found = {}
    for name, content in _files(path).items():
        user, attachment = [word for word in name.split("_") if word.isdecimal()][:2]
        [answered] = [one for one in download if f"_{user}_{attachment}_" in one]
        found[int(user)] = answered.split(f"_{attachment}_")[1], content
    return found


def moodle_feedback(path):
    """By participant number, the file's name and content."""
    found = {}
    for name, content in _files(path).items():
        first, *inside = name.split("/")
        _, user, plugin_type, plugin, *rest = first.split("_", 4)
        assert (plugin_type, plugin) in [
            ("assignsubmission", one) for one in ("file", "onlinetext")
        ]
        found[int(user)] = "".join(rest + inside), content
    return found


def brightspace_feedback(path, download):
    """By the user's number. A file must keep the name of a submission in the download."""
    found = {}
    for name, content in _files(path).items():
        start = name.removesuffix("feedback.html")
        assert any(one.startswith(start) for one in download)
        found[int(name.split("-")[0])] = content
    return found
