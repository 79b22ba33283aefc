import io
import re
from pathlib import Path

import pytest
from PIL import Image

from bellmark.errors import UserError
from bellmark.release.handout import Chapter, Question, figure_names, handout_files, headings

ASSIGNMENTS = Path(__file__).parents[2] / "assignments"
QUESTIONS = [
    Question("1.1", "Sorts a list", 2, hidden=False),
    Question("1.2", "Secret title", 1.5, hidden=True),
    Question("1.3", "Another secret", 3, hidden=True),
]


def png(width=8, height=8):
    file = io.BytesIO()
    Image.new("L", (width, height), 128).save(file, "png")
    return file.getvalue()


def build(markdown, questions=QUESTIONS, title="Homework", figures=None):
    chapter = Chapter(1, "sorting", markdown, questions)
    return handout_files(title, "# Start here\n\n<!-- points -->", [chapter], figures or {})


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def test_only_the_figures_shown_are_shipped():
    figures = {"my plot.png": png(), "unused.png": png()}
    files = build("# Sorting\n\n![A plot](<figures/my plot.png>)", figures=figures)
    assert set(files) == {
        "handout.html",
        "handouts/introduction.md",
        "handouts/sorting.md",
        "handouts/figures/my plot.png",
    }
    assert files["handouts/figures/my plot.png"] == png()


def test_points_tables_count_hidden_checks_without_naming_them():
    files = build("# Sorting\nBefore\n<!-- points -->\nAfter")
    assert files["handouts/sorting.md"].decode() == (
        "# Sorting\nBefore\n\n"
        "| Check | What it asks | Points |\n|---|---|--:|\n"
        "| 1.1 | Sorts a list | 2 |\n"
        "| | *2 hidden checks* | 4.5 |\n"
        "| | **Total** | **6.5** |\n\nAfter\n"
    )
    assert b"| 1. Sorting | 2 | 4.5 | 6.5 |" in files["handouts/introduction.md"]
    assert not any(b"secret" in content.lower() for content in files.values())


def test_without_a_marker_outside_code_the_table_goes_last():
    markdown = "# Sorting\n\n```\n<!-- points -->\n```"
    text = build(markdown, QUESTIONS[:1])["handouts/sorting.md"].decode()
    assert text.startswith(markdown + "\n\n| Check")
    assert "hidden" not in text


def test_a_file_saved_on_windows_gives_the_same_bytes():
    clean = "# Sorting\n\n<!-- points -->\n\n$$\nx^2\n$$\n"
    assert build("\ufeff" + clean.replace("\n", "\r\n")) == build(clean)


def test_a_page_does_not_depend_on_pages_built_before_it():
    first = build("# Sorting\n\n$x$")
    build("# Sorting\n\n$x + y$")
    assert build("# Sorting\n\n$x$") == first


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [
        ("![A plot](figures/absent.png)", "no figure absent.png"),
        ("![ ](figures/plot.png)", "no alt text"),
        ("![A plot](https://example.invalid/figures/plot.png)", "offline"),
        ("![A plot](figures/plot.pdf)", "ending in one of"),
        (r"$\alhpa$", r"\alhpa is not a known command"),
        (r"$$\frac{1}$$", "does not convert"),
        ("$x^$", "does not convert"),
        ("$x^{2$", "braces"),
    ],
)
def test_a_fault_is_refused_with_its_part_and_cause(markdown, cause):
    with pytest.raises(UserError, match=f"sorting.*{re.escape(cause)}"):
        build(f"# Sorting\n\n{markdown}", figures={"plot.png": png(), "plot.pdf": b""})


def test_a_part_cannot_replace_the_introduction():
    with pytest.raises(UserError, match="rename the part"):
        handout_files("Homework", "", [Chapter(1, "introduction", "# Mine", [])], {})


def test_headings_and_figures_are_found_outside_code_only():
    markdown = (
        "# One\n\n## Two `f`\n\n```\n# not\n![x](figures/not.png)\n```\n\n"
        "![b](figures/b.png) ![a](figures/a.svg) ![b](figures/b.png)"
    )
    assert headings(markdown) == ["One", "Two f"]
    assert figure_names(markdown) == ["b.png", "a.svg"]


def test_markup_in_titles_and_text_stays_text(page):
    text = r"<script>x()</script> | *a* __len__ q[s](a) $x$ `c` &amp; \*"
    files = build("<b>bold</b> for $5 or $6", [Question("1.1", text, 1, False)], title=text)
    page.set_content(files["handout.html"].decode())
    assert page.title() == page.inner_text("h1") == text
    assert text in page.locator("td").all_inner_texts()
    assert page.locator("h2").all_inner_texts() == ["Start here", "1. sorting"]
    assert page.inner_text("main p") == "<b>bold</b> for $5 or $6"
    assert page.locator("script, b").count() == 0


def test_maths_is_labelled_and_sits_on_the_baseline(page):
    page.set_content(build("# Sorting\n\nSo $x < y_k$.")["handout.html"].decode())
    assert page.get_by_role("img", name="x < y_k").count() == 1
    offset = page.evaluate("""() => {
        const svg = document.querySelector('svg.inline'), mark = document.createElement('i');
        mark.style.display = 'inline-block';  // an empty box sits on the baseline
        svg.after(mark);
        return svg.getScreenCTM().f - mark.getBoundingClientRect().bottom;
    }""")
    assert abs(offset) < 1


@pytest.fixture(scope="module")
def course_page(tmp_path_factory):
    """Every handout of the course on one page, with wide blanks for the plotted figures."""
    chapters = [
        Chapter(number, path.parent.name, path.read_text(encoding="utf-8"), QUESTIONS)
        for number, path in enumerate(sorted(ASSIGNMENTS.glob("*/handout.md")), 1)
    ]
    figures = {name: png(1600, 600) for c in chapters for name in figure_names(c.markdown)}
    figures |= {path.name: path.read_bytes() for path in ASSIGNMENTS.glob("figures/*.*")}
    introduction = (ASSIGNMENTS / "introduction.md").read_text(encoding="utf-8")
    path = tmp_path_factory.mktemp("handout") / "handout.html"
    path.write_bytes(handout_files("The course", introduction, chapters, figures)["handout.html"])
    return path.as_uri()


def test_the_course_handout_is_whole_without_a_network(page, course_page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(course_page)
    assert requests == [course_page]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert widths and all(widths)
    assert page.locator("nav a").count() == page.locator("h2, h3").count()
    dangling = page.evaluate("""[...document.querySelectorAll('nav a, use')]
        .map(link => link.getAttribute('href'))
        .filter(href => !document.getElementById(href.slice(1)))""")
    assert dangling == []
    assert not re.search(r"\$|<!--|\*\*", " ".join(page.locator("main p").all_inner_texts()))


@pytest.mark.parametrize(("media", "width"), [("screen", 320), ("screen", 1200), ("print", 640)])
def test_nothing_overflows(page, course_page, media, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.goto(course_page)
    # On a phone, a wide table or block of code scrolls by itself. Paper cannot.
    boxes = "html, main, p, li" if width < 640 else "html, main, p, li, pre, .table"
    overflowing = page.locator(boxes).evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    )
    assert overflowing == []


@pytest.mark.parametrize(
    "path", sorted(ASSIGNMENTS.glob("*/handout.md")), ids=lambda p: p.parts[-2]
)
def test_each_part_opens_with_a_title_and_gives_its_command(path):
    markdown = path.read_text(encoding="utf-8")
    assert re.match(r"# \D", markdown)
    assert f"pytest checks/{path.parent.name}" in markdown.partition("<!-- points -->")[2]
