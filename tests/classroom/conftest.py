import csv
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest
import yaml

from bellmark.classroom import batch, run
from bellmark.policy import Policy
from bellmark.settings import CheckLimits, Settings
from tests.classroom.stand_in import MANIFEST, Grader


class Desk:
    """A folder with a stand-in bundle, in which to lay out exports and grade them."""

    def __init__(self, home):
        self.home = home
        self.out = home / "out"
        self.versions = 0
        self.assign()

    def assign(self, late=None, **changes):
        """Grade with a new version of the assignment, whose manifest has these changes."""
        self.versions += 1
        self.bundle = self.home / f"bundle-{self.versions}"
        settings = Settings("seed", [], CheckLimits(), Policy(late=late), {})
        files = {
            "checks/manifest.json": replace(MANIFEST, **changes).to_bytes(),
            "settings.json": msgspec.json.encode(settings),
        }
        self.folder(files, self.bundle.name)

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

    def gradescope(self, *entries):
        """Each entry is a name, its rtdp.py, and any other fields for the metadata."""
        metadata, files = {}, {}
        for number, (name, source, fields) in enumerate(entries):
            submitter = {":name": name, ":sid": fields.pop("sid", None)}
            submitter[":email"] = fields.pop("email", None)
            metadata[f"submission_{number}"] = {":submitters": [submitter], **fields}
            files[f"submission_{number}/rtdp.py"] = source
        return self.folder(files | {"submission_metadata.yml": yaml.dump(metadata)})

    def grade(self, export, **options):
        run.grade_class(self.bundle, export, self.out, run.ClassOptions(jobs=2, **options))
        return self.table()

    def text(self, path):
        return (self.out / path).read_text(encoding="utf-8")

    def files(self):
        """Everything in the out folder that is not private to Bellmark."""
        paths = [path for path in self.out.rglob("*") if ".bellmark" not in path.parts]
        return {p.relative_to(self.out).as_posix(): p.read_bytes() for p in paths if p.is_file()}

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
    monkeypatch.setattr(batch, "Grader", Grader)
    monkeypatch.setattr(batch, "current_grader", lambda: Grader(desk.bundle))
    monkeypatch.setattr(batch, "discard_grader", lambda: None)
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
