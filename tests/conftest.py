"""Fixtures that more than one folder of tests uses."""

import shutil

import pytest

from bellmark.course import bundled_course
from bellmark.release.stage import staged_bundle


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, driven by Playwright."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def course():
    return bundled_course()


@pytest.fixture(scope="session")
def hw1_bundle(course):
    return staged_bundle(course, "hw1")
