"""The real pool and Grader, on a small assignment."""

import csv
import json
import shutil
from pathlib import Path

from bellmark.classroom.run import ClassOptions, grade_class
from bellmark.grading.grader import Grader
from bellmark.release.stage import staged_bundle


def test_a_class_gets_the_results_of_single_grades(small_course, tmp_path, capsys):
    bundle, export, out = staged_bundle(small_course, "small"), tmp_path / "class", tmp_path / "out"
    reference = (small_course.root / "reference/backups.py").read_text(encoding="utf-8")
    sources = {
        "A/backups (1).py": reference,
        "B.zip": "PK, cut off",
        "C/backups.py": "def broken(:\n",
        "D/backups.py": (bundle / "stubs/backups.py").read_text(encoding="utf-8"),
    }
    for path, source in sources.items():
        (export / path).parent.mkdir(parents=True, exist_ok=True)
        (export / path).write_text(source, encoding="utf-8")
    archive = Path(shutil.make_archive(tmp_path / "export", "zip", tmp_path, "class"))

    grade_class(bundle, archive, out, ClassOptions(jobs=1))

    with Grader(bundle) as grader:
        single = grader.grade(export / "C", tmp_path / "single")
    assert json.loads((out / "results/C/results.json").read_bytes()) == single
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    assert scores == [sum(row["max_score"] for row in single["tests"]), 0, 0, 0]
    assert "Scored 0: B, C, D." in capsys.readouterr().out
    report = (out / "report.html").read_text(encoding="utf-8")
    causes = report.partition('id="attention"')[2].partition("</section>")[0]
    for cause in ("is damaged or incomplete", "backups.py, line 1", "Not started: backups.py"):
        assert cause in causes
    page = (out / "feedback/C.html").read_text(encoding="utf-8")
    [lost] = single["extra_data"]["visible_deductions"]
    marked = page.partition('class="line marked" data-number="1"')[2]
    assert "def broken(:" in marked and f">-{lost['points']:g}</b>" in marked
