"""Student code that runs in this process, for tests of the shared helpers."""

import pickle
import sys

import pytest

from bellmark.kit.checking.student import Student
from bellmark.kit.worker import execute
from bellmark.kit.worker.importer import Setup


@pytest.fixture
def student_of(tmp_path):
    """Makes a `student` whose file has this source. `student.trips` counts the round trips."""
    sys.path.insert(0, str(tmp_path))

    def make(source, name="agent", **options):
        def run(request, send):
            def counted(items):
                student.trips += 1
                return send(items)

            return execute.execute(pickle.loads(pickle.dumps(request)), counted, str(tmp_path))

        execute.forget_student()
        (tmp_path / "written.py").write_text(source, encoding="utf-8")
        setup = Setup(["rl_lab"], ["numpy", "gymnasium"], {}, 5, at_home=True)
        student = Student(run, {name: "written"}, setup, "seed", **options)
        student.trips = 0
        return student

    yield make
    execute.forget_student()
    sys.path.remove(str(tmp_path))
