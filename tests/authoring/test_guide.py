"""docs/authoring.md, followed to the letter."""

import json
import re
import shlex
import zipfile
from pathlib import Path

from markdown_it import MarkdownIt

# Mutants take most of an audit's time, so they are left out.
QUICK_AUDIT = ["--jobs", 1, "--seeds", 1, "--only", "mistakes", "--only", "cheats"]


def test_the_guide_ends_in_a_released_and_audited_sarsa(desk, course, monkeypatch):
    printed, paragraph = "", ""
    for token in MarkdownIt().parse(course.text("docs/authoring.md")):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence" and token.info == "sh":
            for program, *arguments in map(shlex.split, token.content.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*arguments)
                else:
                    assert program == "bellmark"
                    quickly = QUICK_AUDIT * (arguments[0] == "audit")
                    printed += desk.run(*arguments, *quickly)
        elif token.type == "fence":
            desk.write(re.search(r"Write\s`(\S+)`:$", paragraph)[1], token.content)
    assert "No misses." in printed
    assert "sarsa: the reference scores 10 of 10, and the stubs 0." in printed
    with zipfile.ZipFile("dist/sarsa/sarsa-student.zip") as archive:
        assert b"def sarsa(" in archive.read("sarsa.py")

    # Another spelling of the catalogued mistake, with no earlier file.
    Path("work").mkdir()
    wrong = desk.read("reference/sarsa.py").replace("q[s_next, a_next]", "q[s_next].max()")
    desk.write("work/sarsa.py", wrong)
    desk.run("grade", "sarsa", "work", "--out", "graded")
    [deduction] = json.loads(desk.read("graded/results.json"))["extra_data"]["deductions"]
    assert (deduction["id"], deduction["points"], deduction["line"]) == (
        "best-next-action",
        1.5,
        12,
    )
