"""The pytest plugin in the student zip: it judges each check and ends with what to fix.

It collects the checks itself, from the manifest. So it does not matter where pytest was started,
how often, or how many homework folders it finds.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bellmark.kit.home.local import Homework
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions
from bellmark.kit.judging.verdict import Verdict, listed
from bellmark.kit.worker import execute, watchdog

FAILED, NOT_STARTED, WAITING = "FAILED", "not started", "waiting"
REPEAT = "more with the same cause"
OPTIONAL = "optional"  # not started, and worth no points
SHOWN_CALLS = 3  # the last ones that printed


class CheckFile(pytest.File):
    homework: Homework

    def collect(self) -> Iterator[pytest.Item]:
        part, hidden = self.path.parent.name, self.path.name == "test_hidden.py"
        checks = [c for c in self.homework.manifest.checks if (c.part, c.hidden) == (part, hidden)]
        if not checks and hidden:
            yield Unknown.from_parent(self, name="not_run")
        for check in checks:
            item = CheckItem.from_parent(self, name=check.name)
            item.check, item.homework = check, self.homework
            yield item


class Unknown(pytest.Item):
    def runtest(self) -> None:
        pytest.fail(
            f"{self.path.name} is not part of this homework, so its checks did not run. "
            "Staff can run hidden checks with `bellmark reproduce`.",
            pytrace=False,
        )


class CheckItem(pytest.Item):
    check: Check
    homework: Homework

    def runtest(self) -> None:
        verdict = self.homework.verdict(self.check)
        if verdict.printed:
            self.add_report_section("call", "prints", "\n".join(verdict.printed[-SHOWN_CALLS:]))
        if verdict.failure is None:
            return
        if _state(verdict) == OPTIONAL:
            pytest.skip(verdict.failure.headline)
        if verdict.failed_as("raised") and self.config.getoption("usepdb"):
            with self.homework.running():
                self.homework.runs.check(self.check, RunOptions())
            if execute.last_error:
                raise execute.last_error
        explanation = verdict.explanation(self.homework.hints)
        text = f"{verdict.heading()}\n\n{explanation}\n{verdict.traceback}"
        pytest.fail(text.rstrip(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Checks:
    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self.config = config
        self.homework = Homework(folder, keep_prints=config.getoption("capture") != "no")
        self.checks = self.homework.manifest.checks
        self.reported: dict[str, Verdict] = {}  # by check
        self.verbose = config.getoption("verbose") >= 0  # pytest.ini has -q, and -v undoes that
        watchdog.debugging = False
        with self.homework.imports:  # a missing requirement shows now, and once
            for check in self.checks:
                check.body()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> Any:
        """As a package, `checks` would be imported, and clash with another homework's."""
        if path.resolve().is_relative_to(self.homework.folder / "checks"):
            return pytest.Dir.from_parent(parent, path=path)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Any:
        in_checks = module_path.resolve().parents[1] == self.homework.folder / "checks"
        if not in_checks or module_path.name not in ("test_public.py", "test_hidden.py"):
            return None  # tests of the student's own
        file = CheckFile.from_parent(parent, path=module_path)
        file.homework = self.homework
        return file

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        ours = [i for i in items if isinstance(i, CheckItem) and i.homework is self.homework]
        in_order = iter(sorted(ours, key=lambda item: self.checks.index(item.check)))
        items[:] = [next(in_order) if item in ours else item for item in items]
        # `pytest -k 3.1` finds a check by its number. pytest would take that for part of 3.10.
        asked = re.findall(r"\d+\.\d+", self.config.getoption("keyword") or "")
        for item in ours:
            if not asked or item.check.number in asked:
                item.extra_keyword_matches.add(item.check.number)

    def pytest_enter_pdb(self) -> None:
        watchdog.debugging = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, Any] | None:
        """Categories of their own keep unwritten functions and repeats out of the failures."""
        if getattr(report, "when", "") != "call" or not (check := self._check_of(report.nodeid)):
            return None
        # Under xdist another process judged it, so this judges it again.
        verdict = self.reported.setdefault(check.id, self.homework.verdict(check))
        state, others = _state(verdict), [v for v in self.reported.values() if v is not verdict]
        if state == NOT_STARTED or (state == WAITING and any(v.failure for v in others)):
            return state, "-", (state, {"yellow": True})
        if state == FAILED and not self.verbose and not self._has_a_new_cause(check):
            return REPEAT, "F", (FAILED, {"red": True})
        return None

    def _has_a_new_cause(self, check: Check) -> bool:
        """Whether it is the first of the checks run that some deduction cites."""
        for deduction in self.homework.deductions([*self.reported.values()]):
            cited = (v.check for v in self.reported.values() if deduction.cites(v.check))
            if next(cited, None) == check:
                return True
        return False

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        verdicts = [self.reported[c.id] for c in self.checks if c.id in self.reported]
        if not verdicts or exitstatus == pytest.ExitCode.INTERRUPTED:
            return
        terminalreporter.section(f"points in {self.homework.manifest.assignment}")
        for line in (*self._table(verdicts), "", *self.homework.summary(verdicts)):
            terminalreporter.line(line)
        if not self.verbose and any(verdict.failure for verdict in verdicts):
            terminalreporter.line("`pytest -v` shows every check and every failure.")

    def _check_of(self, node: str) -> Check | None:
        file, _, name = node.partition("::")
        path = Path(self.config.rootpath, file).resolve()
        if not path.is_relative_to(self.homework.folder / "checks"):
            return None
        place = path.parent.name, name, path.name == "test_hidden.py"
        return next((c for c in self.checks if (c.part, c.name, c.hidden) == place), None)

    def _table(self, verdicts: list[Verdict]) -> Iterator[str]:
        """A row for each part, and with -v for each check. Earlier homework shares one row."""
        titles = {
            part.name: f"{part.title} ({part.name}.py)" for part in self.homework.manifest.parts
        }
        deductions, rows = self.homework.deductions(verdicts), dict[str, list[Verdict]]()
        for verdict in verdicts:
            rows.setdefault(titles.get(verdict.check.part, "Earlier homework"), []).append(verdict)
        for title, own in rows.items():
            earned, most = self.homework.earned(own, deductions), sum(v.check.points for v in own)
            states = ", ".join(f"{n} {state}" for state, n in Counter(map(_state, own)).items())
            yield f"{earned:>5g} / {most:<5g} {title}: {states}"
            for verdict in own:
                if self.verbose:
                    yield f"{'':14}{_state(verdict):<12}{verdict.heading()}"
                if verdict.note and not verdict.failure:
                    yield f"{'':14}{verdict.check.number}: {verdict.note}"
            lacking = [v for v in own if v.check.part not in titles and v.failed_as(NOT_STARTED)]
            if files := [*dict.fromkeys(f"{v.check.part}.py" for v in lacking)]:
                yield f"{'':14}Copy your own finished {listed(files)} into this folder."


def _state(verdict: Verdict) -> str:
    if verdict.failure is None:
        return "ok"
    if verdict.waiting:
        return WAITING
    if verdict.failure.kind != NOT_STARTED:
        return FAILED
    return OPTIONAL if verdict.check.optional else NOT_STARTED
