"""For each check and each subject's probes, a hash of all that could change how a run goes.

Points, numbers and visibility are left out, and so is every other check. A regrade reuses the
runs whose fingerprints have not changed.
"""

import ast
import json
import re
from importlib.metadata import version
from typing import Any

from bellmark.kit.judging.manifest import Manifest
from bellmark.release.sources import Files, digest
from bellmark.settings import Settings

NOT_INPUTS = ("number", "weight", "visibility")  # decorators
CHECK_FILE = re.compile(r"checks/(\w+)/test_(public|hidden)\.py")


def fingerprints(
    files: Files, manifest: Manifest, settings: Settings, worked_out: dict[str, Any]
) -> dict[str, str]:
    """`worked_out` holds the bundle's `answers`, `recorded` and `sound`."""
    everything = b"".join(content for name, content in files.items() if name.startswith("checks/"))
    shared: Files = {}
    sources: dict[tuple[str, bool, str], str] = {}
    for name, content in files.items():
        if found := CHECK_FILE.fullmatch(name):
            shared[name], checks = _split(content, everything)
            sources |= {(found[1], found[2] == "hidden", n): text for n, text in checks.items()}
        else:
            shared[name] = content
    libraries = [version("numpy"), version("hypothesis"), manifest.libraries]
    facts = [settings.seed, settings.preload, settings.limits, manifest.subjects, libraries]
    common = digest(shared | {"facts": repr([facts, worked_out["sound"]]).encode()})

    def with_common(*inputs: Any) -> str:
        return digest({common: json.dumps(inputs).encode()})

    found_for = {
        name: with_common(worked_out["recorded"].get(name), manifest.headings)
        for name in manifest.subjects
    }
    for check in manifest.checks:
        answers = [by_check.get(check.id) for by_check in worked_out["answers"].values()]
        source = sources.get((check.part, check.hidden, check.name))
        found_for[check.id] = with_common(source, answers, check.hidden, check.seconds)
    return found_for


def _split(content: bytes, everything: bytes) -> tuple[bytes, dict[str, str]]:
    """What a file's checks share, and each check that no other code calls."""
    rest, checks = [], {}
    for node in ast.parse(content).body:
        is_check = isinstance(node, ast.FunctionDef) and node.name.startswith("test")
        if is_check and isinstance(node, ast.FunctionDef):
            node.decorator_list = [
                mark for mark in node.decorator_list if not ast.unparse(mark).startswith(NOT_INPUTS)
            ]
            if not _is_used(node.name.encode(), everything):
                checks[node.name] = ast.dump(node)
                continue
        rest.append(ast.dump(node))
    return "\n".join(rest).encode(), checks


def _is_used(name: bytes, code: bytes) -> bool:
    return len(re.findall(name + rb"\b", code)) > code.count(b"def " + name + b"(")
