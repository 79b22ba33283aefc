"""A clean interpreter that imports the libraries once, and forks a worker when told to."""

import gc
import importlib
import json
import os
import pickle
import select
import shutil
import signal
import site
import socket
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from bellmark.sandbox import folders, guards
from bellmark.sandbox.protocol import CONFIG_FILE, SandboxConfig

_GRADER = os.getppid()
FAR_FUTURE_NS = 2_100_000_000 * 10**9


def serve() -> None:
    """Takes commands on standard input. The grader kills it; if the grader dies, it cleans up."""
    config = _read_config()
    work = _prepare(config)
    control, zygote = socket.socket(fileno=0), os.getpid()
    with suppress(EOFError, ConnectionError):
        while True:
            streams = _next_command(control)
            if not (worker := os.fork()):
                work(streams, zygote)
            for stream in streams:
                os.close(stream)
            try:
                _next_command(control)
            finally:
                status = _end(worker)
            control.sendall(json.dumps(status).encode("ascii"))
    folders.remove(config.temp_folder, *folders.written_elsewhere(config))


def serve_once() -> None:
    """Where there is no fork, this interpreter is the worker, on its standard streams."""
    streams = [os.dup(stream) for stream in range(3)]
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    _prepare(_read_config())(streams, _GRADER)


def _read_config() -> SandboxConfig:
    config: SandboxConfig = pickle.loads(Path(CONFIG_FILE).read_bytes())
    return config


def _next_command(control: socket.socket) -> list[int]:
    """Commands to start and to end take turns. Returns the descriptors that came with one."""
    # A process forked from the grader may hold its end open, so a hang-up is not enough.
    while os.getppid() == _GRADER:
        if select.select([control], [], [], 1)[0]:
            command, descriptors, _, _ = socket.recv_fds(control, 1, 3)
            if not command:
                break
            return descriptors
    raise EOFError


def _end(worker: int) -> int | None:
    """Kills the worker. If it had already ended, returns its exit status."""
    # Stop it first: if it is dead instead of stopped, someone else ended it.
    os.kill(worker, signal.SIGSTOP)
    _, status = os.waitpid(worker, os.WUNTRACED)
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)  # without isolation, it may have children
    if not os.WIFSTOPPED(status):
        return os.waitstatus_to_exitcode(status)
    os.kill(worker, signal.SIGKILL)
    os.waitpid(worker, 0)
    return None


def _prepare(config: SandboxConfig) -> Callable[[Sequence[int], int], NoReturn]:
    """Imports what all workers need, and sees to it that they can still import once confined."""
    gc.disable()
    module, function = config.handler.split(":")
    support, libraries = list(config.path), _libraries()
    copies: list[str] = []

    def copy(folder: str) -> str:
        """A copy outside the secrets. Opening a way to the original would expose its parents."""
        copies.append(os.path.join(config.temp_folder, f"support-{len(copies)}"))
        # The grader may be importing from the same folder, and so writing bytecode to it.
        return shutil.copytree(folder, copies[-1], ignore=shutil.ignore_patterns("*.pyc.*"))

    if config.isolation:
        support = [copy(folder) for folder in support]
        libraries = [os.path.realpath(entry) for entry in libraries if os.path.isdir(entry)]
        if module.startswith("bellmark."):  # workers get the handler's package, and no more
            package = importlib.import_module(module.rpartition(".")[0])
            package.__path__ = [copy(package.__path__[0])]
    detours = _open_detours(libraries) if config.uid is not None else {}
    sys.path[:] = [_by_detour(detours, entry) for entry in (*support, *libraries)]

    from bellmark.sandbox import child

    for name in config.preload:
        importlib.import_module(name)
    importlib.import_module("numpy.random")
    handler = getattr(importlib.import_module(module), function)
    if config.isolation:
        from bellmark.sandbox import seccomp

        with suppress(OSError):  # the first worker will try again, and report it
            seccomp.build()
    for folder in copies:
        _make_readable(folder)
    readable = [*copies, *libraries, *guards.system_files()]
    gc.freeze()  # a collection in a worker would copy every page of memory that it walks
    return partial(child.work, config, handler, readable, detours)


def _libraries() -> list[str]:
    """The standard library and the installed packages, but no project that a .pth file adds."""
    roots = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    roots += [os.path.join(sys.base_exec_prefix, name) for name in ("lib", "lib64", "DLLs")]
    return [entry for entry in sys.path[1:] if any(folders.within(entry, root) for root in roots)]


def _make_readable(folder: str) -> None:
    """Whatever the umask, and such that reading it leaves no trace for a later worker."""
    for path in folders.tree(folder):
        os.chmod(path, 0o755 if os.path.isdir(path) else 0o644)
        # Under relatime, the usual mount option, an access time in the future stays put.
        os.utime(path, ns=(FAR_FUTURE_NS, os.stat(path).st_mtime_ns))


def _open_detours(libraries: Sequence[str]) -> dict[str, str]:
    """Another way into each folder that a worker's user cannot walk to, as under /root."""
    detours: dict[str, str] = {}
    for folder in libraries:
        if _by_detour(detours, folder) == folder and not folders.anyone_can_reach(folder):
            detours[folder] = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
    if not detours:
        return detours
    realpath = os.path.realpath

    def reachable_path(path: Any, **options: Any) -> Any:
        resolved = realpath(path, **options)
        return _by_detour(detours, resolved) if isinstance(resolved, str) else resolved

    for module in list(sys.modules.values()):
        if isinstance(path := getattr(module, "__dict__", {}).get("__path__"), list):
            path[:] = map(reachable_path, list(path))
    # Libraries resolve the paths of their data files: Matplotlib does so for its fonts.
    os.path.realpath = reachable_path  # type: ignore[assignment]
    if sys.version_info < (3, 11):  # its pathlib keeps a reference of its own
        type(Path._accessor).realpath = staticmethod(reachable_path)  # type: ignore
    return detours


def _by_detour(detours: Mapping[str, str], path: str) -> str:
    for folder, detour in detours.items():
        if folders.within(path, folder):
            return detour + path[len(folder) :]
    return path
