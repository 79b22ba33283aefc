"""Marking a submission: its checks are judged, explained and priced, the visible ones first."""

from collections.abc import Iterable, Mapping

from bellmark.kit.judging.diagnosis import Diagnosis
from bellmark.kit.judging.judge import Judge
from bellmark.kit.judging.manifest import FINAL, VISIBILITIES, Check
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.kit.judging.rubric import Marks, deduct
from bellmark.kit.judging.runs import Runs


def mark(
    runs: Runs, mistakes: Mistakes, files: Mapping[str, bytes], checks: Iterable[Check]
) -> dict[str, Marks]:
    """For each visibility, the marks that follow from the checks shown by then. Then the FINAL.

    They differ where only a hidden check shows that an earlier function is wrong. A later check
    that failed for that reason stays failed in its row, but in the end costs nothing.
    """
    checks = list(checks)
    judge = Judge(runs, [])
    diagnosis, marks = Diagnosis(judge, mistakes, lambda: files), {}
    for stage in (*VISIBILITIES, FINAL):
        new = [check for check in checks if check.visibility == stage]
        judge.checks += runs.manifest.earlier_hidden if stage == FINAL else new
        for check in new:
            judge.verdict(check)
        judged = {check.id for check in judge.checks}
        verdicts = [diagnosis.explained(check) for check in checks if check.id in judged]
        marks[stage] = Marks(verdicts, deduct(verdicts, mistakes))
    return marks
