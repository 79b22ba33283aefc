"""A second process that shares the checks of one grade, where there is a core to spare.

The two take checks from one queue, and make only the first attempt at each. The grader's judge
then goes through them in order as it always does, so a partner changes no result, except that a
very slow submission gets further within its total time.
"""

import os
import pickle
import signal
import socket
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from bellmark.kit.judge import Attempt, Judge
from bellmark.kit.manifest import Check

TICKET = struct.Struct("I")  # a check's place in the manifest


@dataclass
class Partner:
    _tickets: socket.socket  # what is sent here comes out of the queue, to whoever reads first
    _queue: socket.socket
    _reports: IO[bytes]
    _stopped: bool = False

    def share(self, judge: Judge, checks: Sequence[Check]) -> None:
        """Gives the judge first attempts at these checks. None is still running on return."""
        if self._stopped:
            return
        places = [judge.manifest.checks.index(check) for check in checks]
        self._tickets.sendall(b"".join(map(TICKET.pack, places)))
        attempts = list(_attempts(judge, self._queue, socket.MSG_DONTWAIT))
        with suppress(EOFError, pickle.UnpicklingError):
            while len(attempts) < len(checks):
                attempts.append(pickle.load(self._reports))
        # The judge runs for itself whatever is missing, as when the partner or its zygote has died.
        made = [attempt for attempt in attempts if attempt and not attempt.verdict.traceback]
        judge.attempts_ahead |= {attempt.verdict.check.id: attempt for attempt in made}
        self._stopped = len(made) < len(checks) or any(attempt.hung for attempt in made)


@contextmanager
def partner(judging: Callable[[], AbstractContextManager[Judge]]) -> Iterator[Partner]:
    """Forks this process. `judging` is called in the new one, which never runs student code."""
    tickets, queue = socket.socketpair()
    reports, reporting = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            tickets.close()
            with judging() as judge, open(reporting, "wb") as out:
                for attempt in _attempts(judge, queue):
                    pickle.dump(attempt, out)
                    out.flush()
        finally:
            os._exit(0)
    os.close(reporting)
    try:
        with tickets, queue, open(reports, "rb") as incoming:
            yield Partner(tickets, queue, incoming)
    except BaseException:
        os.kill(pid, signal.SIGKILL)
        raise
    finally:
        os.waitpid(pid, 0)


def _attempts(judge: Judge, queue: socket.socket, flags: int = 0) -> Iterator[Attempt | None]:
    """One for each ticket taken. After a hang, None: later checks may have a shorter limit."""
    hung = False
    with suppress(BlockingIOError):
        while ticket := queue.recv(TICKET.size, flags):
            check = judge.manifest.checks[TICKET.unpack(ticket)[0]]
            attempt = None if hung else judge.attempt(check)
            hung = not attempt or attempt.hung
            yield attempt
