import pytest


@pytest.fixture(scope="session")
def results_with():
    def build(score, status="graded"):
        rows = [
            {"name": name, "score": score / 2, "max_score": 50, "output": "", "visibility": shown}
            for name, shown in [("1.1  Public", "visible"), ("1.2  Hidden", "after_published")]
        ]
        return {"score": score, "output": "Hello.", "extra_data": {"status": status}, "tests": rows}

    return build
