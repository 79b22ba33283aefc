import os
import shutil

import pytest

FILES = {"A/rtdp.py": "right", "B/rtdp.py": "wrong:1", "C/rtdp.py": "wrong:2"}
ALL = sorted(FILES.values())


def test_only_changed_content_is_regraded(desk):
    export = desk.folder(FILES)
    assert desk.regraded(export) == ALL
    before = (desk.out / "grades.csv").read_bytes()
    os.utime(export / "A/rtdp.py", (0, 0))
    assert desk.regraded(export) == desk.regraded(desk.zip(FILES)) == []
    assert (desk.out / "grades.csv").read_bytes() == before

    edited = export / "B/rtdp.py"
    times = edited.stat()
    edited.write_text("wrong:3", encoding="utf-8")
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    (export / "C/rtdp.py").rename(export / "C/other.py")
    assert desk.regraded(export) == ["wrong:3", "wrong:3"]
    assert [row["score"] for row in desk.table()] == ["100", "0", "0"]


def test_another_assignment_version_or_isolation_regrades_everyone(desk):
    export = desk.folder(FILES)
    desk.grade(export, isolation=False)
    assert desk.regraded(export) == ALL
    desk.bundle = desk.bundle.rename(desk.home / "bundle-2")
    assert desk.regraded(export) == ALL


@pytest.mark.parametrize("order", ["fault", "raise"])
def test_a_grader_fault_has_no_score_and_is_retried(desk, order):
    export = desk.folder(FILES | {"B/rtdp.py": order, "C/rtdp.py": "wrong:3"})
    assert [list(row.values())[3:] for row in desk.grade(export)] == [
        ["100", "40", "60", "graded"],
        ["", "", "", "grader_fault"],
        ["0", "0", "0", "graded"],
    ]
    (desk.home / "mended").touch()
    assert desk.regraded(export) == [order]
    assert desk.scores()["B"] == ("100", "graded")


def test_damaged_or_deleted_results_are_made_again(desk):
    export = desk.folder(FILES)
    desk.grade(export)
    (desk.out / "results/A/results.json").write_bytes(b'{"score": 1')
    (desk.out / "results/B/results.json").unlink()
    assert desk.regraded(export) == ["right", "wrong:1"]


def test_a_submission_that_left_the_export_leaves_every_output(desk):
    export = desk.folder(FILES | {"Dropped/rtdp.py": "right"})
    desk.grade(export)
    (desk.out / "results/C/my notes.txt").touch()
    shutil.rmtree(export / "Dropped")
    shutil.rmtree(export / "C")
    assert [row["name"] for row in desk.grade(export)] == ["A", "B"]
    assert "Dropped" not in (desk.out / "report.html").read_text(encoding="utf-8")
    left = sorted(path.relative_to(desk.out).as_posix() for path in desk.out.glob("*/*/[!.]*"))
    assert left == ["results/A/results.json", "results/B/results.json", "results/C/my notes.txt"]
