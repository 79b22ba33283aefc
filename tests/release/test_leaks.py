import pytest

from bellmark.kit.manifest import Manifest
from bellmark.release.leaks import leaks
from bellmark.release.stage import staged_bundle


@pytest.mark.parametrize("name", ["rl_lab/__pycache__/mdp.cpython-311.pyc", "fast.so"])
def test_a_compiled_file_is_found(small_course, name):
    manifest = Manifest.read(staged_bundle(small_course, "small") / "checks")
    assert list(leaks({name: b"\0"}, small_course, manifest)) == [f"{name} is a compiled file"]
