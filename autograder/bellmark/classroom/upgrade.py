"""Open an out folder that release 0.1 wrote.

That release kept no checksums, so nothing shows whether its files were edited. They are copied
aside before they are taken over.
"""

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from bellmark.classroom.out_folder import OutFolder, another_assignment
from bellmark.kit.judging.manifest import Manifest


def old_scores(out: OutFolder, manifest: Manifest, paths: Iterable[str]) -> dict[str, float | None]:
    """The score in each of these files that holds Bellmark's results. None for a grader fault."""
    scores = {}
    for path in paths:
        with suppress(ValueError, LookupError, TypeError):
            saved = json.loads(out.read(path) or b"")
            fault = saved["extra_data"]["status"] == "grader_fault"
            parts = {row["tags"][0] for row in saved["tests"] if row["name"][:2] != "0."}
            if parts != {part.name for part in manifest.parts}:
                raise another_assignment(out.root, "another assignment", manifest.assignment)
            scores[path] = None if fault else float(saved["score"])
    return scores


def take_over(out: OutFolder, paths: Sequence[str]) -> None:
    present = [path for path in paths if (out.root / path).is_file()]
    names = (f"before-upgrade-{number}".removesuffix("-1") for number in count(1))
    backup = next(out.root / name for name in names if not (out.root / name).exists())
    for path in present:
        (backup / Path(path).parent).mkdir(parents=True, exist_ok=True)
        shutil.copy2(out.root / path, backup / path)
    out.take_over(present)
    print(f"The files that an earlier Bellmark wrote here are copied to {backup}.")
