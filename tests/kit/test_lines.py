"""Finding a mistake's line: by reading the code, or by tracing a call."""

import json

import pytest

from bellmark.kit.home import trace
from bellmark.kit.judging.lines import Code
from bellmark.release.sources import write_files
from bellmark.release.student import code_files

FILES = {
    "agent.py": b'''from util import best
def act(row, rng):
    """No argmax here."""
    if rng.random() < 0.1:  # nor argmax here
        return rng.integers(3)
    return best(row)
def unused(row):
    return row.argmax()
''',
    "util.py": b"def best(row):\n    return int( row . argmax( ) )\n",
    "broken.py": b"def (",
}


@pytest.mark.parametrize(
    ("patterns", "place"),
    [
        ([r"\.argmax\(\)"], ("util.py", 2, "best")),
        (["rng"], None),
        (["first: rng"], ("agent.py", 4, "act")),
        (["nothing", "rng", "^act: return rng"], ("agent.py", 5, "act")),
    ],
)
def test_a_pattern_finds_one_statement_of_the_function_or_its_helpers(patterns, place):
    assert Code(FILES, {"act": "agent"}).find("act", patterns) == place


@pytest.mark.parametrize(
    ("use", "is_found"),
    [
        ("return sum([aid(y) for y in x])", True),
        ("return 1 + aid(x)", True),
        ("y = aid(x); return y", True),
        ("aid(x); return x", False),
    ],
)
def test_a_helper_with_no_return_is_named_only_if_its_result_is_used(use, is_found):
    code = Code({"m.py": f"def aid(x):\n    x * 2\ndef f(x):\n    {use}".encode()}, {"f": "m"})
    assert code.helper_without_return("f") == (("m.py", 1, "aid") if is_found else None)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("def aid(x):\n if x: return 1\n x * 2\ndef f(x): return 1 + aid(x)", 3),
        ("def aid(x):\n if x: y = 1\n else: return 2\ndef f(x): return 1 + aid(x)", 2),
        ("def f(x):\n def aid(): x * 2\n return 1 + aid()", 2),
        ("class f:\n def aid(self): 2\n def get(self): return 1 + self.aid()", 2),
        ("class f:\n def pop(self): 2\n def get(self): return 1 + self.items.pop()", None),
        ("def aid(x):\n if x: return 1\ndef f(x): return aid(x) is None", None),
        ("def aid(x):\n while True: return x\ndef f(x): return 1 + aid(x)", None),
    ],
)
def test_a_return_can_be_missing_from_one_branch_an_inner_function_or_a_method(source, line):
    place = Code({"m.py": source.encode()}, {"f": "m"}).helper_without_return("f")
    assert place == (line and ("m.py", line, "aid"))


UNNAMED = b"""def scale(x, by):
    half = x / 2
    result = half * by + 0.25
    print(result)
    return result
"""


def test_a_failure_with_no_name_shows_the_line_that_gave_the_wrong_value(
    grade, toy, toy_bundle, toy_files, tmp_path, capsys
):
    files = toy_files | {"base.py": UNNAMED}
    results = grade(toy_bundle, files)
    first, *_ = rows = [row for row in results["tests"] if row["tags"][0] == "base"]
    assert "Line      base.py:3: scale set result = " in first["output"]
    assert "by = 3" in first["output"]
    assert "Line " not in rows[-1]["output"]  # a hidden check is never traced
    assert [(d["file"], d["line"]) for d in results["extra_data"]["deductions"]] == [("base.py", 3)]
    write_files(code_files(toy, toy.assignment("both"), toy_bundle) | files, tmp_path / "home")
    assert trace.main(tmp_path / "home", "1.1") == 0
    printed = capsys.readouterr().out
    assert printed.index("base.py:2: half = x / 2") < printed.index("That is the first wrong value")


def test_a_run_with_a_sound_version_is_never_traced(grade, toy_bundle, toy_files, edited):
    files = edited(toy_files, "later.py", "tally.sum() if", "tally.sum() + 0.25 if")
    results = grade(toy_bundle, files | {"base.py": b"def scale(x, by): return 0"})
    assert "later.py:" not in json.dumps(results)
    assert "later.py:" in json.dumps(grade(toy_bundle, files))


def test_a_copy_of_an_earlier_function_is_a_helper_and_the_original_is_not():
    files = {"a.py": b"def pick(r): return r.argmax()", "b.py": b"def act(r): return pick(r)"}
    modules = {"pick": "a", "act": "b"}
    assert Code(files, modules).find("act", ["argmax"]) is None
    files["b.py"] += b"\n" + files["a.py"]
    assert Code(files, modules).find("act", ["argmax"]) == ("b.py", 2, "pick")


def test_a_file_too_large_to_parse_safely_gives_no_line():
    huge = b"def f(row):\n    return row.argmax()\nx = 1" + b"+1" * 500_000
    assert Code({"m.py": huge}, {"f": "m"}).find("f", ["argmax"]) is None


def test_a_line_that_raises_is_traced_once_and_returns_nothing(
    toy, toy_bundle, toy_files, tmp_path, capsys
):
    files = toy_files | {"base.py": b"def scale(x, by):\n    return x / 0"}
    write_files(code_files(toy, toy.assignment("both"), toy_bundle) | files, tmp_path)
    trace.main(tmp_path, "1.1")
    assert capsys.readouterr().out.split("base.py:2: return x / 0\n")[1:] == [""]


def test_a_wrong_value_from_another_file_names_the_line_that_called_it(
    grade, toy_bundle, toy_files
):
    files = {
        "base.py": b"from aid import times\ndef scale(x, by):\n    return times(x, by)",
        "aid.py": b"def times(x, by):\n    y = x / 2 * by + 0.25\n    return y",
    }
    said = " ".join(grade(toy_bundle, toy_files | files)["tests"][0]["output"].split())
    assert "aid.py:2: times set y = " in said
    assert " when called from base.py:3, with " in said


def test_a_wrong_value_from_a_correct_earlier_part_is_shown_at_the_call(
    grade, toy_bundle, toy_files, edited
):
    files = edited(toy_files, "later.py", "scale(x, by)", "scale(x + 0.25, by)")
    files = edited(files, "later.py", "tally.add(", "return (")
    [deduction] = grade(toy_bundle, files)["extra_data"]["deductions"]
    assert (deduction["file"], deduction["line"]) == ("later.py", 18)
