"""REINFORCE, as a model wrote it from the manual alone, without reading any source."""

import re
from pathlib import Path

PART = Path(__file__).with_name("reinforce")
FILES = {
    path.relative_to(PART).with_suffix(""): path.read_text(encoding="utf-8")
    for path in PART.rglob("*.txt")
}
# Its 75 mutants would take much of the time.
WITHOUT_MUTANTS = [f"--only={kind}" for kind in ("mistakes", "mixes", "correct", "cheats")]


def test_it_takes_seven_files_and_at_most_a_hundred_lines():
    assert len(FILES) == 7
    assert sum(len(text.splitlines()) for text in FILES.values()) <= 100


def test_it_audits_clean_with_every_mistake_named(desk):
    desk.run("init", ".")
    desk.run("new-part", "reinforce")
    for path, text in FILES.items():
        desk.write(path, text)
    printed = desk.run("audit", "reinforce", "--jobs", 1, "--seeds", 1, *WITHOUT_MUTANTS)
    assert re.search(r"^reinforce +5/5 +5/5 +5/5 ", printed, re.MULTILINE)
    assert "No misses." in printed
