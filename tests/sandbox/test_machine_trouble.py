"""What the machine does is never charged to the student, nor the other way round."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from bellmark.sandbox import watch
from bellmark.sandbox.limits import MachineTrouble, Stopped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and tools")

SOURCE = b"""\
import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


@pytest.fixture(scope="module")
def sandbox(make_sandbox):
    with make_sandbox() as entered:
        yield entered


@contextmanager
def working(sandbox, **options):
    with sandbox.submission({"work.py": SOURCE}, **options) as loaded, loaded.worker() as worker:
        yield worker, worker.run(["os.getpid"], None)


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("delay", [0, 0.1], ids=["idle", "running"])
def test_a_worker_killed_from_outside(sandbox, ending, delay):
    with working(sandbox) as (worker, pid):
        killer = threading.Timer(delay, os.kill, [pid, ending])
        killer.start()
        time.sleep(0.02)
        for _ in range(2):
            with pytest.raises(MachineTrouble, match="killed from outside"):
                worker.run(["time.sleep", 20], None)
        killer.join()


def test_a_killed_zygote_takes_its_worker_along(make_sandbox):
    with make_sandbox() as sandbox:
        with working(sandbox) as (worker, pid):
            zygote = psutil.Process(pid).parent()
            assert zygote.ppid() == os.getpid()
            zygote.kill()
            with pytest.raises(MachineTrouble, match="zygote ended"):
                worker.run(["time.sleep", 20], None)
        with pytest.raises(MachineTrouble, match="zygote ended"), working(sandbox):
            pass


def test_a_zygote_that_cannot_fork(make_sandbox, tmp_path):
    source = "import os\ndef refuse(): raise BlockingIOError('no processes')\nos.fork = refuse\n"
    (tmp_path / "no_fork.py").write_text(source, encoding="utf-8")
    sandbox = make_sandbox(path=[tmp_path], handler="no_fork:refuse")
    with sandbox, pytest.raises(MachineTrouble, match="no processes"), working(sandbox):
        pass


@pytest.mark.parametrize(
    "request_",
    [
        ["signal_itself", "SIGKILL", False],
        ["signal_itself", "SIGKILL", True],
        ["signal_itself", "SIGTERM", False],
        ["signal_itself", "SIGSTOP", True],
        ["have_itself_killed"],
        ["wait_for_the_disk"],
    ],
    ids=lambda request: "-".join(map(str, request)),
)
def test_a_student_cannot_pass_for_machine_trouble(grader, request_):
    name, *arguments = request_
    assert grader.run(f"probes.{name}", *arguments)["raised"] == "PermissionError"


def test_a_pause_of_everything_costs_nothing(start_grader):
    # The grade may take 1 s in all, so the pause would use that up.
    paused = start_grader("user without isolation", total_seconds=1)
    running = paused.script(["probes.report_and_nap", 0.1], seconds=0.5)
    family = [running["pid"], running["zygote"], paused.process.pid]
    for action, seconds in (signal.SIGSTOP, 1.6), (signal.SIGCONT, 0):
        for pid in family:
            os.kill(pid, action)
        time.sleep(seconds)
    assert paused.next_reply() == ["awake"]


@pytest.mark.parametrize("request_", [["work.burn", 20], ["time.sleep", 20]], ids=str)
def test_the_total_time_used_by_the_student(sandbox, monkeypatch, request_):
    monkeypatch.setattr(watch, "FAIR_SHARE", 0.02)  # other tests may be using the machine
    with sandbox.submission({"work.py": SOURCE}, total_seconds=0.4) as loaded:
        for request in request_, ["os.getpid"]:
            with loaded.worker() as worker, pytest.raises(Stopped, match="all the time") as stop:
                worker.run(request, None)
            assert stop.value.hung


def test_the_total_time_lost_to_a_busy_machine(sandbox):
    with working(sandbox, total_seconds=1) as (worker, _):
        # The rivals inherit the worker's core, and leave it a seventh.
        spin = "i=0; while [ $i -lt 3000000 ]; do i=$((i+1)); done"
        rivals = [subprocess.Popen(["sh", "-c", spin], start_new_session=True) for _ in range(6)]
        try:
            with pytest.raises(MachineTrouble, match="too busy"):
                worker.run(["work.burn", 20], None)
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()


def test_a_worker_that_is_kept_from_running(sandbox, monkeypatch):
    monkeypatch.setattr(watch, "wall_seconds", lambda _: 0.4)
    with working(sandbox) as (worker, pid):
        worker.allow(0.1)
        os.kill(pid, signal.SIGSTOP)
        with pytest.raises(MachineTrouble, match="too busy"):
            worker.run(["os.getpid"], None)


def test_a_full_disk_is_the_machines_fault_unless_the_student_filled_it(start_grader):
    mount = 'mount -t tmpfs -o size=8m,mode=755 none "$TMPDIR" && exec "$@"'
    wrapper = [needs("unshare"), "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run([*wrapper[:2], "true"]).returncode:
        pytest.skip("may not mount")
    small = start_grader("root", wrapper=wrapper)
    assert "more than 1 MB" in small.run("runaway.hide_files", 20, 2**19)["stopped"]

    disk = f"/proc/{small.process.pid}/root{small.temp}"
    with open(f"{disk}/filler", "wb", buffering=0) as filler:
        filler.write(bytes(shutil.disk_usage(disk).free - 2**18))
        assert small.run("runaway.step", 1) == 2
        assert "is full" in small.run("runaway.write_what_fits", 2**19)["trouble"]
        filler.write(bytes(shutil.disk_usage(disk).free))
        assert "No space left" in small.run("runaway.step", 1)["trouble"]
        filler.truncate(0)
    assert small.run("runaway.step", 1) == 2


def test_a_denied_choice_of_core_is_harmless(start_grader):
    code = (
        "import errno, os, sys, pyseccomp as s; rules = s.SyscallFilter(s.ALLOW); "
        "rules.add_rule(s.ERRNO(errno.EPERM), 'sched_setaffinity'); rules.load(); "
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    denied = start_grader("root", wrapper=[sys.executable, "-c", code])
    assert denied.run("runaway.step", 1) == 2
    denied.close()
    assert denied.process.returncode == 0


@pytest.mark.parametrize("capability", ["kill", "setuid", "setgid", "chown", "dac_override"])
def test_a_missing_privilege_is_refused_with_a_remedy(start_grader, capability):
    wrapper = [needs("setpriv"), f"--bounding-set=-{capability}", f"--inh-caps=-{capability}"]
    refusal = start_grader("root", wrapper=wrapper).greeting["refused"]
    assert f"root lacks CAP_{capability.upper()}." in refusal
    assert "run_autograder" in refusal
