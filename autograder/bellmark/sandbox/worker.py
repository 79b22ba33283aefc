"""The grader's handle on one worker."""

import pickle
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from select import select
from time import monotonic, thread_time
from typing import Any

from bellmark.sandbox import folders, where
from bellmark.sandbox.launch import Launcher, await_data
from bellmark.sandbox.limits import (
    HUNG,
    MAX_MESSAGE_BYTES,
    REASONS,
    LimitPassed,
    MachineTrouble,
    Stopped,
    cannot_isolate,
)
from bellmark.sandbox.protocol import (
    FROM_GRADER,
    HEADER,
    QUESTION,
    READY,
    RESULT,
    SandboxConfig,
    WorkerConfig,
)
from bellmark.sandbox.watch import Clock, Watch

READ_BYTES = 2**16
LARGE_MESSAGE = 4096  # from here on, decoding it counts as the worker's time
LONG_RUN = 0.01  # seconds: a shorter run cannot have written too many files
TRACE_SECONDS = 0.5  # for a worker to say where it is


class Worker:
    def __init__(
        self,
        config: SandboxConfig,
        launcher: Launcher,
        folder: str,
        files: Mapping[str, bytes],
        clock: Clock,
    ) -> None:
        from bellmark.sandbox.codec import decode  # late, because it imports NumPy

        self._decode = decode
        self._config = config
        self._launcher = launcher
        self._folder = folder
        self._files = files
        self._clock = clock
        self._alive = True
        self._error: Exception = RuntimeError("This worker has been closed.")
        # One socket for both ways would wake the waiting side whenever the other one reads.
        pairs = [socket.socketpair() for _ in range(3)]
        self._out, self._in, self._trace = (ours for ours, _ in pairs)
        launcher.start([theirs for _, theirs in pairs])

    def start(self, config: WorkerConfig) -> None:
        """No student code has run yet, so a failure here is never Stopped."""
        try:
            self._out.sendall(_message(config))
            kind, value = self._receive(lambda: await_data(self._in))
            if kind != READY:
                raise cannot_isolate(value)
            self._watch = Watch(self._config, self._folder, value, self._clock)
        except (EOFError, ConnectionError):
            self._end()  # raises if the zygote is what died
            raise MachineTrouble(f"A worker did not start. {self._read_trace()}") from None
        self._out.setblocking(False)

    def allow(self, cpu_seconds: float) -> None:
        """From now on, runs may compute for this long in all, and sleep for as long again."""
        if self._alive:
            self._watch.allow(cpu_seconds)

    def run(self, request: object, answer: Callable[[Any], object]) -> Any:
        """Returns what the handler returns for `request`, serving its questions with `answer`."""
        if not self._alive:
            raise self._error
        began, outgoing = monotonic(), request
        while True:
            try:
                self._clock.check()
                self._send(_message(outgoing))
                kind, value = self._receive(self._wait_to_read)
                if kind == RESULT:
                    if monotonic() - began > LONG_RUN:
                        self._watch.look_at_files()
                    self._watch.look_at_disk()
                    return value
                if kind != QUESTION:
                    raise LimitPassed("protocol")
            except (LimitPassed, MachineTrouble, EOFError, ConnectionError) as problem:
                try:
                    self._error = self._stop(problem)
                except MachineTrouble as trouble:
                    self._error = trouble
                raise self._error from None
            outgoing = answer(value)

    def close(self) -> None:
        with self._out, self._in, self._trace, suppress(MachineTrouble):  # the next start raises
            self._end()

    def _send(self, data: bytes) -> None:
        while True:
            try:
                data = data[self._out.send(data) :]
                if not data:
                    return
            except BlockingIOError:
                self._wait([], [self._out])

    def _wait_to_read(self) -> None:
        self._wait([self._in], [])

    def _wait(self, to_read: list[socket.socket], to_write: list[socket.socket]) -> None:
        """Until a socket is ready, looking at the worker whenever a look is due."""
        watch = self._watch
        while True:
            seconds = watch.next_look - monotonic()
            if seconds <= 0:  # a look fell due while the grader was busy
                watch.look(still_waiting=lambda: False)
            elif any(select(to_read, to_write, [], seconds)):
                return
            else:
                watch.look(still_waiting=lambda: not any(select(to_read, to_write, [], 0)))

    def _receive(self, wait: Callable[[], None]) -> tuple[int, Any]:
        data = bytearray()
        length = 0
        while len(data) < HEADER.size + length:
            wait()
            if not (part := self._in.recv(READ_BYTES)):
                raise EOFError
            data += part
            if len(data) >= HEADER.size:
                kind, length = HEADER.unpack_from(data)
                # An honest worker sends one message and then waits.
                if length > MAX_MESSAGE_BYTES or len(data) > HEADER.size + length:
                    raise LimitPassed("protocol")
        body = bytes(data[HEADER.size :])
        try:
            if length < LARGE_MESSAGE or kind not in (QUESTION, RESULT):
                return kind, self._decode(body)
            began = thread_time()
            value = self._decode(body)
        except ValueError:
            raise LimitPassed("unsendable") from None
        self._watch.computed += thread_time() - began
        return kind, value

    def _stop(self, problem: Exception) -> Stopped | MachineTrouble:
        """Ends the worker, and says whose fault that was."""
        reason = problem.args[0] if isinstance(problem, LimitPassed) else None
        trouble = problem if isinstance(problem, MachineTrouble) else None
        trace = ""
        if reason in ("time", "asleep") and sys.platform != "win32":
            self._watch.send_signal(where.LOOP if reason == "time" else where.STACK)
            trace = self._read_trace()
        status = self._end()
        trace += self._read_trace()
        if not (reason or trouble):  # it died, or hung up
            reason = where.own_reason(trace) or _cause_of_death(status)
        if reason is None:
            if not self._watch.held_too_much_disk():
                return trouble or MachineTrouble(
                    "A worker was killed from outside. The machine may be short of memory."
                )
            reason = "files"  # that is what filled the disk, or the memory behind it
        message = REASONS[reason].format(limits=self._config.limits, seconds=self._watch.budget)
        return Stopped(message, reason in HUNG, *where.locate(trace, self._folder, self._files))

    def _end(self) -> int | None:
        if not self._alive:
            return None
        self._alive = False
        self._out.close()  # an idle worker then exits by itself
        try:
            return self._launcher.end()
        finally:
            folders.remove(self._folder, *folders.written_elsewhere(self._config))

    def _read_trace(self) -> str:
        """What the worker says about its stack, until it ends or has had long enough."""
        trace, deadline = b"", monotonic() + TRACE_SECONDS
        with suppress(ConnectionError):
            while len(trace) < READ_BYTES and (seconds := deadline - monotonic()) > 0:
                if select([self._trace], [], [], seconds)[0]:
                    if not (part := self._trace.recv(READ_BYTES)):
                        break
                    trace += part
        return trace.decode("ascii", "replace")


def _message(value: object) -> bytes:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(FROM_GRADER, len(body)) + body


def _cause_of_death(status: int | None) -> str | None:
    """A key of REASONS, or None if the worker was killed from outside."""
    if status is None:
        return "protocol"  # it hung up, and lived on
    if 0 <= status < 256:
        return "exit"
    if sys.platform == "win32":
        return "crash"
    # The system call filter keeps a worker from bringing any of these upon itself.
    if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGXCPU):
        return None
    return "files" if -status == signal.SIGXFSZ else "crash"
