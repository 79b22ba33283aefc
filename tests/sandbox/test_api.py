"""What the grader relies on, with the sandbox in the tests' own process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from bellmark.sandbox import Stopped, landlock, watch

SOURCE = b"""\
import random, time, traceback
import numpy as np
import lab

calls = 0

def count():
    global calls
    calls += 1
    return calls

def echo(value):
    return lab.ask(value)

def draws():
    return [random.random(), np.random.random(), np.random.default_rng().random(), hash("a")]

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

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
        with sandbox.submission(files) as loaded, loaded.worker(seconds) as worker:
            yield lambda *request, answer=None: worker.run(request, answer)

    return start


def test_importing_the_package_does_not_import_numpy():
    code = "import sys, bellmark.sandbox; print({'numpy', 'psutil'} & set(sys.modules))"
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
            with loaded.worker(10) as worker:
                assert [worker.run(["work.count"], None) for _ in range(2)] == [1, 2]


def test_every_worker_makes_the_same_draws(fresh, make_sandbox):
    with fresh() as run:
        first, second = run("work.draws"), run("work.draws")
    assert [a == b for a, b in zip(first, second, strict=True)] == [False] * 3 + [True]
    files = {"work.py": SOURCE, "slow_import.py": b"import statistics"}
    with make_sandbox() as other, other.submission(files) as loaded:
        for _ in range(2):
            with loaded.worker(10) as worker:
                assert worker.run(["work.draws"], None) == first


@pytest.mark.parametrize("error", [KeyError, EOFError])
def test_an_error_in_the_answer_is_the_callers(fresh, error):
    def answer(_):
        raise error

    with fresh() as run, pytest.raises(error):
        run("work.echo", 1, answer=answer)


def test_runs_share_one_budget(fresh):
    with fresh(seconds=0.2) as run, pytest.raises(Stopped) as stop:
        for _ in range(100):
            run("work.burn", 0.01)
    assert stop.value.kind == "time"


def test_the_graders_time_is_not_the_workers(fresh):
    with fresh(seconds=0.1) as run:
        run("work.chatter", 3, 0, answer=lambda _: time.sleep(0.1))
        time.sleep(0.15)
        assert run("work.burn", 0.03) is None


@pytest.mark.parametrize(("nap", "kind"), [(0, "time"), (0.01, "asleep")])
def test_endless_questions_are_stopped(fresh, nap, kind):
    with fresh(seconds=0.1) as run, pytest.raises(Stopped) as stop:
        run("work.chatter", 1000 if nap else 10**6, nap, answer=lambda _: None)
    assert stop.value.kind == kind


def test_the_wall_clock_is_the_backstop(fresh, monkeypatch):
    monkeypatch.setattr(watch, "wall_seconds", lambda _: 0.1)
    with fresh() as run, pytest.raises(Stopped, match="had not finished"):
        run("time.sleep", 20)


@pytest.mark.skipif(sys.platform != "linux", reason="0 is RLIMIT_CPU on Linux")
def test_the_kernels_rough_count_cannot_stop_a_worker_early(fresh):
    with fresh(seconds=5) as run:
        assert run("resource.getrlimit", 0)[0] >= watch.wall_seconds(5)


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


def test_sources_are_compiled_once(fresh):
    source = b"import os\ndef cached(): return os.path.exists(__spec__.cached)\n"
    with fresh(files={"work.py": source, "deep.py": b"x = " + b"-" * 100_000 + b"1"}) as run:
        assert run("work.cached") is True


def test_an_earlier_submission_is_gone_and_its_imports_hide_nothing(fresh):
    source = b"import statistics, lab\ndef folder(): return lab.folder\n"
    with fresh(files={"first.py": source}) as run:
        folder = run("first.folder")
    with fresh(files={"statistics.py": b"def mean(): return 'mine'\n"}) as run:
        assert run("os.path.exists", folder) is False
        assert run("statistics.mean") == "mine"


def test_matplotlib_is_imported_once_and_draws(make_sandbox):
    source = b"""\
import sys
warm = "matplotlib.pyplot" in sys.modules
import matplotlib.pyplot as plt
def draw():
    plt.figure(figsize=(1, 1)).suptitle("Q")
    plt.savefig("q.png")
    return warm
"""
    guarded = b"""\
import sys
def draw(): return "matplotlib" in sys.modules
if __name__ == "__main__":
    import matplotlib.pyplot
"""
    with make_sandbox() as sandbox:
        for text, imported in (guarded, False), (source, True):
            with sandbox.submission({"work.py": text}) as loaded, loaded.worker(10) as worker:
                assert worker.run(["work.draw"], None) is imported


def test_a_name_outside_the_submission_is_refused(fresh):
    with pytest.raises(ValueError, match="not inside"), fresh(files={"../work.py": b""}):
        pass


def test_a_broken_zygote_is_never_the_students_fault(make_sandbox):
    with (
        make_sandbox(preload=["no_such_module"]) as sandbox,
        pytest.raises(RuntimeError, match="no_such_module"),
        sandbox.submission({}),
    ):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="needs the parent-death signal")
def test_a_killed_zygote_takes_its_workers_along(make_sandbox):
    with (
        pytest.raises(RuntimeError, match="zygote ended"),
        make_sandbox() as sandbox,
        sandbox.submission({"work.py": SOURCE}) as loaded,
        loaded.worker(10) as worker,
    ):
        zygote = psutil.Process(worker.run(["os.getppid"], None))
        assert zygote.ppid() == os.getpid()
        os.kill(zygote.pid, signal.SIGKILL)
        worker.run(["time.sleep", 20], None)


def test_without_fork_each_worker_is_a_new_interpreter(make_sandbox, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    with (
        make_sandbox(isolation=False) as sandbox,
        sandbox.submission({"work.py": SOURCE}) as loaded,
    ):
        with loaded.worker(10) as worker:
            assert worker.run(["work.echo", "x" * 10**5], len) == 10**5
        with loaded.worker(0.1) as worker, pytest.raises(Stopped) as stop:
            worker.run(["work.burn", 20], None)
    assert (stop.value.kind, stop.value.where) == ("time", "work.py, line 20, in burn")


@pytest.mark.skipif(sys.platform != "linux" or not landlock.abi(), reason="needs Landlock")
def test_a_worker_can_open_no_other_workers_folder(sandbox):
    files = {"work.py": SOURCE}
    with (
        sandbox.submission(files) as one,
        sandbox.submission(files) as other,
        one.worker(10) as worker,
        other.worker(10),
    ):
        own = Path(worker.run(["os.getcwd"], None))
        folders = list(own.parent.glob("scratch-*"))  # the two workers' and their spares'
        assert len(folders) == 4
        assert [f for f in folders if worker.run(["os.listdir", str(f)], None) == []] == [own]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
def test_without_landlock_workers_do_not_run_side_by_side(make_sandbox, monkeypatch):
    monkeypatch.setattr(landlock, "abi", lambda: 0)
    with make_sandbox() as guarded_by_user_alone:
        assert not guarded_by_user_alone.can_be_shared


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
        loaded.worker(10) as worker,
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
