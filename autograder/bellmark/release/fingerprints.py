"""For each check and each subject's probes, a hash of all that could change how a run goes.

Points, numbers and visibility are left out, and so is every other check. A regrade reuses the
runs whose fingerprints have not changed.
"""

import ast
import json
import re
from functools import cache
from importlib.metadata import version

from bellmark.grading.grader import Grader
from bellmark.installed import Files
from bellmark.release.imports import imported_files
from bellmark.release.sources import digest

NOT_INPUTS = ("number(", "weight(", "visibility(")  # decorators
CHECK_FILE = re.compile(r"checks/(\w+)/test_(public|hidden)\.py")


def fingerprints(files: Files, grader: Grader) -> dict[str, str]:
    manifest, settings = grader.manifest, grader.settings
    everything = b"".join(content for name, content in files.items() if name.startswith("checks/"))
    called = set(re.findall(rb"(?<!def )\btest\w*", everything))  # mentioned outside its `def`
    code: Files = {}
    sources: dict[tuple[str, bool, str], str] = {}
    for name, content in files.items():
        code[name] = content
        if found := CHECK_FILE.fullmatch(name):
            code[name], checks = _split(content, called)
            sources |= {(found[1], found[2] == "hidden", n): text for n, text in checks.items()}
    libraries = [version("numpy"), version("hypothesis"), manifest.libraries]
    facts = [settings.seed, settings.preload, settings.limits, manifest.subjects, libraries]
    engine = {name: content for name, content in files.items() if not name.startswith("checks/")}
    common = digest(engine | {"facts": repr([facts, grader.sound]).encode()})

    @cache
    def of_modules(part: str, *modules: str) -> str:
        imported = imported_files(files, [f"checks.{part}.{module}" for module in modules])
        return digest({name: code[name] for name in imported} | {common: b""})

    found_for = {
        name: of_modules(subject.part, "probes", "test_public")
        for name, subject in manifest.subjects.items()
    }
    for check in (*manifest.earlier_hidden, *manifest.checks):
        answers = [by_check.get(check.id) for by_check in grader.answers.values()]
        inputs = [sources.get((check.part, check.hidden, check.name)), answers, check.seconds]
        module = of_modules(check.part, "test_hidden" if check.hidden else "test_public")
        found_for[check.id] = digest({module: json.dumps(inputs).encode()})
    return found_for


def _split(content: bytes, called: set[bytes]) -> tuple[bytes, dict[str, str]]:
    """What a file's checks share, and each check that no other code calls."""
    rest, checks = [], {}
    for node in ast.parse(content).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            node.decorator_list = [
                mark for mark in node.decorator_list if not ast.unparse(mark).startswith(NOT_INPUTS)
            ]
            if node.name.encode() not in called:
                checks[node.name] = ast.dump(node)
                continue
        rest.append(ast.dump(node))
    return "\n".join(rest).encode(), checks
