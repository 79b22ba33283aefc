"""The contents of the student zip."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from string import Template

from bellmark.course import Assignment, Course
from bellmark.installed import Files
from bellmark.kit.judging.manifest import SHIPPED_SEED, Manifest, json_bytes, read_json
from bellmark.kit.worker.imports import imports
from bellmark.release.figures import make_figures
from bellmark.release.handout import Handout, assignment_facts, read_handout, what_applies
from bellmark.release.imports import imported_files, module_name
from bellmark.release.markdown import code_blocks, commands, figure_names
from bellmark.release.prices import for_students
from bellmark.release.sources import engine_files, public_check_files, support_files, template


def student_files(course: Course, assignment: Assignment, bundle: Path) -> Files:
    # Late: these are slow to import, and `code_files` does without them.
    from bellmark.release.notebook import notebook_files
    from bellmark.release.page import handout_page

    files = code_files(course, assignment, bundle)
    handout = read_handout(course, assignment, Manifest.read(bundle / "checks"))
    names = [name for chapter in handout.chapters for name in figure_names(chapter.markdown)]
    figures, data = make_figures(course, assignment, names, files)
    files["handout.html"] = handout_page(handout.title, handout.chapters, figures)
    return files | data | notebook_files(course, assignment, handout, files, figures)


def code_files(course: Course, assignment: Assignment, bundle: Path) -> Files:
    """Everything but the handout, the notebook and the plots' data."""
    manifest = Manifest.read(bundle / "checks")
    handout = read_handout(course, assignment, manifest)
    files = _starting_files(course, assignment) | _check_files(course, assignment)
    files["README.md"] = _readme(course, assignment, manifest, handout).encode()
    files |= _used_support(course, assignment, handout, files)
    engine = engine_files(["checks.py", "kit"])
    files |= {f"checks/engine/{name}": code for name, code in engine.items()}
    checks = [check for check in manifest.checks if not check.hidden]
    public = replace(manifest, checks=checks, earlier_hidden=[])
    mistakes = read_json(bundle / "checks" / "mistakes.json") if manifest.hints == "full" else {}
    mistakes = for_students(mistakes, {check.id for check in checks})
    answers = read_json(bundle / "checks" / "expected.json").get(SHIPPED_SEED, {})
    checked = {check.part for check in manifest.checks}
    testpaths = " ".join(f"checks/{part}" for part in assignment.parts if part in checked)
    return files | {
        "checks/manifest.json": public.to_bytes(),
        "checks/expected.json": json_bytes({SHIPPED_SEED: answers}),
        "checks/mistakes.json": json.dumps(mistakes).encode(),
        "conftest.py": template("conftest.txt").encode(),
        "pytest.ini": Template(template("pytest.ini")).substitute(testpaths=testpaths).encode(),
        "requirements.txt": course.read("student_template/requirements.txt"),
    }


def _starting_files(course: Course, assignment: Assignment) -> Files:
    files = {f"{p}.py": course.read(f"student_template/{p}.py") for p in assignment.file.parts}
    source = "reference" if assignment.file.earlier_solutions else "student_template"
    # In a folder of their own, so that unzipping never overwrites finished work.
    return files | {f"earlier/{p}.py": course.read(f"{source}/{p}.py") for p in assignment.earlier}


def _check_files(course: Course, assignment: Assignment) -> Files:
    """The public checks and the probes, with the helpers that they import."""
    wanted = ["test_public", "probes"] if assignment.file.hints == "full" else ["test_public"]
    names = [f"checks.{part}.{file}" for part in assignment.parts for file in wanted]
    return imported_files(public_check_files(course, assignment), names)


def _used_support(course: Course, assignment: Assignment, handout: Handout, files: Files) -> Files:
    support = support_files(course)
    code = files | course.solution(assignment)
    names = [name for path in code if path.endswith(".py") for name, _ in imports(path, code[path])]
    names += [f"{package}.__main__" for package in course.file.support]
    names += [name for part in assignment.parts.values() for name in part.support]
    modules = [module_name(path) for path in support]
    for text in (files["README.md"].decode(), *(c.markdown for c in handout.chapters)):
        names += _modules_named_in(text, modules)
    return imported_files(support, names)


def _modules_named_in(markdown: str, modules: list[str]) -> Iterator[str]:
    """In full, in an example's imports, as a word of a `python -m` command, or as a figure."""
    yield from re.findall(r"\w+(?:\.\w+)+", markdown)
    for example in code_blocks(markdown, {"python"}):
        yield from (name for name, _ in imports("example.py", example))
    words = [word for command in _tool_commands(markdown) for word in command.split()]
    words += [PurePosixPath(figure).stem for figure in figure_names(markdown)]
    last_names = {word.replace("-", "_") for word in words}
    yield from (module for module in modules if module.rpartition(".")[2] in last_names)


def _tool_commands(markdown: str) -> list[str]:
    return [command for command in commands(markdown) if command.startswith("python -m ")]


def _readme(course: Course, assignment: Assignment, manifest: Manifest, handout: Handout) -> str:
    tools = [command for part in handout.parts for command in _tool_commands(part.markdown)]
    facts = assignment_facts(assignment, manifest) | {
        "commands": "\n".join(dict.fromkeys(tools)),
        "plots": "yes" * any("plot" in command.split() for command in tools),
    }
    text = what_applies(course.text("student_template/README.md"), facts)
    return re.sub(r"\n{3,}", "\n\n", Template(text).safe_substitute(facts))
