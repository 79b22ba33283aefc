"""A Grader that takes its orders from rtdp.py. As a script, this is grade-class with it.

`wrong:N` fails the first N checks with named mistakes, and `odd` fails the last without one.
`crash` fails the last by raising, and a word `id=X` is the id in the student's answers.
`refund` fails the first, and gives its points back in the last row.
`fault`, `raise`, `die` and `hang` do what they say.
"""

import json
import os
import sys
import time
from pathlib import Path

import bellmark.grading.grader
from bellmark.errors import UserError
from bellmark.grading import results
from bellmark.intake import Refused, take_in
from bellmark.kit.judging.manifest import Check, Manifest, PartSummary

CHECKS = [
    Check("backups", "first", "1.1", "First", 10, "f", False, "visible"),
    Check("backups", "second", "1.2", "Second", 30, "f", True, "after_published"),
    Check("rtdp", "third", "2.1", "Third", 60, "g", False, "visible"),
]
PARTS = [PartSummary("backups", "Backups", 30), PartSummary("rtdp", "RTDP", 0)]
MANIFEST = Manifest("hw1", "Homework 1", ["backups.py", "rtdp.py"], [], 1, PARTS, {}, CHECKS, [])
STUB = b"unwritten"
MISTAKES = ["sign", "hidden-slip", "ties"]  # one for each check


class Grader:
    def __init__(self, bundle, *, isolation=True, secrets=()):
        self.home = bundle.parent
        self.manifest = Manifest.read(bundle / "checks")
        self.stubs = dict.fromkeys(MANIFEST.files, STUB)
        self.secrets = list(map(str, secrets))

    def __enter__(self):
        self.log("made", secrets=self.secrets)
        return self

    def __exit__(self, *_):
        self.log("closed")

    def log(self, event, **facts):
        with (self.home / "log").open("a", encoding="utf-8") as file:
            file.write(json.dumps({"event": event, "pid": os.getpid(), **facts}) + "\n")

    def grade(self, submission, out, reuse):
        if (self.home / "no-isolation").exists():
            raise UserError("There is no isolation here.")
        outcome = self.results(submission, reuse)
        results.write(outcome, out)
        return outcome

    def take_in(self, submission):
        found = take_in(submission, self.stubs, [])
        return found.files, {name: text for name, text in found.problems.items() if name[0] == "r"}

    def results(self, submission, reuse):
        try:
            files, problems = self.take_in(submission)
        except Refused as reason:
            return results.ungraded(self.manifest, str(reason), "refused")
        source = files["rtdp.py"].decode()
        self.log("grade", source=source, reuse=str(reuse))
        order = "" if (self.home / "mended").exists() else source.split()[0]
        if order == "die":
            os._exit(9)
        if order == "hang":
            time.sleep(30)
        if order == "raise":
            raise RuntimeError("the stand-in broke")
        if order == "fault":
            return results.fault(self.manifest)
        wrong = int(order.removeprefix("wrong:")) if order.startswith("wrong:") else 0
        failed = dict(enumerate(MISTAKES[:wrong]))
        failed |= {"odd": {2: None}, "crash": {2: None}, "refund": {0: None}}.get(order, {})
        failed |= dict.fromkeys(range(3)) if order == "unwritten" else {}
        kind = {"unwritten": "not started", "crash": "raised"}.get(order, "wrong")
        outcome = results.ungraded(self.manifest, "", "graded")
        lists = {"deductions": [], "visible_deductions": []}
        outcome["extra_data"] |= {"problems": problems, **lists}
        rows = outcome["tests"][: len(self.manifest.checks)]
        for number, (check, row) in enumerate(zip(self.manifest.checks, rows, strict=True)):
            row["extra_data"] = {"student_id": source.partition("id=")[2]}
            if number not in failed or check.waived:
                row |= {"score": check.points, "status": "passed", "output": ""}
                continue
            row["output"] = f"{check.title}: {source}"
            row["extra_data"]["failure"] = {"kind": kind, "headline": "It is wrong."}
            name = failed[number]
            says = f"You got <{name}> wrong." if name else f'It fails "{check.title}".'
            deduction = {"id": name, "says": f"{check.subject}: {says}", "points": check.points}
            deduction |= {"file": "rtdp.py", "line": name and source.count("\n") // 2 + 1}
            for key in list(lists)[: 1 + (check.visibility == "visible")]:
                row["extra_data"][key] = [len(lists[key])]
                lists[key].append(deduction)
        summary = rows[0] | {"score": 0, "max_score": 0, "tags": ["summary", "hidden"]}
        summary |= {"name": "Deductions", "output": str(lists["deductions"]), "extra_data": {}}
        if order == "refund":
            summary["score"] = lists["deductions"].pop()["points"]
        rows.append(summary)
        return outcome | {"score": sum(row["score"] for row in rows), "tests": rows}


if __name__ in (
    "__main__",
    "__mp_main__",
):  # pool processes import the script under the second name
    bellmark.grading.grader.Grader = Grader

if __name__ == "__main__":
    from bellmark.classroom.run import ClassOptions, grade_class

    try:
        grade_class(*map(Path, sys.argv[1:]), ClassOptions(jobs=2))
    except UserError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
