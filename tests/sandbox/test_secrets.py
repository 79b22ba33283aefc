"""The guards of secrets that another guard would cover for, each tried alone."""

import os
import socket
import stat
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from bellmark.sandbox import guards, host, zygote

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")


def test_a_wheels_course_and_one_submissions_secrets_are_kept(make_sandbox, monkeypatch):
    if not guards.landlock_version():
        pytest.skip("needs Landlock")
    # Workers may read installed packages, so only being secret closes these.
    packages = Path(sysconfig.get_path("purelib"))
    monkeypatch.setattr(host, "_installed_courses", lambda: [packages / "yaml"])
    with (
        make_sandbox() as sandbox,
        sandbox.submission({}, [packages / "jinja2"]) as loaded,
        loaded.worker() as worker,
    ):
        worker.allow(5)
        files = [str(packages / name / "__init__.py") for name in ("numpy", "yaml", "jinja2")]
        control, *secrets = [worker.run(["os.open", file, os.O_RDONLY], None) for file in files]
    assert isinstance(control, int)
    assert [secret["raised"] for secret in secrets] == ["PermissionError"] * 2


def test_a_secret_inside_the_support_code_is_refused(make_sandbox, tmp_path):
    with pytest.raises(ValueError, match="cannot be kept secret"):
        make_sandbox(path=[tmp_path], secrets=[tmp_path / "answers"])


def test_a_link_beside_a_secret_opens_no_way_to_it(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "open").mkdir()
    (tmp_path / "link").symlink_to("secret")
    rules = dict(guards._all_but(str(tmp_path), [str(tmp_path / "secret")]))
    assert rules == {str(tmp_path): guards.READ_DIR, str(tmp_path / "open"): guards.READ}


def test_a_project_on_the_import_path_is_no_library(monkeypatch, tmp_path):
    packages = sysconfig.get_path("purelib")
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), packages])
    assert zygote._libraries() == [packages]


@as_root
def test_only_the_workers_user_can_enter_the_temporary_folder():
    with host._temp_folder(host.UIDS[0]) as folder:
        assert stat.S_IMODE(os.stat(folder).st_mode) == 0o710


@as_root
def test_a_worker_leaves_the_graders_groups(start_grader):
    grader = start_grader("root", wrapper=["setpriv", "--groups", "65534"])
    assert grader.run("probes.identity")["groups"] == []


def self_test(secret, landlock, detours=()):
    """In this process, which nothing confines."""
    config, own = SimpleNamespace(landlock=landlock), SimpleNamespace(secrets=[str(secret)])
    return guards.self_test(config, own, [], dict(detours))


def test_the_self_test_notices_a_missing_filter(tmp_path):
    assert "system call filter" in self_test(tmp_path / "absent", 1)


@pytest.mark.parametrize("landlock", [0, 1])
def test_the_self_test_notices_a_secret_that_is_open_directly_or_by_a_detour(
    monkeypatch, tmp_path, landlock
):
    def refuse():
        raise PermissionError

    monkeypatch.setattr(socket, "socket", refuse)
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/answer").touch()
    closed = tmp_path / "closed"
    assert "could read" in self_test(tmp_path / "secret", landlock)
    assert self_test(closed / "secret", landlock) is None
    assert "could read" in self_test(closed / "secret", landlock, {str(closed): str(tmp_path)})
