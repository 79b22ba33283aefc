"""Graders in processes of their own, one for each way of isolating."""

import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import bellmark
from bellmark.sandbox import guards
from bellmark.sandbox.host import Sandbox
from bellmark.sandbox.limits import Limits

FIXTURES = Path(__file__).parent / "fixtures"
NOBODY = 65534
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0
ISOLATED = ["root", "root without Landlock", "user"]


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def within_reach(folder, copy, *left_out):
    """`folder` itself, or a copy if it lies behind a folder that is closed to other users."""
    if all(parent.stat().st_mode & stat.S_IXOTH for parent in Path(folder).resolve().parents):
        return Path(folder)
    ignore = shutil.ignore_patterns(*left_out)
    return shutil.copytree(folder, copy, True, ignore, link_or_copy)


def python_for_anyone(folder):
    """This Python and its packages, as a command and an environment that any user can run."""
    left_out = "site-packages", "test", "config-*", "*.opt-?.pyc", "include", "share"
    base = within_reach(sys.base_prefix, folder / "python", *left_out)
    version = f"python{sysconfig.get_python_version()}"
    venv = folder / "venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "lib" / version).mkdir(parents=True)
    (venv / "pyvenv.cfg").write_text(f"home = {base / 'bin'}\n", encoding="utf-8")
    (venv / "bin" / "python").symlink_to(base / "bin" / version)
    packages = within_reach(sysconfig.get_path("purelib"), folder / "packages")
    (venv / "lib" / version / "site-packages").symlink_to(packages)
    engine = within_reach(Path(bellmark.__file__).parents[1], folder / "engine")
    return venv / "bin" / "python", {"PYTHONPATH": engine, "LD_LIBRARY_PATH": base / "lib"}


class Grader:
    """Runs fixtures/grader.py. Its course folder is secret, and holds the support code."""

    def __init__(self, world, mode, python, secrets=(), wrapper=(), total_seconds=480):
        self.mode = mode
        self.course = Path(tempfile.mkdtemp(dir=world))
        shutil.copytree(FIXTURES, self.course, dirs_exist_ok=True)
        self.secret = self.course / "hidden.txt"
        self.secret.write_text("the answer", encoding="utf-8")
        # With Landlock, permissions must not be what keeps it secret.
        self.course.chmod(0o700 if "without Landlock" in mode else 0o777)
        self.secret.chmod(0o666)
        (self.course / "support" / "lab").chmod(0o777)
        self.temp = Path(tempfile.mkdtemp(dir=world))
        self.temp.chmod(0o755)
        user = {}
        command, environment = sys.executable, {}
        if mode.startswith("user") and IS_ROOT:
            command, environment = python()
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in self.course, self.secret, self.temp:
                os.chown(path, NOBODY, NOBODY)
        settings = {
            "folder": str(self.course),
            "secrets": [str(secret) for secret in (self.course, *secrets)],
            "isolation": "without isolation" not in mode,
            "has_landlock": "without Landlock" not in mode,
            "total_seconds": total_seconds,
        }
        self.process = subprocess.Popen(
            [*wrapper, command, self.course / "grader.py", json.dumps(settings)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment, "TMPDIR": self.temp, "API_TOKEN": "private"},
            cwd=self.course,
            encoding="utf-8",
            **user,
        )
        self.greeting = self.next_reply()

    def next_reply(self):
        return json.loads(self.process.stdout.readline())

    def script(self, *requests, seconds=10):
        print(json.dumps([seconds, requests], default=str), file=self.process.stdin, flush=True)
        return self.next_reply()

    def run(self, *request, seconds=10):
        """Calls one function in a fresh worker."""
        return self.script(request, seconds=seconds)[0]

    def close(self):
        self.process.stdin.close()
        self.process.wait(timeout=60)
        self.process.stdout.close()


@pytest.fixture(scope="session")
def world():
    """A folder that every user can enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="sandbox-test-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def start_grader(world):
    pythons = []

    def python():
        if not pythons:
            pythons.append(python_for_anyone(world))
        return pythons[0]

    def start(mode, secrets=(), **options):
        if sys.platform != "linux":
            pytest.skip("isolation needs Linux")
        if mode.startswith("root") and not IS_ROOT:
            pytest.skip("needs root")
        if "without" not in mode and not guards.landlock_version():
            pytest.skip("needs Landlock")
        return stack.enter_context(closing(Grader(world, mode, python, secrets, **options)))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session", params=ISOLATED)
def grader(request, start_grader):
    return start_grader(request.param)


@pytest.fixture(scope="session")
def unguarded(start_grader):
    """The control: it shows that a probe does get through when nothing stops it."""
    return start_grader("user without isolation")


@pytest.fixture(scope="session")
def make_sandbox():
    """A sandbox in the tests' own process."""

    def make(**changes):
        settings = {
            "path": [FIXTURES / "support"],
            "preload": [],
            "handler": "lab:handle",
            "secrets": [],
            "limits": Limits(),
            "isolation": sys.platform == "linux" and (IS_ROOT or guards.landlock_version() > 0),
        }
        return Sandbox(**settings | changes)

    return make
