"""The notebook in the student zip: the handout, with a cell for each file and each command."""

import json
from collections.abc import Iterator, Mapping
from string import Template
from typing import Any

import nbformat

from bellmark.course import Assignment, Course
from bellmark.installed import ENGINE, Files
from bellmark.release.handout import Chapter, Handout, is_drawn
from bellmark.release.markdown import (
    blocks,
    commands,
    escaped,
    image_path,
    images,
    plain_text,
)
from bellmark.release.page import inlined
from bellmark.release.sources import template

Cell = tuple[str, str]  # its type and its source
RUN_FIRST = "Run the first cell of the notebook before this one."
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def notebook_files(
    course: Course, assignment: Assignment, handout: Handout, shipped: Files, figures: Files
) -> Files:
    """The notebook, and what its first cell loads."""
    words = {"assignment": assignment.name, "title": escaped(handout.title)}
    opening, about_earlier, closing = (
        Template(text).substitute(words) for text in template("notebook.md").split("\n---\n")
    )
    drawn = {name: content for name, content in figures.items() if is_drawn(course, name)}
    setup = Template(template("notebook_setup.txt")).substitute(assignment=repr(assignment.name))
    cells = [
        ("markdown", opening),
        ("code", setup),
        *_text_cells(_without_terminal_sections(handout.introduction), drawn),
    ]
    if assignment.earlier and not assignment.file.earlier_solutions:
        cells.append(("markdown", about_earlier))
        cells += [_file_cell(f"earlier/{part}.py", shipped) for part in assignment.earlier]
    for part in handout.parts:
        cells += _part_cells(part, shipped, drawn)
    for chapter in handout.written:
        cells += _text_cells(blocks(chapter.markdown), drawn)
    cells.append(("markdown", closing))
    offered = commands(handout.introduction.markdown)
    cells.append(_command_cell(next((c for c in offered if c.endswith(" submit")), "pytest")))
    saving = [text.partition("\n") for _, text in cells if text.startswith("%%writefile ")]
    stubs = {line.split()[1]: text.strip() for line, _, text in saving}
    return {
        f"{assignment.name}.ipynb": _as_notebook(cells),
        "checks/engine/bellmark/notebook.py": (ENGINE / "release/in_notebook.py").read_bytes(),
        "checks/stubs.json": json.dumps(stubs).encode(),
    }


def _without_terminal_sections(introduction: Chapter) -> list[str]:
    sections: list[list[str]] = [[]]
    for block in blocks(introduction.markdown):
        if block.startswith("#"):
            sections.append([])
        sections[-1].append(block)
    return [block for section in sections if not any(map(commands, section)) for block in section]


def _part_cells(part: Chapter, shipped: Files, drawn: Files) -> list[Cell]:
    """The part's text, with cells for its file and its checks just before the first command."""
    check = f"pytest checks/{part.name}"
    text = [block for block in blocks(part.markdown) if commands(block) != [check]]
    text[0] = text[0].replace("# ", f"# {part.label}", 1)
    at = next((n for n, block in enumerate(text) if commands(block)), len(text))
    if at < len(text) and text[at - 1].endswith(":"):  # a command keeps the words that lead to it
        at -= 1
    return [
        *_text_cells(text[:at], drawn),
        _file_cell(f"{part.name}.py", shipped),
        _command_cell(check),
        *_text_cells(text[at:], drawn),
    ]


def _file_cell(path: str, shipped: Files) -> Cell:
    """Until the first cell has run, IPython's own %%writefile would write over work.

    It refuses a line with a comment and prints that line, so the comment says what to do.
    """
    text = shipped[path].decode("utf-8-sig").replace("\r\n", "\n")
    return "code", f"%%writefile {path}  # {RUN_FIRST}\n{text}"


def _command_cell(command: str) -> Cell:
    return "code", f'assert "first_cell_has_run" in dir(), "{RUN_FIRST}"\n%hw {command}'


def _text_cells(text: list[str], drawn: Mapping[str, bytes]) -> Iterator[Cell]:
    """A cell for each command, and one for each stretch of text under a heading."""
    waiting: list[str] = []
    for block in text:
        if waiting and (block.startswith("#") or commands(block)):
            yield "markdown", "\n\n".join(waiting)
            waiting = []
        if commands(block):
            yield from map(_command_cell, commands(block))
        elif shown := images(block):
            # A plot is left out, since the cell above it draws the student's own.
            waiting += [
                f"![{escaped(plain_text(image))}]({inlined(image, drawn)})"
                for image in shown
                if image_path(image).name in drawn
            ]
        else:
            waiting.append(block)
    if waiting:
        yield "markdown", "\n\n".join(waiting)


def _as_notebook(cells: list[Cell]) -> bytes:
    """Fixed ids make the same cells give the same bytes."""
    v4: Any = nbformat.v4  # it has no annotations
    new = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    numbered = [new[kind](text.strip(), id=f"cell-{n}") for n, (kind, text) in enumerate(cells)]
    return str(v4.writes(v4.new_notebook(cells=numbered, metadata=METADATA))).encode()
