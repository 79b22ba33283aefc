"""What the grader relies on, with the sandbox in the tests' own process."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from bellmark.sandbox.limits import Limits, Stopped

SOURCE = b"""\
import time, traceback
import lab

calls = 0

def count():
    global calls
    calls += 1
    return calls

def echo(value):
    return lab.ask(value)

def hashed():
    return hash("a")

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

def ask_until_too_deep():
    def deeper():
        lab.ask(None)
        deeper()
    try:
        deeper()
    except RecursionError:
        return lab.ask("after")

def chatter(times, nap):
    for _ in range(times):
        lab.ask(None)
        if nap:
            time.sleep(nap)

def fail():
    try:
        1 / 0
    except ZeroDivisionError:
        return traceback.format_exc()
"""


@pytest.fixture(scope="module")
def sandbox(make_sandbox):
    with make_sandbox() as entered:
        yield entered


@pytest.fixture
def fresh(sandbox):
    @contextmanager
    def start(seconds=10, files=None):
        files = files or {"work.py": SOURCE}
        with sandbox.submission(files) as loaded, loaded.worker() as worker:
            worker.allow(seconds)
            yield lambda *request, answer=None: worker.run(request, answer)

    return start


def test_importing_the_host_does_not_import_numpy():
    code = "import sys, bellmark.sandbox.host; print({'numpy', 'psutil'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("size", [4, 200_000])
def test_a_question_and_its_answer_cross_over(fresh, size):
    table = np.arange(size, dtype=float).reshape(-1, 2)
    with fresh() as run:
        doubled = run("work.echo", table, answer=lambda asked: 2 * asked)
    np.testing.assert_array_equal(doubled, 2 * table)


def test_state_lasts_as_long_as_its_worker(sandbox):
    with sandbox.submission({"work.py": SOURCE}) as loaded:
        for _ in range(2):
            with loaded.worker() as worker:
                assert [worker.run(["work.count"], None) for _ in range(2)] == [1, 2]


def test_every_worker_hashes_text_alike(fresh, make_sandbox):
    with fresh() as run:
        first = run("work.hashed")
    with make_sandbox() as other, other.submission({"work.py": SOURCE}) as loaded:
        for _ in range(2):
            with loaded.worker() as worker:
                assert worker.run(["work.hashed"], None) == first


@pytest.mark.parametrize("error", [KeyError, EOFError])
def test_an_error_in_the_answer_is_the_callers(fresh, error):
    def answer(_):
        raise error

    with fresh() as run, pytest.raises(error):
        run("work.echo", 1, answer=answer)


def test_runs_share_a_budget_until_a_new_one_is_allowed(sandbox):
    with sandbox.submission({"work.py": SOURCE}) as loaded, loaded.worker() as worker:
        for _ in range(4):
            worker.allow(0.15)
            worker.run(["work.burn", 0.08], None)
        with pytest.raises(Stopped, match=r"more than 0\.15 s of CPU"):
            for _ in range(100):
                worker.run(["work.burn", 0.01], None)


def test_the_graders_time_is_not_the_workers(fresh):
    with fresh(seconds=0.1) as run:
        run("work.chatter", 3, 0, answer=lambda _: time.sleep(0.1))
        time.sleep(0.15)
        assert run("work.burn", 0.03) is None


@pytest.mark.parametrize(("nap", "words"), [(0, "of CPU"), (0.01, "waited"), (0.001, "waited")])
def test_endless_questions_are_stopped(fresh, nap, words):
    with fresh(seconds=0.1) as run, pytest.raises(Stopped, match=words):
        run("work.chatter", int(10 / (nap or 1e-5)), nap, answer=lambda _: None)


@pytest.mark.skipif(sys.platform != "linux", reason="pins to a core")
def test_waiting_for_a_core_is_not_sleeping(fresh):
    with fresh(seconds=0.2) as run:
        # The rivals inherit the worker's core, and leave it a fifth.
        spin = "i=0; while [ $i -lt 3000000 ]; do i=$((i+1)); done"
        rivals = [subprocess.Popen(["sh", "-c", spin]) for _ in range(4)]
        try:
            assert run("work.burn", 0.1) is None
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="pins to a core")
def test_both_sides_share_a_core_until_the_submission_ends(fresh):
    before = os.sched_getaffinity(0)
    with fresh() as run:
        assert [set(run("os.sched_getaffinity", 0))] == [{c} for c in os.sched_getaffinity(0)]
    assert os.sched_getaffinity(0) == before


def test_errors_show_the_students_file_and_line(fresh):
    files = {"work.py": SOURCE, "pack/broken.py": b"x = 1\ndef f(:\n"}
    with fresh(files=files) as run:
        assert "1 / 0" in run("work.fail")
        error = run("pack.broken.f")
    assert error["raised"] == "SyntaxError"
    assert "broken.py, line 2" in error["text"]


def test_a_loop_at_import_is_found_in_a_file_of_any_name(fresh):
    files = {"größe.py": b"\nfor i in range(10**9):\n    pass\n"}
    with fresh(seconds=0.1, files=files) as run, pytest.raises(Stopped) as stop:
        run("größe.f")
    assert stop.value.where == "größe.py, line 2, in <module>"


def test_the_folder_is_a_writable_copy_whose_own_size_does_not_count(make_sandbox):
    source = b"""\
