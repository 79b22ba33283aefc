"""What an assignment's handout says, as Markdown. The page and the notebook both show it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bellmark.course import Assignment, Course
from bellmark.kit.checking.values import TOLERANCE
from bellmark.kit.judging.manifest import Check, Manifest, Written
from bellmark.kit.worker.syntax import GRADER_PYTHON
from bellmark.release.markdown import (
    MARKDOWN,
    blocks,
    commands,
    escaped,
    headings,
    image_path,
    images,
)

POINTS_MARKER = re.compile(r"\s*<!--\s*points\s*-->\s*")
ONLY_IF = re.compile(r"(?s)<!-- if (\w+) -->(.*?)<!-- end -->")
APPENDIX = "Appendix: "


@dataclass(frozen=True)
class Chapter:
    name: str
    markdown: str
    label: str = ""  # goes before its title


@dataclass(frozen=True)
class Handout:
    title: str
    introduction: Chapter
    parts: list[Chapter]
    written: list[Chapter]  # one chapter, if the assignment has written questions
    appendix: list[Chapter]  # earlier homework, to which hints can point

    @property
    def chapters(self) -> list[Chapter]:
        return [self.introduction, *self.parts, *self.written, *self.appendix]


def read_handout(course: Course, assignment: Assignment, manifest: Manifest) -> Handout:
    facts = assignment_facts(assignment, manifest)

    def read(name: str) -> str:
        text = what_applies(course.text(f"assignments/{name}.md"), facts)
        return re.sub(r"\{\{(\w+)\}\}", lambda field: facts.get(field[1], field[0]), text)

    def background(parts: Iterable[str]) -> list[str]:
        chosen = [assignment.parts[part].background for part in parts]
        names = [n for own in chosen for n in (course.file.background if own is None else own)]
        return [read(f"background/{name}") for name in dict.fromkeys(names)]

    opening = [_at_marker(read("introduction"), _summary_table(manifest))]
    opening += background(assignment.file.parts)
    parts = []
    for number, part in enumerate(assignment.file.parts, 1):
        table = _check_table([check for check in manifest.checks if check.part == part])
        parts.append(Chapter(part, _at_marker(read(f"{part}/handout"), table), f"{number}. "))
    written = []
    if manifest.written:
        has_text = (course.root / f"assignments/{assignment.name}-written.md").is_file()
        text = read(f"{assignment.name}-written") if has_text else ""
        written.append(Chapter("written-questions", f"{_written_table(manifest.written)}\n{text}"))
    appendix = [
        Chapter(part, _as_appendix(course, read(f"{part}/handout")), APPENDIX)
        for part in assignment.earlier
    ]
    if further := [text for text in background(assignment.earlier) if text not in opening]:
        text = "\n".join(["# Background to the earlier parts\n", *further])
        appendix.insert(0, Chapter("earlier-background", text, APPENDIX))
    introduction = Chapter("the-introduction", "\n".join(opening))
    return Handout(manifest.title, introduction, parts, written, appendix)


def assignment_facts(assignment: Assignment, manifest: Manifest) -> dict[str, str]:
    """What a handout can quote as {{name}}, and the students' README as $name."""
    first, *others = assignment.file.parts
    public = [check for check in manifest.checks if check.part == first and not check.hidden]
    # The lab asks for answers: each of its public checks only sees that one is there.
    has_code = any(c.points or c.optional for c in manifest.checks if not c.hidden) or not public
    return {
        "assignment": assignment.name,
        "title": assignment.title,
        "files": _listed(f"{part}.py" for part in assignment.file.parts),
        "first_part": first,
        "order": f"**Start with `{first}.py`**, and take the parts in order." if others else "",
        "first_check": public[0].number if public else "1.1",
        "earlier": _about_earlier_files(assignment),
        "python": ".".join(map(str, GRADER_PYTHON)),
        "seconds": f"{manifest.seconds:g}",
        "memory_mb": str(assignment.file.limits.memory_mb),
        "tolerance": f"{TOLERANCE:g}".replace("e-0", "e-"),
        "code": "yes" * has_code,
        "trace": "yes" * (has_code and manifest.hints != "none"),
    }


def what_applies(text: str, facts: dict[str, str]) -> str:
    """Text between `<!-- if name -->` and `<!-- end -->` stays only if that fact is not empty."""
    return ONLY_IF.sub(lambda found: found[2] if facts.get(found[1]) else "", text)


