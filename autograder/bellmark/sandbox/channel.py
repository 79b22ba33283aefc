"""The grader's end of the connection to a worker. No call here blocks for longer than a tick."""

import select
import socket
import struct
import sys
from contextlib import suppress

from bellmark.sandbox.limits import MAX_MESSAGE_BYTES, Breach
from bellmark.sandbox.plan import HEADER

TICK = 0.05
READ_BYTES = 2**16
NOT_YET = (BlockingIOError, TimeoutError)


class Channel:
    """Three one-way streams: to the worker, from it, and its last words.

    One socket for both ways would wake the waiting side whenever the other one reads.
    """

    def __init__(self) -> None:
        pairs = [socket.socketpair() for _ in range(3)]
        self._out, self._in, self._trace = (ours for ours, _ in pairs)
        self.far_ends = [theirs for _, theirs in pairs]
        self._partial = bytearray()
        self._trace.setblocking(False)
        for end, option in (self._out, socket.SO_SNDTIMEO), (self._in, socket.SO_RCVTIMEO):
            if sys.platform == "linux":  # saves the poll that settimeout makes before each call
                end.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(TICK * 1e6)))
            else:
                end.settimeout(TICK)

    def send(self, data: bytes) -> bytes:
        """Sends what fits, and returns the rest."""
        try:
            return data[self._out.send(data) :]
        except NOT_YET:
            return data
        except ConnectionError:
            raise EOFError from None

    def receive(self) -> tuple[int, bytes] | None:
        """The next frame's kind and body, or None if it is not all there yet."""
        data: bytes | bytearray
        try:
            data = self._in.recv(READ_BYTES)
        except NOT_YET:
            return None
        except ConnectionError:
            raise EOFError from None
        if not data:
            raise EOFError
        if self._partial:
            self._partial += data
            data = self._partial
        if len(data) >= HEADER.size:
            kind, length = HEADER.unpack_from(data)
            missing = HEADER.size + length - len(data)
            # An honest worker sends one frame and then waits.
            if length > MAX_MESSAGE_BYTES or missing < 0:
                raise Breach("protocol")
            if not missing:
                body = bytes(data[HEADER.size :])
                self._partial.clear()
                return kind, body
        if not self._partial:
            self._partial += data
        return None

    def has_data(self, within: float) -> bool:
        if sys.platform == "win32":
            return bool(select.select([self._in], [], [], within)[0])
        poll = select.poll()  # select() fails on descriptors above 1023
        poll.register(self._in, select.POLLIN)
        return bool(poll.poll(within * 1000))

    def last_words(self) -> str:
        with suppress(OSError):
            return self._trace.recv(READ_BYTES).decode("ascii", "replace")
        return ""

    def close(self) -> None:
        for end in self._out, self._in, self._trace:
            end.close()
