"""What a homework's notebook needs: its requirements, `%hw`, and a careful `%%writefile`.

It ships to students as `bellmark.notebook`, and runs in their Jupyter kernel.
"""

import ast
import base64
import codecs
import html
import importlib
import json
import os
import re
import shlex
import subprocess
import sys
from hashlib import sha256
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.getipython import get_ipython
from IPython.display import display
from packaging.requirements import InvalidRequirement, Requirement

FOLDER = Path(__file__).resolve().parents[3]  # above checks/engine/bellmark/
STUBS = FOLDER / "checks" / "stubs.json"  # each file as it was handed out
SAVED = FOLDER / "checks" / "saved.json"  # a digest of every cell that was ever saved here
# A command, with any words that a failure prints around it.
COMMAND = re.compile(
    r"(?:Rerun:? +|To see .+: )?((?:pytest|python -m rl_lab[.\w]*)(?: +[-\w].*?)?)(?:  +\(.*\))?"
)

_last_saved: dict[Path, str] = {}  # since this kernel started


def set_up(homework: str) -> None:
    found = _read(FOLDER / "checks" / "manifest.json")["assignment"]
    if found != homework:
        raise UsageError(f"This is {found}'s folder. Open the notebook in {homework}'s own folder.")
    lines = (FOLDER / "requirements.txt").read_text(encoding="utf-8-sig").splitlines()
    if not all(_is_installed(line.partition("#")[0].strip()) for line in lines):
        print("Installing the requirements.")
        if _run(["python", "-m", "pip", "install", "--quiet", "-r", "requirements.txt"]):
            raise UsageError("The requirements could not be installed. See the message above.")
    sys.path.append(str(FOLDER / "earlier"))
    shell: Any = get_ipython()
    shell.register_magic_function(hw, "line")
    shell.register_magic_function(writefile, "cell")
    shell.input_transformers_cleanup.append(_writefile_first)
    shell.input_transformers_post.append(_as_commands)
    shell.push({"first_cell_has_run": True})
    print(f"{homework} is ready, in {FOLDER}.")


def hw(line: str) -> None:
    """Run a command of the handout, such as `%hw pytest`, and show any picture that it saves."""
    before = _results()
    _run(shlex.split(line))
    for path, changed in _results().items():
        if before.get(path) == changed:
            continue
        if path.suffix == ".zip" and "google.colab" in sys.modules:
            importlib.import_module("google.colab.files").download(str(path))
            continue
        content, kind = base64.b64encode(path.read_bytes()).decode(), path.suffix[1:]
        address = f"data:application/zip;base64,{content}"
        link = f'<a download="{html.escape(path.name)}" href="{address}">Download the zip</a>'
        shown = {"text/html": link} if kind == "zip" else {f"image/{kind}": content}
        display(shown | {"text/plain": path.name}, raw=True)  # type: ignore[no-untyped-call]


def _as_commands(lines: list[str]) -> list[str]:
    """Lets a cell hold commands as they are pasted from a failure or from the handout."""
    found = [COMMAND.fullmatch(line.strip()) for line in lines if line.strip()]
    if not all(found):
        return lines
    return [f"get_ipython().run_line_magic('hw', {match[1]!r})\n" for match in found if match]


def _writefile_first(lines: list[str]) -> list[str]:
    """Comments may come above `%%writefile`, as they may in a notebook that is handed in."""
    for n, line in enumerate(lines):
        if line.strip()[:1] not in "#":
            return [line, *lines[:n], *lines[n + 1 :]] if line.startswith("%%writefile") else lines
    return lines


