"""An assignment's handout: its Markdown files, and the same text as one offline HTML page."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote

import jinja2
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bellmark.errors import UserError
from bellmark.release.maths import typeset

POINTS_MARKER = re.compile(r"\s*<!--\s*points\s*-->\s*")
IMAGE_TYPES = {"png": "png", "svg": "svg+xml", "gif": "gif", "jpg": "jpeg", "jpeg": "jpeg"}
# A formula or a scrap of code stays on one line, with the punctuation around it.
UNBROKEN = re.compile(r'\(?(<svg class="inline".*?</svg>|<code>[^<\n]{1,20}</code>)[.,;:?)-]*')
MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    # With these settings "$5 or $6" is not maths.
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
)


@dataclass(frozen=True)
class Question:
    number: str
    title: str
    points: float
    hidden: bool


@dataclass(frozen=True)
class Chapter:
    number: int
    name: str
    markdown: str
    questions: Sequence[Question]


def handout_files(
    title: str, introduction: str, chapters: Sequence[Chapter], figures: Mapping[str, bytes]
) -> dict[str, bytes]:
    """The handout's files, keyed by their paths in the student zip."""
    texts = {"introduction": _with_points(introduction, _summary_table(chapters))}
    for chapter in chapters:
        if chapter.name in texts:
            raise UserError(f"Two handouts would be called {chapter.name}.md: rename the part.")
        texts[chapter.name] = _with_points(chapter.markdown, _question_table(chapter.questions))

    prefixes = {chapter.name: f"{chapter.number}. " for chapter in chapters}
    glyphs: dict[str, str] = {}
    sections = []
    for name, text in texts.items():
        try:
            sections.append(_section(name, prefixes.get(name, ""), text, figures, glyphs))
        except UserError as error:
            raise UserError(f"In the handout for {name}: {error}") from error
    beside = files(__package__)
    page = jinja2.Template(
        (beside / "handout.html.jinja").read_text(encoding="utf-8"), autoescape=True
    ).render(
        title=title,
        style=(beside / "handout.css").read_text(encoding="utf-8"),
        glyphs=glyphs.values(),
        sections=sections,
    )

    written = {"handout.html": page.encode()}
    for name, text in texts.items():
        written[f"handouts/{name}.md"] = text.encode()
        written |= {f"handouts/figures/{used}": figures[used] for used in figure_names(text)}
    return written


def headings(markdown: str) -> list[str]:
    """The text of every heading, in order."""
    return [_plain(inline) for _, inline in _headings(_parse(markdown))]


def figure_names(markdown: str) -> list[str]:
    """The file name of each image shown, once, in order."""
    images = [token for token in _walk(_parse(markdown)) if token.type == "image"]
    return list(dict.fromkeys(_source(image).name for image in images))


def _parse(markdown: str) -> list[Token]:
    return MARKDOWN.parse(markdown.removeprefix("\ufeff"))


def _walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.type == "inline":
            yield from token.children or []


def _headings(tokens: Sequence[Token]) -> list[tuple[Token, Token]]:
    return [pair for pair in pairwise(tokens) if pair[0].type == "heading_open"]


def _plain(token: Token) -> str:
    return "".join(" " if c.type == "softbreak" else c.content for c in token.children or [])


def _source(image: Token) -> PurePosixPath:
    return PurePosixPath(unquote(str(image.attrs["src"])))


def _points(questions: Iterable[Question]) -> str:
    return f"{sum(q.points for q in questions):g}"


def _escaped(text: str) -> str:
    """One line of Markdown that shows `text` as it is."""
    # An underscore between two letters is already plain, and reads better left alone.
    special = r"[\\`*\[\]<|$&]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))


def _summary_table(chapters: Sequence[Chapter]) -> list[str]:
    def row(label: str, qs: Sequence[Question]) -> str:
        public, hidden = _points(q for q in qs if not q.hidden), _points(q for q in qs if q.hidden)
        return f"| {label} | {public} | {hidden} | {_points(qs)} |"

    return [
        "| Part | Public | Hidden | Total |",
        "|---|--:|--:|--:|",
        *(
            row(_escaped(f"{c.number}. {(headings(c.markdown) or [c.name])[0]}"), c.questions)
            for c in chapters
        ),
        row("**All parts**", [question for c in chapters for question in c.questions]),
    ]


def _question_table(questions: Sequence[Question]) -> list[str]:
    rows = ["| Check | What it asks | Points |", "|---|---|--:|"]
    rows += [
        f"| {_escaped(q.number)} | {_escaped(q.title)} | {q.points:g} |"
        for q in questions
        if not q.hidden
    ]
    if hidden := [q for q in questions if q.hidden]:
        label = f"{len(hidden)} hidden check{'s' * (len(hidden) > 1)}"
        rows.append(f"| | *{label}* | {_points(hidden)} |")
    return [*rows, f"| | **Total** | **{_points(questions)}** |"]


def _with_points(markdown: str, table: list[str]) -> str:
    """Put the table at the first marker that is not in a code block, or else at the end."""
    lines = re.split(r"\r\n?|\n", markdown.removeprefix("\ufeff").rstrip())
    blocks = [t.map for t in _parse(markdown) if t.map and t.type in ("fence", "code_block")]
    code = {n for block in blocks for n in range(*block)}
    markers = (n for n, line in enumerate(lines) if n not in code and POINTS_MARKER.fullmatch(line))
    at = next(markers, len(lines))
    pieces = ("\n".join(piece).strip("\n") for piece in (lines[:at], table, lines[at + 1 :]))
    return "\n\n".join(filter(None, pieces)) + "\n"


def _section(
    name: str, prefix: str, markdown: str, figures: Mapping[str, bytes], glyphs: dict[str, str]
) -> dict[str, object]:
    """One file as HTML, with its entries for the table of contents."""
    tokens = _parse(markdown)
    if tokens[0].tag != "h1":
        tokens = _parse(f"# {_escaped(name)}") + tokens
    contents = []
    for n, (opening, inline) in enumerate(_headings(tokens)):
        if n == 0:
            inline.children = [Token("text", "", 0, content=prefix), *(inline.children or [])]
        opening.attrs["id"] = f"{name}-{n}"
        if opening.tag in ("h1", "h2"):
            contents.append((opening.attrs["id"], _plain(inline)))
    for token in _walk(tokens):
        if token.type.startswith("heading_"):  # the page's own title is its only h1
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        elif token.type == "image":
            token.attrs["src"] = _inlined(token, figures)
        elif token.type.startswith("math_"):
            svg, used = typeset(token.content.strip(), inline=token.type == "math_inline")
            glyphs |= used
            token.type, token.content = "html_inline", svg
    html = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    html = UNBROKEN.sub(r'<span class="unbroken">\g<0></span>', html)
    html = html.replace("<table>", '<div class="table"><table>')
    return {"html": html.replace("</table>", "</table></div>"), "contents": contents}


def _inlined(image: Token, figures: Mapping[str, bytes]) -> str:
    path = _source(image)
    kind = IMAGE_TYPES.get(path.suffix[1:].lower())
    if str(path.parent) != "figures" or kind is None:
        raise UserError(
            f"the image {image.attrs['src']} cannot go into an offline page. "
            f"Write it as figures/NAME, ending in one of: {', '.join(IMAGE_TYPES)}."
        )
    if path.name not in figures:
        raise UserError(f"there is no figure {path.name}. Add it, or correct the name.")
    if not _plain(image).strip():
        raise UserError(f"{path} has no alt text. Say what it shows: ![like this]({path}).")
    return f"data:image/{kind};base64,{base64.b64encode(figures[path.name]).decode()}"
