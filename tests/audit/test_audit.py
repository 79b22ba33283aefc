"""The audit of a part whose checks are sound, and of one where each kind of miss is planted."""

import re

import pytest

from bellmark.audit.mutants import mutants
from bellmark.audit.run import AuditOptions, audit
from bellmark.errors import UserError
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle

HEADER = b"""
from gradescope_utils.autograder_utils.decorators import number, tags, weight
"""
CHECK = """
@number({number})
@weight(1)
@tags("size")
def test_{number}(student):
    "A title."
    x = {x}
    student.expect(student.call("size", x), abs(x), "Wrong.")
"""
MISTAKE = '[{}]\nsays = "Wrong."\nsee = "Size"\nedits = [["{}", "{}"]]\n'
EQUIVALENT = """[[equivalent]]
lines = ["return -x if x <= 0 else x", "return -x if x < 1 else x"]
why = "Minus zero is zero."
"""
NEGATIVE, POSITIVE = "-student.random.randint(2, 9**9)", "student.random.randint(2, 9**9)"


def checks(*inputs):
    return HEADER + "".join(CHECK.format(number=n, x=x) for n, x in enumerate(inputs, 1)).encode()


@pytest.fixture
def tiny(copy_toy_course, tmp_path):
    """It has no probe and no `uses`, so its mistakes are named by how their edits fail."""
    course = copy_toy_course(tmp_path)
    files = {
        "assignments/tiny.toml": b'parts = ["size"]',
        "assignments/size/part.toml": b"",
        "assignments/size/handout.md": b"# Size",
        "assignments/size/test_public.py": checks(NEGATIVE, POSITIVE, NEGATIVE, POSITIVE, -1),
        "student_template/size.py": b"def size(x: int | None):\n    raise NotImplementedError",
        "reference/size.py": b"def size(x: int | None):\n    return -x if x < 0 else x\n",
        "reference/other_solutions/builtin/size.py": b"size = abs",
        "reference/mistakes/size.toml": (
            MISTAKE.format("keeps-sign", "-x", "x")
            + MISTAKE.format("negates", "else x", "else -x")
            + EQUIVALENT
        ).encode(),
    }
    write_files(files, tmp_path)
    return course


def test_mutants_leave_annotations_alone(tiny):
    lines = [mutant.line for mutant in mutants(tiny, "size")]
    assert "return -x if x > 0 else x" in lines
    assert all(line.startswith("return") for line in lines)


def test_a_function_that_carries_no_points_has_no_mutants(tiny):
    assert mutants(tiny, "size", ungraded={"size"}) == []


def test_sound_checks_are_clean(tiny, capsys):
    assert audit(tiny, ["tiny"], AuditOptions(seeds=2, jobs=1))
    printed = capsys.readouterr().out
    assert printed.splitlines()[2].split()[:4] == ["size", "2/2", "2/2", "2/2"]
    assert "Code that looks up the public answers earns 1 of 5." in printed


def test_a_part_with_no_points_is_judged_by_the_checks_that_fail(tiny, capsys):
    write_files({"assignments/tiny.toml": b'parts = ["size"]\npoints.size = 0'}, tiny.root)
    reference = tiny.read("reference/size.py") + b"UNUSED = 1\n"
    write_files({"reference/size.py": reference}, tiny.root)
    assert audit(tiny, ["tiny"], AuditOptions(seeds=1, jobs=1))
    printed = capsys.readouterr().out
    assert printed.splitlines()[2].split()[:4] == ["size", "2/2", "2/2", "2/2"]
    assert "0 of 0" not in printed
    write_files({"assignments/size/test_public.py": checks(POSITIVE)}, tiny.root)
    assert not audit(tiny, ["tiny"], AuditOptions(only=["mistakes"], jobs=1))
    assert "The mistake size/keeps-sign loses no points" in capsys.readouterr().out


def test_every_kind_of_miss_is_reported(tiny, capsys):
    cannot_fail = checks(5, 5, 5).replace(b"abs(x)", b"student.call('size', x)", 1)
    files = {
        "assignments/size/test_public.py": cannot_fail,
        "reference/other_solutions/wrong/size.py": b"def size(x): return 0",
        "reference/mistakes/size.toml": (
            MISTAKE.format("keeps-sign", "-x", "x")
            + MISTAKE.format("negates", "else x", "else -x")
            + MISTAKE.format("negates-too", "else x", "else 0 - x")
            + '[unproved]\nsays = "Wrong."\n[[equivalent]]\nlines = ["gone"]\nwhy = "Stale."'
        ).encode(),
    }
    write_files(files, tiny.root)
    assert not audit(tiny, ["tiny"], AuditOptions(seeds=1, jobs=1))
    printed = capsys.readouterr().out
    for miss in [
        "The mistake size/keeps-sign loses no points",
        "No edit proves size/unproved",
        "Under 85% of the mistakes fail a public check",
        "Under 90% of the mistakes are named",
        "A mutant survives",
        "lists a line that is no surviving mutant",
        "reference/other_solutions/wrong is correct but fails size.test_2",
        "Code that looks up the public answers earns too much",
        "size.test_1 catches nothing",
    ]:
        assert miss in printed


def test_mixes_are_named_and_charged_once(toy, capsys):
    assert audit(toy, ["both"], AuditOptions(seeds=1, only=["mixes"], jobs=1))
    line = re.search(r"In 8 mixes .*, (\d+) of (\d+) are named\..*\n(.*)", capsys.readouterr().out)
    assert line[1] == line[2]
    assert line[3] == "Untrue hints: 0."


def test_untrue_hints_and_points_lost_elsewhere_are_misses(copy_toy_course, tmp_path, capsys):
    course = copy_toy_course(tmp_path)
    loose = course.text("assignments/base/test_public.py").replace("-2, 1) > 0", "-2, 3) != -6")
    files = {
        "assignments/base/test_public.py": loose.encode(),
        "assignments/later/part.toml": b'builds_on = ["base"]\n[uses]\nTally = []\ntotal = []',
    }
    write_files(files, tmp_path)
    assert not audit(course, ["both"], AuditOptions(only=["mistakes", "mixes"], jobs=1))
    printed = capsys.readouterr().out
    assert "base/no-factor gets the hint base/drops-sign" in printed
    assert "also loses points in total, which has no mistake" in printed


def test_a_build_lists_every_problem_at_once(copy_toy_course, tmp_path):
    course = copy_toy_course(tmp_path)
    public = course.text("assignments/later/test_public.py").replace("test_empty", "test_total")
    public = public.replace("x + 1", "x")
    files = {
        "assignments/later/test_public.py": public.encode(),
        "reference/base.py": b"def scale(x, by):\n    return by * x\n",
    }
    write_files(files, tmp_path)
    with pytest.raises(UserError) as refusal:
        staged_bundle(course, "both")
    for problem in [
        "drops-sign replaces",
        "no-factor replaces",
        "has 2 checks named test_total",
        "it fails later.test_tally",
    ]:
        assert problem in str(refusal.value)
