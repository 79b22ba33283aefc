"""One function for each verb of the command line. Each returns the exit code."""

from pathlib import Path

from bellmark.errors import UserError


def release(assignments: list[str], out: Path) -> int:
    from bellmark.course import find_course
    from bellmark.release import run

    course = find_course()
    run.release(course, _chosen(assignments, course.assignment_names()), out)
    return 0


def grade(
    assignment: str, submission: Path, out: Path, isolation: bool, metadata: Path | None
) -> int:
    from bellmark.classroom.single import grade_one

    bundle, secrets = _prepare(assignment, submission, metadata)
    results = grade_one(bundle, submission, out, metadata, isolation=isolation, secrets=secrets)
    if results["extra_data"]["status"] == "grader_fault":
        raise UserError(f"The grader failed, so {out / 'results.json'} holds no grade. See above.")
    most = sum(row["max_score"] for row in results["tests"])
    print(results["output"].encode("ascii", "backslashreplace").decode())
    print(f"Score: {results['score']:g} / {most:g}. Feedback: {out / 'results.json'}")
    return 0


def grade_class(
    assignment: str,
    export: Path,
    out: Path,
    isolation: bool,
    jobs: int | None,
    adjust: Path | None,
    gradebook: Path | None,
    published: bool,
    canvas_late_policy: str | None,
) -> int:
    from bellmark.classroom import run

    bundle, secrets = _prepare(assignment, export, adjust, gradebook)
    canvas_deducts = None if canvas_late_policy is None else canvas_late_policy == "on"
    options = run.ClassOptions(isolation, jobs, adjust, published, canvas_deducts, gradebook)
    run.grade_class(bundle, export, out, options, secrets)
    return 0


def reproduce(assignment: str, submission: Path, out: Path) -> int:
    import bellmark.reproduce
    from bellmark.course import find_course

    _require(submission)
    print(*bellmark.reproduce.reproduce(find_course(), assignment, submission, out), sep="\n")
    return 0


def audit(
    assignments: list[str],
    parts: list[str] | None,
    seeds: int,
    only: list[str] | None,
    match: str | None,
    verbose: bool,
    jobs: int | None,
) -> int:
    from bellmark.audit import run
    from bellmark.course import find_course

    course = find_course()
    options = run.AuditOptions(parts, seeds, only, verbose, jobs, match=match)
    return 0 if run.audit(course, _chosen(assignments, course.assignment_names()), options) else 1


def rubric(assignment: str, parts: list[str] | None, record: bool, jobs: int | None) -> int:
    from bellmark import rubric
    from bellmark.course import find_course

    course = find_course()
    graded = course.assignment(assignment).file.parts
    if unknown := [part for part in parts or [] if part not in graded]:
        raise UserError(f"No part is named {unknown[0]!r} here. Try: {', '.join(graded)}.")
    chosen = course, assignment, parts or graded
    for line in rubric.record(*chosen, jobs) if record else rubric.listing(*chosen):
        print(line, flush=True)
    return 0


def init(folder: Path) -> int:
    from bellmark.authoring.copying import start_course

    start_course(folder)
    print(f"The course is in {folder}. Keep it private: its seeds and zips are for staff only.")
    print("Run `bellmark release` there to build its zips.")
    return 0


def edit(paths: list[str]) -> int:
    from bellmark.authoring import copying

    print(*copying.edit(paths), sep="\n")
    print("These are yours to change, and `bellmark upgrade` will merge later changes into them.")
    print("If you delete one, the course goes without it. This command brings it back.")
    return 0


def upgrade() -> int:
    from bellmark.authoring.upgrade import upgrade

    print(*upgrade(), sep="\n")
    return 0


def new_part(name: str) -> int:
    from bellmark.authoring.scaffold import start_part

    for path in start_part(name):
        print(path)
    print(f"The part works as it stands: try `bellmark audit {name}` or `bellmark release {name}`.")
    print("docs/authoring.md shows how to make it your own.")
    return 0


def _chosen(asked: list[str], every: list[str]) -> list[str]:
    if not every:
        raise UserError("The course has no assignment. Start one with `bellmark new-part NAME`.")
    return list(dict.fromkeys(asked or every))


def _require(*paths: Path | None) -> None:
    for path in paths:
        if path and not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")


def _prepare(assignment: str, *inputs: Path | None) -> tuple[Path, list[Path]]:
    """The bundle to grade with, and the folders that student code must not see."""
    from bellmark.course import bundled_course, find_course
    from bellmark.release.cache import cache_root
    from bellmark.release.stage import staged_bundle

    _require(*inputs)
    course = find_course()
    return staged_bundle(course, assignment), [course.folder, bundled_course().root, cache_root()]
