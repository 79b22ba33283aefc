import io
import itertools
import zipfile

import pytest

from bellmark.intake import take_in


class Desk:
    """Builds submissions from {path: content} and takes them in."""

    def __init__(self, root):
        self.root = root
        self._numbers = itertools.count()
        self.stubs = {
            "q_learning.py": b"def q_learning():\n    raise NotImplementedError\n",
            "rtdp.py": b"def rtdp():\n    raise NotImplementedError\n",
        }
        self.work = {
            "q_learning.py": b"def q_learning():\n    return 1\n",
            "rtdp.py": b"def rtdp():\n    return 2\n",
        }

    def take(self, path, others=None):
        reserved = ["rl_lab", "checks", "bellmark", "conftest.py", "earlier"]
        return take_in(path, self.stubs, reserved, assignment="hw1", others=others)

    def zipped(self, files, method=zipfile.ZIP_DEFLATED):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    def folder(self, files):
        folder = self.root / str(next(self._numbers))
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith("/"):
                (folder / name).mkdir(exist_ok=True)
            else:
                (folder / name).write_bytes(content)
        return folder

    def take_zip(self, data):
        return self.take(self.folder({"upload.zip": data}) / "upload.zip")

    def take_both(self, files):
        """As a folder and as a zip in the opposite order, which must agree."""
        intake = self.take(self.folder(files))
        assert self.take_zip(self.zipped(dict(reversed(files.items())))) == intake
        return intake

    def under(self, prefix, files):
        return {prefix + name: content for name, content in files.items()}

    def instead_of_rtdp(self, files):
        return self.take_both({"q_learning.py": self.work["q_learning.py"], **files})

    def assert_clean(self, intake):
        code = {n: text.lstrip(b"\n") for n, text in intake.files.items() if n.endswith(".py")}
        assert (code, intake.problems) == (self.work, {})

    def rtdp_problem(self, intake):
        """The line about rtdp.py, whose stub must stand in while the other file is graded."""
        assert intake.files["rtdp.py"] == self.stubs["rtdp.py"]
        assert intake.files["q_learning.py"] == self.work["q_learning.py"]
        assert list(intake.problems) == ["rtdp.py"]
        return intake.problems["rtdp.py"]


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("submissions"))
