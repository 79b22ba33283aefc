"""The commands as real processes."""

import json
import os
import zipfile
from pathlib import Path

import pytest

from rl_lab.record import record

REFERENCE = Path(__file__).parents[2] / "reference"
PLAIN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@pytest.mark.parametrize("command", ["", "walk", "plot", "run", "submit"])
def test_help_has_an_example(homework, command):
    status, output = homework.run(*command.split(), "--help")
    assert status == 0
    assert f"\n  python -m rl_lab {command}" in output.partition("\nexample")[2]


def test_importing_the_package_and_its_commands_is_light(homework):
    code = "import sys, rl_lab.tools.cli; print({'matplotlib', 'tqdm'} & set(sys.modules))"
    assert homework.spawn("-c", code).stdout.strip() == b"set()"


def test_submit_from_elsewhere_with_a_failing_check_on_cp1252(homework, tmp_path):
    homework.write("checks/test_it.py", "def test_it():\n    assert not '\u2192'\n")
    env = {"PYTHONIOENCODING": "cp1252", **PLAIN_PYTEST}
    done = homework.spawn(homework.root / "rl_lab", "submit", cwd=tmp_path, env=env)
    assert (done.returncode, done.stderr) == (0, b"")
    output = done.stdout.decode("cp1252")
    assert "1 failed" in output
    assert "\\u2192" in output
    assert "Not every public check passed" in output
    assert len(zipfile.ZipFile(homework.root / "hw1-submission.zip").namelist()) == 5


def test_a_closed_pipe_and_a_print_that_cp1252_lacks(homework):
    homework.edit("backups.py", "    error =", "    print('\u03b1' * 9000)\n    error =")
    reader, writer = os.pipe()
    os.close(reader)
    done = homework.spawn("-m", "rl_lab", "walk", stdout=writer, env={"PYTHONIOENCODING": "cp1252"})
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_record_is_the_same_in_every_process_and_feeds_the_plot(homework, tmp_path):
    record("marshmallows", tmp_path, runs=1)
    stored = json.loads((tmp_path / "marshmallows.json").read_bytes())
    assert stored["given"]["q_star"][0] == [-21.3018, -14.7068]
    assert (tmp_path / "marshmallows.png").stat().st_size < 120_000

    homework.unwrite("rtdp.py")  # the current folder's stub must not hide the reference
    command = ["-m", "rl_lab.record", "marshmallows", "rl_lab/data", "--runs", "1"]
    done = homework.spawn(*command, env={"PYTHONPATH": str(REFERENCE)})
    assert done.returncode == 0, done.stderr
    for name in ("marshmallows.json", "marshmallows.png"):
        assert (homework.root / "rl_lab/data" / name).read_bytes() == (tmp_path / name).read_bytes()

    done = homework.spawn("-m", "rl_lab", "plot", "marshmallows", "--runs", "1")
    assert done.returncode == 0, done.stderr
    assert b"Left out RTDP: rtdp in rtdp.py is not written yet" in done.stdout
    assert b"0/4" in done.stderr  # the progress bar
    assert (homework.root / "marshmallows.png").is_file()


def test_a_record_of_unwritten_code_is_refused(homework, tmp_path):
    homework.unwrite("dyna_q.py")
    with pytest.raises(SystemExit, match=r"dyna_q\.py is not written"):
        record("dyna-maze", tmp_path)
    assert not (tmp_path / "dyna-maze.json").exists()
