"""The lab's solutions are for this id, which is no student's."""


def student_id() -> str:
    return "example"
