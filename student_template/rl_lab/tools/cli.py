"""Watch your own code learn, and pack it for upload."""

import argparse
import sys
from collections.abc import Sequence

from rl_lab.tools import plot, run, student, submit, walk
from rl_lab.tools.watchdog import OutOfTime

COMMANDS = {"walk": walk, "plot": plot, "run": run, "submit": submit}
PROGRAM = "python -m rl_lab"


def make_parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    examples = "".join(f"\n  {PROGRAM} {command.EXAMPLE}" for command in COMMANDS.values())
    parser = argparse.ArgumentParser(
        PROGRAM, description=__doc__, epilog=f"examples:{examples}", formatter_class=layout
    )
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.__doc__,
            description=command.__doc__,
            epilog=f"example:\n  {PROGRAM} {command.EXAMPLE}",
            formatter_class=layout,
        )
        command.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    student.add_earlier_homework()
    parser = make_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    try:
        return int(COMMANDS[args.command].main(args))
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
    except (Exception, SystemExit, OutOfTime) as error:
        sys.stdout.flush()
        print(student.explain(error), file=sys.stderr)
        return 1
