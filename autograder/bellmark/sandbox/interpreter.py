"""Prepares the interpreter that workers inherit, so that imports still work once confined."""

import importlib
import os
import shutil
import site
import stat
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bellmark.sandbox import scratch
from bellmark.sandbox.plan import Plan, within

ALWAYS_PRELOADED = ("numpy.random", "bellmark.sandbox.child")


def _libraries() -> list[str]:
    """The standard library and the installed packages, but no project that a .pth file adds."""
    roots = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    roots += [os.path.join(sys.base_exec_prefix, name) for name in ("lib", "lib64", "DLLs")]
    return [entry for entry in sys.path[1:] if any(within(entry, root) for root in roots)]


def _anyone_can_reach(folder: str) -> bool:
    return all(parent.stat().st_mode & stat.S_IXOTH for parent in Path(folder).parents)


class Interpreter:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.anchors: dict[str, str] = {}  # a folder behind a root-only one -> another way in
        self.readable: list[str] = []
        support, libraries = list(plan.path), _libraries()
        if plan.isolation:
            support = [self._copy(folder) for folder in support]
            libraries = [os.path.realpath(entry) for entry in libraries if os.path.isdir(entry)]
            self.readable += libraries
        if plan.uid is not None:
            self._anchor([*libraries, plan.home])
        sys.path[:] = [self.reachable(entry) for entry in (*support, *libraries)]
        module, function = plan.handler.split(":")
        self._share_package(module.rpartition(".")[0])
        for name in (*ALWAYS_PRELOADED, *plan.preload):
            importlib.import_module(name)
        self.handler: Callable[..., object] = getattr(importlib.import_module(module), function)
        self.preloaded = frozenset(sys.modules)

    def _copy(self, folder: str) -> str:
        """A copy outside the secrets. Opening a way to the original would expose its parents."""
        copy = os.path.join(self.plan.home, f"support-{len(self.readable)}")
        # The grader may be importing from the same folder, and so writing bytecode to it.
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.pyc.*"))
        scratch.publish(copy)
        self.readable.append(copy)
        return copy

    def _share_package(self, name: str) -> None:
        """Lets a handler inside the engine import its siblings. Workers get no more of it."""
        if self.plan.isolation and name.startswith("bellmark."):
            package = importlib.import_module(name)
            package.__path__ = [self.reachable(self._copy(package.__path__[0]))]

    def _anchor(self, folders: list[str]) -> None:
        """Opens folders that workers could not walk to, such as a Python under /root."""
        for folder in folders:
            if self.reachable(folder) == folder and not _anyone_can_reach(folder):
                self.anchors[folder] = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        if not self.anchors:
            return
        for module in list(sys.modules.values()):
            if isinstance(path := getattr(module, "__dict__", {}).get("__path__"), list):
                path[:] = [self.reachable(os.path.realpath(entry)) for entry in path]
        realpath = os.path.realpath

        def stay_reachable(path: Any, **options: Any) -> Any:
            resolved = realpath(path, **options)
            return self.reachable(resolved) if isinstance(resolved, str) else resolved

        # Libraries resolve the paths of their data files: Matplotlib does so for its fonts.
        os.path.realpath = stay_reachable  # type: ignore[assignment]
        if sys.version_info < (3, 11):  # its pathlib keeps a reference of its own
            type(Path._accessor).realpath = staticmethod(stay_reachable)  # type: ignore

    def reachable(self, path: str) -> str:
        """The name by which a worker can open `path`."""
        for folder, anchor in self.anchors.items():
            if within(path, folder):
                return anchor + path[len(folder) :]
        return path
