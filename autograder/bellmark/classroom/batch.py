"""Grade each submission that has changed, and write each student's results, page and sources."""

import errno
import hashlib
import json
import re
import shutil
import traceback
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bellmark.classroom.out_folder import OutFolder
from bellmark.classroom.pages import feedback_page
from bellmark.classroom.records import GRADER_FAULT, MISSING, UNREADABLE, Grade
from bellmark.classroom.unpack import unpack
from bellmark.errors import UserError
from bellmark.grading import results
from bellmark.grading.grader import Grader
from bellmark.intake import Refused
from bellmark.intake.files import Unreadable
from bellmark.intake.listing import list_contents
from bellmark.kit.judging.manifest import Manifest
from bellmark.parallel import current_grader, discard_grader
from bellmark.policy import with_penalty
from bellmark.release.sources import digest

_MODULE_PATH = re.compile(r"(?:\w{1,60}/){0,8}\w{1,60}\.py")


@dataclass
class _Job:
    """One submission on its way to the grades of its students."""

    grades: list[Grade]
    scratch: Path
    to_grade: Path | None = None  # the unpacked submission, for as long as it awaits grading
    fingerprint: str = ""  # of all that its results depend on
    attempts: int = 0


class ClassGrader:
    def __init__(self, bundle: Path, out: OutFolder, *, isolation: bool, published: bool) -> None:
        self.graded = self.unchanged = 0
        self._reader = Grader(bundle)  # only finds a submission's files, and runs nothing
        self._manifest, self._out, self._published = self._reader.manifest, out, published
        # Unisolated code could forge its result, so an isolated run must never reuse one.
        mode = "isolated" if isolation else "unisolated"
        self._version = f"{bundle.name} {mode}"
        self._reuse = out.private / "reuse" / mode
        self._reuse.mkdir(parents=True, exist_ok=True)

    def grade(self, groups: Iterable[list[Grade]], pool: Executor, at_once: int) -> Iterator[None]:
        """Each group is one submission's grades. Yields whenever one of them is finished.

        At most `at_once` are unpacked at a time.
        """
        waiting = deque(_Job(grades, self._out.scratch / str(n)) for n, grades in enumerate(groups))
        running: dict[Future[results.Results], _Job] = {}
        while waiting or running:
            if waiting and len(running) < at_once:
                job = waiting.popleft()
                try:
                    self._prepare(job)
                except Exception as error:
                    self._finish(job, _fault(self._manifest, error))
            else:
                job = running.pop(future := next(as_completed(running)))
                if not isinstance(future.exception(), BrokenProcessPool):
                    self._finish(job, future.result())
                elif job.attempts == 2:
                    self._finish(job, results.fault(self._manifest, "The process died twice."))
            if job.to_grade:
                job.attempts += 1
                reuse = self._reuse / job.grades[0].folder
                running[pool.submit(_grade, job.to_grade, job.scratch / "out", reuse)] = job
            else:
                shutil.rmtree(job.scratch, ignore_errors=True)
                yield

    def _prepare(self, job: _Job) -> None:
        """Unpack the submission, or settle its grades if they need no grading."""
        submission = job.grades[0].submission
        if submission.content is None:
            self._give_no_score(job, MISSING)
            return
        try:
            path = unpack(submission.source, submission.content, job.scratch / "in")
        except Unreadable as error:
            note = f"The export's copy {error}. Replace it, or grade it with `bellmark grade`."
            self._give_no_score(job, UNREADABLE, note)
            return
        try:
            files, problems = self._reader.take_in(path)
            with list_contents(path) as listing:
                submission.file_names = {file.name for file in listing.files}
        except Refused as reason:
            files, problems = {}, {"": str(reason)}
        self._keep_sources(job.grades[0], files)
        job.fingerprint = ascii([self._version, digest(files), problems])
        saved = [self._saved_results(grade, job.fingerprint) for grade in job.grades]
        if not all(saved):
            job.to_grade = path
            return
        self.unchanged += 1
        for grade, content in zip(job.grades, saved, strict=True):
            self._record(grade, content, job.fingerprint)

    def _finish(self, job: _Job, outcome: results.Results) -> None:
        self.graded += 1
        job.to_grade = None
        if outcome["extra_data"]["status"] == GRADER_FAULT:
            note = (
                "The grader failed, which is not the student's fault. Run the command again to "
                f"retry. The cause is in {job.grades[0].results_path()}."
            )
            self._give_no_score(job, GRADER_FAULT, note)
            for grade in job.grades:
                self._out.write(grade.results_path(), _as_json(outcome))
        else:
            # The grader's file is read back because writing indented JSON is slow.
            as_written = (job.scratch / "out" / "results.json").read_bytes()
            for grade in job.grades:
                penalty = grade.lateness.penalty
                content = _as_json(with_penalty(outcome, penalty)) if penalty else as_written
                self._record(grade, content, job.fingerprint)

    def _record(self, grade: Grade, content: bytes, fingerprint: str) -> None:
        self._out.write(grade.results_path(), content)
        self._out.write(grade.results_path(".stamp"), _stamp(grade, fingerprint, content))
        grade.take_results(json.loads(content), self._manifest)
        page = feedback_page(grade, self._manifest, self._published)
        self._out.write(grade.feedback_path(), page)

    def _give_no_score(self, job: _Job, status: str, *notes: str) -> None:
        """Keeps the last finished results as earlier-results.json."""
        job.grades[0].submission.notes[:0] = notes
        for grade in job.grades:
            grade.status = status
            kept = grade.results_path("earlier-results.json")
            for path in (grade.results_path(), kept):
                content = self._out.read(path) or b""
                with suppress(ValueError, LookupError, TypeError):
                    if json.loads(content)["extra_data"]["status"] != GRADER_FAULT:
                        self._out.write(kept, content)
                        break

    def _saved_results(self, grade: Grade, fingerprint: str) -> bytes:
        """The last run's results.json, or nothing if it is out of date."""
        content = self._out.read(grade.results_path()) or b""
        stamp = self._out.read(grade.results_path(".stamp"))
        return content if stamp == _stamp(grade, fingerprint, content) else b""

    def _keep_sources(self, grade: Grade, files: Mapping[str, bytes]) -> None:
        """Writes one copy for a group and no earlier homework, or both would look like copying."""
        earlier = set(self._manifest.files) - {f"{part.name}.py" for part in self._manifest.parts}
        for name, source in files.items():
            if name.endswith(".py") and source != self._reader.stubs.get(name):
                grade.submission.code[name] = source.decode(errors="replace")
                if _MODULE_PATH.fullmatch(name) and name not in earlier:
                    self._out.write(grade.sources_path(name), source)


def _grade(submission: Path, out: Path, reuse: Path) -> results.Results:
    """Runs in a pool process. Failing to make a Grader ends the whole run."""
    grader = current_grader()
    try:
        outcome = grader.grade(submission, out, reuse=reuse)
    except Exception as error:
        outcome = _fault(grader.manifest, error)
    if outcome["extra_data"]["status"] == GRADER_FAULT:
        discard_grader()  # whatever broke must not fail the next student too
    return outcome


def _fault(manifest: Manifest, error: Exception) -> results.Results:
    """A grader fault for this submission. An error that would hit them all is raised instead."""
    is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if is_disk_full or isinstance(error, UserError):
        raise error
    return results.fault(manifest, "".join(traceback.format_exception(error)))


def _stamp(grade: Grade, fingerprint: str, content: bytes) -> bytes:
    """A checksum of the inputs and the results, so that a stamp fits no other results.json."""
    inputs = f"{fingerprint} {grade.lateness.penalty}".encode()
    return hashlib.sha256(inputs + content).hexdigest().encode()


def _as_json(outcome: results.Results) -> bytes:
    return json.dumps(outcome, indent=1, allow_nan=False).encode() + b"\n"
