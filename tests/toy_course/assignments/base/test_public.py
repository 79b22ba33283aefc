from gradescope_utils.autograder_utils.decorators import number, tags, weight


@tags("scale", "sign")
def sign(student):
    if student.call("scale", -2, 1) > 0:
        yield "drops-sign"


@tags("scale", "factor")
def factor(student):
    if student.call("scale", 2, 3) == student.call("scale", 2, 5):
        yield "no-factor"


@number(1)
@weight(2)
@tags("scale", "factor")
def test_factor(student):
    """The factor counts."""
    x = student.random.randint(2, 9**9)
    student.expect(student.call("scale", x, 3), 3 * x, "Wrong.")


@number(10)
@weight(1)
@tags("scale", "sign")
def test_sign(student):
    """The sign is kept."""
    x = -student.random.randint(2, 9**9)
    got = student.call("scale", x, 1)
    student.expect(got, student.expected("value", got), "Wrong.")
