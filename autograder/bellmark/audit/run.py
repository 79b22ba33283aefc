"""Auditing assignments and printing what was found."""

from concurrent.futures import as_completed
from dataclasses import dataclass

from tqdm import tqdm

from bellmark.audit.cases import Cases
from bellmark.audit.findings import Findings
from bellmark.audit.trials import own_audit
from bellmark.course import Assignment, Course
from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.parallel import grader_pool
from bellmark.release.stage import staged_bundle


@dataclass(frozen=True)
class AuditOptions:
    parts: list[str] | None = None
    seeds: int = 3
    only: list[str] | None = None
    verbose: bool = False
    jobs: int | None = None
    match: str | None = None


def audit(course: Course, names: list[str], options: AuditOptions) -> bool:
    """True if there is no miss."""
    assignments = [course.assignment(name) for name in names]
    graded = [part for assignment in assignments for part in assignment.file.parts]
    if unknown := [part for part in options.parts or [] if part not in graded]:
        raise UserError(f"No part is named {unknown[0]!r} here. Try: {', '.join(graded)}.")
    clean = True
    for assignment in assignments:
        if parts := [part for part in assignment.file.parts if part in (options.parts or graded)]:
            findings = measure(course, assignment, parts, options)
            misses = list(dict.fromkeys(findings.misses()))
            seeds = f", correct solutions under {options.seeds} seeds" * bool(findings.correct)
            lines = [f"{assignment.name}{seeds}", *findings.table()]
            lines += findings.details() if options.verbose else []
            lines += [f"MISS  {miss}" for miss in misses] or ["No misses."]
            print(*lines, "", sep="\n", flush=True)
            clean = clean and not misses
    return clean


def measure(
    course: Course, assignment: Assignment, parts: list[str], options: AuditOptions
) -> Findings:
    bundle = staged_bundle(course, assignment.name)
    manifest = Manifest.read(bundle / "checks")
    hints_only = "hints" in (options.only or [])
    # The course's own code needs no isolation, so this works on every platform.
    with grader_pool(bundle, jobs=options.jobs, isolation=False) as pool:
        cases = Cases(course, assignment, parts, manifest.checks, pool, hints_only)
        kinds = {
            "mistakes": cases.mistakes(options.match or ""),
            "mixes": cases.mixes(options.seeds),
            "correct": cases.correct(options.seeds),
            "cheats": cases.cheats(),
            "mutants": cases.mutants(),
        }
        wanted = [kind for kind in options.only or [] if kind != "hints"]
        if not wanted and options.match:
            wanted = ["mistakes"]
        wanted = wanted or (["mistakes", "mixes", "correct"] if hints_only else list(kinds))
        tried = {kind: list(kinds[kind]) if kind in wanted else [] for kind in kinds}
        futures = [case.future for kind in tried.values() for case in kind]
        done = as_completed(futures)
        for future in tqdm(done, assignment.name, len(futures), leave=False, disable=None):
            future.result()
        is_whole = not (options.only or options.match)
        audits = [pool.submit(own_audit, course.root, part) for part in parts if is_whole]
        own = [miss for future in audits for miss in future.result()]
    checks, known = [] if hints_only else cases.own_checks, Mistakes(bundle / "checks")
    return Findings(course, parts, checks, known, own, **tried)
