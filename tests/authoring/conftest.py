"""An instructor at a terminal, with a copy of the course."""

import json
from pathlib import Path

import pytest

from bellmark.cli import main

HIDDEN = '''
from statistics import fmean

from gradescope_utils.autograder_utils.decorators import number, tags, weight


@number(2)
@weight(4)
@tags("demo_mean")
def test_mean_of_many_or_none(student):
    """The mean is right for many values, and for none."""
    for count in (30, 0):
        values = [student.random.randint(-999, 999) / 10 for _ in range(count)]
        want = fmean(values) if values else 0
        student.expect(student.call("demo_mean", values), want, "The mean is wrong.")
'''


class Desk:
    """Runs commands in the current folder."""

    def __init__(self, capsys):
        self.capsys = capsys

    def attempt(self, *arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:  # argparse's way out
            code = stop.code
        return code, *self.capsys.readouterr()

    def run(self, *arguments):
        code, out, err = self.attempt(*arguments)
        assert code == 0, out + err
        return out

    def refused(self, *arguments):
        code, out, err = self.attempt(*arguments)
        assert code != 0, out
        return err

    def grade(self, source=None):
        """The public and the hidden row for a `demo.py` with this text, or for the reference."""
        Path("submission").mkdir(exist_ok=True)
        self.write("submission/demo.py", source or self.read("reference/demo.py"))
        self.run("grade", "demo", "submission", "--out", "graded")
        rows = json.loads(self.read("graded/results.json"))["tests"]
        return {row["tags"][1]: row for row in rows if row["tags"][0] != "summary"}

    def configure(self, settings):
        self.write("assignments/demo.toml", f'parts = ["demo"]\n{settings}\n')

    def read(self, path):
        return Path(path).read_text(encoding="utf-8")

    def write(self, path, text):
        Path(path).write_text(text, encoding="utf-8")

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def files(self, folder="."):
        """Everything below the folder, by path. A folder's content is None."""
        return {
            path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
            for path in Path(folder).rglob("*")
        }


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    """In an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Desk(capsys)


@pytest.fixture
def own(desk):
    """In a copy of the course, with a new part called demo, its assignment and a hidden check."""
    desk.run("init", ".")
    desk.run("new-part", "demo")
    desk.configure("")
    desk.write("assignments/demo/test_hidden.py", HIDDEN)
    return desk
