"""A sandbox serves submissions in turn, and each submission gets as many workers as it needs."""

import os
import pickle
import site
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from msgspec import Struct

from bellmark.sandbox import folders, guards
from bellmark.sandbox.launch import Launcher, Spawner, Zygote
from bellmark.sandbox.limits import Limits, MachineTrouble, cannot_isolate
from bellmark.sandbox.protocol import CONFIG_FILE, SandboxConfig, WorkerConfig
from bellmark.sandbox.watch import Clock
from bellmark.sandbox.worker import Worker

UIDS = range(60578, 61184)  # a range that neither distributions nor systemd give out
GRADERS_PER_CORE = 16


@dataclass(kw_only=True)
class Sandbox:
    """Entering starts the zygote and does not wait for it.

    `path` holds folders of support code, `preload` names modules to import once, and `handler`
    is the "module:function" that workers call with (request, ask, the worker's folder).
    Workers can neither read nor write `secrets`, except for the support code and the Python
    installation, which may lie within them.

    Entering, or starting a worker, raises UserError where isolation cannot be had. Those two
    and `Worker.run` may raise MachineTrouble.
    """

    path: Sequence[Path]
    preload: Sequence[str]
    handler: str
    secrets: Sequence[Path]
    limits: Limits
    isolation: bool

    def __post_init__(self) -> None:
        self._path = tuple(os.path.realpath(folder) for folder in self.path)
        for secret in map(os.path.realpath, self.secrets):
            if any(Path(folder) in Path(secret).parents for folder in self._path):
                raise ValueError(f"{secret} cannot be kept secret inside the support code")
        self._secrets = [*self.secrets, *_installed_courses()]

    def __enter__(self) -> "Sandbox":
        with ExitStack() as stack, _blaming_the_machine("The sandbox could not start"):
            uid, landlock = None, 0
            if self.isolation:
                landlock = guards.check_machine()
                uid = stack.enter_context(_unused_uid()) if os.geteuid() == 0 else None
            temp_folder = stack.enter_context(_temp_folder(uid))
            config = SandboxConfig(
                temp_folder,
                self._path,
                tuple(self.preload),
                self.handler,
                self.limits,
                self.isolation,
                uid,
                landlock,
            )
            Path(temp_folder, CONFIG_FILE).write_bytes(pickle.dumps(config))
            folders.remove(*folders.written_elsewhere(config))  # by the last holder of this uid
            launcher = Zygote(temp_folder) if hasattr(os, "fork") else Spawner(temp_folder)
            stack.callback(launcher.close)
            self._config, self._launcher, self._stack = config, launcher, stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @contextmanager
    def submission(
        self, files: Mapping[str, bytes], secrets: Sequence[Path] = (), total_seconds: float = 480
    ) -> Iterator["Loaded"]:
        """`files` maps relative POSIX paths to contents. A path that ends in "/" is a folder."""
        for name in map(PurePosixPath, files):
            if name.is_absolute() or ".." in name.parts:
                raise ValueError(f"{name} is not inside the submission")
        hidden = tuple(os.path.realpath(secret) for secret in (*self._secrets, *secrets))
        with _one_core() as core:
            yield Loaded(self._config, self._launcher, files, hidden, core, Clock(total_seconds))


class Loaded(Struct, frozen=True):
    """One submission, ready to run."""

    _config: SandboxConfig
    _launcher: Launcher
    _files: Mapping[str, bytes]
    _secrets: tuple[str, ...]
    _core: int | None
    clock: Clock

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """A process that has run no student code, in its own copy of the student's folder."""
        config = self._config
        if self._launcher.busy:
            raise RuntimeError("Two workers at once could pass files to each other.")
        with ExitStack() as stack:
            with _blaming_the_machine("A worker could not start"):
                folder = tempfile.mkdtemp(prefix="submission-", dir=config.temp_folder)
                stack.callback(folders.remove, folder)
                folders.fill(folder, self._files, config.uid)
                worker = Worker(config, self._launcher, folder, self._files, self.clock)
                stack.enter_context(closing(worker))
                largest = max(map(len, self._files.values()), default=0)
                worker.start(WorkerConfig(folder, largest, self._secrets, self._core))
            yield worker


@contextmanager
def _blaming_the_machine(what: str) -> Iterator[None]:
    """For steps that fail only for want of disk, memory, processes or descriptors."""
    try:
        yield
    except OSError as error:
        raise MachineTrouble(f"{what}: {error}") from error


def _installed_courses() -> list[Path]:
    """A wheel carries the solutions. One may be installed here, or in the underlying Python."""
    packages = [str(Path(__file__).parents[2]), *site.getsitepackages([sys.base_prefix])]
    courses = [Path(folder, "bellmark", "bundled") for folder in packages]
    return [course for course in courses if course.exists()]


@contextmanager
def _temp_folder(uid: int | None) -> Iterator[str]:
    """A temporary folder that, besides its owner, only the user `uid` can enter."""
    parent = os.path.realpath(tempfile.gettempdir())
    if uid is not None and not folders.anyone_can_reach(os.path.join(parent, "any")):
        parent = "/tmp"  # TMPDIR is for root alone
    temp_folder = os.path.realpath(tempfile.mkdtemp(prefix="bellmark-", dir=parent))
    try:
        if uid is not None:
            try:
                os.chown(temp_folder, 0, uid)
            except OSError as error:
                raise cannot_isolate(f"root cannot act for user {uid} ({error})") from None
            os.chmod(temp_folder, 0o710)
        yield temp_folder
    finally:
        folders.remove(temp_folder)


@contextmanager
def _claim_first(choices: Iterable[tuple[str, int]]) -> Iterator[int | None]:
    """The first number that no other grader has claimed under its name.

    A claim is a socket name in Linux's abstract namespace: it is no file, and ends with its holder.
    """
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as claim:
        for name, number in choices:
            try:
                claim.bind(f"\0bellmark-{name}-{number}")
            except OSError:
                continue
            yield number
            return
        yield None


@contextmanager
def _unused_uid() -> Iterator[int]:
    import pwd

    taken = {number for user in pwd.getpwall() for number in (user.pw_uid, user.pw_gid)}
    # Starting at different places, a grader rarely gets the id that a killed one just lost.
    first = os.getpid() % len(UIDS)
    uids = (uid for uid in (*UIDS[first:], *UIDS[:first]) if uid not in taken)
    with _claim_first(("uid", uid) for uid in uids) as uid:
        if uid is None:
            raise cannot_isolate(f"every user id from {UIDS[0]} to {UIDS[-1]} is in use")
        yield uid


@contextmanager
def _one_core() -> Iterator[int | None]:
    """Pins this thread to the least used core. Messages to a worker on it are 4 times faster."""
    if sys.platform != "linux":
        yield None
        return
    allowed = os.sched_getaffinity(0)
    current = guards.libc().sched_getcpu()
    cores = sorted(allowed, key=lambda core: core != current)
    choices = ((f"place-{n}-on-core", core) for n in range(GRADERS_PER_CORE) for core in cores)
    with _claim_first(choices) as core:
        guards.run_on(allowed if core is None else {core})
        try:
            yield core
        finally:
            guards.run_on(allowed)
