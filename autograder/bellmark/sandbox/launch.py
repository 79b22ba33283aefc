"""Starts and ends worker processes: from a zygote, or afresh where there is no fork."""

import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, Protocol, cast

from bellmark.errors import UserError
from bellmark.sandbox import scratch
from bellmark.sandbox.plan import COMMAND_BYTES, REFUSED, Plan

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONBREAKPOINT": "bellmark.sandbox.child.refuse_breakpoint",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # slow to list, and workers cannot read them
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT")  # an interpreter may not start without them
# What libraries do after a fork only costs time: the zygote has no threads, and isolated workers
# cannot fork.
NO_FORK_HOOKS = "import os; os.register_at_fork = lambda **hooks: None; "
SERVE = "from bellmark.sandbox import zygote; zygote.serve()"
SERVE_ONCE = "from bellmark.sandbox import zygote; zygote.serve_once()"


class Launcher(Protocol):
    def launch(self, name: str, streams: Sequence[socket.socket], ruleset: int | None) -> None:
        """Starts a worker on `streams`, which are no longer the caller's."""

    def end(self, name: str, wait: bool) -> int:
        """Kills a worker and removes its files. With `wait`, returns its exit status."""

    def preload(self, module: str) -> None: ...

    def import_folders(self) -> list[str]:
        """Where workers find the libraries and the support code."""

    def close(self) -> None: ...


def _python(plan: Plan, code: str, stdin: int, stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= ENVIRONMENT | {"HOME": plan.home, "USERPROFILE": plan.home}
    if site.ENABLE_USER_SITE:
        environment["PYTHONUSERBASE"] = site.getuserbase()
    engine = str(Path(__file__).resolve().parents[2])
    return subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path[0] = {engine!r}; {code}"],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        cwd=plan.home,
        env=environment,
        start_new_session=True,  # no terminal, and it outlives a Ctrl-C long enough to clean up
    )


class Zygote:
    def __init__(self, plan: Plan) -> None:
        self._control, theirs = socket.socketpair()
        self._replies = self._control.makefile("rb")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        code = NO_FORK_HOOKS * plan.isolation + SERVE
        with theirs:
            self._process = _python(
                plan, code, theirs.fileno(), subprocess.DEVNULL, self._log.fileno()
            )

    def _tell(self, command: str, descriptors: Sequence[int] = ()) -> None:
        data = command.encode("ascii").ljust(COMMAND_BYTES)
        try:
            if descriptors:
                socket.send_fds(self._control, [data], descriptors)
            else:
                self._control.sendall(data)
        except OSError:
            raise self._failure() from None

    def _ask(self, command: str) -> Any:
        self._tell(command)
        with suppress(ConnectionError):
            if reply := self._replies.readline():
                return json.loads(reply)
        raise self._failure()

    def _failure(self) -> Exception:
        status = self._process.wait()
        self._log.seek(0)
        log = self._log.read().decode("utf-8", "replace").strip()
        if status == REFUSED:
            return UserError(log)
        return RuntimeError(f"The sandbox's zygote ended with status {status}.\n{log}")

    def launch(self, name: str, streams: Sequence[socket.socket], ruleset: int | None) -> None:
        descriptors = [stream.fileno() for stream in streams]
        try:
            self._tell(f"fork {name}", descriptors if ruleset is None else [*descriptors, ruleset])
        finally:
            for stream in streams:
                stream.close()

    def end(self, name: str, wait: bool) -> int:
        if wait:
            return int(self._ask(f"wait {name}"))
        self._tell(f"end {name}")
        return 0

    def preload(self, module: str) -> None:
        self._tell(f"import {module}")

    def import_folders(self) -> list[str]:
        return list(self._ask("list folders"))

    def change_to_copy(self) -> None:
        """For a process forked from the grader: leaves this zygote for a copy of it."""
        ours, theirs = socket.socketpair()
        with theirs, self._control, self._replies:
            self._tell(f"copy zygote-{os.getpid()}", [theirs.fileno()])
        self._control, self._replies = ours, ours.makefile("rb")

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        self._process.wait()
        self._replies.close()
        self._control.close()
        self._log.close()


class Spawner:
    """A new interpreter for each worker. Threads join its pipes to sockets, which can time out."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._workers: dict[str, tuple[subprocess.Popen[bytes], threading.Thread]] = {}

    def launch(self, name: str, streams: Sequence[socket.socket], ruleset: int | None) -> None:
        process = _python(self._plan, SERVE_ONCE, *[subprocess.PIPE] * 3)
        assert process.stdin and process.stdout and process.stderr
        _relay(streams[0], process.stdin, inward=True)
        _relay(streams[1], process.stdout, inward=False)
        self._workers[name] = process, _relay(streams[2], process.stderr, inward=False)

    def end(self, name: str, wait: bool) -> int:
        process, last_words = self._workers.pop(name)
        process.kill()
        status = process.wait()
        last_words.join(timeout=1)
        scratch.remove(os.path.join(self._plan.home, name))
        return status

    def preload(self, module: str) -> None:
        """There is no process to share an import."""

    def import_folders(self) -> list[str]:
        raise NotImplementedError("only Landlock needs them, and Linux has fork")

    def close(self) -> None:
        for name in list(self._workers):
            self.end(name, wait=True)


def _relay(stream: socket.socket, pipe: IO[bytes], inward: bool) -> threading.Thread:
    def copy() -> None:
        with suppress(OSError), stream, pipe, stream.makefile("rb" if inward else "wb") as end:
            source, sink = (end, pipe) if inward else (pipe, end)
            while data := cast(BufferedReader, source).read1():
                sink.write(data)
                sink.flush()

    thread = threading.Thread(target=copy, daemon=True)
    thread.start()
    return thread
