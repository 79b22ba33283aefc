"""The handout as a browser shows it."""

import io
import re

import pytest
from PIL import Image

from bellmark.errors import UserError
from bellmark.kit.judging.manifest import Manifest
from bellmark.release.handout import Chapter, read_handout
from bellmark.release.markdown import escaped, figure_names, headings
from bellmark.release.page import handout_page
from bellmark.release.stage import staged_bundle

pytestmark = pytest.mark.xdist_group("page")


def png(width=8, height=8):
    file = io.BytesIO()
    Image.new("L", (width, height), 128).save(file, "png")
    return file.getvalue()


def build(markdown, title="Homework", figures=None):
    return handout_page(title, [Chapter("sorting", markdown, "1. ")], figures or {}).decode()


@pytest.fixture
def page(browser):
    with browser.new_page(viewport={"width": 390, "height": 800}) as opened:
        yield opened


def test_a_page_does_not_depend_on_pages_built_before_it():
    first = build("# Sorting\n\n$x$")
    build("# Sorting\n\n$x + y$")
    assert build("# Sorting\n\n$x$") == first


def test_every_fault_is_refused_at_once_with_its_part_and_cause():
    faults = {
        "![A plot](figures/absent.png)": "no figure absent.png",
        "![ ](figures/plot.png)": "no alt text",
        "![A plot](https://example.invalid/figures/plot.png)": "offline",
        "![A plot](figures/plot.pdf)": "ending in one of",
        r"$\alhpa$": r"\alhpa is not a known command",
        r"$$\frac{1}$$": "does not convert",
        "$x^$": "does not convert",
        "$x^{2$": "braces",
    }
    faults = {"## Twice\n\n## Twice": "rename one of the sections 'Twice'"} | faults
    with pytest.raises(UserError) as refusal:
        build("\n\n".join(["# Sorting", *faults]), figures={"plot.png": png(), "plot.pdf": b""})
    for said, cause in zip(str(refusal.value).split("\n\n"), faults.values(), strict=True):
        assert re.search(f"sorting.*{re.escape(cause)}", said)


def test_headings_and_figures_are_found_outside_code_only():
    markdown = (
        "# One\n\n## Two `f`\n\n```\n# not\n![x](figures/not.png)\n```\n\n"
        "![b](figures/b.png) ![a](figures/a.svg) ![b](figures/b.png)"
    )
    assert headings(markdown) == ["One", "Two f"]
    assert figure_names(markdown) == ["b.png", "a.svg"]


def test_markup_in_titles_and_text_stays_text(page):
    text = r"<script>x()</script> | *a* __len__ q[s](a) $x$ `c` &amp; \*"
    page.set_content(build(f"<b>bold</b> for $5 or $6\n\n|a|\n|-|\n|{escaped(text)}|", text))
    assert page.title() == page.inner_text("h1") == page.inner_text("td") == text
    assert page.inner_text("h2") == "1. sorting"
    assert page.inner_text("main p") == "<b>bold</b> for $5 or $6"
    assert page.locator("script, b").count() == 0


def test_maths_is_labelled_sits_on_the_baseline_and_is_copied_as_tex(page):
    page.set_content(build("# Sorting\n\nSo $x < y_k$.\n\n$$\nz^2\n$$"))
    assert page.get_by_role("img", name="x < y_k").count() == 1
    page.keyboard.press("Control+a")
    assert "So $x < y_k$. $$z^2$$" in " ".join(page.evaluate("`${getSelection()}`").split())
    offset = page.evaluate("""() => {
        const svg = document.querySelector('svg.inline'), mark = document.createElement('i');
        mark.style.display = 'inline-block';  // an empty box sits on the baseline
        svg.after(mark);
        return svg.getScreenCTM().f - mark.getBoundingClientRect().bottom;
    }""")
    assert abs(offset) < 1


@pytest.mark.parametrize("forced", ["none", "active"])
def test_maths_is_light_on_a_dark_page(page, forced):
    page.emulate_media(color_scheme="dark", forced_colors=forced)
    page.set_content(build("# Sorting\n\n$$\n\\frac{x}{y}\n$$"))
    picture = Image.open(io.BytesIO(page.locator("svg.display").screenshot())).convert("L")
    darkest, lightest = picture.getextrema()
    assert darkest < 40 and lightest > 200


def test_on_a_phone_a_wide_table_is_stacked_and_a_wide_plot_says_to_scroll(page):
    table = "|" + "Heading|" * 7 + r"$\delta$|" + "\n|" + "-|" * 8 + "\n|" + "2.25|" * 8
    markdown = f"# Sorting\n\n{table}\n\n![a](figures/a.png)"
    page.set_content(build(markdown, figures={"a.png": png(1600, 600)}))
    before = "e => getComputedStyle(e, '::before').content"
    assert page.locator("td").first.inner_text() == "Heading: 2.25"
    assert page.locator("td").last.get_by_role("img", name="delta").is_visible()
    assert page.locator("td").last.bounding_box()["x"] < 300
    assert "Scroll sideways" in page.locator(".figure").evaluate(before)
    assert page.locator("img").bounding_box()["width"] >= 800


@pytest.fixture(scope="module")
def course_page(course, tmp_path_factory):
    """Every handout of the course on one page, with blanks for the plots."""
    chapters = {}
    for name in course.assignment_names():
        manifest = Manifest.read(staged_bundle(course, name) / "checks")
        handout = read_handout(course, course.assignment(name), manifest)
        chapters = {chapter.name: chapter for chapter in handout.chapters} | chapters
    figures = {name: png(750, 900) for c in chapters.values() for name in figure_names(c.markdown)}
    figures |= {path.name: path.read_bytes() for path in course.root.glob("assignments/figures/*")}
    path = tmp_path_factory.mktemp("handout") / "handout.html"
    path.write_bytes(handout_page("The course", list(chapters.values()), figures))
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
    page.locator(".tex").evaluate_all("all => all.forEach(e => e.remove())")
    assert not re.search(r"\$|<!--|\*\*|\{\{", " ".join(page.locator("main p").all_inner_texts()))
    page.locator("h3").last.scroll_into_view_if_needed()
    link = page.get_by_role("link", name="Contents", exact=True)
    assert 0 <= link.bounding_box()["y"] < 20
    link.click()
    assert page.evaluate("scrollY") < 50


def test_nothing_is_cut_off(page, course_page):
    page.goto(course_page)
    for media, width in ("screen", 390), ("screen", 600), ("screen", 1200), ("print", 640):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        overflowing = page.locator("html, main, p, li, pre, .table").evaluate_all(
            "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
        )
        assert [text[:80] for text in overflowing] == [], (media, width)
