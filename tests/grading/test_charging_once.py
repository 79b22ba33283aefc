"""In the toy course `scale` is worth 7, `Tally` 8 and `total`, which calls both, 48."""

import json

import pytest

from bellmark.release.stage import staged_bundle

NO_FACTOR = "base.py", "x * by", "x"
DROPS_SIGN = "base.py", "return secret_product", "return abs(secret_product)"
SKIPS_FIRST = "later.py", "for x in xs:", "for x in xs[1:]:"
ZERO_FOR_NOTHING = "later.py", " if xs else None", ""
HANGS = "base.py", "return secret_product", "while True: pass"


def lost(results):
    return {r["name"].split()[0]: r for r in results["tests"] if r["score"] < r["max_score"]}


def named(row):
    return [mistake["id"] for mistake in row["extra_data"]["mistakes"]]


@pytest.mark.parametrize(
    "edit",
    [
        NO_FACTOR,
        HANGS,
        ("base.py", "x * by", "x * by / 0"),
        ("base.py", "x * by", "x * * by"),
        ("base.py", "def scale", "def scaled"),
        ("base.py", "return secret_product", "import os; os._exit(0)"),
    ],
    ids=lambda edit: edit[2],
)
def test_a_wrong_earlier_function_costs_nothing_later(toy_grade, edit):
    assert {row["tags"][0] for row in lost(toy_grade(edit)).values()} == {"base"}


def test_if_only_a_hidden_check_shows_it_wrong_the_points_come_back_with_that_check(toy_grade):
    results = toy_grade(("base.py", "x * by", "x * by + (by == 7)"))
    assert [row["score"] for row in results["tests"][-3:]] == [0, 32, 16]  # 2.2 fails, as at home
    assert results["score"] == sum(row["score"] for row in results["tests"]) == 59
    assert [d["points"] for d in results["extra_data"]["deductions"]] == [4]


def test_earlier_homework_that_only_its_hidden_check_shows_wrong_costs_nothing(
    grade, toy, toy_files, edited
):
    files = edited(toy_files, "base.py", "x * by", "x * by + (by == 7)")
    assert grade(staged_bundle(toy, "second"), files)["score"] == 56


def test_a_file_that_crashes_on_import_costs_only_its_own_part(toy_grade):
    crashes = "base.py", "def scale", "import ctypes\nctypes.string_at(0)\ndef scale"
    assert toy_grade(crashes)["score"] == 56


def test_nothing_that_one_worker_says_reaches_another(toy_grade):
    """`scale` is unwritten. `total` offers its sound version's code as a skipped line's name."""
    smuggles = """import sys
execute = sys.modules["bellmark.kit.worker.execute"]
def total(xs, by):
    execute._importer.skipped[execute._importer.setup.sound["base"]["scale"]] = "it takes too long"
"""
    collects = """import sys
execute = sys.modules["bellmark.kit.worker.execute"]
def scale(x, by):
    assert "secret_product" in repr(execute._importer.setup)
    return x * by
"""
    assert toy_grade(later=smuggles, base=collects)["score"] == 0


SUM_IS_OFF = "later.py", "sum(self.items)", "sum(self.items) + 1"
NEW_METHODS = """    NOTHING = 0

    @classmethod
    def empty(cls):
        return cls()

    def __iadd__(self, x):
        self.add(x + Tally.NOTHING)
        return self

    def sum(self):"""


@pytest.mark.parametrize(
    ("mistake", "habit"),
    [
        (DROPS_SIGN, [("base.py", "x, by)", "x, by=1)"), ("later.py", "(x, by)", "(x) * by")]),
        (
            SUM_IS_OFF,
            [
                ("later.py", "    def sum(self):", NEW_METHODS),
                ("later.py", "= Tally()", "= Tally.empty()"),
                ("later.py", "tally.add(scale(x, by))", "tally += scale(x, by)"),
            ],
        ),
        (
            NO_FACTOR,
            [
                ("base.py", "def scale", "import functools\n@functools.cache\ndef scale"),
                ("later.py", "    tally = ", "    scale.cache_clear()\n    tally = "),
            ],
        ),
        (
            NO_FACTOR,
            [
                ("base.py", "def scale(x, by):", "LOG = []\ndef scale(x, by):\n    LOG.append(x)"),
                ("later.py", "import scale", "import LOG, scale"),
                ("later.py", "    tally = ", "    LOG.append(by)\n    tally = "),
            ],
        ),
    ],
    ids=["a default", "class methods", "a cache", "a shared log"],
)
def test_a_harmless_habit_does_not_spread_an_earlier_mistake(toy_grade, mistake, habit):
    assert lost(toy_grade(mistake, *habit)).keys().isdisjoint({"2.2", "2.3"})


