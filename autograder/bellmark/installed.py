"""The installed Bellmark: its version, and the files that it offers to a course."""

import os
from pathlib import Path

import tomli

ENGINE = Path(__file__).resolve().parent
# The course that came with the engine: inside the wheel, or around it in a checkout.
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parents[1]
FOLDERS = ("assignments", "reference", "student_template")
COMPILED = (".pyc", ".pyo", ".pyd", ".so", ".dll", ".dylib")
AT_THE_TOP = {
    "README.md": "authoring/files/course/README.md.txt",
    ".gitignore": "authoring/files/course/gitignore.txt",
    "Dockerfile": "sandbox/Dockerfile",
}

Files = dict[str, bytes]  # by relative path


def version() -> str:
    return str(tomli.loads((BUNDLED / "pyproject.toml").read_text("utf-8"))["project"]["version"])


def package_files() -> Files:
    """The bundled course, the manual, and what `init` puts at the top of a course."""
    top = {path: (ENGINE / source).read_bytes() for path, source in AT_THE_TOP.items()}
    return top | read_folders(BUNDLED, *FOLDERS, "docs")


def read_folders(root: Path, *folders: str) -> Files:
    """Their files, less hidden ones and what installing or running them left behind."""
    files = {}
    for folder in folders:
        for place, below, names in os.walk(root / folder, followlinks=True):
            below[:] = [name for name in below if name[0] != "." and name != "__pycache__"]
            for path in (Path(place, name) for name in names if name[0] != "."):
                if path.suffix not in COMPILED:
                    files[path.relative_to(root).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))
