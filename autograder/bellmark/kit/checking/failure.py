"""Why a check failed, in at most one screen of plain text."""

import re
import textwrap
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal[
    "wrong",  # the code ran, and did not do what the stub says
    "raised",
    "not started",
    "hung",
    "stopped",  # it crashed, or passed a limit other than time
    "leak",  # it keeps state, so it is right only the first time it is called
    "fault",  # the check itself broke
]
RAN_TO_THE_END = ("wrong", "raised")  # so the code is quick to try again, on other inputs

WIDTH = 98
LABEL_WIDTH = 10
EVIDENCE_LINES = 15  # with the heading and the advice, a message stays within 25 lines
LONGEST_VALUE = 5


class Place(NamedTuple):
    """A line of the student's code."""

    file: str
    line: int
    function: str = ""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" + f", in {self.function}" * bool(self.function)

    @property
    def link(self) -> str:
        """The form that editors turn into a link."""
        return f"{self.file}:{self.line}:"


class Failure(Exception):
    """`Failure("What is wrong.", Expected="...", Yours="...")`: details show in the order given."""

    place: Place | None = None  # where the code raised an exception, or was stopped
    importing: str = ""  # the file whose top-level code was running then
    unwritten: str = ""  # the function that is not started
    mistake: str = ""  # the id of a known mistake, if the check itself recognised one
    calls: int = 0  # how many the check had made

    def __init__(self, headline: str, kind: Kind = "wrong", /, **details: str) -> None:
        super().__init__(headline)
        self.headline = headline
        self.kind = kind
        self.details = details

    def lines(self) -> list[str]:
        headline = wrap(self.headline, WIDTH, 3)
        shown = {}
        if self.place and self.kind != "not started":
            inside = f" in {self.place.function}" if self.place.function else ""
            shown["Where"] = self.place.link + inside
        shown |= self.details
        # Long details shrink together, so that the last of them ("Yours") always shows.
        for each in range(LONGEST_VALUE, 0, -1):
            details = [line for item in shown.items() for line in labelled(*item, each)]
            if len(headline) + len(details) <= EVIDENCE_LINES:
                break
        return (headline + details)[:EVIDENCE_LINES]


def while_importing(file: str | None) -> dict[str, str]:
    """The detail for a failure that a file's top-level code set off, and not the check's call."""
    if not file:
        return {}
    return {
        "When": f"While {file} was being imported, before the check's call. Put any experiments "
        'of your own under `if __name__ == "__main__":`.'
    }


def labelled(label: str, text: str, most: int) -> list[str]:
    lines = wrap(text, WIDTH - LABEL_WIDTH, most)
    return [(label if i == 0 else "").ljust(LABEL_WIDTH) + line for i, line in enumerate(lines)]


def wrap(text: str, width: int, most: int) -> list[str]:
    """The text may be a student's: drop control characters, and addresses that vary by run."""
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text[: 2 * width * most])
    lines = []
    for line in text.split("\n"):
        printable = "".join(c if c.isprintable() else "?" for c in line)
        lines += textwrap.wrap(printable, width, break_on_hyphens=False)
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1][: width - 4] + " ..."]
    return lines