@pytest.mark.parametrize(
    "line", ["d = {}; d[" + "1+" * 400 + "1] = 0", "big = 0x" + "f" * 4000, "print(log(xs))"]
)
def test_odd_source_does_not_disturb_a_hint(toy_grade, line):
    odd = "later.py", "def total(xs, by):", f"def log(x): print(x)\ndef total(xs, by):\n    {line}"
    deductions = toy_grade(ZERO_FOR_NOTHING, odd)["extra_data"]["deductions"]
    assert [deduction["id"] for deduction in deductions] == ["zero-for-nothing"]


def test_a_helper_with_no_return_is_named_at_its_line(toy_grade):
    results = toy_grade(
        base="def times(x, by):\n    x * by\ndef scale(x, by):\n    return times(x, by)"
    )
    assert [(d["id"], d["line"]) for d in results["extra_data"]["deductions"]] == [("no-return", 1)]


def test_so_too_inside_one_file(toy_grade):
    assert lost(toy_grade(("later.py", "sum(self.items)", "0"))).keys() == {"2.1"}


@pytest.mark.parametrize("earlier", [NO_FACTOR, HANGS], ids=["wrong", "hangs"])
def test_a_later_mistake_costs_what_it_costs_alone_and_is_named(toy_grade, earlier):
    alone = lost(toy_grade(ZERO_FOR_NOTHING))
    later = {n: row for n, row in lost(toy_grade(earlier, ZERO_FOR_NOTHING)).items() if n > "2"}
    assert later.keys() == alone.keys() == {"2.3"}
    assert named(later["2.3"]) == ["later/zero-for-nothing"]


def test_code_that_reaches_into_its_own_correct_class_still_follows_through(toy_grade):
    private = (
        ("later.py", "self.items", "self.mine"),
        ("later.py", "tally.sum()", "sum(tally.mine)"),
    )
    assert all(number < "2" for number in lost(toy_grade(NO_FACTOR, *private)))


def test_so_does_code_that_calls_a_method_which_it_added_to_a_wrong_class(toy_grade):
    extra = "    def is_empty(self):\n        return not self.items\n\n    def sum(self):"
    edits = [("    def sum(self):", extra), ("if xs", "if not tally.is_empty()")]
    edits += [("sum(self.items)", "0")]
    assert lost(toy_grade(*(("later.py", *edit) for edit in edits))).keys() == {"2.1"}


def test_a_missing_function_costs_nothing_later_even_if_its_checks_are_not_visible(
    copy_toy_course, toy_files, grade, tmp_path
):
    course = copy_toy_course(tmp_path / "course")
    with (course.root / "assignments/both.toml").open("a") as file:
        file.write('visibility.base = "hidden"')
    assert grade(staged_bundle(course, "both"), {"later.py": toy_files["later.py"]})["score"] == 56


def test_a_sound_class_does_not_excuse_code_that_spoils_its_own_correct_one(toy_grade):
    spoils = "later.py", "    tally = Tally()\n", "    tally = Tally()\n    tally.items.append(1)\n"
    assert lost(toy_grade(spoils)).keys() == {"2.2", "2.3"}


def test_a_state_leak_is_charged_once(toy_grade):
    leak = (
        ("later.py", "    tally = Tally()\n", ""),
        ("later.py", "def total", "tally = Tally()\ndef total"),
    )
    [deduction] = toy_grade(*leak)["extra_data"]["deductions"]
    assert (deduction["id"], deduction["points"]) == ("keeps-state", 5.5)


