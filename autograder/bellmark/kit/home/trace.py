"""`python -m rl_lab trace NUMBER`: the first wrong step of one check, line by line."""

import linecache
from pathlib import Path

from bellmark.kit.home.local import Homework
from bellmark.kit.judging.runs import RunOptions
from bellmark.kit.judging.trace import TracedLine, first_wrong
from bellmark.kit.worker.tracing import MOST_LINES

MOST_SHOWN = 25


def main(folder: Path, number: str) -> int:
    homework = Homework(folder.resolve())
    checks = {check.number: check for check in homework.manifest.checks}
    if homework.hints == "none":
        print("The course staff have turned hints off for this homework, and tracing with them.")
        return 1
    if number not in checks:
        print(f"You have no check {number}. `pytest -v` lists their numbers.")
        return 1
    with homework.running():
        verdict = homework.runs.check(checks[number], RunOptions())
        if verdict.failure:
            options = RunOptions(new_worker=True, traced_call=verdict.failure.calls)
            verdict = homework.runs.check(checks[number], options)
    print(verdict.heading(), end="\n\n")
    if not verdict.failure:
        print("Your code passes this check, so there is no wrong step to show.")
        return 0
    print(*verdict.failure.lines(), "", sep="\n")
    trace = verdict.trace
    if wrong := first_wrong(trace, verdict.failure):
        end, name = wrong
        writes = [k + 1 for k in range(end) if any("[" in n for n in trace[k].changes)]
        print("What your code did in that step:")
        _print(folder, trace[max([0, end + 1 - MOST_SHOWN, *writes]) : end + 1])
        print(f"That is the first wrong value: {trace[end].changes[name]}.")
        if expected := verdict.failure.details.get("Expected"):
            print(f"Expected: {expected}")
    elif trace:
        is_cut = len(trace) >= MOST_LINES
        print(f"The {'first' if is_cut else 'last'} lines of your code that the call ran:")
        _print(folder, trace[:MOST_SHOWN] if is_cut else trace[-MOST_SHOWN:])
    return 0


def _print(folder: Path, trace: list[TracedLine]) -> None:
    for place, changes in trace:
        if place.line:
            print(
                f"  {place.link} {linecache.getline(str(folder / place.file), place.line).strip()}"
            )
        else:
            print(f"  {place.function} is called with")
        if changes:
            print("      " + ", ".join(f"{name} = {value}" for name, value in changes.items()))
