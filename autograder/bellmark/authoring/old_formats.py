"""Rewriting a file of 0.1 or 0.2 in today's format. Comments and layout stay."""

import ast
import json
import re
from collections.abc import Iterator

from bellmark import checks
from bellmark.errors import UserError
from bellmark.installed import ENGINE, Files
from bellmark.overlay import part_of

# Replaces the import of `about`, which the kit no longer has and old helpers still call.
ABOUT = "def about(value, within):\n{0}    return value"
# 0.1 let empty counts pass, and one of its checks relied on that for sample(0).
ZERO_DRAWS = b"for count, times in [(1, 300), (7, 60), (0, 1)]:"
COUNT_DRAWS = b"expect_frequencies(counts, dict.fromkeys(given, 1 / 3), headline, After="


def converted(path: str, content: bytes) -> bytes:
    if path == "assignments/course.toml":
        content = re.sub(rb"(?m)^ *trim_support *=.*\n?", b"", content)
        content, found = re.subn(rb"(?m)^format *= *1\b", b"format = 2", content)
        return content if found else b"format = 2\n" + content
    if path == "assignments/replay/test_public.py" and ZERO_DRAWS in content:
        content = content.replace(COUNT_DRAWS, b"count and " + COUNT_DRAWS)
    if not path.endswith(".py") or not path.startswith(("assignments/", "student_template/")):
        return content
    lines = content.splitlines(keepends=True)

    def offset(line: int | None, column: int | None) -> int:
        return sum(map(len, lines[: (line or 1) - 1])) + (column or 0)

    edits = []
    for node, text in _edits(parsed(path, content), path):
        start = offset(node.lineno, node.col_offset)
        end = offset(node.end_lineno, node.end_col_offset)
        if isinstance(node, ast.FunctionDef):
            start = offset(node.decorator_list[0].lineno, 0)
            end = len(content) - len(content[end:].lstrip(b"\n"))
        elif not text and content[end:].startswith(b"\n"):
            end += 1
        edits.append((start, end, text))
    for start, end, text in sorted(edits, reverse=True):
        content = content[:start] + text.encode() + content[end:]
    return content


def parsed(path: str, content: bytes) -> ast.Module:
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not Python: {error}. Correct it, and try again.") from None


def _edits(tree: ast.Module, path: str) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    """Each node to replace, and its new text."""
    is_check = path.startswith("assignments/")
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    waiting: list[ast.AST] = list(tree.body)
    while waiting:
        match node := waiting.pop():
            case ast.ImportFrom(str(module)) if module.startswith("bellmark.kit"):
                yield node, _import(node, module)
            case ast.Call() if is_check and (hint := _hint(node)):
                yield node, json.dumps(hint[0])
            case ast.Name("Hint") if is_check:
                yield node, "str"
            case ast.Attribute(ast.Name(name), "id") if is_check and re.search("^h$|hint", name):
                yield node, name
            case ast.FunctionDef(name) if name not in names and _is_data_probe(node, path):
                yield node, ""
            case _:
                waiting += ast.iter_child_nodes(node)


def _import(node: ast.ImportFrom, module: str) -> str:
    sources: dict[str, list[str]] = {}
    for alias in node.names:
        if alias.name == "Step":
            alias = ast.alias("Call", alias.asname or "Step")
        if alias.name not in ("Hint", "about"):
            source = _moved(f"{module}.{alias.name}").rpartition(".")[0]
            source = "bellmark.checks" if alias.name in checks.__all__ else source
            sources.setdefault(source, []).append(ast.unparse(alias))
    indent = " " * node.col_offset
    lines = [f"from {source} import {', '.join(names)}" for source, names in sources.items()]
    lines += [ABOUT.format(indent) for alias in node.names if alias.name == "about"]
    return f"\n{indent}".join(lines) or ("pass" if indent else "")


def _moved(name: str) -> str:
    """Today's dotted name for something in the kit, whose modules are now in subpackages."""
    module = name.split(".")[2]
    for path in ENGINE.glob(f"kit/*/{module}.py"):
        return name.replace("kit.", f"kit.{path.parent.name}.", 1)
    return name


def _hint(node: ast.AST) -> tuple[str, str, str] | None:
    """The id, sentence and heading of a `Hint(...)`, which had to be plain strings."""
    if not (isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "Hint"):
        return None
    given = dict(zip(("id", "says", "see"), node.args, strict=False))
    given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
    texts = {key: str(text.value) for key, text in given.items() if isinstance(text, ast.Constant)}
    return (texts["id"], texts["says"], texts["see"]) if len(texts) == 3 else None


def _is_data_probe(function: ast.FunctionDef, path: str) -> bool:
    """An old probe that returns data. It can go: a mistake's `edits` are enough to name it."""
    return (
        path.endswith("/probes.py")
        and function.col_offset == 0
        and [ast.unparse(mark).partition("(")[0] for mark in function.decorator_list] == ["tags"]
        and not any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in ast.walk(function))
    )


def with_helpers_in(subfolder: str, path: str, content: bytes) -> tuple[str, bytes]:
    """The file's path and content, once shared/ and oracles/ have moved into a subfolder each."""
    if not path.startswith("assignments/"):
        return path, content
    new_path = re.sub("^assignments/(shared|oracles)/", rf"\g<0>{subfolder}/", path)
    if path.endswith(".py"):
        to_checks = rb"from \.{%d}(?!\.)" % path.count("/")
        helpers = rb"(%b|\bchecks\.)(shared|oracles)\b" % to_checks
        content = re.sub(helpers, rb"\g<0>." + subfolder.encode(), content)
        if new_path != path:
            content = re.sub(to_checks, rb"\g<0>.", content)
    return new_path, content


def mistakes_file(part: str, files: Files, code: list[str]) -> bytes:
    """The part's mistakes, the hints in its code and its equivalent mutants, as one file.

    The hints of its helpers go under [shared], in place of the package's. No table has a `kind`,
    so the part's marks come from its checks alone, as they did.
    """
    hints: dict[str, str] = {}
    shared: dict[str, str] = {}
    for path in code:
        for name, says, see in filter(None, map(_hint, ast.walk(parsed(path, files[path])))):
            words = f"says = {_quoted(says)}\nsee = {_quoted(see)}\n"
            (hints if part_of(path) == part else shared).setdefault(name, words)

    def old(folder: str) -> str:
        text = files.get(f"reference/{folder}/{part}.toml", b"").decode(errors="surrogateescape")
        return re.sub(r"(?m)^format *= *1\b.*\n?", "", text)

    text, *tables = re.split(r"(?m)^ *\[\[ *mistake *\]\]", old("mistakes"))
    for table in tables:
        found = re.search(r"""(?m)^ *id *= *["'](.+?)["'](.*)\n?""", table)
        if not found:
            raise UserError(f"A mistake in reference/mistakes/{part}.toml has no id. Give it one.")
        comment, _, body = table.replace(found[0], "", 1).partition("\n")
        words = hints.pop(found[1], "")
        if re.search(r"(?m)^ *says *=", body):
            words = ""
        text += f"[{found[1]}]{comment}{found[2]}\n{words}{body}"
    pieces = [text, *(f"[{name}]\n{words}" for name, words in hints.items()), old("equivalent")]
    pieces += ["[shared]", *(f"[shared.{name}]\n{words}" for name, words in shared.items())]
    text = "\n".join(piece.strip("\n") + "\n" for piece in pieces if piece.strip())
    return text.encode(errors="surrogateescape")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
