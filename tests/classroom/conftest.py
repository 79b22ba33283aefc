import csv
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from bellmark.classroom import dispatch, run
from tests.classroom.stand_in import MANIFEST, Grader


class Desk:
    """A folder with a stand-in bundle, in which to lay out exports and grade them."""

    def __init__(self, home):
        self.home = home
        self.out = home / "out"
        self.bundle = home / "bundle-1"
        (self.bundle / "checks").mkdir(parents=True)
        (self.bundle / "checks" / "manifest.json").write_bytes(MANIFEST.to_bytes())

    def folder(self, files, name="export"):
        for path, content in files.items():
            target = self.home / name / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if path.endswith("/"):
                target.mkdir()
            else:
                target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.home / name

    def zip(self, files, name="export.zip"):
        with zipfile.ZipFile(self.home / name, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return self.home / name

    def grade(self, export, isolation=True):
        run.grade_class(self.bundle, export, self.out, isolation=isolation, jobs=2, secrets=[])
        return self.table()

    def table(self, name="grades.csv"):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def scores(self):
        return {row["name"]: (row["score"], row["status"]) for row in self.table()}

    def events(self, *kinds):
        log = self.home / "log"
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] in kinds]

    def regraded(self, export, **options):
        """The sources that reach the grader."""
        (self.home / "log").unlink(missing_ok=True)
        self.grade(export, **options)
        return sorted(event["source"] for event in self.events("grade"))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Its `grade` uses the stand-in Grader, in this process."""
    desk = Desk(tmp_path)
    monkeypatch.setattr(run, "grader_pool", lambda *_, **__: ThreadPoolExecutor(1))
    monkeypatch.setattr(dispatch, "current_grader", lambda: Grader(desk.bundle))
    monkeypatch.setattr(dispatch, "discard_grader", lambda: None)
    return desk


@pytest.fixture(params=["folder", "zip", "enclosed folder", "enclosed zip", "zip in a folder"])
def pack(request, desk):
    """Lays files out in each way that an export arrives."""

    def pack(files):
        if request.param.startswith("enclosed"):
            files = {f"assignment_7_export/{path}": content for path, content in files.items()}
            files |= {"__MACOSX/assignment_7_export/._x": "", "assignment_7_export/.DS_Store": ""}
        if request.param == "zip in a folder":
            return desk.folder({"download.zip": desk.zip(files).read_bytes()})
        return desk.zip(files) if request.param.endswith("zip") else desk.folder(files)

    return pack
