"""Three-way merges, by Git."""

import subprocess
import tempfile
from pathlib import Path

from bellmark.errors import UserError
from bellmark.overlay import unix_lines
from bellmark.release.sources import write_files


def merge(yours: bytes, original: bytes, new: bytes) -> tuple[bytes, bool]:
    """The merged file, and whether it is free of conflicts. If not, it shows each of them."""
    sides = {"yours": unix_lines(yours), "original": unix_lines(original), "new": unix_lines(new)}
    if sides["new"] in (sides["original"], sides["yours"]):
        return yours, True
    if sides["yours"] == sides["original"]:
        return new, True
    with tempfile.TemporaryDirectory() as folder:
        write_files(sides, Path(folder))
        command = ["git", "merge-file", "--stdout", "--diff3", *sides]
        try:
            git = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        except FileNotFoundError:
            raise UserError("Merging your edits needs Git. Install it, and try again.") from None
    # Git gives nothing for a file that is not text.
    return git.stdout or new, git.returncode == 0
