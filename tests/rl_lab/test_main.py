"""The commands as real processes."""

import json
import os
from pathlib import Path

import pytest

from rl_lab.record import record
from rl_lab.tools import run, submit

REFERENCE = Path(__file__).parents[2] / "reference"


@pytest.mark.parametrize("command", ["", "walk", "plot", "run", "submit"])
def test_help_has_an_example(homework, command):
    status, output = homework.run(*command.split(), "--help")
    assert status == 0
    assert f"\n  python -m rl_lab {command}" in output.partition("\nexample")[2]


def test_importing_the_package_and_its_commands_is_light(homework):
    code = "import sys, rl_lab.tools.cli; print({'matplotlib', 'tqdm'} & set(sys.modules))"
    assert homework.spawn("-c", code).stdout.strip() == b"set()"


@pytest.mark.parametrize(
    ("parts", "earlier", "commands"),
    [
        (["backups", "q_learning"], [], ["walk", "run q_learning", "plot", "submit"]),
        (["replay"], ["backups", "q_learning"], ["run experience_replay", "plot", "submit"]),
        (["mcts"], [], ["tree", "run mcts", "plot", "submit"]),
    ],
)
def test_the_examples_use_this_homeworks_parts_and_run(
    homework, monkeypatch, parts, earlier, commands
):
    monkeypatch.setattr(submit, "check_results", list)
    monkeypatch.setattr(run, "save_curve", lambda *args: None)
    homework.declare(parts, earlier)
    homework.add(parts[0])
    examples = homework.run("--help")[1].split("\n  python -m rl_lab ")[1:]
    for example, command in zip(examples, commands, strict=True):
        assert example.startswith(command)
        assert homework.run(*example.split())[0] == 0


@pytest.mark.parametrize("start", [["-m", "rl_lab"], ["rl_lab"]])
def test_missing_requirements_are_named(homework, start):
    done = homework.spawn("-S", *start, "submit")  # -S hides every installed library
    assert done.returncode == 1
    assert b"Traceback" not in done.stderr
    assert b"does not have gymnasium" in done.stderr
    assert b"pip install -r requirements.txt" in done.stderr


def test_a_closed_pipe_and_a_print_that_cp1252_lacks(homework):
    homework.edit("backups.py", "    error =", "    print('\u03b1' * 9000)\n    error =")
    reader, writer = os.pipe()
    os.close(reader)
    env = {"PYTHONIOENCODING": "cp1252"}
    done = homework.spawn(homework.root / "rl_lab", "walk", stdout=writer, env=env, cwd="/")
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


def test_a_debugger_may_wait_for_longer_than_the_time_limit(homework):
    code = "import pdb, bellmark.kit.worker.watchdog as w; pdb.Pdb(); print('paused:', w.debugging)"
    homework.write("backups.py", code)
    assert b"paused: True" in homework.spawn("-m", "rl_lab", "walk").stdout
