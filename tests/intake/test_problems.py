"""A file that cannot be graded gets one line with the cause, and costs no other file."""

import os
import stat
import zipfile

import pytest

from bellmark.kit.worker.syntax import parse

OTHER = b"def rtdp():\n    return 3\n"


@pytest.mark.parametrize("second", ["rtdp (1).py", "old/rtdp.py", "Rtdp.py.txt"])
def test_two_versions_name_both_paths(desk, second):
    line = desk.rtdp_problem(desk.take_both(desk.work | {second: OTHER}))
    assert "2 different versions" in line
    assert "'rtdp.py'" in line
    assert f"'{second}'" in line


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rtdp.ipynb", b"{}", "notebook"),
        ("homework.ipynb", b"{}", "notebook"),
        ("RTDP.py.pdf", b"", "PDF"),
        ("rtdp.docx", b"", "word-processor"),
        ("rtdp.py.rtf", b"", "word-processor"),
        ("rtdp.cpython-311.pyc", b"", "compiled"),
        *((f"hw1.{kind}", b"", "other than a zip") for kind in ("rar", "7z", "tar.gz")),
        ("hw1.zip", b"PK\x03\x04 cut short", "damaged"),
        ("rtdp.py", b'{\n "cells": []}', "notebook"),
        ("rtdp.py", b"%PDF-1.7", "PDF"),
        ("rtdp.py", b"{\\rtf1\\ansi", "rich text"),
        ("rtdp.py", b"\n<!DOCTYPE html>", "web page"),
        ("rtdp.py", b"\x89PNG\r\n\0\0", "binary"),
        ("rtdp.py", b"\n", "empty"),
        ("rtdp_final.py", OTHER, "rename it to rtdp.py"),
    ],
)
def test_something_else_in_its_place(desk, name, content, cause):
    line = desk.rtdp_problem(desk.instead_of_rtdp({name: content}))
    assert cause in line
    assert name in line


def test_missing(desk):
    others = {"report.pdf": b"", "test_rtdp.py": OTHER, "earlier/rtdp.py": desk.stubs["rtdp.py"]}
    line = desk.rtdp_problem(desk.instead_of_rtdp(others))
    assert line.startswith("rtdp.py is missing from the submission. Add it")


def test_a_notebook_beside_the_untouched_stub(desk):
    files = {"rtdp.py": desk.stubs["rtdp.py"], "rtdp.ipynb": b"{}"}
    assert "notebook" in desk.rtdp_problem(desk.instead_of_rtdp(files))


def test_an_old_copy_is_not_graded_for_an_unreadable_file(desk):
    files = {"rtdp.py": b"%PDF-1.7", "old/rtdp.py": OTHER}
    assert "PDF" in desk.rtdp_problem(desk.instead_of_rtdp(files))


def test_zips_that_cannot_be_read(desk):
    plain = desk.zipped({"rtdp.py": OTHER}, zipfile.ZIP_STORED)
    encrypted = bytearray(plain)
    encrypted[plain.index(b"PK\x01\x02") + 8] |= 1
    for cause, data in {
        "password": bytes(encrypted),
        "damaged": plain.replace(b"return 3", b"return 4"),
        "Deflate": desk.zipped({"rtdp.py": OTHER}, zipfile.ZIP_BZIP2),
    }.items():
        assert cause in desk.rtdp_problem(desk.instead_of_rtdp({"hw1.zip": data}))


@pytest.mark.parametrize("name", ["../rtdp.py", "a/../../rtdp.py", "/rtdp.py", "C:\\rtdp.py"])
def test_paths_that_point_outside(desk, name):
    data = desk.zipped({name: OTHER, "../x.py": b"", "q_learning.py": desk.work["q_learning.py"]})
    intake = desk.take_zip(data)
    assert "outside" in desk.rtdp_problem(intake)
    assert intake.files.keys() == {*desk.stubs, "x.py"}
    assert intake.files["x.py"].startswith(b"raise ImportError")


def test_a_link_in_a_zip(desk):
    link = zipfile.ZipInfo("rtdp.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    data = desk.zipped({link: b"elsewhere.py", "q_learning.py": desk.work["q_learning.py"]})
    assert "link" in desk.rtdp_problem(desk.take_zip(data))


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_on_disk(desk):
    outside = desk.folder({"rtdp.py": OTHER, "hw1.zip": desk.zipped({"rtdp.py": OTHER})})
    folder = desk.folder({"q_learning.py": desk.work["q_learning.py"]})
    for name in ("rtdp.py", "hw1.zip"):
        (folder / name).symlink_to(outside / name)
    (folder / "linked").symlink_to(outside)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "utils.py")
    intake = desk.take(folder)
    assert "link" in desk.rtdp_problem(intake)
    assert intake.files.keys() == {*desk.stubs, "utils.py"}
    assert intake.files["utils.py"].startswith(b"raise ImportError")


@pytest.mark.skipif(os.name != "posix", reason="needs arbitrary file names")
def test_file_names_stay_short_printable_text(desk):
    name = "a\nb\x1b[2J\u202e\udcff" + "x" * 200 + "/rtdp.py"
    line = desk.rtdp_problem(desk.take(desk.folder(desk.work | {name: OTHER})))
    assert line.isprintable()
    assert len(line) < 200


HW2 = {"hw2": ["replay.py", "rtdp_plus.py"]}


@pytest.mark.parametrize("earlier", [[], ["q_learning.py"]])
def test_another_assignments_upload_is_named(desk, earlier):
    files = dict.fromkeys([*HW2["hw2"], *earlier], OTHER)
    line = desk.take(desk.folder(files), HW2).problems["rtdp.py"]
    assert "your work for hw2, and this assignment is hw1" in line
    assert "rename" not in line


def test_a_forgotten_file_is_no_mix_up(desk):
    files = {"q_learning.py": OTHER, "rtdp_plus.py": OTHER}
    line = desk.take(desk.folder(files), HW2).problems["rtdp.py"]
    assert line.startswith("rtdp.py is missing from the submission. Add it")


def test_earlier_homework_may_be_left_out_but_cannot_stand_alone(desk):
    hw0 = {"hw0": ["q_learning.py", "bandits.py"]}
    assert desk.take(desk.folder({"rtdp.py": OTHER}), hw0).problems == {}
    problems = desk.take(desk.folder(dict.fromkeys(hw0["hw0"], OTHER)), hw0).problems
    assert "your work for hw0" in problems["rtdp.py"]


def test_bytes_in_another_encoding_are_named_with_their_line(desk):
    source = desk.instead_of_rtdp({"rtdp.py": "\ngröße = 1".encode("cp1252")}).files["rtdp.py"]
    with pytest.raises(SyntaxError, match=r"not saved as UTF-8.*line 2"):
        parse(source, "rtdp.py")


@pytest.mark.parametrize("plot", ["rtdp.png", "rtdp.PNG"])
def test_a_plot_beside_a_stub_is_not_taken_for_the_work(desk, plot):
    files = desk.work | {"rtdp.py": desk.stubs["rtdp.py"], plot: b"\x89PNG"}
    assert desk.take(desk.folder(files)).problems == {}
