from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.checks import Student

from ..shared.questions import read_id


@number(1)
@weight(0)
@tags("student_id", "required")
def test_id(student: Student) -> None:
    """Your id is filled in."""
    student.note = f'Your numbers are made from the id "{read_id(student)}". Is that yours?'