import os
def use():
    with open("data/big.bin", "ab") as file:
        file.write(bytes(2**19))
    os.rename("data/0.txt", "out/moved.txt")
    return [os.path.getsize("data/big.bin"), os.listdir("out")]
"""
    files = {"work.py": source, "out/": b"", "data/big.bin": bytes(2**21)}
    files |= {f"data/{number}.txt": b"" for number in range(10)}
    files |= {"work.py/no.txt": b"", "x" * 300: b"", "nul\0": b""}  # no disk can hold these
    small = make_sandbox(limits=Limits(written_mb=1, written_files=5))
    with small, small.submission(files) as loaded:
        for _ in range(2):
            with loaded.worker() as worker:
                assert worker.run(["work.use"], None) == [2**21 + 2**19, ["moved.txt"]]
                assert worker.run(["time.sleep", 0.06], None) is None  # time for a look


def test_a_temporary_folder_for_root_alone_does_not_lock_workers_out(
    make_sandbox, monkeypatch, tmp_path
):
    tmp_path.chmod(0o700)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with make_sandbox() as s, s.submission({"a.txt": b"1"}) as loaded, loaded.worker() as worker:
        absolute = worker.run(["os.path.abspath", "a.txt"], None)
        assert worker.run(["os.path.getsize", absolute], None) == 1


def test_matplotlib_draws_off_screen_whatever_backend_is_asked_for(fresh):
    source = b"""\
import os
import matplotlib
matplotlib.use("TkAgg")
import matplotlib.pyplot as plt
def draw():
    plt.figure(figsize=(1, 1)).suptitle("Q")
    plt.savefig("q.png")
    return os.path.getsize("q.png")
"""
    with fresh(seconds=30, files={"work.py": source}) as run:
        assert run("work.draw") > 100


def test_a_name_outside_the_submission_is_refused(fresh):
    with pytest.raises(ValueError, match="not inside"), fresh(files={"../work.py": b""}):
        pass


def test_without_fork_each_worker_is_a_new_interpreter(make_sandbox, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    with (
        make_sandbox(isolation=False) as sandbox,
        sandbox.submission({"work.py": SOURCE}) as loaded,
    ):
        with loaded.worker() as worker:
            assert worker.run(["work.echo", "x" * 10**5], len) == 10**5
        with loaded.worker() as worker, pytest.raises(Stopped, match="ended the program"):
            worker.run(["os._exit", 0], None)
        with loaded.worker() as worker, pytest.raises(Stopped) as stop:
            worker.allow(0.1)
            worker.run(["work.burn", 20], None)
    assert (stop.value.hung, stop.value.where) == (True, "work.py, line 19, in burn")


def test_workers_never_run_side_by_side(sandbox):
    with (
        sandbox.submission({}) as loaded,
        loaded.worker(),
        pytest.raises(RuntimeError, match="Two workers"),
        loaded.worker(),
    ):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_without_isolation_a_workers_own_fork_is_an_ordinary_one(make_sandbox):
    source = b"""\
import os, random
def draws():
    reader, writer = os.pipe()
    if not os.fork():
        os.write(writer, repr(random.random()).encode())
        os._exit(0)
    return [float(os.read(reader, 100)), random.random()]
"""
    with (
        make_sandbox(isolation=False) as sandbox,
        sandbox.submission({"work.py": source}) as loaded,
        loaded.worker() as worker,
    ):
        theirs, own = worker.run(["work.draws"], None)
    assert theirs != own


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_zygote_writes_bytecode_with_the_users_own_umask(fresh):
    def umask(pid):
        return Path(f"/proc/{pid}/status").read_bytes().partition(b"Umask:")[2].split()[0]

    with fresh() as run:
        assert umask(run("os.getppid")) == umask("self")
        assert umask(run("os.getpid")) == b"0077"


def test_runaway_recursion_between_questions_leaves_the_worker_in_step(make_sandbox):
    with (
        make_sandbox(isolation=False) as sandbox,
        sandbox.submission({"work.py": SOURCE}) as loaded,
        loaded.worker() as worker,
    ):
        assert worker.run(["work.ask_until_too_deep"], lambda asked: asked) == "after"
