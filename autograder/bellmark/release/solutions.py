"""The contents of the solutions zip, which staff publish after the deadline."""

from bellmark.course import Assignment, Course
from bellmark.installed import Files

WARNING = "SOLUTIONS: DO NOT HAND OUT BEFORE THE DEADLINE"


def solution_files(course: Course, assignment: Assignment) -> Files:
    """Its own parts only: an earlier homework may have a later deadline, as for an extension."""
    files = {f"{part}.py": course.read(f"reference/{part}.py") for part in assignment.file.parts}
    notice = (
        f"{WARNING}\n\nThese are the solutions to {assignment.title}.\n"
        f"Until the last student has submitted, hand out only {assignment.name}-student.zip.\n\n"
        "To run them, put them in a fresh copy of the homework's folder.\n"
    )
    return files | {"DO-NOT-HAND-OUT-BEFORE-THE-DEADLINE.txt": notice.encode()}
