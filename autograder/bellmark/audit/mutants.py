"""Machine-made mutants of the reference."""

import ast
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from bellmark.course import Course


@dataclass(frozen=True)
class Mutant:
    line: str
    source: bytes


def mutants(course: Course, part: str, ungraded: Collection[str] = ()) -> list[Mutant]:
    """Every distinct mutant that cosmic-ray's operators make of the part's graded code."""
    source = course.text(f"reference/{part}.py")
    seen, found = {_behaviour(source, ungraded)}, []
    for name in sorted(operator_names()):
        operator = get_operator(name)
        if operator.arguments():  # these need to be told which variable to replace
            continue
        for occurrence in count():
            if (mutated := mutate_code(source, operator(), occurrence)) is None:
                break
            if (behaviour := _behaviour(mutated, ungraded)) and behaviour not in seen:
                seen.add(behaviour)
                found.append(Mutant(_changed_line(source, mutated), mutated.encode()))
    return found


def _behaviour(source: str, ungraded: Collection[str]) -> str | None:
    """The graded code without its signatures and annotations, or None if it is not Python.

    cosmic-ray takes the `*` and `|` in those for arithmetic.
    """
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return None
    tree.body = [node for node in tree.body if getattr(node, "name", "") not in ungraded]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.args, node.returns = ast.arguments([], [], None, [], [], None, []), None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
    return ast.dump(tree)


def _changed_line(source: str, mutated: str) -> str:
    pairs = zip(source.splitlines(), mutated.splitlines(), strict=False)
    return " ".join(next(new for old, new in pairs if old != new).split())
