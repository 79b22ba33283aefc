"""The `bellmark` command. Each verb imports what it needs, so `--help` answers at once."""

import argparse
import errno
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from bellmark import commands
from bellmark.errors import UserError
from bellmark.installed import version
from bellmark.startup import tune


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="bellmark",
        description="Build, check and grade the course's homework. Commands use the course that "
        "the current folder is in, or else the bundled one.",
        epilog="example: bellmark release hw1",
    )
    top.add_argument("--version", action="version", version=f"bellmark {version()}")
    verbs = top.add_subparsers(required=True, metavar="COMMAND")

    def verb(run: Callable[..., int], summary: str, example: str) -> argparse.ArgumentParser:
        name = run.__name__.replace("_", "-")
        epilog = f"example: bellmark {name} {example}".strip()
        sub = verbs.add_parser(name, help=summary, description=summary, epilog=epilog)
        sub.set_defaults(run=run)
        return sub

    def grading_options(sub: argparse.ArgumentParser, what: str, help_text: str) -> None:
        sub.add_argument("assignment", help="such as hw1")
        sub.add_argument(what, type=Path, help=help_text)
        sub.add_argument("--out", type=folder, required=True, metavar="DIR", help="where to write")
        sub.add_argument(
            "--no-isolation",
            dest="isolation",
            action="store_false",
            help="run the code with your own rights: only for code that you trust",
        )

    sub = verb(commands.release, "Build the student zip and the Gradescope zip.", "hw1 --out dist")
    sub.add_argument("assignments", nargs="*", help="default: all of them")
    sub.add_argument("--out", type=folder, default="dist", metavar="DIR", help="default: dist")

    sub = verb(commands.grade, "Grade one submission.", "hw1 submission.zip --out graded")
    grading_options(sub, "submission", "a folder, a zip or a file")
    sub.add_argument("--metadata", type=Path, metavar="FILE", help="Gradescope's, for the policy")

    sub = verb(commands.grade_class, "Grade a whole class.", "hw1 export.zip --out graded")
    grading_options(sub, "export", "a download from Gradescope or an LMS, or a folder of folders")
    sub.add_argument(
        "--adjust",
        type=Path,
        metavar="FILE",
        help="a spreadsheet of marks for written questions, corrections and days late",
    )
    sub.add_argument(
        "--gradebook",
        type=Path,
        metavar="FILE",
        help="the gradebook that your LMS exports, to be filled in and written as gradebook.csv",
    )
    sub.add_argument(
        "--published",
        action="store_true",
        help="grades are out, so the feedback pages show hidden checks and the total",
    )
    sub.add_argument(
        "--canvas-late-policy",
        choices=["on", "off"],
        help="whether Canvas deducts for lateness itself; if it does, Bellmark does not",
    )
    sub.add_argument("--jobs", type=positive, metavar="N", help="default: one for each core")

    sub = verb(
        commands.reproduce,
        "Write a folder in which pytest runs every check on one submission.",
        "hw1 submission.zip --out regrade",
    )
    sub.add_argument("assignment", help="such as hw1")
    sub.add_argument("submission", type=Path, help="a folder, a zip or a file")
    sub.add_argument("--out", type=folder, required=True, metavar="DIR", help="where to write")

    sub = verb(commands.audit, "Measure how accurate the checks are.", "hw1 --part rtdp --seeds 20")
    sub.add_argument("assignments", nargs="*", help="default: all of them")
    sub.add_argument("--part", action="append", dest="parts", help="only this part (repeatable)")
    sub.add_argument(
        "--seeds",
        type=positive,
        default=3,
        metavar="N",
        help="grading seeds for each correct solution (default: 3)",
    )
    sub.add_argument(
        "--only",
        action="append",
        choices=["mistakes", "mixes", "mutants", "correct", "cheats", "hints"],
        help="only this kind of trial (repeatable)",
    )
    sub.add_argument(
        "--match", metavar="TEXT", help="only mistakes whose part/id matches this pattern"
    )
    sub.add_argument("--verbose", action="store_true", help="a line for each mistake")
    sub.add_argument("--jobs", type=positive, metavar="N", help="default: one for each core")

    sub = verb(commands.rubric, "List every mistake with its price.", "hw1")
    sub.add_argument("assignment", help="such as hw1")
    sub.add_argument("--part", action="append", dest="parts", help="only this part (repeatable)")
    sub.add_argument(
        "--record", action="store_true", help="find out again which checks each mistake fails"
    )
    sub.add_argument("--jobs", type=positive, metavar="N", help="default: one for each core")

    sub = verb(commands.init, "Start a course of your own.", "my-course")
    sub.add_argument("folder", type=folder, metavar="DIR", help="a new or empty folder")

    sub = verb(commands.edit, "Copy bundled files into this course, to change them.", "q_learning")
    sub.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder or a part's name")

    verb(commands.upgrade, "Move this course to the installed Bellmark, keeping your edits.", "")

    sub = verb(commands.new_part, "Start a small working part in this course.", "sarsa")
    sub.add_argument("name", help="the student's file, without .py")
    return top


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} will not do. Give a whole number from 1 up.")
    return int(text)


def folder(text: str) -> Path:
    for path in (Path(text), *Path(text).parents):
        if os.path.lexists(path) and not os.path.isdir(path):
            raise argparse.ArgumentTypeError(f"{path} is a file. Name a folder instead.")
    return Path(text)


def main(arguments: Sequence[str] | None = None) -> int:
    tune()
    options = vars(parser().parse_args(arguments))
    try:
        return int(options.pop("run")(**options))
    except UserError as error:
        print(f"bellmark: {error}", file=sys.stderr)
    except BrokenPipeError:  # as in `bellmark audit | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "Free some space and run it again" if is_full else "Check the path and permissions"
        print(f"bellmark: {error}. {advice}.", file=sys.stderr)
    except KeyboardInterrupt:
        print("bellmark: interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    return 1
