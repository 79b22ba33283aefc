"""Reading an assignment's checks and subjects into its manifest."""

import ast
import importlib.util
import inspect
import re
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from hypothesis import is_hypothesis_test

from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.kit.checking.properties import import_checks
from bellmark.kit.judging.manifest import Check, Manifest, PartSummary, Subject, Written
from bellmark.kit.judging.probes import probes_in, tags_of
from bellmark.policy import Visibility
from bellmark.release.libraries import import_names
from bellmark.release.sound import calls_in_reference


def collect(course: Course, assignment: Assignment, problems: list[str]) -> Manifest:
    """The bundle's `checks` package must be importable. What is wrong goes into `problems`."""
    subjects, file = _subjects(course, assignment), assignment.file
    found = {
        part: _checks_of(course, assignment, part, subjects, problems) for part in assignment.parts
    }
    checks, parts = [], []
    for position, part in enumerate(file.parts, 1):
        own = [replace(check, number=f"{position}.{check.number}") for check in found[part]]
        own = _with_overrides(own, part, assignment)
        hidden_points = round(sum(check.points for check in own if check.hidden), 4)
        parts.append(PartSummary(part, _title(course, part), hidden_points))
        checks += own
    # Earlier homework's public checks come along for the functions that this one calls.
    called = {used for check in checks for used in subjects[check.subject].uses}
    earlier = [c for part in assignment.earlier for c in found[part] if c.subject in called]
    checks[:0] = [
        replace(check, number=f"0.{number}", points=0, visibility="visible")
        for number, check in enumerate([c for c in earlier if not c.hidden], 1)
    ]
    problems += _unknown_names(assignment, checks) if all(found.values()) else []
    return Manifest(
        assignment=assignment.name,
        title=assignment.title,
        files=[f"{part}.py" for part in assignment.parts],
        support=course.file.support,
        seconds=file.limits.check_seconds,
        parts=parts,
        subjects=subjects,
        checks=[replace(check, waived=check.id in file.waived) for check in checks],
        written=[
            Written(name, question.title, question.points, question.files)
            for name, question in file.written.items()
        ],
        libraries=import_names(course),
        hints=file.hints,
        earlier_hidden=[replace(check, points=0) for check in earlier if check.hidden],
    )


def _unknown_names(assignment: Assignment, checks: list[Check]) -> Iterator[str]:
    file, ids = assignment.file, {check.id for check in checks}
    for key, names, allowed, what in [
        ("[points]", list(file.points), {*file.parts, *ids}, "neither a part nor a check"),
        ("[visibility]", list(file.visibility), {*file.parts, *ids}, "neither a part nor a check"),
        ("waived", file.waived, ids, "not a check"),
    ]:
        for unknown in sorted(set(names) - allowed):
            yield (
                f"assignments/{assignment.name}.toml: {key} has {unknown!r}, which is {what}. "
                f'Write a check like "{checks[-1].id}", in quotes.'
            )


def _title(course: Course, part: str) -> str:
    where = f"assignments/{part}/handout.md"
    if not (heading := re.search(r"^# (.+)", course.text(where), re.MULTILINE)):
        raise UserError(f"{where} has no title. Begin it with a line such as `# Q-learning`.")
    return heading[1].strip()


def _subjects(course: Course, assignment: Assignment) -> dict[str, Subject]:
    subjects: dict[str, Subject] = {}
    for part, file in assignment.parts.items():
        where = f"assignments/{part}/part.toml"
        for name, direct in (file.uses or calls_in_reference(course, part, subjects)).items():
            if name in subjects:
                raise UserError(f"{where}: {subjects[name].part} has a {name} too. Rename one.")
            if unknown := [used for used in direct if used not in subjects]:
                raise UserError(
                    f"{where}: {name} uses {unknown[0]}, which is neither above it in [uses] "
                    "nor in a part that this one builds on. Add it to one of them."
                )
            reached = {*direct, *(further for used in direct for further in subjects[used].uses)}
            subjects[name] = Subject(part, [other for other in subjects if other in reached])
    return subjects


def _checks_of(
    course: Course,
    assignment: Assignment,
    part: str,
    every: dict[str, Subject],
    problems: list[str],
) -> list[Check]:
    """In order, each with its number within the part."""
    checks: dict[int, Check] = {}
    already, subjects = len(problems), [name for name in every if every[name].part == part]
    _members(part, "probes", problems)
    for hidden, file in enumerate(("test_public", "test_hidden")):
        path = f"assignments/{part}/{file}.py"
        members = _members(part, file, problems)
        problems += _names_used_twice(course, path) if members else []
        for name, function in members.items():
            if name.startswith("test") and inspect.isfunction(function):
                try:
                    check = _check(assignment, part, name, function, bool(hidden), subjects, checks)
                    checks[int(check.number)] = check
                except ValueError as error:
                    problems.append(f"{path}: {name} {error}")
    if len(problems) == already:
        problems += [
            f"assignments/{part}/probes.py: {probe.__name__} needs @tags(subject), with one of: "
            f"{', '.join(subjects)}."
            for probe in probes_in(part)
            if tags_of(probe)[0] not in subjects
        ]
        if not checks:
            problems.append(
                f"assignments/{part}/test_public.py has no checks. Add a test_ function."
            )
    return [checks[number] for number in sorted(checks)]


