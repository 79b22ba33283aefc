"""The handout as one HTML page that needs no network."""

import base64
import html
import io
import re
from collections.abc import Mapping, Sequence

import jinja2
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from PIL import Image, UnidentifiedImageError

from bellmark.errors import UserError
from bellmark.release.handout import Chapter
from bellmark.release.markdown import (
    MARKDOWN,
    escaped,
    heading_tokens,
    image_path,
    plain_text,
    walk,
)
from bellmark.release.maths import typeset
from bellmark.release.problems import Problems
from bellmark.release.sources import template

IMAGE_TYPES = {"png": "png", "svg": "svg+xml", "gif": "gif", "jpg": "jpeg", "jpeg": "jpeg"}
# A formula or a scrap of code stays on one line, with the punctuation around it.
UNBROKEN = re.compile(r'\(?(<svg class="inline".*?</span>|<code>[^<\n]{1,20}</code>)[.,;:?)-]*')
PHONE_WIDTH = 48  # characters of a table that fit across a phone
PHONE_PIXELS = 800  # a wider picture's labels would be too small there, so it scrolls
COLUMN_NAME = '<b class="column">', ": </b>"
WIDE_FIGURE = r'<span class="figure"><span>\g<0></span></span>'


def handout_page(title: str, chapters: Sequence[Chapter], figures: Mapping[str, bytes]) -> bytes:
    glyphs: dict[str, str] = {}
    with Problems() as problems:
        sections = [_section(chapter, figures, glyphs, problems) for chapter in chapters]
    page: jinja2.Template = jinja2.Template(template("handout.html.jinja"), autoescape=True)
    style = template("handout.css")
    return page.render(title=title, style=style, glyphs=glyphs.values(), sections=sections).encode()


def _section(
    chapter: Chapter, figures: Mapping[str, bytes], glyphs: dict[str, str], problems: Problems
) -> dict[str, object]:
    """One chapter as HTML, with its entries for the table of contents."""
    tokens = MARKDOWN.parse(chapter.markdown)
    if tokens[0].tag != "h1":
        tokens = MARKDOWN.parse(f"# {escaped(chapter.name)}") + tokens
    contents = []
    for n, (opening, inline) in enumerate(heading_tokens(tokens)):
        if n == 0:
            label = Token("text", "", 0, content=chapter.label)
            inline.children = [label, *(inline.children or [])]
        opening.attrs["id"] = f"{chapter.name}-{n}"
        if opening.tag in ("h1", "h2"):
            contents.append((opening.attrs["id"], plain_text(inline)))
    names = [text for _, text in contents[1:]]
    with problems.noting(f"In the handout for {chapter.name}: "):
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise UserError(
                f"rename one of the sections {twice[0]!r}. Hints point to them by name."
            )
    for table in [node for node in SyntaxTreeNode(tokens).walk() if node.type == "table"]:
        _label_if_wide(table)
    for token in walk(tokens):
        with problems.noting(f"In the handout for {chapter.name}: "):
            if token.type.startswith("heading_"):  # the page's own title is its only h1
                token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
            elif token.type == "image":
                name = image_path(token).name
                token.attrs["src"] = inlined(token, figures)
                if _pixel_width(figures[name]) > PHONE_PIXELS:
                    token.attrs["class"] = "wide"
            elif token.type.startswith("math_"):
                _typeset(token, glyphs)
    text = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    text = UNBROKEN.sub(r'<span class="unbroken">\g<0></span>', text)
    text = re.sub(r"(?s)<table.*?</table>", r'<div class="table">\g<0></div>', text)
    text = re.sub(r'<img [^>]*class="wide"[^>]*>', WIDE_FIGURE, text)
    return {"html": text, "contents": contents}


def _typeset(token: Token, glyphs: dict[str, str]) -> None:
    """A picture cannot be copied as text, so its TeX stands beside it, too small to see."""
    tex, inline = " ".join(token.content.split()), token.type == "math_inline"
    svg, used = typeset(token.content.strip(), inline=inline)
    glyphs |= used
    dollars = "$" if inline else "$$"
    source = f'<span class="tex" aria-hidden="true">{dollars}{html.escape(tex)}{dollars}</span>'
    token.type, token.content = "html_inline", svg + source


def _label_if_wide(table: SyntaxTreeNode) -> None:
    """A phone shows each row of a wide table as a list, so each cell carries its column's name."""
    rows = [row.to_tokens() for section in table.children for row in section.children]
    columns = list(zip(*([t for t in row if t.type == "inline"] for row in rows), strict=True))
    words = [" ".join(map(plain_text, column)).split() for column in columns]
    if sum(max(map(len, own), default=0) + 1 for own in words) > PHONE_WIDTH:
        table.attrs["class"] = "wide"
        start, end = (Token("html_inline", "", 0, content=tag) for tag in COLUMN_NAME)
        for name, *cells in columns:
            for cell in (cell for cell in cells if cell.content and name.content):
                cell.children = [start, *name.children, end, *cell.children]


def _pixel_width(picture: bytes) -> int:
    try:
        return Image.open(io.BytesIO(picture)).width
    except UnidentifiedImageError:  # an SVG
        return 0


def inlined(image: Token, figures: Mapping[str, bytes]) -> str:
    """The image as a data: URL."""
    path = image_path(image)
    kind = IMAGE_TYPES.get(path.suffix[1:].lower())
    if str(path.parent) != "figures" or kind is None:
        raise UserError(
            f"the image {image.attrs['src']} cannot go into an offline page. "
            f"Write it as figures/NAME, ending in one of: {', '.join(IMAGE_TYPES)}."
        )
    if path.name not in figures:
        raise UserError(f"there is no figure {path.name}. Add it, or correct the name.")
    if not plain_text(image).strip():
        raise UserError(f"{path} has no alt text. Say what it shows: ![like this]({path}).")
    return f"data:image/{kind};base64,{base64.b64encode(figures[path.name]).decode()}"
