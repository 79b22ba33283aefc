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

from bellmark.audit.mixes import SLOW, mixes, solution_folders
from bellmark.catalogue import mistakes
from bellmark.course import bundled_course
from bellmark.installed import Files
from bellmark.kit.judging.manifest import read_json
from bellmark.release.sources import write_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files
from scripts.bench.edits import EditedCourse
from scripts.bench.measure import (
    Command,
    Cost,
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


def require_full_marks(out: Path) -> None:
    if (score := read_json(out / "results.json")["score"]) != 100:
        raise SystemExit(f"A correct solution scored {score}.")


def one(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    correct = placed(REFERENCE, peers.work / "correct")
    commands = [grade(correct), peers.pytest(correct), peers.otter(correct)]
    with one_core():
        ours, pytest, otter = paired(commands, options.rounds)
    require_full_marks(peers.work / "out")
    yield f"on one core, bellmark: {ours}"
    yield f"on one core, otter: {otter}; we are {otter.cpu / ours.cpu:.2f}x faster by CPU"
    yield f"on one core, pytest: {pytest}; ours is {ours.beside(pytest)}"
    yield f"on every core, bellmark: {paired(commands[:1], options.rounds)[0]}"
    yield "memory: bellmark {:.0f} MB, pytest {:.0f}, otter {:.0f}".format(*map(peak_mb, commands))
    yield f"in the student's own code: {peers.student_seconds(correct):.2f} s CPU"
    yield f"installed: {grader_environment().mib:.0f} MiB; otter {otter_environment().mib:.0f} MiB"


def after_an_edit(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    course = EditedCourse(peers.work)
    command = course.command(grade(placed(REFERENCE, peers.work / "correct")).words)
    command()
    firsts, warm = [], []
    for _ in range(options.rounds):
        course.change_one_check()
        firsts.append(once(command))
        require_full_marks(peers.work / "out")
        warm.append(once(command))
    yield f"warm grade: {middle(warm)}"
    yield f"first grade after an edit: {middle(firsts)}; {middle(firsts).beside(middle(warm))}"


def wrong(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    correct = grade(placed(REFERENCE, peers.work / "correct"))
    rights, wrongs = [], []
    for k, mistake in enumerate(Random(0).sample(MISTAKES, 2 * options.rounds)):
        rights.append(once(correct))
        wrongs.append(once(grade(placed(REFERENCE | mistake, peers.work / f"wrong-{k}"))))
    worst = max(wrongs, key=lambda cost: cost.wall)
    yield f"{len(wrongs)} mistakes: {middle(wrongs)}; {middle(wrongs).beside(middle(rights))}"
    yield f"the slowest: {worst}"


def write_class(export: Path, size: int) -> list[Path]:
    """Every third submission has two to five mistakes. No two have the same text."""
    random = Random(0)
    styles = [COURSE.solution(HW1, f) for f in solution_folders(COURSE) if f != SLOW]
    mixed = mixes(COURSE, HW1, list(HW1.parts), 2 * size)
    submissions = []
    for k in range(size):
        files = random.choice(styles) if k % 3 else next(mixed).files
        marked = {name: source + f"\nSTUDENT = {k}\n".encode() for name, source in files.items()}
        submissions.append(placed(marked, export / f"student-{k}"))
    return submissions


def whole_class(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    export, out = peers.work / "class", peers.work / "graded"
    submissions, course = write_class(export, options.class_size), EditedCourse(peers.work)
    course.command(grade(placed(REFERENCE, peers.work / "correct")).words)()  # builds the bundle
    grade_class = course.command([BELLMARK, "grade-class", "hw1", export, "--out", out])

    def graded() -> Cost:
        cost = once(grade_class)
        grades = [read_json(path) for path in out.glob("results/*/results.json")]
        scores = [round(g["score"], 2) for g in grades if g["extra_data"]["status"] == "graded"]
        if len(scores) != len(submissions) or scores.count(100) != 2 * len(submissions) // 3:
            raise SystemExit(f"Exactly the correct submissions should have scored 100: {scores}")
        return cost

    first = graded()
    yield f"{len(submissions)} submissions: {first}"
    for change in course.change_points, course.change_visibility, course.change_one_check:
        what, again = change(), graded()
        yield f"again, after a change of {what}: {again}; {first.wall / again.wall:.1f}x faster"
    if not options.no_class_peer:
        commands = [peers.pytest(path, may_fail=k % 3 == 0) for k, path in enumerate(submissions)]
        theirs = once(lambda: on_every_core(commands))
        yield f"pytest for each: {theirs}; ours is {first.beside(theirs)}"


def audit(peers: Peers, options: argparse.Namespace) -> Iterator[str]:
    course = EditedCourse(peers.work)
    command = course.command([BELLMARK, "audit", "hw1", "--part", "q_learning"])
    yield f"q_learning, with an empty cache: {(first := once(command))}"
    what, again = course.change_one_check("q_learning"), once(command)
    yield f"again, after a change of {what}: {again}; {first.cpu / again.cpu:.1f}x faster by CPU"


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
    slow = placed(COURSE.solution(HW1, SLOW), peers.work / "slow")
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
        files = COURSE.solution(COURSE.assignment(name))
        folder = placed(files, peers.work / name)
        shutil.rmtree(peers.work / "out")  # a folder holds the results of one assignment only
        yield f"grade {name}: {paired([grade(folder, name)], min(3, options.rounds))[0]}"
        require_full_marks(peers.work / "out")
        shutil.unpack_archive(peers.work / "dist" / name / f"{name}-student.zip", folder)
        write_files(files, folder)
        for data in sorted(folder.glob("rl_lab/data/*.json")):
            plot = [sys.executable, "-m", "rl_lab", "plot", data.stem]
            yield f"plot {data.stem}: {once(Command(plot, folder, {'MPLBACKEND': 'Agg'}))}"


def main() -> None:
    sections = {"one": one, "class": whole_class, "edit": after_an_edit, "wrong": wrong}
    sections |= {"student": student, "worst": worst_cases, "commands": other_commands}
    sections |= {"audit": audit}
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(sections))
    parser.add_argument("--rounds", type=int, default=5)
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
