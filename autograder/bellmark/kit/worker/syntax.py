"""Parse a student's file as the grader's Python would, whichever Python is running.

An old Python cannot parse new syntax and a new one accepts it, so neither can describe it. This
module finds it in the text instead, which gives the same words everywhere.
"""

import ast
import keyword
import re
import sys
from collections.abc import Iterator
from importlib.util import decode_source

GRADER_PYTHON = (3, 10)

_STRING_START = r"""(?P<prefix>\b[A-Za-z]{1,2})?(?P<quote>"{3}|'{3}|"|')"""
_CODE_TOKEN = re.compile(rf"{_STRING_START}|#[^\n]*|\\\n|\w+|\*\*|[^ \t\f]")
_LITERAL_TOKEN = re.compile(r"""\\N\{[\w -]*\}|\\[^{}]|\{\{|[^\\{}"'\n]+|.""", re.DOTALL)
# `feature_version` lets newer f-strings and stars pass. A bare `*,` is never one of those.
_MAY_SLIP_THROUGH = re.compile(rb"""\b(?i:r?[ft]r?)["']|[\[,:\r\n][ \t\f]*\*[^,*]""")
_STATEMENTS = {
    r"except\s*\*": ("`except*`", "Use a plain `except`."),
    r"(?:def|class)\s+\w+\s*\[": (
        "A type parameter in square brackets",
        "Remove it, or use `typing.TypeVar`.",
    ),
    r"type[ \t]+\w+[ \t]*(?:\[.*?\][ \t]*)?=(?!=)": (
        "The `type` statement",
        "Remove the word `type`, as in `Table = np.ndarray`.",
    ),
}
_STARRED_INDEX = ("A `*` inside an index", "Add parentheses, as in `q[(*state, action)]`.")
_STARRED_ANNOTATION = ("A `*` in an annotation", "Remove the annotation.")
_TEMPLATE = ("A t-string", "Use an f-string.")
_OWN_LINE = "Compute the value on a line of its own first."
_REUSED_QUOTE = (
    "Reusing an f-string's quotes inside its braces",
    "Use the other kind of quote there, as in f\"{d['key']}\".",
)
_BACKSLASH = ("A backslash inside an f-string's braces", _OWN_LINE)
_COMMENT = ("A comment inside an f-string's braces", "Move the comment out of the string.")
_LINE_BREAK = ("A line break inside an f-string's braces", _OWN_LINE)
_DEEP_FORMAT = ("A format nested this deeply in an f-string", _OWN_LINE)
_SPACED_CONVERSION = ("A space after `!r`, `!s` or `!a` in an f-string", "Remove the space.")

_Finding = tuple[int, tuple[str, str]]  # a position in the text, the construct and its remedy


class _Unclosed(Exception):
    """A string never ends, which is an error on every Python. Python's own words are best."""


def parse(source: bytes, filename: str) -> ast.Module:
    """Raises SyntaxError for anything that the grader's Python could not parse.

    Call it only where student code may run: a very long expression can crash Python's parser.
    """
    try:
        tree = ast.parse(source, filename, feature_version=GRADER_PYTHON)
    except SyntaxError as error:
        _refuse_newer_syntax(source, filename)
        if "U+FFFD" in error.msg:  # what a byte in another encoding becomes when it is read
            error.msg = "A character here was not saved as UTF-8. Save the file as UTF-8."
        raise
    except (ValueError, MemoryError, RecursionError) as error:  # null bytes, or endless nesting
        raise SyntaxError("Python cannot read this file", (filename, 1, 1, "")) from error
    if sys.version_info[:2] > GRADER_PYTHON and _MAY_SLIP_THROUGH.search(source):
        _refuse_newer_syntax(source, filename)
    return tree


def _refuse_newer_syntax(source: bytes, filename: str) -> None:
    try:
        text = decode_source(source)
        found = next(_in_code(text), None)
    except (_Unclosed, SyntaxError, ValueError, LookupError, RecursionError):
        return
    if found:
        position, (construct, remedy) = found
        line = text.count("\n", 0, position)
        column = position - text.rfind("\n", 0, position)
        version = ".".join(map(str, GRADER_PYTHON))
        raise SyntaxError(
            f"{construct} needs a newer Python than the grader's, which is {version}. {remedy}",
            (filename, line + 1, column, text.split("\n")[line]),
        ) from None


