"""One code path from a submission to `results.json`, for every command and for Gradescope."""

import sys
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bellmark.errors import UserError
from bellmark.grading import results
from bellmark.intake import Refused, take_in
from bellmark.kit.judging.imports import CheckImports
from bellmark.kit.judging.manifest import FINAL, Manifest, read_json
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.kit.judging.rubric import Marks
from bellmark.policy import apply_policy, over_limit, read_metadata
from bellmark.sandbox.host import Sandbox
from bellmark.sandbox.limits import Limits, MachineTrouble
from bellmark.settings import read_settings
from bellmark.startup import imports_are_done

if TYPE_CHECKING:
    from bellmark.kit.judging.runs import Runs

# Never a student's work. With the last, staff can grade the folder `reference` as it is.
COURSE_NAMES = ["bellmark", "checks", "conftest.py", "earlier", "handouts", "other_solutions"]
TRIES = 3  # at a submission, while the machine is what fails


class Grader:
    """Holds one warm sandbox, and grades any number of submissions in it."""

    def __init__(
        self, bundle: Path, *, isolation: bool = True, secrets: Sequence[Path] = ()
    ) -> None:
        self.bundle = bundle
        self.manifest = Manifest.read(bundle / "checks")
        self.settings = read_settings(bundle)
        self.answers = read_json(bundle / "checks" / "expected.json")
        self.mistakes = Mistakes(bundle / "checks")
        self.sound = read_json(bundle / "sound.json")
        self.stubs = {name: (bundle / "stubs" / name).read_bytes() for name in self.manifest.files}
        self._imports = CheckImports([bundle, bundle / "support"], self.manifest.support)
        self._isolation, self._secrets = isolation, [bundle, *secrets]
        self._sandbox: Sandbox | None = None
        self._open = ExitStack()

    def __enter__(self) -> "Grader":
        self._imports.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._close_sandbox()
        finally:
            self._imports.__exit__()

    def grade(
        self, submission: Path, out: Path, metadata: Path | None = None, reuse: Path | None = None
    ) -> results.Results:
        """`reuse` is a file in which each check's outcome is kept, to save running it again."""
        policy, facts = self.settings.policy, read_metadata(metadata)
        # If this process is killed, what stays behind says so.
        results.write(apply_policy(read_json(self.bundle / "fault.json"), policy, facts), out)
        secrets = [submission, out, *filter(None, [metadata, reuse])]
        try:
            blank = results.ungraded(self.manifest, "", "over_limit") if facts else {}
            kept = over_limit(policy, facts, blank)
            outcome = kept or apply_policy(self._grade(submission, secrets, reuse), policy, facts)
        except UserError as error:  # such as a privilege that isolation needs
            fault = results.fault(self.manifest, str(error))
            fault["output"] += f"\nFor staff: {error}"
            results.write(apply_policy(fault, policy, facts), out)
            raise
        except Exception:
            traceback.print_exc()
            fault = results.fault(self.manifest, traceback.format_exc())
            outcome = apply_policy(fault, policy, facts)
        results.write(outcome, out)
        return outcome

    def take_in(self, submission: Path) -> tuple[Mapping[str, bytes], dict[str, str]]:
        """The files to grade and, by name, why a stub took the place of one. May raise Refused."""
        found = take_in(
            submission,
            self.stubs,
            [*COURSE_NAMES, *self.manifest.support],
            assignment=self.manifest.assignment,
            others=self.settings.other_assignments,
        )
        own = [f"{part.name}.py" for part in self.manifest.parts]
        return found.files, {name: text for name, text in found.problems.items() if name in own}

    def _grade(self, submission: Path, secrets: list[Path], reuse: Path | None) -> results.Results:
        try:
            files, problems = self.take_in(submission)
        except Refused as reason:
            return results.ungraded(self.manifest, str(reason), "refused")
        began = time.monotonic()
        for tries_left in reversed(range(TRIES)):
            try:
                marks = self._marks(files, secrets, reuse)
                break
            except MachineTrouble:
                self._close_sandbox()
                # A new try gets the whole time again, and Gradescope would not wait for that.
                late = time.monotonic() - began > self.settings.limits.total_seconds / 5
                if late or not tries_left:
                    raise
        for verdict in marks[FINAL].verdicts:
            sys.stderr.write(verdict.traceback)
        return results.graded(self.manifest, marks, problems)

    def _marks(
        self, files: Mapping[str, bytes], secrets: list[Path], reuse: Path | None
    ) -> dict[str, Marks]:
        with self.runs(files, secrets=secrets, reuse=reuse) as runs:
            from bellmark.kit.judging.marking import mark

            return mark(runs, self.mistakes, files, self.manifest.checks)

    @contextmanager
    def runs(
        self,
        files: Mapping[str, bytes],
        *,
        seed: str | None = None,
        secrets: Sequence[Path] = (),
        reuse: Path | None = None,
    ) -> Iterator["Runs"]:
        """What runs checks and probes on these files, in the sandbox."""
        sandbox = self._sandbox or self._start_sandbox()
        # Late, so that NumPy loads here while it also loads in the sandbox.
        from bellmark.grading.reuse import RememberedRuns
        from bellmark.grading.workers import Workers
        from bellmark.kit.judging.runs import Interrupted, Runs

        imports_are_done()
        workers = Workers(sandbox, files, secrets, self.settings.limits.total_seconds)
        seed = seed or self.settings.seed
        runs = (RememberedRuns if reuse else Runs)(
            self.manifest, workers.open, self.answers, self.sound, seed
        )
        if reuse and isinstance(runs, RememberedRuns):
            runs.recall(reuse, files, read_json(self.bundle / "fingerprints.json"))
        try:
            with closing(workers), closing(runs):
                yield runs
        except Interrupted as interruption:
            raise interruption.args[0] from None
        if isinstance(runs, RememberedRuns) and not workers.out_of_time:
            runs.save()

    def _start_sandbox(self) -> Sandbox:
        sandbox = Sandbox(
            path=[self.bundle / "support"],
            preload=self.settings.preload,
            handler="bellmark.kit.worker.execute:execute",
            secrets=self._secrets,
            limits=Limits(memory_mb=self.settings.limits.memory_mb),
            isolation=self._isolation,
        )
        self._sandbox = self._open.enter_context(sandbox)
        return self._sandbox

    def _close_sandbox(self) -> None:
        self._sandbox = None
        self._open.close()
