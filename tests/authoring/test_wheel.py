"""The wheel, unpacked into an environment of its own as pip would."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def packages(tmp_path_factory, course):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run(build, cwd=course.root, check=True, capture_output=True)
    venv.create(folder / "env", system_site_packages=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder / "env"}))
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    return packages


@pytest.fixture
def installed(packages):
    def run(*arguments, folder="."):
        # The dependencies come from this environment, which stands in as the user's own packages.
        return subprocess.run(
            [packages.parents[2] / "bin" / "python", "-m", "bellmark", *arguments],
            env=os.environ | {"PYTHONUSERBASE": sys.prefix},
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
        )

    return run


def test_it_adds_one_import_name(packages):
    assert [path.name for path in packages.iterdir() if path.suffix != ".dist-info"] == ["bellmark"]


def test_it_carries_the_whole_course_and_the_scaffold(desk, installed):
    assert installed("init", "from-wheel").returncode == 0
    assert installed("new-part", "demo", folder="from-wheel").returncode == 0
    assert installed("--version").stdout == desk.run("--version")
    desk.run("init", "from-checkout")  # its lock has a checksum of each bundled file
    copied, expected = desk.files("from-wheel"), desk.files("from-checkout")
    assert expected.items() <= copied.items()
    assert "assignments/demo/test_public.py" in copied


def test_nothing_is_written_into_the_installed_course(desk, installed, packages):
    bundled = packages / "bellmark" / "bundled"
    before = desk.files(bundled)
    for command in ("new-part demo", "init demo", "edit rtdp", "upgrade"):
        assert "inside the installed package" in installed(*command.split(), folder=bundled).stderr
    assert desk.files(bundled) == before


def test_student_code_cannot_read_the_installed_reference(desk, installed, packages, hw1_bundle):
    solution = packages / "bellmark" / "bundled" / "reference" / "backups.py"
    desk.write("backups.py", f"exec(open({str(solution)!r}).read())")

    def grade(*options):
        run = installed("grade", "hw1", "backups.py", "--out", "graded", *options)
        assert run.returncode == 0, run.stderr
        return json.loads(desk.read("graded/results.json"))

    assert grade("--no-isolation")["score"] > 0
    confined = grade()
    assert confined["score"] == 0
    assert "backups.py, line 1: PermissionError" in confined["output"]
