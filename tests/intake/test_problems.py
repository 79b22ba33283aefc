"""A file that cannot be graded gets one line with the cause, and costs no other file."""

import os
import stat
import zipfile

import pytest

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
        ("rtdp.py", "x = 1".encode("utf-16-le"), "encoding"),
        ("rtdp.py", "größe = 1".encode("cp1252"), "not saved as UTF-8"),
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
    files = {"rtdp.py": b"gr\xf6\xdfe = 1", "old/rtdp.py": OTHER}
    assert "UTF-8" in desk.rtdp_problem(desk.instead_of_rtdp(files))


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
    assert intake.files.keys() == desk.stubs.keys()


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
    assert intake.files.keys() == desk.stubs.keys()


@pytest.mark.skipif(os.name != "posix", reason="needs arbitrary file names")
def test_file_names_stay_short_printable_text(desk):
    name = "a\nb\x1b[2J\u202e\udcff" + "x" * 200 + "/rtdp.py"
    line = desk.rtdp_problem(desk.take(desk.folder(desk.work | {name: OTHER})))
    assert line.isprintable()
    assert len(line) < 200
