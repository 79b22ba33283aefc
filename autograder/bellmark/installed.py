"""The installed Bellmark: its version, and the files that it offers to a course."""

from glob import glob
from pathlib import Path

import tomli

ENGINE = Path(__file__).resolve().parent
# The course that came with the engine: inside the wheel, or around it in a checkout.
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parents[1]
FOLDERS = ("assignments", "reference", "student_template")
COMPILED = {".pyc", ".pyo", ".pyd", ".so", ".dll", ".dylib"}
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
    names = [name for top in folders for name in glob(f"{top}/**", root_dir=root, recursive=True)]
    return {
        path.as_posix(): (root / path).read_bytes()
        for path in map(Path, sorted(names))
        if "__pycache__" not in path.parts
        and path.suffix not in COMPILED
        and (root / path).is_file()
    }
