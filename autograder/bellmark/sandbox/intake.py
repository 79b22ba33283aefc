"""The handler of a submission's first worker, which runs none of its code.

It tests the guards from inside, and compiles the sources: the compiler can be made to crash
or run away, so that never happens in the grader.
"""

import ast
import importlib.util
import marshal
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bellmark.sandbox.interpreter import Interpreter
from bellmark.sandbox.limits import MAX_MESSAGE_BYTES

# A library that is slow to import -> what the zygote imports, once, for a file that uses it.
SLOW_LIBRARIES = {
    "gymnasium": ["gymnasium"],
    "hypothesis": ["hypothesis.strategies"],
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "pytest": ["pytest"],
    "tqdm": ["tqdm.auto", "multiprocessing.synchronize"],
    **{name: [name] for name in ("argparse", "doctest", "pdb", "queue", "statistics", "unittest")},
}
UNCHECKED_PYC = importlib.util.MAGIC_NUMBER + b"\x01" + bytes(11)  # PEP 552


def handle(interpreter: Interpreter, request: tuple[str, Any], _: object, folder: str) -> object:
    task, subject = request
    if task == "compile":
        return _compile(os.path.join(folder, subject))
    return _self_test(interpreter, subject, folder)


def _compile(path: str) -> object:
    """The file's bytecode and its slow imports, or None: importing it will raise the error."""
    try:
        source = Path(path).read_bytes()
        bytecode = UNCHECKED_PYC + marshal.dumps(compile(source, path, "exec", dont_inherit=True))
        mentioned = any(name.encode("ascii") in source for name in SLOW_LIBRARIES)
        imported = set(_imports(ast.parse(source))) if mentioned else set()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if len(bytecode) > MAX_MESSAGE_BYTES // 2:
        return None
    libraries = [module for name in imported for module in SLOW_LIBRARIES.get(name, ())]
    return [np.frombuffer(bytecode, np.uint8), libraries]


def _imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield (node.module or "").partition(".")[0]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"):
        for inner in ast.iter_child_nodes(node):
            if not isinstance(inner, ast.expr):
                yield from _imports(inner)


def _self_test(interpreter: Interpreter, secrets: Sequence[str], folder: str) -> str | None:
    """What is wrong with this worker's confinement, if anything."""
    with suppress(OSError), socket.socket():
        return "the kernel does not enforce the system call filter"
    for needed in folder, os.path.dirname(np.__file__):
        try:
            os.listdir(needed)
        except OSError:
            return (
                f"student code could not read {os.path.realpath(needed)}. Run chmod -R a+rX on it"
            )
    for secret in secrets:
        # From an anchor, ".." leads to folders that cannot be reached from above.
        sideways = [
            os.path.join(anchor, os.path.relpath(secret, behind))
            for behind, anchor in interpreter.anchors.items()
        ]
        exposed = _can_read if interpreter.plan.landlock else _is_permitted
        if any(exposed(path) for path in (secret, *sideways)):
            advice = "Move it" if interpreter.plan.landlock else "Close it with chmod go-rwx"
            return f"student code could read {secret}. {advice}"
    return None


def _is_permitted(path: str) -> bool:
    """Without Landlock, even passing through a folder exposes the files in it."""
    return any(os.access(path, mode) for mode in (os.R_OK, os.W_OK, os.X_OK))


def _can_read(path: str) -> bool:
    inside = (os.path.join(parent, name) for parent, _, names in os.walk(path) for name in names)
    for file in (path, *inside):
        with suppress(OSError):
            os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
            if os.path.isfile(file):
                return True
    return False
