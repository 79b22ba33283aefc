"""Looking over the text of every hint before a student can see it."""

import ast
from collections.abc import Iterator

from bellmark.catalogue import KnownMistake
from bellmark.kit.judging.manifest import Manifest
from bellmark.release.sources import Files

LONGEST = 200


def hint_problems(files: Files, known: list[KnownMistake], manifest: Manifest) -> Iterator[str]:
    headings = [heading for part in manifest.headings.values() for heading in part]

    def bad_pointer(where: str, part: str, see: str) -> Iterator[str]:
        # A shared probe serves many parts. Where its section does not ship, it points nowhere.
        if part in manifest.headings and see not in headings:
            choices = "; ".join(manifest.headings[part])
            yield (
                f"{where} points to {see!r}, which is not a heading in its handout. "
                f"Choose from: {choices}."
            )

    for mistake in known:
        if mistake.see:
            where = f"reference/mistakes/{mistake.part}.toml: {mistake.id}"
            yield from bad_pointer(where, mistake.part, mistake.see)
    for name, content in files.items():
        if not (name.startswith("checks/") and b"Hint(" in content):
            continue
        for node in ast.walk(ast.parse(content)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Hint":
                where = f"assignments/{name.removeprefix('checks/')}, line {node.lineno}: this hint"
                given = dict(zip(("id", "says", "see"), node.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
                texts = {k: str(v.value) for k, v in given.items() if isinstance(v, ast.Constant)}
                if len(texts) != 3:
                    yield (
                        f"{where} needs three plain strings: its id, its sentence and a heading. "
                        "Text that is worked out could carry a solution from student code."
                    )
                elif len(texts["says"]) > LONGEST:
                    yield f"{where} has more than {LONGEST} characters. Shorten it."
                else:
                    yield from bad_pointer(where, name.split("/")[1], texts["see"])
