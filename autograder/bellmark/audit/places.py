"""Where in the reference a known mistake's edits are."""

import ast
from difflib import SequenceMatcher

from bellmark.catalogue import KnownMistake
from bellmark.course import Course
from bellmark.kit.checking.failure import Place


def is_at_the_edit(course: Course, mistake: KnownMistake, place: Place) -> bool:
    """On a statement that the edits wrote, or beside one that they took out."""
    before = course.text(f"reference/{mistake.part}.py").splitlines()
    lines: set[int] = set()
    matcher = SequenceMatcher(None, before, mistake.source.decode().splitlines(), autojunk=False)
    for change, _, _, start, end in matcher.get_opcodes():
        if change != "equal":
            lines.update(range(start + 1, end + 1) or (start, start + 1))
    statements = (
        node for node in ast.walk(ast.parse(mistake.source)) if isinstance(node, ast.stmt)
    )
    ends = [n.end_lineno for n in statements if n.lineno == place.line and not hasattr(n, "body")]
    return not lines.isdisjoint(range(place.line, max(filter(None, [place.line, *ends])) + 1))


def changed_functions(course: Course, mistake: KnownMistake) -> set[str]:
    """The functions and classes that the edits change, or whose helpers or globals they do."""
    before = {ast.dump(n) for n in ast.parse(course.text(f"reference/{mistake.part}.py")).body}
    body = ast.parse(mistake.source).body
    changed = [node for node in body if ast.dump(node) not in before]
    graded = ast.parse(course.text(f"student_template/{mistake.part}.py")).body
    names = {getattr(node, "name", "") for node in changed}
    in_the_stub = names <= {getattr(node, "name", None) for node in graded}
    return names if in_the_stub else {getattr(node, "name", "") for node in body}
