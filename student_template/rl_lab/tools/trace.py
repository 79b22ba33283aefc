"""Show the first wrong step of one check, line by line."""

from argparse import ArgumentParser, Namespace

from rl_lab.tools import student


def example() -> str | None:
    manifest = student.manifest()
    checks = manifest.get("checks") if manifest.get("hints") != "none" else None
    return f"trace {checks[0]['number']}" if checks else None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", metavar="NUMBER", help="the check's number, as pytest shows it")


def main(args: Namespace) -> int:
    from bellmark.kit.home import trace

    student.require_manifest()
    return trace.main(student.ROOT, args.number)
