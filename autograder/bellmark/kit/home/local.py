"""Judging a student's folder in this very process, so that `print` and debuggers work."""

import importlib
import io
import os
import pickle
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import Failure
from bellmark.kit.judging.diagnosis import Diagnosis
from bellmark.kit.judging.imports import CheckImports
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.manifest import Check, Hints, Manifest, read_json
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.kit.judging.rubric import Deduction, deduct, scores
from bellmark.kit.judging.runs import Runs, Worker
from bellmark.kit.judging.summary import skipped_lines, what_went_wrong
from bellmark.kit.judging.verdict import Verdict
from bellmark.kit.worker import execute
from bellmark.kit.worker.errors import students_file
from bellmark.kit.worker.watchdog import OutOfTime, time_limit

MOST_PRINTED = 20_000  # characters kept of one call: the last
# Students get no sound versions. This takes the place of each, and only says that it was called.
# It is a class, so that it can be both called and inherited from.
ONLY_RAISES = "class {name}:\n def __init__(*args, **kwargs): raise NotImplementedError({name!r})"


class _Tail(io.StringIO):
    """Keeps the end of what is written to it, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        if self.tell() > 10 * MOST_PRINTED:
            end = self.getvalue()[-MOST_PRINTED:]
            self.seek(0)
            self.truncate()
            super().write(end)
        return super().write(text)


@dataclass
class LocalWorker:
    folder: Path
    keep_prints: bool
    _seconds: float = 0
    _used: float = 0

    def allow(self, cpu_seconds: float) -> None:
        self._seconds, self._used = cpu_seconds, 0

    def run(self, request: execute.Request, answer: execute.Send) -> Any:
        # Copies, as a real worker would get, so that a check cannot tell the two places apart.
        request = pickle.loads(pickle.dumps(request))
        printed, started = _Tail(), time.process_time()
        try:
            with (
                redirect_stdout(printed) if self.keep_prints else nullcontext(),
                time_limit(self._seconds, used=self._used),
            ):
                reply = execute.execute(request, answer, str(self.folder))
        except OutOfTime as error:
            raise Failure(str(error), "hung") from None
        self._used += time.process_time() - started
        if type(execute.last_error).__name__ in ("KeyboardInterrupt", "BdbQuit", "Exit"):
            raise KeyboardInterrupt  # Ctrl-C, or `quit` in the debugger
        return reply | {"printed": printed.getvalue()[-MOST_PRINTED:]}


class Homework:
    """An unzipped student folder, or one that `bellmark reproduce` wrote."""

    def __init__(self, folder: Path, *, keep_prints: bool = True) -> None:
        self.folder, self._keep_prints = folder, keep_prints
        checks = folder / "checks"
        self.manifest = Manifest.read(checks)
        self.imports = CheckImports([folder], self.manifest.support)
        for_staff = checks / "grading.json"  # only `reproduce` writes this
        grading = read_json(for_staff) if for_staff.exists() else {}
        self.runs = Runs(
            self.manifest,
            self._open_worker,
            read_json(checks / "expected.json"),
            grading.get("sound", {n: ONLY_RAISES.format(name=n) for n in self.manifest.modules}),
            grading_seed=grading.get("seed"),
            at_home=True,
        )
        self.hints: Hints = "full" if grading else self.manifest.hints
        self._mistakes = Mistakes(checks)
        known = [*self.manifest.earlier_hidden, *self.manifest.checks]
        judge = Judge(self.runs, known, has_sound=bool(grading))
        self._diagnosis = Diagnosis(judge, self._mistakes, self._students_files)
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, check: Check) -> Verdict:
        if check.id not in self._verdicts:
            with self.running():
                self._verdicts[check.id] = self._diagnosis.explained(check)
        return self._verdicts[check.id]

    @contextmanager
    def running(self) -> Iterator[None]:
        """As in grading, the student's folder is the current one."""
        before = os.getcwd()
        os.chdir(self.folder)
        try:
            with self.imports:
                yield
        finally:
            self.runs.close()
            os.chdir(before)

    def deductions(self, verdicts: Sequence[Verdict]) -> list[Deduction]:
        """A price depends on all of a function's checks, even those that `pytest -k` left out."""
        failed = {verdict.check.function for verdict in verdicts if verdict.failure}
        checks = [check for check in self.manifest.checks if check.function in failed]
        return deduct([self.verdict(check) for check in checks], self._mistakes)

    def earned(self, verdicts: Sequence[Verdict], deductions: Sequence[Deduction]) -> float:
        return sum(scores([v.check for v in verdicts if not v.waiting], deductions).values())

    def summary(self, verdicts: Sequence[Verdict]) -> list[str]:
        deductions = self.deductions(verdicts)
        earned, most = self.earned(verdicts, deductions), sum(v.check.points for v in verdicts)
        every_check = any(check.hidden for check in self.manifest.checks)
        lines = [f"{'All' if every_check else 'Public'} checks: {earned:g} / {most:g}."]
        parts = {verdict.check.part for verdict in verdicts}
        hidden = sum(part.hidden_points for part in self.manifest.parts if part.name in parts)
        if hidden and not every_check:
            lines.append(f"Hidden checks carry another {hidden:g} points on Gradescope.")
        if waiting := sum(v.check.points for v in verdicts if v.waiting):
            lines.append(
                f"Checks worth {waiting:g} point{'s' * (waiting != 1)} are waiting on earlier "
                "functions. Grading uses sound versions of those, so only each part's own code "
                "counts."
            )
        if deductions and self.hints != "full":
            lines.append(
                "Here a failed check costs its points. Grading prices the mistake instead."
            )
        return lines + what_went_wrong(deductions, self.hints) + skipped_lines(verdicts)

    def _students_files(self) -> dict[str, bytes]:
        paths = [*self.folder.glob("*.py"), *self.folder.glob("[!.]*/*.py")]
        names = {students_file(str(p), str(self.folder), self.manifest.support): p for p in paths}
        return {name: path.read_bytes() for name, path in names.items() if name and path.is_file()}

    @contextmanager
    def _open_worker(self) -> Iterator[Worker]:
        # The student's own tests, or another homework's, may have imported files of these names.
        names = self.manifest.modules.values()
        theirs = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        importlib.invalidate_caches()
        try:
            yield LocalWorker(self.folder, self._keep_prints)
        finally:
            execute.forget_student()
            sys.modules.update(theirs)


def report(folder: Path) -> list[str]:
    """Run the public checks, and give the lines that would end a pytest run."""
    homework = Homework(folder.resolve())
    return homework.summary([homework.verdict(check) for check in homework.manifest.checks])
