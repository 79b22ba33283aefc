"""What passes at home passes in grading, and what cannot is refused in the same words."""

import pytest

from bellmark.kit.home.local import report
from bellmark.release.sources import write_files
from bellmark.release.student import code_files

FULL = 63
HEADER = "import json, logging, os, time\nimport numpy as np\nfrom pathlib import Path\n"
DATA = {"config.json": b'{"one": 1}', "out/.keep": b"", "statistics.py": b"ONE = 1"}
DATA |= {"my utils/ones.py": b"ONE = 1"}


@pytest.fixture
def both_places(grade, toy, toy_bundle, toy_files, tmp_path):
    """The results, and the end of a run at home, for `base.py` with these lines added."""

    def run(top="", inside="pass"):
        source = f"{HEADER}{top}\ndef scale(x, by):\n    {inside}\n    return x * by\n"
        files = toy_files | DATA | {"base.py": source.encode(), "msgspec.py": b"ONE = 1"}
        home = tmp_path / "home" / "hw"
        write_files(code_files(toy, toy.assignment("both"), toy_bundle) | files, home)
        return grade(toy_bundle, files), "\n".join(report(home))

    return run


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ('logging.FileHandler(Path(__file__).with_name("debug.log")).close()', "pass"),
        ('(Path(__file__).parent / "plots").mkdir(exist_ok=True)', "pass"),
        ('ONE = json.loads(Path("config.json").read_text())["one"]', "x *= ONE"),
        ("", 'np.save("out/q.npy", x)'),
        ("import sys; sys.path.append('my utils'); from ones import ONE", "x *= ONE"),
        ("def setup():\n    os.mkdir('out')\n    return 1\nONE = setup()", "x *= ONE"),
        ("import sys, matplotlib.pyplot as plt", "assert by != 0.5 or plt.get_backend()"),
        ("import statistics, msgspec", "x *= statistics.ONE * msgspec.ONE"),
        ("import importlib.util\nHAS = importlib.util.find_spec('nothing')", "assert not HAS"),
    ],
)
def test_a_harmless_habit_costs_nothing(both_places, top, inside):
    results, at_home = both_places(top, inside)
    assert results["score"] == FULL
    assert "59 / 59" in at_home
    assert "skipped" not in results["output"] + at_home


@pytest.mark.parametrize(
    ("top", "why"),
    [
        ('os.system("")', "may not start other processes"),
        ("import icecream, heapq", "no module named 'icecream'"),
        ("import yaml", "no module named 'yaml'"),  # staff have it, and Gradescope does not
        ("os._exit(0)", "SystemExit"),
        ("while True: abs(1)", "takes too long"),
        ("time.sleep(8)", "takes too long"),
    ],
)
def test_a_failed_or_slow_top_level_line_is_skipped_and_named(both_places, top, why):
    results, at_home = both_places(top)
    assert results["score"] == FULL
    assert "59 / 59" in at_home
    for text in results["output"], at_home:
        assert "base.py, line 4: " in text
        assert why in " ".join(text.split())


def test_experiments_are_skipped_and_a_slow_line_that_a_function_needs_finishes(both_places):
    top = "def work(seconds):\n    end = time.process_time() + seconds\n"
    top += "    while time.process_time() < end: pass\n    return 1\n"
    top += "print(work(0.04))\n" * 200 + "ONE = work(0.3)\nwhile True: abs(1)"
    results, at_home = both_places(top, "x *= ONE")
    assert results["score"] == FULL
    assert "59 / 59" in at_home


@pytest.mark.parametrize(
    ("top", "inside", "words"),
    [
        ("", 'os.system("")', "Your code may not start other processes during grading."),
        (
            "",
            "import subprocess; subprocess.run('true')",
            "may not start",
        ),
        ("import yaml", "yaml.safe_load", "base.py:4: scale: Your code raised ModuleNotFoundError"),
        ("", "import checks.base", "may not import from checks"),
        ("", 'd = {"s": 1}; f"{d["s"]}"', "SyntaxError"),
        ("", "open('/etc/passwd')", "PermissionError"),
    ],
)
def test_what_grading_refuses_fails_at_home_too(both_places, top, inside, words):
    results, at_home = both_places(top, inside)
    assert results["score"] == FULL - 7
    assert "Public checks: 8 / 59" in at_home
    assert words in " ".join(results["output"].split())
    assert words in " ".join(at_home.split())


def test_the_full_path_to_the_homework_folder_fails_at_home_too(both_places, tmp_path):
    results, at_home = both_places("", f"open({str(tmp_path / 'home/hw/config.json')!r})")
    assert results["score"] == FULL - 7
    assert "Grading has a copy of your homework folder" in " ".join(at_home.split())
