"""Parse a student's file as the grader's Python would, whichever Python is running."""

import ast
import io
import sys
import tokenize
from collections.abc import Iterator
from importlib.util import decode_source
from itertools import chain

GRADER_PYTHON = (3, 10)

_OWN_LINE = "Compute the value on a line of its own first."
_OTHER_QUOTE = "Use the other kind of quote there, as in f\"{d['key']}\"."
_Finding = tuple[int, str, str]  # the line, the construct and its remedy


def parse(source: bytes, filename: str) -> ast.Module:
    """Raises SyntaxError for anything that the grader's Python could not parse.

    Call it only where student code may run: a very long expression can crash Python's parser.
    """
    try:
        tree = ast.parse(source, filename, feature_version=GRADER_PYTHON)
    except SyntaxError as error:
        if "U+FFFD" in error.msg:  # what a byte in another encoding becomes when it is read
            error.msg = "A character here was not saved as UTF-8. Save the file as UTF-8."
        elif "only supported in Python" in error.msg:
            error.msg += ", and the grader's is {}.{}".format(*GRADER_PYTHON)
        raise
    except (ValueError, MemoryError, RecursionError) as error:  # null bytes, or endless nesting
        raise SyntaxError("Python cannot read this file", (filename, 1, 1, "")) from error
    if sys.version_info[:2] > GRADER_PYTHON:  # `feature_version` lets these pass
        text = decode_source(source)
        for line, construct, remedy in chain(_newer_nodes(tree), _newer_f_strings(text)):
            version = ".".join(map(str, GRADER_PYTHON))
            raise SyntaxError(
                f"{construct} needs a newer Python than the grader's, which is {version}. {remedy}",
                (filename, line, 1, text.split("\n")[line - 1]),
            )
    return tree


def _newer_nodes(tree: ast.Module) -> Iterator[_Finding]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and _has_bare_star(node.slice):
            yield node.lineno, "A `*` inside an index", "Add parentheses, as in `q[(*s, a)]`."
        elif isinstance(node, ast.arg) and isinstance(node.annotation, ast.Starred):
            yield node.lineno, "A `*` in an annotation", "Remove the annotation."
        elif isinstance(node, ast.FormattedValue) and any(map(_fields, _fields(node))):
            yield node.lineno, "A format nested this deeply in an f-string", _OWN_LINE


def _has_bare_star(index: ast.expr) -> bool:
    if not (isinstance(index, ast.Tuple) and any(isinstance(e, ast.Starred) for e in index.elts)):
        return False
    first, last = index.elts[0], index.elts[-1]
    starts_bare = (first.lineno, first.col_offset) == (index.lineno, index.col_offset)
    ends_bare = (last.end_lineno, last.end_col_offset) == (index.end_lineno, index.end_col_offset)
    return starts_bare or ends_bare


def _fields(field: ast.FormattedValue) -> list[ast.FormattedValue]:
    """Those in its format: `{width}` in `{x:{width}}`."""
    parts = getattr(field.format_spec, "values", [])
    return [part for part in parts if isinstance(part, ast.FormattedValue)]


def _newer_f_strings(text: str) -> Iterator[_Finding]:
    if sys.version_info < (3, 12):
        return
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.FSTRING_END:
            quotes.pop()
        around = quotes[:-1] if token.type == tokenize.FSTRING_MIDDLE else quotes
        ends_line = token.type == tokenize.NL and any(len(quote) == 1 for quote in around)
        if any(quote in token.string for quote in around):
            yield token.start[0], "Reusing an f-string's quotes inside its braces", _OTHER_QUOTE
        elif around and "\\" in token.string:
            yield token.start[0], "A backslash inside an f-string's braces", _OWN_LINE
        elif around and (ends_line or token.type == tokenize.COMMENT):
            yield token.start[0], "A comment or line break inside an f-string's braces", _OWN_LINE
        elif token.string == "!" and around and token.line[token.end[1] + 1 :][:1] == " ":
            yield token.start[0], "A space after `!r`, `!s` or `!a`", "Remove the space."
        if token.type == tokenize.FSTRING_START:
            quotes.append(token.string.lstrip("fFrR"))
