"""What travels with a student's code. `submit` packs by this rule, and grading unpacks by it."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

MB = 1_000_000
MOST_FILE_MB = 2
MOST_DATA_MB = 10
MOST_DATA_FILES = 500  # folders count too

_CACHES = {
    *("__macosx", "__pycache__", "node_modules", "site-packages", "dist-packages"),
    *("thumbs.db", "desktop.ini"),
}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
# Only these go, not the whole environment: `python -m venv .` puts them beside the student's work.
_ENVIRONMENT_CONTENTS = {
    *("bin", "etc", "include", "lib", "lib64", "libexec", "local", "man", "scripts", "share"),
    *("dlls", "envs", "library", "libs", "pkgs", "sbin", "ssl", "tcl", "tools"),
    *_ENVIRONMENT_MARKS,
}
HANDED_OUT = {"README.md", "handout.html", "handout.md", "pytest.ini", "requirements.txt"}
PYTHON_COPY = "a copy of a Python file"
_NOT_DATA = {
    "a PDF": ["pdf"],
    "a notebook": ["ipynb"],
    "a word-processor document": ["doc", "docx", "odt", "pages", "rtf"],
    "a zip": ["zip"],
    "an archive other than a zip": ["rar", "7z", "tar", "tgz", "zst"],
    "compiled code": ["pyc", "so", "pyd", "dll", "dylib", "exe"],
    "a shortcut": ["lnk"],
    PYTHON_COPY: ["py", "py~"],
}


def clutter(names: Collection[str]) -> set[str]:
    """Of one folder's files and subfolders, the hidden ones, caches and installed libraries."""
    unwanted = set(_CACHES)
    if not _ENVIRONMENT_MARKS.isdisjoint(names):
        unwanted |= _ENVIRONMENT_CONTENTS
    for name in names:
        if name.endswith(".dist-info"):  # left by `pip install --target`
            unwanted |= {name.lower(), name.lower().partition("-")[0]}
    return {name for name in names if name.startswith(".") or name.lower() in unwanted}


def kind_if_not_data(name: str) -> str | None:
    """Such as "a PDF". Every extension counts, so hw1.tar.gz is an archive and q.csv.gz is not."""
    extensions = set(name.lower().split(".")[1:])
    return next((kind for kind, known in _NOT_DATA.items() if extensions.intersection(known)), None)


def data_left_out(sizes: Mapping[str, int]) -> dict[str, str]:
    """Which of these paths do not travel, each with its reason. A folder's path ends in "/".

    The nearest to the code are taken first, and of those the smallest, so that a folder full of
    results never pushes out the config.json beside it.
    """
    left_out = {}
    count = total = 0
    for path in sorted(sizes, key=lambda path: (len(PurePosixPath(path).parts), sizes[path], path)):
        if kind := kind_if_not_data(path.rpartition("/")[2]):
            left_out[path] = f"is {kind}"
        elif sizes[path] > MOST_FILE_MB * MB:
            left_out[path] = f"is over {MOST_FILE_MB} MB"
        elif total + sizes[path] > MOST_DATA_MB * MB:
            left_out[path] = f"is past the limit of {MOST_DATA_MB} MB of data"
        elif count == MOST_DATA_FILES:
            left_out[path] = f"is past the limit of {MOST_DATA_FILES} data files and folders"
        else:
            count, total = count + 1, total + sizes[path]
    return left_out
