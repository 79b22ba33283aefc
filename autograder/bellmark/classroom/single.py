"""`bellmark grade`: one submission's results.json, in a folder that may hold other things."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from bellmark.classroom import upgrade
from bellmark.classroom.out_folder import OutFolder
from bellmark.errors import UserError
from bellmark.grading import results
from bellmark.grading.grader import Grader

RESULTS = "results.json"


def grade_one(
    bundle: Path,
    submission: Path,
    root: Path,
    metadata: Path | None,
    *,
    isolation: bool,
    secrets: Sequence[Path],
) -> results.Results:
    with Grader(bundle, isolation=isolation, secrets=[*secrets, root.resolve()]) as grader:
        out = OutFolder(root, grader.manifest.assignment)
        if not out.earlier(RESULTS) and upgrade.old_scores(out, grader.manifest, [RESULTS]):
            upgrade.take_over(out, [RESULTS])
        # Write a fault first, so that a killed run cannot leave the last submission's grade.
        before, fault = out.read(RESULTS), (bundle / "fault.json").read_bytes()
        out.write(RESULTS, fault)
        with tempfile.TemporaryDirectory(dir=out.private) as scratch:
            try:
                outcome = grader.grade(submission, Path(scratch), metadata)
            except UserError:  # such as a machine without isolation: nothing was graded
                out.write(RESULTS, before or fault)
                raise
            out.write(RESULTS, Path(scratch, RESULTS).read_bytes())
        out.finish()
    return outcome
