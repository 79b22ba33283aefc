"""The pytest plugin in the student zip: it judges each check and ends with the points."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bellmark.kit import execute
from bellmark.kit.judge import Judge
from bellmark.kit.local import LocalRunners
from bellmark.kit.manifest import Manifest, read_json
from bellmark.kit.verdict import Verdict

NOT_STARTED = "not started"
OPTIONAL = "optional"  # not started, and worth no points


class Checks:
    def __init__(self, folder: Path) -> None:
        sys.path.append(str(folder / "earlier"))
        checks = folder / "checks"
        self.manifest = Manifest.read(checks)
        self.runners = LocalRunners(folder)
        answers, known = read_json(checks / "expected.json"), read_json(checks / "hints.json")
        self.judge = Judge(self.manifest, self.runners.open, answers, known)
        self.by_place = {(c.part, c.name, c.hidden): c for c in self.manifest.checks}
        self.by_node: dict[str, Verdict] = {}

    @pytest.fixture
    def student(self) -> None:
        """Only a name for pytest to find: the judge passes each check the real one."""

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """`pytest -k 2.4` finds a check by its number."""
        if check := self.by_place.get(_place(item)):
            item.extra_keyword_matches.add(check.number)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        order = {place: i for i, place in enumerate(self.by_place)}
        items.sort(key=lambda item: order.get(_place(item), len(order)))

    def pytest_enter_pdb(self) -> None:
        self.runners.debugging = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        check = self.by_place.get(_place(pyfuncitem))
        if check is None:
            if "student" in pyfuncitem.fixturenames:
                pytest.skip("This check is from another homework. Unzip that one elsewhere.")
            return None  # a test of the student's own
        failure = self.judge.verdict(check).failure
        error = execute.last_error
        verdict = self.by_node[pyfuncitem.nodeid] = self.judge.explained(check)
        if failure is None:
            return True
        if _state(verdict) == OPTIONAL:
            pytest.skip(failure.headline)
        if failure.kind == "raised" and error and pyfuncitem.config.getoption("usepdb"):
            raise error
        text = f"{verdict.heading()}\n\n{verdict.explanation()}\n{verdict.traceback}"
        pytest.fail(text.rstrip(), pytrace=False)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, Any] | None:
        """Categories of their own keep unwritten functions and repeats out of the failures."""
        verdict = self.by_node.get(report.nodeid)
        if report.when != "call" or verdict is None:
            return None
        if _state(verdict) == NOT_STARTED:
            return NOT_STARTED, "-", (NOT_STARTED, {"yellow": True})
        error = _error(verdict)
        if error and next(v for v in self.by_node.values() if _error(v) == error) is not verdict:
            return "more with the same error", "F", ("FAILED", {"red": True})
        return None

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.by_node:
            terminalreporter.section("points")
            for line in self._summary(list(self.by_node.values())):
                terminalreporter.line(line)

    def _summary(self, verdicts: list[Verdict]) -> Iterator[str]:
        parts = [p for p in self.manifest.parts if any(v.check.part == p.name for v in verdicts)]
        for part in parts:
            yield f"{part.title} ({part.name}.py)"
            for verdict in verdicts:
                if verdict.check.part == part.name:
                    yield f"  {_state(verdict):<12}{verdict.heading()}"
                    if verdict.note and not verdict.failure:
                        yield f"  {'':<12}{verdict.note}"
        earned, most = sum(v.score for v in verdicts), sum(v.check.points for v in verdicts)
        hidden = sum(part.hidden_points for part in parts)
        yield ""
        yield f"Public checks: {earned:g} / {most:g}."
        if hidden:
            yield f"Hidden checks of the same rules carry another {hidden:g} points on Gradescope."
        first = next((v for v in verdicts if v.costs_points), None)
        if first and first.failure:
            reason = first.failure.headline if _state(first) == NOT_STARTED else _error(first)
            yield f"Start with {first.check.number}" + (f" ({reason})" if reason else ".")


def _place(item: pytest.Item) -> tuple[str, str, bool]:
    """A public and a hidden check may share a name."""
    return item.path.parent.name, item.name, item.path.name == "test_hidden.py"


def _state(verdict: Verdict) -> str:
    if verdict.failure is None:
        return "ok"
    if verdict.failure.kind != NOT_STARTED:
        return "FAILED"
    return NOT_STARTED if verdict.check.points else OPTIONAL


def _error(verdict: Verdict) -> str:
    """The exception that the student's code raised and where, if it raised one."""
    failure = verdict.failure
    if failure is None or failure.kind != "raised":
        return ""
    return f"{failure.lines()[0]}; {failure.details.get('Where', '')}".rstrip("; ")
