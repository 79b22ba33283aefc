from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.checks import do, new


@tags("total", "empty")
def empty(student):
    if student.call("total", [], 1) == 0:
        yield "zero-for-nothing"


@tags("total", "items")
def first_item(student):
    if student.call("total", [1, 5], 1) == student.call("total", [2, 5], 1):
        yield "skips-first"


@number(1)
@weight(8)
@tags("Tally")
def test_tally(student):
    """A tally adds up."""
    x = student.random.randint(2, 9**9)
    *_, got = student.script(new("Tally"), do("add", x), do("add", 1), do("sum"))
    student.expect(got, x + 1, "Wrong.")


@number(2)
@weight(16)
@tags("total", "items")
def test_total(student):
    """Every item counts."""
    for _ in range(2):
        xs = [student.random.randint(2, 9**9), -3]
        student.expect(student.call("total", xs, 7), 7 * sum(xs), "Wrong.")


@number(3)
@weight(32)
@tags("total", "empty")
def test_empty(student):
    """Only an empty list has no total."""
    x = student.random.randint(2, 9**9)
    student.expect([student.call("total", xs, 2) for xs in ([], [x, 0])], [None, 2 * x], "Wrong.")
