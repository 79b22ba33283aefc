"""Remembering how each run of a check went, so that a regrade repeats only what has changed.

Verdicts are always decided afresh from the runs, so points and visibility may change freely.
"""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import Failure, Place
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions, Runs
from bellmark.kit.judging.verdict import Verdict

# Of a verdict, besides its failure.
KEPT = ["only_on_other_inputs", "scores", "had_new_worker", "note", "skipped", "traceback"]
KEPT += ["evidence", "student_id", "wrong_line", "wrong_line_did"]


class RememberedRuns(Runs):
    def recall(self, file: Path, files: Mapping[str, bytes], fingerprints: dict[str, str]) -> None:
        """A fingerprint changes whenever anything but the submission could change a run."""
        self._file, self._fingerprints = file, fingerprints
        # A student's import may succeed now that a library has been installed, or upgraded.
        found = (getattr(find_spec(name), "origin", None) for name in self.manifest.libraries)
        installed = [os.stat(path).st_ctime for path in found if path and os.path.exists(path)]
        submission = hashlib.sha256(repr(installed).encode())
        for name, content in sorted(files.items()):
            submission.update(f"{name!r} {len(content)}".encode() + content)
        self._submission = submission.hexdigest()
        self._before: dict[str, Any] = {}
        self._now: dict[str, Any] = {}
        with suppress(OSError, ValueError):  # then everything runs again
            self._before = dict(json.loads(file.read_bytes()))

    def save(self) -> None:
        kept = {key: run for key, run in self._now.items() if not _is_fault(run)}
        if kept != self._before:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_name(self._file.name + ".part")
            draft.write_text(json.dumps(kept), encoding="ascii")
            os.replace(draft, self._file)

    def check(self, check: Check, options: RunOptions) -> Verdict:
        def run() -> dict[str, Any]:
            verdict = Runs.check(self, check, options)
            data = verdict.failure and vars(verdict.failure)
            return {name: getattr(verdict, name) for name in KEPT} | {"failure": data}

        data = self._remembered(check.id, options, run)
        verdict = Verdict(check, **{name: data[name] for name in KEPT})
        verdict.wrong_line = verdict.wrong_line and Place(*verdict.wrong_line)
        if data["failure"]:
            failure = verdict.failure = Failure("")
            vars(failure).update(data["failure"], details=dict(data["failure"]["details"]))
            failure.place = failure.place and Place(*failure.place)
        return verdict

    def probe(self, subject: str, options: RunOptions) -> list[tuple[str, list[str]]]:
        def run() -> dict[str, Any]:
            self.probe_errors.clear()
            return {"found": Runs.probe(self, subject, options), "errors": dict(self.probe_errors)}

        errors = dict(self.probe_errors)
        data = self._remembered(subject, options, run)
        self.probe_errors = errors | data["errors"]
        return list(data["found"])

    def _remembered(self, name: str, options: RunOptions, run: Callable[[], Any]) -> Any:
        inputs = f"{self._submission} {self._fingerprints[name]} {name} {options}"
        inputs += f" {self.grading_seed} {self.shipped_too}"
        key = hashlib.sha256(inputs.encode()).hexdigest()[:20]
        if key not in self._now:
            self._now[key] = self._before[key] if key in self._before else run()
        return self._now[key]


def _is_fault(run: Any) -> bool:
    return bool(run.get("traceback"))