def _check(
    assignment: Assignment,
    part: str,
    name: str,
    function: Any,
    hidden: bool,
    subjects: list[str],
    others: dict[int, Check],
) -> Check:
    """Raises ValueError, saying what the function lacks."""
    number, points, tags, seconds = (
        _mark(function, mark) for mark in ("number", "weight", "tags", "seconds")
    )
    if not str(number).isdecimal() or int(number) in others:
        raise ValueError("needs @number(n), a whole number of its own in the part.")
    if not isinstance(points, (int, float)) or not 0 <= points <= 10_000:
        raise ValueError("needs @weight(points), with points from 0 to 10,000.")
    if not tags or tags[0] not in subjects:
        raise ValueError(f"needs @tags(subject), with one of: {', '.join(subjects)}.")
    if not (docstring := (function.__doc__ or "").strip()):
        raise ValueError("needs a docstring: its first line is the check's title.")
    if seconds is not None and not (isinstance(seconds, (int, float)) and 0.1 <= seconds <= 600):
        raise ValueError(f"has @seconds({seconds!r}). Give a number from 0.1 to 600.")
    default = assignment.file.policy.hidden_results if hidden else "visible"
    if (visibility := _mark(function, "visibility") or default) not in get_args(Visibility):
        allowed = ", ".join(get_args(Visibility))
        raise ValueError(f"has @visibility({visibility!r}). Use one of: {allowed}.")
    return Check(
        part=part,
        name=name,
        number=str(number),
        title=docstring.splitlines()[0].rstrip("."),
        points=points,
        subject=tags[0],
        hidden=hidden,
        visibility=visibility,
        twin=any(check.name == name for check in others.values()),
        rules=list(tags[1:]),
        seconds=seconds,
        shared=function.__module__.startswith(("checks.shared", "checks.oracles")),
        is_property=is_hypothesis_test(function),
    )


def _names_used_twice(course: Course, path: str) -> Iterator[str]:
    """Python would keep only the second, and the first one's points would vanish."""
    names: Counter[str] = Counter()
    for node in ast.parse(course.text(path)).body:
        targets = node.targets if isinstance(node, ast.Assign) else [node]
        names.update(getattr(target, "id", getattr(target, "name", "")) for target in targets)
    for name, count in names.items():
        if name.startswith("test") and count > 1:
            yield f"{path} has {count} checks named {name}. Give each a name of its own."


def _members(part: str, file: str, problems: list[str]) -> dict[str, Any]:
    name = f"checks.{part}.{file}"
    try:
        return vars(import_checks(name)) if importlib.util.find_spec(name) else {}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {f.lineno}," for f in frames if f.filename.endswith(f"{file}.py")]
        problems.append(
            f"assignments/{part}/{file}.py{''.join(lines[:1])} cannot be imported: "
            f"{type(error).__name__}: {error}. Correct it and try again."
        )
        return {}


def _mark(function: Any, name: str) -> Any:
    """What a gradescope-utils decorator recorded, whether it stands above `@given` or below."""
    inner = getattr(getattr(function, "hypothesis", None), "inner_test", None)
    return getattr(function, f"__{name}__", getattr(inner, f"__{name}__", None))


def _with_overrides(checks: list[Check], part: str, assignment: Assignment) -> list[Check]:
    points, visibility = assignment.file.points, assignment.file.visibility
    changed = []
    for check in checks:
        name = f"{part}.{check.name}"  # it covers a twin too, unless the twin's own id is given
        worth = points.get(check.id, points.get(name, check.points))
        shown = visibility.get(name, visibility.get(part, check.visibility))
        changed.append(replace(check, points=worth, visibility=visibility.get(check.id, shown)))
    if part not in points or not changed:
        return changed
    weights = [check.points for check in changed]
    if not any(weights):  # equal shares, except for the checks that [points] itself sets to 0
        weights = [points.keys().isdisjoint([c.id, f"{part}.{c.name}"]) for c in changed]
    if points[part] and not any(weights):
        raise UserError(
            f"assignments/{assignment.name}.toml: [points] gives {part} {points[part]:g} points "
            "but each of its checks 0. Give one of them points, or set the part to 0."
        )
    total = sum(weights) or 1
    # Rounding the running total, not each share, makes the shares add up exactly.
    scaled, so_far = [], 0.0
    for check, weight in zip(changed, weights, strict=True):
        before, so_far = so_far, so_far + weight * points[part] / total
        scaled.append(replace(check, points=round(round(so_far, 2) - round(before, 2), 2)))
    return scaled
