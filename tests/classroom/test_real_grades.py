"""The real pool, Grader and hw1."""

import csv
import json
import shutil
from pathlib import Path

from bellmark.classroom.run import grade_class
from bellmark.grading.grader import Grader

REFERENCE = Path(__file__).parents[2] / "reference"


def test_a_class_gets_the_results_of_single_grades(hw1_bundle, tmp_path, capsys):
    export, out = tmp_path / "class", tmp_path / "out"
    for name in ("Student A", "Student C"):
        (export / name).mkdir(parents=True)
    shutil.copy(REFERENCE / "backups.py", export / "Student A")
    (export / "Student B.zip").write_bytes(b"PK, cut off")
    shutil.copy(REFERENCE / "backups.py", export / "Student C" / "backups (1).py")
    (export / "Student C" / "rtdp.py").write_text("def broken(:\n", encoding="utf-8")
    archive = Path(shutil.make_archive(tmp_path / "export", "zip", tmp_path, "class"))

    grade_class(hw1_bundle, archive, out, isolation=True, jobs=1, secrets=[])

    with Grader(hw1_bundle) as grader:
        single = grader.grade(export / "Student C", tmp_path / "single")
    assert json.loads((out / "results/Student_C/results.json").read_bytes()) == single
    part = sum(row["max_score"] for row in single["tests"] if "backups" in row["tags"])
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = [(float(row["score"]), float(row["backups"])) for row in csv.DictReader(file)]
    assert scores == [(part, part), (0, 0), (part, part)]
    assert "Scored 0: Student B." in capsys.readouterr().out
    assert "is damaged or incomplete" in (out / "report.html").read_text(encoding="utf-8")