def _about_earlier_files(assignment: Assignment) -> str:
    if not assignment.earlier:
        return ""
    files = _listed(f"{part}.py" for part in assignment.earlier)
    if assignment.file.earlier_solutions:
        return (
            f"This homework builds on {files} from earlier homework. The course's solutions are "
            "in `earlier/`, and your code finds them there. A file of the same name beside your "
            "own files is used instead."
        )
    return (
        f"This homework builds on {files} from earlier homework. Copy your own versions into the "
        "homework's folder. If you have not written one, move its stub there from `earlier/` and "
        "fill it in. They earn no points here, but `pytest` needs them to run your new code."
    )


def _listed(files: Iterable[str]) -> str:
    *others, last = (f"`{file}`" for file in files)
    return f"{', '.join(others)} and {last}" if others else last


def _points(items: Iterable[Check | Written]) -> str:
    return f"{sum(item.points for item in items):g}"


def _summary_table(manifest: Manifest) -> str:
    def row(label: str, checks: Sequence[Check], written: Sequence[Written] = ()) -> str:
        public = _points(check for check in checks if not check.hidden)
        hidden = _points(check for check in checks if check.hidden)
        return f"| {label} | {public} | {hidden} | {_points([*checks, *written])} |"

    rows = ["| Part | Public | Hidden | Total |", "|---|--:|--:|--:|"]
    for number, part in enumerate(manifest.parts, 1):
        checks = [check for check in manifest.checks if check.part == part.name]
        title = headings(f"# {part.title}")[0]
        rows.append(row(escaped(f"{number}. {title}"), checks))
    if manifest.written:
        rows.append(f"| Written questions | | | {_points(manifest.written)} |")
    return "\n".join([*rows, row("**All parts**", manifest.checks, manifest.written)])


def _check_table(checks: Sequence[Check]) -> str:
    rows = ["| Check | What it asks | Points |", "|---|---|--:|"]
    for check in checks:
        if not check.hidden:
            title = escaped(check.title) + _own_limits([check]) + " (waived)" * check.waived
            rows.append(f"| {check.number} | {title} | {check.points:g} |")
    if hidden := [check for check in checks if check.hidden]:
        label = f"{len(hidden)} hidden check{'s' * (len(hidden) > 1)}"
        rows.append(f"| | *{label}*{_own_limits(hidden)} | {_points(hidden)} |")
    return "\n".join([*rows, f"| | **Total** | **{_points(checks)}** |"])


def _own_limits(checks: Sequence[Check]) -> str:
    limits = sorted({check.seconds for check in checks if check.seconds})
    which = "time limit" if len(checks) == 1 else "time limit for some"
    return f" ({which}: {' or '.join(f'{s:g}' for s in limits)} s)" if limits else ""


def _written_table(questions: Sequence[Written]) -> str:
    lines = [
        "# Written questions\n",
        "The course staff mark these, so neither `pytest` nor the autograder shows their points. "
        "Save each file under the name given here, beside your Python files, before you submit.\n",
        "| Question | What it asks | Hand in | Points |",
        "|---|---|---|--:|",
    ]
    for question in questions:
        cells = [question.name, question.title, ", ".join(question.files), f"{question.points:g}"]
        lines.append(f"| {' | '.join(map(escaped, cells))} |")
    return "\n".join([*lines, f"| | **Total** | | **{_points(questions)}** |\n"])


def _as_appendix(course: Course, markdown: str) -> str:
    """An earlier part's tools and plots do not ship, so its handout must not offer them."""
    kept: list[str] = []
    follows_plot = False
    for block in blocks(markdown):
        is_plot = not all(is_drawn(course, image_path(image).name) for image in images(block))
        is_caption = follows_plot and re.match(r"\*[^* ]", block)
        if any(not command.startswith("pytest") for command in commands(block)):
            if kept and kept[-1].endswith(":"):  # the words that lead to it
                kept.pop()
        elif not (is_plot or is_caption):
            kept.append(block)
        follows_plot = is_plot
    note = "*This part is from earlier homework, and carries no points here.*"
    return _at_marker("\n\n".join(kept), note)


def is_drawn(course: Course, figure: str) -> bool:
    """Whether the figure is a ready-made file. Any other is a plot, made from the reference."""
    return (course.root / "assignments" / "figures" / figure).is_file()


def _at_marker(markdown: str, table: str) -> str:
    """Put the table at the first marker that is not in a code block, or else at the end."""
    lines = markdown.rstrip().split("\n")
    tokens = MARKDOWN.parse(markdown)
    spans = [token.map for token in tokens if token.map and token.type in ("fence", "code_block")]
    code = {n for span in spans for n in range(*span)}
    markers = (n for n, line in enumerate(lines) if n not in code and POINTS_MARKER.fullmatch(line))
    at = next(markers, len(lines))
    pieces = ("\n".join(piece).strip("\n") for piece in (lines[:at], [table], lines[at + 1 :]))
    return "\n\n".join(filter(None, pieces)) + "\n"
