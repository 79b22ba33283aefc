"""Working out `checks/mistakes.json`: each mistake's words, price and checks in one assignment."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bellmark.catalogue import FOLDER, SHARES, Entry, entries, mistakes
from bellmark.course import Assignment, Course
from bellmark.grading.grader import Grader
from bellmark.installed import Files
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.mistakes import KEEPS_STATE, NO_RETURN, Mistake
from bellmark.release.failures import failures_of
from bellmark.release.imports import imported_files
from bellmark.release.markdown import headings

BUILT_IN = {
    KEEPS_STATE: Entry(
        "Your code keeps something from one call to the next. Look for a global, a class attribute "
        "or a default argument that is a list or a dict.",
        kind="minor",
    ),
    NO_RETURN: Entry(
        "This helper ends without a `return` of a value, so it gives None. Your code uses that."
    ),
}


def priced_mistakes(
    course: Course, assignment: Assignment, files: Files, grader: Grader, problems: list[str]
) -> dict[str, dict[str, Any]]:
    """By part and id, every mistake that can be named."""
    pages = {p: headings(course.text(f"assignments/{p}/handout.md")) for p in assignment.parts}
    found: dict[str, dict[str, Any]] = {}
    for part in assignment.parts:
        checks = [check for check in grader.manifest.checks if check.part == part]
        known, table = mistakes(course, part), BUILT_IN | entries(course, part)
        modules = [f"checks.{part}.{name}" for name in ("probes", "test_public", "test_hidden")]
        probes = imported_files(files, modules)
        quoted = set(
            re.findall(r"""["']([a-z0-9-]+)(?=["'])""", str(b"".join(probes.values()), "utf-8"))
        )
        unprobed = {m.hints[0] for m in known} - quoted
        ids = quoted | unprobed | BUILT_IN.keys()
        table = {id: entry for id, entry in table.items() if entry.says and id in ids}
        prices = {id: _price(id, entry, assignment, checks) for id, entry in table.items()}
        needed = set(table) if part in assignment.file.parts else set()
        failures = failures_of(course, assignment, grader, part, known, needed, unprobed & needed)
        problems += _bad_pointers(course, part, pages)
        found[part] = {}
        for id, entry in table.items():
            shown = [failures[m.id] for m in known if m.hints[0] == id and m.id in failures]
            failed = [check for check in checks if any(check.id in one for one in shown)]
            fails = {c.function: [f.id for f in failed if f.function == c.function] for c in failed}
            price = 0 if id not in assignment.file.rubric and _is_waived(failed) else prices[id]
            see = _pointer(entry.see, assignment, pages)
            evidence = shown[0] if shown and id in unprobed else {}
            found[part][id] = asdict(
                Mistake(entry.says, see, price, [*entry.line], fails, evidence)
            )
    problems += [
        f"assignments/{assignment.name}.toml: [rubric] has {id!r}, which is not one of its "
        f"mistakes. Without that line, `bellmark rubric {assignment.name}` lists them."
        for id in assignment.file.rubric
        if not any(id in table for table in found.values())
    ]
    return found


def for_students(by_part: dict[str, dict[str, Any]], public: set[str]) -> dict[str, Any]:
    """With no word of a hidden check."""

    def shipped(mistake: dict[str, Any]) -> dict[str, Any]:
        fails = {name: [id for id in ids if id in public] for name, ids in mistake["fails"].items()}
        evidence = {id: text for id, text in mistake["evidence"].items() if id in public}
        return mistake | {"fails": fails, "evidence": evidence}

    return {part: {id: shipped(m) for id, m in table.items()} for part, table in by_part.items()}


def _price(id: str, entry: Entry, assignment: Assignment, checks: list[Check]) -> float | None:
    if id in assignment.file.rubric:
        return assignment.file.rubric[id]
    if entry.kind not in SHARES:
        return None
    points = SHARES[entry.kind] * sum(check.points for check in checks)
    return round(points * 4) / 4 if points > 0.25 else round(points, 2)


def _is_waived(failed: list[Check]) -> bool:
    """Staff who waive every public check of a rule do not want a hidden one to charge for it."""
    public = [check for check in failed if check.points and not check.hidden]
    return bool(public) and all(check.waived for check in public)


def _pointer(heading: str, assignment: Assignment, pages: dict[str, list[str]]) -> str:
    """A shared mistake serves many parts. Where its section does not ship, it points nowhere."""
    parts = [part for part in pages if heading in pages[part]]
    where = "the" if set(parts) & set(assignment.file.parts) else "the earlier homework's"
    return f'See "{heading}" in {where} handout.' if parts else ""


def _bad_pointers(course: Course, part: str, pages: dict[str, list[str]]) -> Iterator[str]:
    for id, entry in entries(course, part, shared=False).items():
        if entry.see and not any(entry.see in page for page in pages.values()):
            yield (
                f"{FOLDER}/{part}.toml: {id} points to {entry.see!r}, which is not a heading in "
                f"its handout. Choose from: {'; '.join(pages[part])}."
            )