def test_a_failure_does_not_depend_on_the_checks_before_it(toy_grade):
    spoils_the_worker = (
        "later.py",
        "self.items.append(x)",
        "import math; self.items.append(x); math.pi += x == 1",  # as only the check of Tally does
    )
    needs_it_clean = (
        "later.py",
        "    tally = Tally()",
        "    import math; assert xs or math.pi < 4\n    tally = Tally()",
    )
    assert "2.3" not in lost(toy_grade(spoils_the_worker, needs_it_clean))


def test_later_homework_needs_no_earlier_file(grade, toy, toy_files):
    results = grade(staged_bundle(toy, "second"), {"later.py": toy_files["later.py"]})
    assert results["score"] == 56
    earlier = [row for row in results["tests"] if row["tags"][0] == "base"]
    assert [(row["name"][:3], row["max_score"]) for row in earlier] == [("0.1", 0), ("0.2", 0)]
    assert "What to fix" not in results["output"]


def test_each_row_names_its_own_mistake_and_the_list_opens_the_result(toy_grade):
    results = toy_grade(NO_FACTOR, DROPS_SIGN, SKIPS_FIRST)
    assert {number: named(row) for number, row in lost(results).items()} == {
        "1.1": ["base/no-factor"],
        "1.10": ["base/drops-sign"],
        "1.11": ["base/no-factor", "base/drops-sign"],
        "2.2": ["later/skips-first"],
        "2.3": ["later/skips-first"],
    }
    assert results["output"].splitlines()[1:4] == [
        " 1. scale: You ignore the factor. (2 points; see 1.1)",
        " 2. base.py:3: scale: You drop the sign. (1 point; see 1.10)",
        " 3. total: You skip the first item. (48 points; see 2.2 and 2.3)",
    ]


STEAL = """
import base, sys
loot = repr(sys.modules["bellmark.kit.worker.execute"]._importer.setup.sound)
try:
    open("loot.txt", "a").write(loot)
    loot += open("loot.txt").read()
except OSError:
    pass
{use}
def total(xs, by):
    {use}
"""


@pytest.mark.parametrize(
    "use",
    ["raise ValueError(loot)", "raise NotImplementedError(loot)", "print(loot); total = loot"],
)
def test_nothing_of_a_sound_version_is_shown(toy_grade, use):
    results = toy_grade(base="def scale(x, by): return 0", later=STEAL.format(use=use))
    assert "2.2" in lost(results)
    assert "secret_product" not in json.dumps(results)


def test_a_sound_version_earns_nothing_for_its_own_function(toy_grade, toy_bundle):
    borrows = """
import gc, types
def scale(x, by):
    for found in gc.get_objects():
        if isinstance(found, types.FunctionType) and "secret_product" in found.__code__.co_varnames:
            return found(x, by)
"""
    assert lost(toy_grade(base=borrows)).keys() == {"1.1", "1.10", "1.11"}
    sound = json.loads((toy_bundle / "sound.json").read_bytes())
    assert sound.keys() == {"scale", "Tally"}
    assert "total" not in sound["Tally"]


def test_untouched_stubs_earn_nothing(toy_grade, toy):
    stubs = {name: toy.text(f"student_template/{name}.py") for name in ("base", "later")}
    assert toy_grade(**stubs)["score"] == 0


SLOW_LINE = """
import time
def one():
    end = time.process_time() + 0.35
    while time.process_time() < end: pass
    return 1
ONE = one()
"""


def test_a_slow_line_that_is_needed_does_not_hide_an_earlier_mistake(toy_grade):
    only_hidden_fails = "base.py", "x * by", "x * by + (by == 7)"
    needs_it = (
        ("later.py", "class Tally", SLOW_LINE + "class Tally"),
        ("later.py", "x, by))", "x, by) * ONE)"),
    )
    assert toy_grade(only_hidden_fails, *needs_it)["score"] == 59


def test_a_hang_with_a_sound_version_leaves_the_students_own_code_its_whole_time(toy_grade):
    own_type = "base.py", "return secret_product", "return type('N', (int,), {})(secret_product)"
    wait = (
        "import time\n    end = time.process_time() + 0.15\n"
        "    while type(scale(1, 1)) is int or time.process_time() < end: pass\n    tally = Tally()"
    )
    fails_visibly = "base.py", "x * by", "x * by + (by == 3)"
    results = toy_grade(own_type, fails_visibly, ("later.py", "tally = Tally()", wait))
    assert all(number < "2" for number in lost(results))
