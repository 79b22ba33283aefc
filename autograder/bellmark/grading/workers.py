"""The sandbox's workers, as the kit sees them: being stopped is one more way to fail a check."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bellmark.kit.checking.failure import Failure, Place, while_importing
from bellmark.kit.judging.runs import Interrupted
from bellmark.kit.worker.execute import Request, Send
from bellmark.sandbox.host import Loaded, Sandbox
from bellmark.sandbox.limits import MachineTrouble, Stopped
from bellmark.sandbox.worker import Worker


@dataclass
class Confined:
    _worker: Worker

    def allow(self, cpu_seconds: float) -> None:
        self._worker.allow(cpu_seconds)

    def run(self, request: Request, answer: Send) -> Any:
        try:
            return self._worker.run(request, answer)
        except Stopped as stopped:
            details = while_importing(stopped.importing)
            failure = Failure(stopped.message, "hung" if stopped.hung else "stopped", **details)
            failure.importing = stopped.importing or ""
            if where := re.fullmatch(r"(.+), line (\d{1,8})(?:, in (\w+))?.*", stopped.where or ""):
                failure.place = Place(where[1], int(where[2]), where[3] or "")
            raise failure from None
        except MachineTrouble as trouble:
            raise Interrupted(trouble) from None


class Workers:
    """Those of one submission. It is loaded into the sandbox only if a check has to run."""

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes], secrets: Sequence[Path], seconds: float
    ) -> None:
        self._load = sandbox.submission(files, secrets, total_seconds=seconds)
        self._loaded: Loaded | None = None
        self._stack = ExitStack()

    @property
    def out_of_time(self) -> bool:
        return bool(self._loaded and self._loaded.clock.elapsed > self._loaded.clock.total)

    @contextmanager
    def open(self) -> Iterator[Confined]:
        self._loaded = self._loaded or self._stack.enter_context(self._load)
        with self._loaded.worker() as worker:
            yield Confined(worker)

    def close(self) -> None:
        self._stack.close()
