"""Write the zip to upload to Gradescope, and run the public checks."""

import io
import os
import zipfile
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from rl_lab.tools import student
from rl_lab.tools.packing import Packing, is_stub, pack
from rl_lab.tools.student import ToolError

MOST_NAMED = 20


def example() -> str | None:
    return "submit"


def add_arguments(parser: ArgumentParser) -> None:
    """It has no options."""


def refuse_to_lose_work(archive: Path, files: dict[str, Path]) -> None:
    """In a fresh folder, the last zip may be the only copy of the student's work."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as old:
        stubs = [n for n in old.namelist() if n in files and is_stub(files[n].read_bytes())]
        if lost := [name for name in stubs if not is_stub(old.read(name))]:
            raise ToolError(
                f"{archive.name} was kept as it is. It holds your work on {listed(lost)}, and "
                "this folder has only stubs there. Copy that work out of the zip, or rename the "
                "zip, and submit again."
            )


def write_zip(archive: Path, files: dict[str, Path]) -> None:
    """The last good zip is replaced only by a whole one."""
    partial = archive.with_name(f".{archive.name}")
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as out:
            for name, file in sorted(files.items()):
                out.write(file, name)
        os.replace(partial, archive)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ToolError(f"Cannot write {archive.name}: {error}. Is it open elsewhere?") from None


def check_results() -> list[str]:
    try:
        from bellmark.kit.home.local import report

        # What the code prints is not shown here, so a prompt would wait unseen.
        with patch.dict(os.environ, PYTHONBREAKPOINT="0"), patch("sys.stdin", io.StringIO()):
            return report(student.ROOT)
    except ModuleNotFoundError as error:
        return [f"The public checks could not run. {student.explain(error)}"]


def listed(names: Sequence[str]) -> str:
    nearest_first = sorted(names, key=lambda name: (name.count("/"), name))
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(nearest_first[:MOST_NAMED]) + more


def omissions(manifest: dict[str, Any], packing: Packing) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in packing.left_out.items():
        by_reason[reason].append(name)
    lines = [
        f"Left out, as {'each' if len(names) > 1 else 'it'} {reason}: {listed(names)}"
        for reason, names in by_reason.items()
    ]
    absent = [name for name in manifest["files"] if name not in packing.files]
    own = [name for name in absent if name.removesuffix(".py") in student.own_parts()]
    if earlier := [name for name in absent if name not in own]:
        lines.append(
            f"Left out, as earlier homework that grading can do without: {listed(earlier)}"
        )
    lines += [f"MISSING: {name}. Copy yours into {student.ROOT} and submit again." for name in own]
    for question in manifest.get("written", []):
        lines += [
            f'MISSING: {name}, your answer to "{question["title"]}" ({question["points"]:g} '
            f"points). Put it in {student.ROOT} and submit again."
            for name in question["files"]
            if name not in packing.files
        ]
    return lines


def main(args: Namespace) -> int:
    manifest = student.require_manifest()
    packing = pack(manifest)
    if packing.files.keys().isdisjoint(manifest["files"]):
        raise ToolError(f"Nothing to submit: put {', '.join(manifest['files'])} in {student.ROOT}.")
    archive = student.ROOT / f"{manifest['assignment']}-submission.zip"
    refuse_to_lose_work(archive, packing.files)
    write_zip(archive, packing.files)  # first, so that stopping the checks never leaves an old zip
    print("Running the public checks...\n", flush=True)
    print(*check_results(), sep="\n")
    print(f"\nWrote {archive}\n  with {listed(list(packing.files))}")
    for line in omissions(manifest, packing):
        print(line)
    print(f"Nothing has been sent yet: upload {archive.name} to Gradescope.")
    return 0
