"""Sound versions: each function that a later one builds on, cut out of the reference.

Only that function and what it needs is taken, never the rest of its file.
"""

import ast
from collections.abc import Collection

from bellmark.course import Course
from bellmark.kit.judging.manifest import Manifest, owner
from bellmark.kit.worker.imports import reached
from bellmark.kit.worker.statements import names_bound, one_import_each


def sound_versions(course: Course, manifest: Manifest) -> dict[str, str]:
    users: dict[str, set[str]] = {}
    for name, subject in manifest.subjects.items():
        for used in map(owner, subject.uses):
            if used != owner(name):
                users.setdefault(used, set()).add(owner(name))
    versions = {}
    for name, built_on_it in users.items():
        module = ast.parse(course.text(f"reference/{manifest.modules[name]}.py"))
        needed = _needed(name, module.body)
        # A version that held a later function would give that function's points away.
        if needed and not any(built_on_it & names_bound(node) for node in needed):
            versions[name] = ast.unparse(ast.Module(needed, []))
    return versions


def calls_in_reference(course: Course, part: str, earlier: Collection[str]) -> dict[str, list[str]]:
    """The default `uses`: each unwritten function of the stub, and what the reference's calls."""
    reference = ast.parse(course.text(f"reference/{part}.py")).body
    uses: dict[str, list[str]] = {}
    for node in ast.parse(course.text(f"student_template/{part}.py")).body:
        if hasattr(node, "name") and "NotImplementedError" in ast.unparse(node):
            nodes = [
                inner for needed in _needed(node.name, reference) for inner in ast.walk(needed)
            ]
            mentioned = {getattr(inner, "id", getattr(inner, "attr", "")) for inner in nodes}
            uses[node.name] = [name for name in (*earlier, *uses) if owner(name) in mentioned]
    return uses


def _needed(name: str, body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that give the name its value, and those that they rely on."""
    statements = {node: names_bound(node) for node in one_import_each(body)}

    def used_by(name: str) -> set[str]:
        binding = [node for node, bound in statements.items() if name in bound]
        return {n.id for node in binding for n in ast.walk(node) if isinstance(n, ast.Name)}

    names = reached([name], used_by)
    needed = [node for node, bound in statements.items() if bound & names]
    future = [node for node in statements if getattr(node, "module", "") == "__future__"]
    return future + needed if needed else []
