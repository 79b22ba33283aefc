"""Remembering how each run of a check went, so that a regrade repeats only what has changed.

Verdicts are always decided afresh from the runs, so points and visibility may change freely.
"""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import Failure
from bellmark.kit.judging.manifest import Check
from bellmark.kit.judging.runs import RunOptions, Runs
from bellmark.kit.judging.verdict import Mistake, Verdict

# Of a verdict, besides its failure.
KEPT = ["only_on_other_inputs", "scores", "note", "skipped", "traceback"]


class RememberedRuns(Runs):
    def recall(self, file: Path, files: Mapping[str, bytes], fingerprints: dict[str, str]) -> None:
        """A fingerprint changes whenever anything but the submission could change a run."""
        self._file, self._fingerprints = file, fingerprints
        submission = hashlib.sha256()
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
            failure = verdict.failure
            data = failure and [failure.headline, failure.kind, dict(failure.details)]
            return {name: getattr(verdict, name) for name in KEPT} | {"failure": data}

        data = self._remembered(check.id, options, run)
        failure = data["failure"] and Failure(*data["failure"][:2], **data["failure"][2])
        return Verdict(check, failure, **{name: data[name] for name in KEPT})

    def probe(self, subject: str, options: RunOptions) -> list[Mistake]:
        def run() -> list[Any]:
            return [asdict(mistake) for mistake in Runs.probe(self, subject, options)]

        return [Mistake(**data) for data in self._remembered(subject, options, run)]

    def _remembered(self, name: str, options: RunOptions, run: Callable[[], Any]) -> Any:
        inputs = f"{self._submission} {self._fingerprints[name]} {name} {options}"
        key = hashlib.sha256(inputs.encode()).hexdigest()[:20]
        if key not in self._now:
            self._now[key] = self._before[key] if key in self._before else run()
        return self._now[key]


def _is_fault(run: Any) -> bool:
    return isinstance(run, dict) and bool(run["traceback"])
