import sys

import pytest

from bellmark.kit.worker.syntax import parse

NEWER = {
    'f"{d["s"]}"': "Reusing an f-string's quotes",
    "f'{x:{d['w']}}'": "Reusing an f-string's quotes",
    """f"{f'{d["s"]}'}" """: "Reusing an f-string's quotes",
    """f"{'\\n'.join(rows)}" """: "A backslash",
    'f"""{x # why\n}"""': "A comment or line break",
    'f"{x +\n y}"': "A comment or line break",
    'f"{x!r }"': "A space after",
    'f"{a:{b:{c}}}"': "A format nested",
    "q[*state, action] += 1": "A `*` inside an index",
    "q[s,  # the state\n  *a]": "A `*` inside an index",
    "table()[action, *state]": "A `*` inside an index",
    'f"{q[*state]}"': "A `*` inside an index",
    "def f(*args: *Ts): pass": "A `*` in an annotation",
}
NEWER_STATEMENTS = ["def f[T](x): pass", "type T = list", "try: 1\nexcept* OSError: 1", 't"{x}"']
OLDER = [
    """f"{d['s']} {{'x'}} {x:#x} {x!r:>{width}} {'#'} \\N{BULLET} {a != b}" """,
    'f"""{d["s"] +\n 1}"""',
    'rf"\\{x}" f"{x:\\n>3}" f"{ {1: 2}[1] }"',
    '\'f"{d["s"]}"\'  # except* q[*a] def f[T]',
    "q[(*state, action)] = [*a, *b][0] * c[d * e]",
    "x = y\n[first, *rest] = x",
    "for x in [*a]: type = type(x)",
    "match x:\n    case [first, *rest]: pass",
    "q[lambda a, *b: 1]",
]


@pytest.mark.parametrize(("code", "construct"), NEWER.items())
def test_newer_syntax_is_named_with_its_line(code, construct):
    with pytest.raises(SyntaxError) as raised:
        parse(f"import os\r\n\r\n{code}\n".encode(), "rtdp.py")
    error = raised.value
    assert error.filename == "rtdp.py"
    if sys.version_info >= ((3, 11) if "*" in code else (3, 12)):  # else Python refuses it itself
        assert error.msg.startswith(construct)
        assert error.lineno == 3
        assert "the grader's, which is 3.10" in error.msg


@pytest.mark.parametrize("code", NEWER_STATEMENTS)
def test_newer_statements_are_refused(code):
    with pytest.raises(SyntaxError):
        parse(code.encode(), "rtdp.py")


@pytest.mark.parametrize("code", OLDER)
def test_what_the_grader_runs_is_parsed(code):
    assert parse(code.encode(), "rtdp.py").body


@pytest.mark.parametrize("code", ['print(f"{x")\nprint(f"{y}")', "def f(:", "x = 1\0", "\xff"])
def test_an_ordinary_error_is_not_blamed_on_the_version(code):
    with pytest.raises(SyntaxError) as raised:
        parse(code.encode("latin-1"), "rtdp.py")
    assert "newer Python" not in raised.value.msg
