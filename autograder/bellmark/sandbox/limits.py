"""What a worker may use, and what is said when a run cannot go on."""

from dataclasses import dataclass

from msgspec import Struct

from bellmark.errors import UserError

MB = 2**20
MAX_MESSAGE_BYTES = 2 * MB


class Limits(Struct, frozen=True):
    memory_mb: int = 384  # on top of the preloaded interpreter
    written_mb: int = 16  # these two on top of the copy of the student's folder
    written_files: int = 1000
    open_files: int = 64
    threads: int = 32


@dataclass(eq=False)
class Stopped(Exception):
    """The worker is gone, through the student's doing."""

    message: str
    hung: bool  # it ran out of time
    where: str | None  # such as "rtdp.py, line 14, in value_iteration"
    importing: str | None  # the file whose top-level code was running, if any

    def __str__(self) -> str:
        return f"{self.message} ({self.where})" if self.where else self.message


class MachineTrouble(Exception):
    """The run failed for a reason that is not the student's. Try again in a new Sandbox."""


class LimitPassed(Exception):
    """Raised with a key of REASONS while the worker may still be alive."""


# Nothing measured goes into a message, so that regrades agree.
REASONS = {
    "time": "Your code used more than {seconds:g} s of CPU time, so it was stopped. "
    "Look for a loop that never ends.",
    "asleep": "Your code waited for more than {seconds:g} s without computing, so it was stopped. "
    "Look for sleep(), or a get() on an empty queue.",
    "total": "The earlier checks used all the time there is for one submission, "
    "so this one did not run.",
    "memory": "Your code needed more than {limits.memory_mb} MB of memory, so it was stopped. "
    "Look for a list or an array that keeps growing.",
    "threads": "Your code started more than {limits.threads} threads, so it was stopped. "
    "It needs none.",
    "crash": "Your code crashed the Python interpreter. Look for recursion that never ends, "
    "or a low-level call such as ctypes.",
    "exit": "Your code ended the program before it had returned. "
    "Remove any call to exit(), sys.exit() or os._exit().",
    "raised": "Your code raised an error that the grader could not catch and report. "
    "Run the checks on your own machine to see it.",
    "files": "Your code wrote more than {limits.written_mb} MB or {limits.written_files} files, "
    "so it was stopped. It needs to write none.",
    "oversize": f"Your code produced more than {MAX_MESSAGE_BYTES // MB} MB of data at once, "
    "far more than the check expects.",
    "unsendable": "Your code produced a value that cannot be passed to the grader. "
    "Look for one that is far too large, or is not made of numbers, text, lists and arrays.",
    "protocol": "Your code interfered with its connection to the grader, so it was stopped. "
    "Do not write to or close files that you did not open.",
}
HUNG = ("time", "asleep", "total")

ON_GRADESCOPE = (
    "On Gradescope, either download the submissions and use bellmark grade-class, or give up "
    'isolation: set options="--no-isolation" in the zip\'s run_autograder and upload it again.'
)


def cannot_isolate(reason: str, remedy: str = ON_GRADESCOPE) -> UserError:
    return UserError(
        f"Student code cannot be isolated here: {reason}. "
        f"To run code that you trust without isolation, add --no-isolation. {remedy}"
    )