def writefile(line: str, cell: str) -> None:
    """Save the cell as a file, unless the file holds later work. No work is ever written over."""
    words = [word.strip("'\"") for word in shlex.split(line, comments=True, posix=False)]
    names = [word for word in words if word not in ("-a", "--append")]
    if len(names) != 1:
        raise UsageError("Give the name of one file, as in: %%writefile helpers.py")
    name, path = names[0], FOLDER / Path(names[0]).expanduser()
    old = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    if names != words:
        cell = old + cell
    elif path.suffix == ".py":
        cell = "\n" + cell  # in place of the cell's first line, so that line numbers agree
    stub, saved = _read(STUBS).get(name, ""), _read(SAVED)
    digest = sha256(f"{name} {cell.strip()}".encode(errors="replace")).hexdigest()
    if old.strip() not in ("", stub, cell.strip()):
        if stub and _code(cell) == _code(stub) != _code(old):
            _keep(name, "it holds your work, and this cell is still the stub")
            return
        if old != _last_saved.get(path):  # an editor, or another copy of the notebook, wrote it
            if digest in saved:
                _keep(name, "it has changed since this code was saved")
                return
            copies = (path.with_name(f"{path.name}.bak{n or ''}") for n in count())
            copy = path.rename(next(copy for copy in copies if not copy.exists()))
            print(f"{name} held work that is not in this cell. That version is now {copy.name}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(cell, encoding="utf-8")
    _last_saved[path] = cell
    SAVED.write_text(json.dumps(saved | {digest: name}), encoding="utf-8")
    _forget_imports(path)
    print(f"Saved {name}.")
    if path.parent.name == "earlier" and (FOLDER / path.name).exists():
        print(f"Your own {path.name}, beside this notebook, is used in its place.")


def _keep(name: str, reason: str) -> None:
    print(f"{name} was kept as it is: {reason}. The checks and the zip use the file.")
    print("To go on here, paste its code into this cell. To save the cell, rename the file.")


def _code(source: str) -> str:
    """Without comments and docstrings, which a newer copy of a stub may word differently."""
    try:
        return re.sub(r'(?s)""".*?"""', "", ast.unparse(ast.parse(source)))
    except (SyntaxError, ValueError):
        return source


def _forget_imports(changed: Path) -> None:
    """Python trusts its compiled copy if the file's size, and its time in seconds, are the same."""
    for compiled in changed.parent.glob(f"__pycache__/{changed.stem}.*.pyc"):
        compiled.unlink()
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and Path(file).parent in (FOLDER, FOLDER / "earlier", changed.parent):
            del sys.modules[name]
    importlib.invalidate_caches()


def _run(words: list[str]) -> int:
    """In a new process, which reads the files as they are now, and with this kernel's Python."""
    if words[:1] == ["pytest"]:
        words = ["python", "-m", *words]
    if words[:1] == ["python"]:
        words = [sys.executable, *words[1:]]
    with subprocess.Popen(
        words,
        cwd=FOLDER,
        env=os.environ | {"MPLBACKEND": "Agg", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdin and process.stdout
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        try:
            # Not by lines, since a progress bar and the debugger's prompt end in no newline.
            while output := os.read(process.stdout.fileno(), 1 << 16):
                text = decoder.decode(output)
                print(text.removesuffix("(Pdb) "), end="", flush=True)
                if text.endswith("(Pdb) "):
                    os.write(process.stdin.fileno(), f"{_debugger_command()}\n".encode())
        except KeyboardInterrupt:
            process.kill()
            raise
    return process.returncode


def _debugger_command() -> str:
    try:
        return input("(Pdb) ")
    except StdinNotImplementedError:
        print("This notebook cannot ask for input, so the run goes on without breakpoints.")
        return "!import sys; sys.breakpointhook = lambda: None\ncontinue"


def _results() -> dict[Path, int]:
    paths = [path for path in FOLDER.iterdir() if path.suffix in (".png", ".gif", ".zip")]
    return {path: path.stat().st_mtime_ns for path in sorted(paths)}


def _is_installed(line: str) -> bool:
    if not line:
        return True
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
        return wanted.specifier.contains(metadata.version(wanted.name), prereleases=True)
    except (InvalidRequirement, metadata.PackageNotFoundError):
        return False


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
