"""Your id, from which your numbers are made. No answer can be marked without it."""


def student_id() -> str:
    """Return your student id as the course knows it, in quotes, as in `return "ab1234"`.

    Spaces and capitals make no difference. A group gives the id of any one member. Fill this in
    first, since another id gives other numbers.
    """
    raise NotImplementedError("student_id")
