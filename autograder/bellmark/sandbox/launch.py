"""Starts and ends worker processes: from a zygote, or afresh where there is no fork."""

import json
import os
import select
import site
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

from bellmark.sandbox.limits import MachineTrouble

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
PATIENCE_SECONDS = 60  # how long to wait for a process that runs no student code


def await_data(stream: socket.socket) -> None:
    # A second at a time, so that a pause of the whole machine counts as only one second.
    for _ in range(PATIENCE_SECONDS):
        if select.select([stream], [], [], 1)[0]:
            return
    raise MachineTrouble(f"The sandbox did not answer for {PATIENCE_SECONDS} s.")


def _python(temp_folder: str, function: str, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= ENVIRONMENT | {"HOME": temp_folder, "USERPROFILE": temp_folder}
    if site.ENABLE_USER_SITE:
        environment["PYTHONUSERBASE"] = site.getuserbase()
    engine = str(Path(__file__).resolve().parents[2])
    code = f"import sys; sys.path[0] = {engine!r}; from bellmark.sandbox import zygote; "
    return subprocess.Popen(
        [sys.executable, "-c", f"{code}zygote.{function}()"],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        cwd=temp_folder,
        env=environment,
        start_new_session=True,  # no terminal, and it outlives a Ctrl-C long enough to clean up
    )


class Zygote:
    """The grader sends it one byte to start a worker, with the streams, and one to end it."""

    def __init__(self, temp_folder: str) -> None:
        self.busy = False  # a worker has been started and not ended
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = _python(temp_folder, "serve", theirs.fileno(), subprocess.DEVNULL)

    def start(self, streams: Sequence[socket.socket]) -> None:
        """Starts a worker on `streams`, which are no longer the caller's."""
        try:
            socket.send_fds(self._control, [b"s"], [stream.fileno() for stream in streams])
        except ConnectionError:
            raise self._death() from None
        finally:
            for stream in streams:
                stream.close()
        self.busy = True

    def end(self) -> int | None:
        """Kills the worker. If it had already ended, returns its exit status."""
        self.busy = False
        with suppress(ConnectionError):
            self._control.sendall(b"e")
            try:
                await_data(self._control)
            except MachineTrouble:
                self._process.kill()  # its late answer must not be taken for the next worker's
                raise
            if reply := self._control.recv(100):
                return cast(int | None, json.loads(reply))
        raise self._death()

    def _death(self) -> MachineTrouble:
        assert self._process.stderr
        status = self._process.wait()
        log = self._process.stderr.read().decode("utf-8", "replace")
        return MachineTrouble(f"The sandbox's zygote ended with status {status}.\n{log}".strip())

    def close(self) -> None:
        with self._control, self._process:
            self._process.kill()


class Spawner:
    """A new interpreter for each worker. Threads join its pipes to sockets, which can time out."""

    def __init__(self, temp_folder: str) -> None:
        self.busy = False
        self._temp_folder = temp_folder

    def start(self, streams: Sequence[socket.socket]) -> None:
        self._process = process = _python(
            self._temp_folder, "serve_once", subprocess.PIPE, subprocess.PIPE
        )
        assert process.stdin and process.stdout and process.stderr
        _relay(streams[0], process.stdin, inward=True)
        _relay(streams[1], process.stdout, inward=False)
        _relay(streams[2], process.stderr, inward=False)
        self.busy = True

    def end(self) -> int | None:
        self.busy = False
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(timeout=0.5)  # an idle one exits when the grader hangs up
        self._process.kill()
        self._process.wait()
        return None

    def close(self) -> None:
        """No process outlasts its worker."""


Launcher = Zygote | Spawner


def _relay(stream: socket.socket, pipe: IO[bytes], inward: bool) -> None:
    def copy() -> None:
        with suppress(OSError), stream, pipe, stream.makefile("rb" if inward else "wb") as end:
            source, sink = (end, pipe) if inward else (pipe, end)
            while data := cast(BufferedReader, source).read1():
                sink.write(data)
                sink.flush()

    threading.Thread(target=copy, daemon=True).start()
