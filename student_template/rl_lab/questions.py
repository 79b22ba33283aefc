"""Show the lab's questions, with your own numbers."""

import argparse
import importlib
import sys
import textwrap
from collections.abc import Iterator

from rl_lab.tools import student
from rl_lab.tools.console import forgiving

ID_FILE = "lab_id.py"
SOLUTIONS_ID = "example"


def lab_parts() -> list[str]:
    parts = student.own_parts()
    return [part for part in parts if (student.ROOT / "checks" / part / "questions.py").is_file()]


def typed_id() -> object:
    student.add_earlier_homework()
    try:
        typed = student.load("lab_id", "student_id")()
    except NotImplementedError:
        typed = SOLUTIONS_ID
    if typed == SOLUTIONS_ID:  # earlier/ holds the solution if the assignment ships those
        raise student.ToolError(
            f"First make student_id return your own id, in {student.ROOT / ID_FILE}."
            + " Copy that file from earlier/." * (not (student.ROOT / ID_FILE).exists())
        )
    return typed


def sheet(parts: list[str], typed: object) -> Iterator[str]:
    shared = importlib.import_module("checks.shared.questions")
    try:
        id = shared.clean_id(typed)
    except ValueError as error:
        raise student.ToolError(f"{typed!r} will not do as your id. {error}") from None
    yield f'These numbers are for the id "{id}". Answers count only if {ID_FILE} has that id.'
    for part in parts:
        for asked in shared.questions_in(importlib.import_module(f"checks.{part}.questions")):
            yield f"\n{asked.title} ({asked.points:g} points)\n"
            yield textwrap.indent(asked.asked_of(id), "  ")
            yield f"\n  In {part}.py, make {asked.name} return {asked.form.says}."


def main() -> int:
    parser = argparse.ArgumentParser("python -m rl_lab.questions", description=__doc__)
    parser.add_argument("part", nargs="?", choices=lab_parts(), help="show only this part")
    parser.add_argument("--id", help=f"use this id, and not the one in {ID_FILE}")
    args = parser.parse_args()
    try:
        student.require_manifest()
        typed = typed_id() if args.id is None else args.id
        print(*sheet([args.part] if args.part else lab_parts(), typed), sep="\n")
    except Exception as error:
        print(student.explain(error), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
    sys.exit(main())