def _in_code(text: str) -> Iterator[_Finding]:
    brackets: list[str] = []  # "index" for the bracket of q[...], else the bracket itself
    before = ["\n"] * 3  # the last three tokens
    position = 0
    while match := _CODE_TOKEN.search(text, position):
        token, position = match[0], match.end()
        if token[0] in "#\\" or (token == "\n" and brackets):
            continue
        if match["quote"]:
            findings: list[_Finding] = []
            position = _skip_string(text, match, findings)
            yield from findings
        elif token in ("except", "def", "class", "type"):
            for pattern, construct in _STATEMENTS.items():
                if re.compile(pattern).match(text, match.start()):
                    yield match.start(), construct
        elif token in ("(", "[", "{"):
            opens_pattern = before[-2] == "\n" and before[-1] in ("case", "match")
            is_index = token == "[" and _ends_a_value(before[-1]) and not opens_pattern
            brackets.append("index" if is_index else token)
        elif token == "lambda" and brackets:
            brackets[-1] = token  # a star now marks a parameter
        elif token in (")", "]", "}"):
            del brackets[-1:]
        elif token == "*" and before[-1] in ("[", ",") and brackets[-1:] == ["index"]:
            yield match.start(), _STARRED_INDEX
        elif token == "*" and before[0] == "*" and before[-1] == ":" and brackets == ["("]:
            yield match.start(), _STARRED_ANNOTATION
        before = [*before[1:], token]


def _ends_a_value(token: str) -> bool:
    return token in (")", "]", "}") or (token.isidentifier() and not keyword.iskeyword(token))


def _skip_string(text: str, start: re.Match[str], findings: list[_Finding]) -> int:
    """The position after the string whose opening quote is `start`."""
    prefix, quote = (start["prefix"] or "").lower(), start["quote"]
    if prefix in ("t", "rt", "tr"):
        findings.append((start.start(), _TEMPLATE))
    has_fields = prefix in ("f", "rf", "fr")
    position = start.end()
    while not text.startswith(quote, position):
        match = _LITERAL_TOKEN.match(text, position)
        if match is None or (match[0] == "\n" and len(quote) == 1):
            raise _Unclosed
        position = match.end()
        if match[0] == "{" and has_fields:
            position = _skip_field(text, position, quote, findings, depth=1)
    return position + len(quote)


def _skip_field(text: str, start: int, quote: str, findings: list[_Finding], depth: int) -> int:
    """The position after an f-string's `{expression:format}`, whose brace ends at `start`."""
    position, open_brackets = start, 0
    while match := _CODE_TOKEN.search(text, position):
        token, position = match[0], match.end()
        if match["quote"]:
            position = _skip_string(text, match, findings)
        elif token[0] == "#":
            findings.append((match.start(), _COMMENT))
        elif token in (":", "}") and not open_brackets:
            break
        else:
            open_brackets += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
    else:
        raise _Unclosed
    expression = text[start : position - 1]
    if "*" in expression and "[" in expression:
        findings += [(start, construct) for _, construct in _in_code(expression)]
    if quote in expression:
        findings.append((start, _REUSED_QUOTE))
    if "\\" in expression:
        findings.append((start, _BACKSLASH))
    if "\n" in expression and len(quote) == 1:
        findings.append((start, _LINE_BREAK))
    if re.search(r"![rsa]\s+\Z", expression):
        findings.append((start, _SPACED_CONVERSION))
    if depth > 2:
        findings.append((start, _DEEP_FORMAT))
    if token == ":":
        position = _skip_format(text, position, quote, findings, depth)
    return position


def _skip_format(text: str, position: int, quote: str, findings: list[_Finding], depth: int) -> int:
    while not text.startswith("}", position):
        if position == len(text) or text.startswith(quote, position):
            raise _Unclosed
        if text[position] == "\n" and len(quote) == 1 and text[position - 1] != "\\":
            findings.append((position, _LINE_BREAK))
        if text[position] == "{":
            position = _skip_field(text, position + 1, quote, findings, depth + 1)
        else:
            position += 1
    return position + 1
