"""Runs the benchmarks and prints their figures. Linux only."""

import argparse
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from bellmark.catalogue import mistakes
from bellmark.course import bundled_course
from bellmark.kit.manifest import read_json
from bellmark.release.sources import Files, write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from scripts.bench.measure import (
    Command,
    half_a_core,
    middle,
    on_every_core,
    once,
    one_core,
    paired,
    peak_mb,
)
from scripts.bench.peers import Peers, grader_environment, otter_environment

BELLMARK = Path(sys.executable).with_name("bellmark")
COURSE = bundled_course()
HW1 = COURSE.assignment("hw1")
REFERENCE = COURSE.solution(HW1)
MISTAKES = [{f"{m.part}.py": m.source} for part in HW1.parts for m in mistakes(COURSE, part)]
START_UP = b"import gradescope_utils, gymnasium, hypothesis, numpy\ndef test(): assert numpy\n"


def placed(files: Files, folder: Path) -> Path:
    write_files(files, folder)
    return folder


def grade(submission: Path, name: str = "hw1") -> Command:
    return Command([BELLMARK, "grade", name, submission, "--out", submission.parent / "out"])


def one(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    correct = placed(REFERENCE, peers.work / "correct")
    commands = [grade(correct), peers.pytest(correct), peers.otter(correct)]
    costs = paired(commands, options.rounds)
    for name, command, cost in zip(["bellmark", "pytest", "otter"], commands, costs, strict=True):
        yield f"{name}: {cost}, {peak_mb(command):.0f} MB; ours is {costs[0].beside(cost)}"
    yield f"in the student's own code: {peers.student_seconds(correct):.2f} s CPU"
    yield f"installed: {grader_environment().mib:.0f} MiB; otter {otter_environment().mib:.0f} MiB"
    with one_core():
        ours, *others = paired(commands, options.rounds)
    yield f"on one core: {ours}"
    for name, cost in zip(["pytest", "otter"], others, strict=True):
        yield f"on one core, {name}: {cost}; ours is {ours.beside(cost)}"


def wrong(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    correct = grade(placed(REFERENCE, peers.work / "correct"))
    rights, wrongs = [], []
    for k, mistake in enumerate(Random(0).sample(MISTAKES, 4 * options.rounds)):
        rights.append(once(correct))
        wrongs.append(once(grade(placed(REFERENCE | mistake, peers.work / f"wrong-{k}"))))
    worst = max(wrongs, key=lambda cost: cost.wall)
    yield f"{len(wrongs)} mistakes: {middle(wrongs)}; {middle(wrongs).beside(middle(rights))}"
    yield f"the slowest: {worst}"


def whole_class(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    """Every third submission has a mistake. No two have the same text."""
    random, export, out = Random(0), peers.work / "class", peers.work / "graded"
    folders = [
        f"reference/other_solutions/{p.name}"
        for p in COURSE.root.glob("reference/other_solutions/*/")
    ]
    styles = [REFERENCE, *(COURSE.solution(HW1, f) for f in sorted(folders) if "slow" not in f)]
    submissions = []
    for k in range(options.class_size):
        files = random.choice(styles) if k % 3 else REFERENCE | random.choice(MISTAKES)
        marked = {name: source + f"\nSTUDENT = {k}\n".encode() for name, source in files.items()}
        submissions.append(placed(marked, export / f"student-{k}"))
    ours = once(Command([BELLMARK, "grade-class", "hw1", export, "--out", out]))
    scores = [read_json(path)["score"] for path in out.glob("results/*/results.json")]
    if len(scores) != len(submissions) or scores.count(100) != 2 * len(submissions) // 3:
        raise SystemExit(f"Exactly the correct submissions should have scored 100: {scores}")
    yield f"{len(submissions)} submissions: {ours}"
    if not options.no_class_peer:
        commands = [peers.pytest(submission, may_fail=True) for submission in submissions]
        theirs = once(lambda: on_every_core(commands))
        yield f"pytest for each: {theirs}; ours is {ours.beside(theirs)}"


def student(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    folder = placed(code_files(COURSE, HW1, peers.bundle) | REFERENCE, peers.work / "student")
    empty = placed({"test_start.py": START_UP}, peers.work / "empty")
    pytest = str(grader_environment().bin / "pytest")
    commands = [
        Command([pytest, "-q", "--assert=plain", "-p", "no:hypothesispytest"], empty),
        Command([pytest], folder),
    ]
    commands += [Command([pytest, f"checks/{part}"], folder) for part in HW1.parts]
    start, *costs = paired(commands, options.rounds)
    yield f"starting pytest and importing: {start}"
    for name, cost in zip(["all of hw1", *HW1.parts], costs, strict=True):
        yield f"{name}: {cost.wall - start.wall:+.2f} s wall, {cost.cpu - start.cpu:+.2f} s CPU"


def worst_cases(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    """On half a CPU, as on Gradescope."""
    stubs = {name: COURSE.read(f"student_template/{name}") for name in REFERENCE}
    loop = b"while True: pass"
    hanging = {n: re.sub(rb"raise NotImplementedError.*", loop, stub) for n, stub in stubs.items()}
    slow = placed(COURSE.solution(HW1, "reference/other_solutions/slow"), peers.work / "slow")
    factor = peers.student_seconds(slow) / peers.student_seconds(
        placed(REFERENCE, peers.work / "r")
    )
    cases = {
        f"{factor:.0f}x slower": slow,
        "everything hangs": placed(hanging, peers.work / "hangs"),
    }
    for name, submission in cases.items():
        with half_a_core():
            start, peak = time.perf_counter(), peak_mb(grade(submission), interval=0.2)
            seconds = time.perf_counter() - start
        score = read_json(peers.work / "out" / "results.json")["score"]
        yield f"{name}: {seconds:.0f} s wall, {peak:.0f} MB, score {score:g}"


def other_commands(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    yield f"--help: {paired([Command([BELLMARK, '--help'])], options.rounds)[0]}"
    cache = {"XDG_CACHE_HOME": str(peers.work / "cache")}
    release = Command([BELLMARK, "release", "--out", peers.work / "dist"], env=cache)
    yield f"release, first time: {once(release)}"
    yield f"release, again: {once(release)}"
    first = grade(placed(REFERENCE, peers.work / "correct"))
    other_cache = {"XDG_CACHE_HOME": str(peers.work / "other-cache")}
    yield f"grade hw1, first time: {once(Command(first.words, env=other_cache))}"
    for name in COURSE.assignment_names():
        files = COURSE.solution(COURSE.assignment(name), "reference/other_solutions/plain_python")
        folder = placed(files, peers.work / name)
        yield f"grade {name}: {paired([grade(folder, name)], options.rounds)[0]}"
        shutil.unpack_archive(peers.work / "dist" / name / f"{name}-student.zip", folder)
        write_files(files, folder)
        for data in sorted(folder.glob("rl_lab/data/*.json")):
            plot = [sys.executable, "-m", "rl_lab", "plot", data.stem]
            yield f"plot {data.stem}: {once(Command(plot, folder, {'MPLBACKEND': 'Agg'}))}"


def main() -> None:
    sections = {"one": one, "wrong": wrong, "student": student, "class": whole_class}
    sections |= {"worst": worst_cases, "commands": other_commands}
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(sections))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--class-size", type=int, default=200)
    parser.add_argument("--no-class-peer", action="store_true", help="time only our own class")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it would slow the peers more than us
    for name in options.only or sections:
        with tempfile.TemporaryDirectory() as work:
            print(name)
            for line in sections[name](Peers(staged_bundle(COURSE, "hw1"), Path(work)), options):
                print(" ", line, flush=True)


main()
