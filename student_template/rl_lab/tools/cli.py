"""Watch your own code learn, and pack it for upload."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from types import ModuleType

from bellmark.kit.worker import watchdog
from rl_lab.tools import plot, student, submit, trace

PROGRAM = "python -m rl_lab"
# Each is a module here that ships only with the homeworks that use it, so none is imported above.
OPTIONAL = ("walk", "tree", "run")


def commands() -> dict[str, ModuleType]:
    """A command's module has `example()`, `add_arguments(parser)` and `main(args)`."""
    modules = {name: f"{__package__}.{name}" for name in OPTIONAL}
    found = {
        name: importlib.import_module(full) for name, full in modules.items() if find_spec(full)
    }
    return {"trace": trace} | found | {"plot": plot, "submit": submit}


def make_parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    examples = {name: command.example() for name, command in commands().items()}
    lines = {name: f"\n  {PROGRAM} {example}" for name, example in examples.items() if example}
    parser = argparse.ArgumentParser(
        PROGRAM,
        description=__doc__,
        epilog="examples:" + "".join(lines.values()),
        formatter_class=layout,
    )
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in commands().items():
        subparser = subparsers.add_parser(
            name,
            help=command.__doc__,
            description=command.__doc__,
            epilog=f"example:{lines[name]}" if name in lines else None,
            formatter_class=layout,
        )
        command.add_arguments(subparser)
    return parser


def notice_debugger(event: str, _arguments: object) -> None:
    """An audit hook. Someone who sits at a breakpoint() must not run out of time."""
    if event == "pdb.Pdb":
        watchdog.debugging = True


def main(argv: Sequence[str] | None = None) -> int:
    student.add_earlier_homework()
    parser = make_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    try:
        return int(commands()[args.command].main(args))
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
    except (Exception, SystemExit, watchdog.OutOfTime) as error:
        sys.stdout.flush()
        print(student.explain(error), file=sys.stderr)
        return 1
