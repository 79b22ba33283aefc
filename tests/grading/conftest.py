import pytest

from bellmark.release.stage import staged_bundle


@pytest.fixture(scope="session")
def small_bundle(small_course):
    return staged_bundle(small_course, "small")


@pytest.fixture(scope="session")
def small_reference(small_course):
    return small_course.solution(small_course.assignment("small"))


@pytest.fixture
def with_mean(small_reference, edited):
    """The reference, with these lines in place of the last of monte_carlo_backup."""

    def replace(code):
        last = "return sum(targets) / len(targets)"
        return edited(small_reference, "backups.py", last, code.replace("\n", "\n    "))

    return replace
