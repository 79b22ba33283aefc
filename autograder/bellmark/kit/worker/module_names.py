"""Which names student code may import, and which its own files may take."""

import sys
from collections.abc import Collection
from importlib.machinery import PathFinder
from typing import Any

# The grader's Python 3.10 lacks these: they are newer, or need a screen.
NOT_ON_THE_GRADER = {"annotationlib", "compression", "tomllib", "idlelib", "tkinter", "turtle"}
STANDARD = sys.stdlib_module_names - NOT_ON_THE_GRADER
# Only the grader imports these, and it has done so before any student file runs.
GRADERS_OWN = {"msgspec", "psutil", "pyseccomp", "resource", "termios"}
# pytest has loaded most of the standard library before it sees a student's folder, so their
# random.py hides nothing. These it leaves alone, so a helper of such a name works.
FREE_STANDARD_NAMES = {
    *("aifc", "antigravity", "asynchat", "asyncore", "audioop", "cgi", "cgitb", "chunk"),
    *("colorsys", "compileall", "crypt", "curses", "dbm", "ensurepip", "filecmp", "fileinput"),
    *("ftplib", "getopt", "graphlib", "idlelib", "imaplib", "imghdr", "imp", "mailbox", "mailcap"),
    *("modulefinder", "netrc", "nis", "nntplib", "optparse", "pickletools", "pipes", "poplib"),
    *("profile", "profiling", "pstats", "pty", "pyclbr", "sched", "shelve", "smtpd", "smtplib"),
    *("sndhdr", "socketserver", "statistics", "sunau", "symtable", "syslog", "tabnanny"),
    *("tarfile", "telnetlib", "this", "timeit", "tkinter", "trace", "turtle", "turtledemo"),
    *("venv", "wave", "webbrowser", "wsgiref", "xdrlib", "xmlrpc", "zipapp"),
}


def is_taken(name: str, libraries: Collection[str]) -> bool:
    """Whether a student's file of this name is passed over, because running code relies on it."""
    if name in GRADERS_OWN or name in FREE_STANDARD_NAMES:
        return False
    return name in sys.stdlib_module_names or (name in libraries and name in sys.modules)


def hide_other_libraries(available: Collection[str]) -> None:
    """For a worker. Staff have more installed than Gradescope, and one file gets one grade."""

    class Narrowed(PathFinder):
        @classmethod
        def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> Any:
            if path or fullname in available or fullname.startswith("_"):
                return PathFinder.find_spec(fullname, path, target)
            return None

    sys.meta_path[:] = [Narrowed if finder is PathFinder else finder for finder in sys.meta_path]
