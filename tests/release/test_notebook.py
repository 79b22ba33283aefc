"""The notebook, run in a real Jupyter kernel."""

import io
import json
import re
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from bellmark.kit.judging.manifest import Manifest
from bellmark.release.handout import read_handout
from bellmark.release.notebook import notebook_files
from bellmark.release.stage import staged_bundle
from bellmark.release.student import code_files

# Colab starts in an empty folder, and its dialogues upload and download files.
COLAB = """
import pathlib, sys, types
files = types.SimpleNamespace(
    upload=lambda: {"upload": pathlib.Path("../upload.zip").read_bytes()},
    download=lambda path: print("Downloading", path),
)
sys.modules["google.colab"] = types.SimpleNamespace(files=files)
sys.modules["google.colab.files"] = files
"""
UPDATE = "import backups, numpy; q = numpy.zeros((1, 1))\n"
UPDATE += "backups.td_update(q, 0, 0, 0, 4, True, alpha=0.5, gamma=1); print(q[0, 0])"
DRAW = "%hw python -c \"from PIL import Image; Image.new('L', (2, 2)).save('plot.png')\""
COPY = "%hw python -c \"import shutil; shutil.copy('small-submission.zip', 'copy.zip')\""
# nbclient cannot type. This gives the debugger one command, and then leaves it to the kernel.
TYPING = """
import bellmark.notebook
typed = ["p 6 * 7 * 101"]
bellmark.notebook.input = lambda prompt: typed.pop() if typed else get_ipython().kernel.raw_input()
"""


def zipped_again(path):
    """As on a Mac, whose browser unzips a download."""
    again = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(again, "w") as new:
        for name in old.namelist():
            new.writestr(f"small-student/{name}", old.read(name))
            new.writestr(f"__MACOSX/small-student/._{name}", b"")
    return again.getvalue()


@pytest.mark.xdist_group("release")
def test_a_student_sets_up_edits_checks_and_submits(released, small_course, tmp_path):
    with zipfile.ZipFile(released / "small-student.zip") as archive:
        notebook = nbformat.reads(archive.read("small.ipynb").decode(), 4)
    nbformat.validate(notebook)
    setup, stub, check, *_, submit = (c.source for c in notebook.cells if c.cell_type == "code")
    (tmp_path / "upload.zip").write_bytes(zipped_again(released / "small-student.zip"))
    folder = tmp_path / "content"
    folder.mkdir()
    file, finished = folder / "backups.py", "FINISHED = 'in an editor'\n"
    file.write_text(finished)
    right = "%%writefile backups.py\n" + small_course.text("reference/backups.py")
    wrong = right.replace("q[s, a] += alpha", "q[s, a] -= alpha")
    client = NotebookClient(
        notebook, timeout=120, allow_errors=True, resources={"metadata": {"path": folder}}
    )

    def run(source):
        notebook.cells.append(cell := new_code_cell(source))
        client.execute_cell(cell, len(notebook.cells) - 1)
        return "".join(o.get("text") or str(o.get("data") or o.get("evalue")) for o in cell.outputs)

    with client.setup_kernel():
        assert "Run the first cell" in run(stub)
        assert "Run the first cell" in run(check)
        run(COLAB)
        assert "small is ready" in run(setup)
        assert "kept" in run(stub)
        assert file.read_text() == finished
        run(wrong)
        assert (folder / "backups.py.bak").read_text() == finished
        assert file.read_text().splitlines()[1:] == wrong.splitlines()[1:]
        assert run(UPDATE) == "-2.0\n"
        [rerun, *_] = re.findall(r".*Rerun.*", run(check))
        number = rerun.split()[-1]
        assert f"{number} " in (said := run(rerun)) and "Public checks:" in said
        assert "backups.py:" in run("python -m rl_lab trace " + number)
        assert "backups.py:" in run("   To see it line by line: python -m rl_lab trace " + number)
        assert "Public checks:" in run(f"{rerun}   (the public checks: this one is hidden)")
        assert "No module named" in run("python -m rl_lab.questions lab1")
        assert run("# Mine\n\n%%writefile mine.py\nx = 1") == "Saved mine.py.\n"
        assert (folder / "mine.py").read_text() == "\n# Mine\n\nx = 1\n"
        assert run("pytest = 3\nprint(pytest)") == "3\n"

        # Run All, in a fresh copy of the notebook and in one that an editor has overtaken.
        assert "kept" in run(stub.replace('"""', '"""Reworded. ', 1) + "\n# to do")
        file.write_text(fixed := file.read_text().replace("-= alpha", "+= alpha"))
        assert "kept" in run(wrong)
        assert file.read_text() == fixed
        assert run(right) == run(wrong) == "Saved backups.py.\n"  # an edit can be undone

        run(right.replace("    q[s, a] +=", "    breakpoint()\n    q[s, a] +="))
        run(TYPING)
        said = run("pytest -k td_update")
        assert "4242" in said and "without breakpoints" in said and "FAILED" not in said
        assert run(right) == "Saved backups.py.\n"
        assert run(UPDATE) == "2.0\n"
        assert "image/png" in run(DRAW)
        (folder / "plot.png").unlink()
        said = run(submit)
        run("del sys.modules['google.colab']")
        assert '<a download="copy.zip"' in run(COPY)
    assert "FAILED" not in said
    assert f"Downloading {folder / 'small-submission.zip'}" in said
    with zipfile.ZipFile(folder / "small-submission.zip") as submission:
        assert submission.namelist() == ["backups.py"]
        assert submission.read("backups.py") == b"\n" + small_course.read("reference/backups.py")


def test_the_labs_notebook_repeats_no_command_and_leads_into_no_missing_one(course):
    assignment, bundle = course.assignment("lab"), staged_bundle(course, "lab")
    handout = read_handout(course, assignment, Manifest.read(bundle / "checks"))
    files = notebook_files(course, assignment, handout, code_files(course, assignment, bundle), {})
    cells = ["".join(cell["source"]) for cell in json.loads(files["lab.ipynb"])["cells"]]
    assert len(cells) == len(set(cells))
    assert not any(":\n\n| Check" in cell for cell in cells)


@pytest.mark.xdist_group("hw2")
def test_each_file_has_one_cell_ahead_of_its_checks_and_plots(course):
    assignment, bundle = course.assignment("hw2"), staged_bundle(course, "hw2")
    handout = read_handout(course, assignment, Manifest.read(bundle / "checks"))
    shipped = code_files(course, assignment, bundle)
    figures = {path.name: path.read_bytes() for path in course.root.glob("assignments/figures/*")}
    notebook = notebook_files(course, assignment, handout, shipped, figures)["hw2.ipynb"]
    cells = [
        "".join(c["source"]) for c in json.loads(notebook)["cells"] if c["cell_type"] == "code"
    ]
    firsts = [re.search("%[^#\n]*", cell)[0].strip() for cell in cells[1:]]
    assert firsts[:4] == [
        "%%writefile earlier/backups.py",
        "%%writefile earlier/q_learning.py",
        "%%writefile replay.py",
        "%hw pytest checks/replay",
    ]
    assert "%hw python -m rl_lab plot replay-capacity" in firsts[4:]
    assert firsts[-1] == "%hw python -m rl_lab submit"
    assert sum(line.startswith("%%writefile") for line in firsts) == len(assignment.parts)
    assert b"venv" not in notebook
    assert b"figures/" not in notebook
