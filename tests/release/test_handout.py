"""What the handout says."""

import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest

from bellmark.kit.judging.manifest import Check, Manifest, PartSummary, Written
from bellmark.release.handout import read_handout
from bellmark.release.markdown import SHELLS, code_blocks, commands, figure_names, headings
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle

CHECKS = [
    Check("rtdp", "test_a", "1.1", "Sorts a | list", 2, "rtdp", False, "visible"),
    Check("rtdp", "test_b", "1.2", "Secret title", 1.5, "rtdp", True, "visible"),
    Check("rtdp", "test_c", "1.3", "Another secret", 3, "rtdp", True, "visible"),
]


@pytest.fixture
def handout(copy_small_course, small_course, tmp_path):
    """`handout(files)`: that of an assignment of rtdp alone, once these files are written."""
    course = copy_small_course(tmp_path)
    manifest = Manifest.read(staged_bundle(small_course, "small") / "checks")
    manifest = replace(manifest, checks=CHECKS, parts=[PartSummary("rtdp", "Sorting", 4.5)])

    def read(files, **changes):
        write_files({f"assignments/{k}": text.encode() for k, text in files.items()}, tmp_path)
        return read_handout(course, course.part_alone("rtdp"), replace(manifest, **changes))

    return read


def test_points_tables_count_hidden_checks_without_naming_them(handout):
    read = handout({"rtdp/handout.md": "\ufeff# Sorting\r\nBefore\r\n<!-- points -->\r\nAfter"})
    assert read.parts[0].markdown == (
        "# Sorting\nBefore\n\n"
        "| Check | What it asks | Points |\n|---|---|--:|\n"
        "| 1.1 | Sorts a \\| list | 2 |\n"
        "| | *2 hidden checks* | 4.5 |\n"
        "| | **Total** | **6.5** |\n\nAfter\n"
    )
    assert "| 1. Sorting | 2 | 4.5 | 6.5 |" in read.introduction.markdown
    assert not any("secret" in chapter.markdown.lower() for chapter in read.chapters)


def test_without_a_marker_outside_code_the_table_goes_last(handout):
    markdown = "# Sorting\n\n```\n<!-- points -->\n```"
    text = handout({"rtdp/handout.md": markdown}, checks=CHECKS[:1]).parts[0].markdown
    assert text.startswith(markdown + "\n\n| Check")
    assert "hidden" not in text


def test_written_questions_are_listed_and_counted(handout):
    written = [Written("q1", "Why *truncate*?", 10, ["answers.pdf"])]
    read = handout({"rtdp-written.md": "## Q1\n\nAnswer in a page."}, written=written)
    assert "| Written questions | | | 10 |" in read.introduction.markdown
    assert "| **All parts** | 2 | 4.5 | 16.5 |" in read.introduction.markdown
    assert "| q1 | Why \\*truncate\\*? | answers.pdf | 10 |" in read.written[0].markdown
    assert read.written[0].markdown.endswith("Answer in a page.")


def test_the_introduction_gives_this_assignments_own_facts(handout):
    text = " ".join(handout({}, seconds=7.5).introduction.markdown.split())
    for fact in (
        *("Gradescope", "Python 3.10", "virtual environment", "will write `rtdp.py`"),
        *("7.5 seconds", "384 MB", "rounding is 1e-9", "`backups.py` and `q_learning.py`"),
    ):
        assert fact in text
    assert "in order" not in text.partition("## Submit")[0]  # it has only one part


def test_the_introduction_offers_no_trace_if_hints_are_off(handout):
    assert "rl_lab trace 1.1" in handout({}).introduction.markdown
    assert "trace" not in handout({}, hints="none").introduction.markdown


def test_earlier_handouts_come_whole_but_for_their_points_tools_and_plots(handout, course):
    read = handout({"rtdp/part.toml": 'builds_on = ["dyna_q"]\n[uses]'})
    assert [chapter.name for chapter in read.appendix] == ["backups", "q_learning", "dyna_q"]
    for chapter in read.appendix:
        original = course.text(f"assignments/{chapter.name}/handout.md")
        assert headings(chapter.markdown) == headings(original)
        assert "carries no points" in chapter.markdown
        assert commands(chapter.markdown) == [f"pytest checks/{chapter.name}"]
        assert figure_names(chapter.markdown) == []
        assert not re.search(
            r"left out here|Watch your|Now see|The book's agents", chapter.markdown
        )


def test_a_part_can_replace_the_background_and_earlier_parts_keep_theirs(handout):
    assert "Marshmallows" in headings(handout({}).introduction.markdown)
    part = 'builds_on = ["backups"]\nbackground = ["cars"]\n[uses]'
    read = handout({"rtdp/part.toml": part, "background/cars.md": "## Cars\n"})
    assert headings(read.introduction.markdown)[-2:] == ["Conventions", "Cars"]
    assert "integers" not in read.introduction.markdown
    assert "Marshmallows" in headings(read.appendix[0].markdown)


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not on PATH")
def test_every_command_pastes_into_zsh(course, tmp_path):
    """At its prompt, zsh takes # for a word, and stops at brackets that match no file."""
    pages = [*course.root.glob("assignments/**/*.md"), course.root / "student_template/README.md"]
    texts = [page.read_text(encoding="utf-8").replace("$", "") for page in pages]
    blocks = [block for text in texts for block in code_blocks(text, SHELLS)]
    lines = [line for block in blocks for line in block.splitlines() if line != "commands"]
    meant = [shlex.split(line, comments=True) for line in lines]
    echoes = [f'function {words[0]} {{ print -r -- "$0" "$@" }}' for words in meant]
    run = subprocess.run(
        ["zsh", "--no-rcs", "--interactive"],
        input="\n".join([*echoes, *lines, ""]),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
        start_new_session=True,  # or it would read from the terminal
    )
    assert len(meant) > 20
    assert run.stdout.splitlines() == [" ".join(words) for words in meant]


def test_each_part_opens_with_a_title_and_gives_its_command(course):
    for path in course.root.glob("assignments/*/handout.md"):
        markdown = path.read_text(encoding="utf-8")
        assert markdown.startswith("# ") and not markdown[2].isdigit()
        assert f"pytest checks/{path.parent.name}" in markdown and "<!-- points -->" in markdown
