import pytest


def test_it_ends_on_the_corrected_value(homework):
    status, output = homework.run("walk")
    assert status == 0
    assert "[-0.009]" in output
    assert "All 9 updates are right" in output
    assert "Enter" not in output


def test_a_wrong_value_is_shown_beside_the_right_one(homework):
    homework.edit("backups.py", "r + gamma * ", "r + ")
    status, output = homework.run("walk")
    assert status == 1
    assert "eat should be -0.009, not -0.01" in output
    assert "1 of 9 updates are wrong, the first at episode 3, step 1" in output


def test_a_write_to_another_entry_is_shown(homework):
    homework.edit("backups.py", "q[s, a] += alpha", "q[s] += alpha")
    assert "wait should be 0, not -0.1" in homework.run("walk")[1]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = 1\ndef td_update(:\n", "backups.py:2: Code def td_update(:"),
        (
            "def td_update(*a, **k):\n    1 / 0\n",
            "division by zero Where backups.py:2: in td_update Code 1 / 0",
        ),
        ("import nothing_here\n", "'nothing_here' Where backups.py:1:"),
        ("import sys\nsys.exit(0)\n", "backups.py:2: Code sys.exit(0)"),
        ("x = 1\n", "backups.py has no td_update"),
    ],
)
def test_an_error_names_the_students_file_and_line(homework, source, expected):
    homework.write("backups.py", source)
    status, output = homework.run("walk")
    assert status == 1
    assert expected in " ".join(output.split())
    assert "walk.py" not in output


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (".", "td_update in backups.py is not written yet"),
        ("earlier", "Copy your backups.py into"),
        ("elsewhere", "backups.py is missing"),
    ],
)
def test_an_unwritten_function_is_named(homework, folder, expected):
    homework.unwrite("backups.py", folder)
    status, output = homework.run("walk")
    assert status == 1
    assert expected in output


def test_the_students_own_file_wins_over_an_earlier_stub(homework):
    homework.write("earlier/backups.py", "raise NotImplementedError")
    assert homework.run("walk")[0] == 0
