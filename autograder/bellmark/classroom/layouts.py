"""How each LMS names the files in a download, and the feedback that it takes back."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import product, takewhile
from statistics import median
from typing import Any, NamedTuple

from bellmark.errors import UserError
from bellmark.intake.names import is_notebook, is_zip, unmarked
from bellmark.intake.tree import Node, first_bytes, is_folder
from bellmark.release.sources import zipped

CANVAS, MOODLE = "Canvas download", "Moodle download"
BLACKBOARD, BRIGHTSPACE = "Blackboard download", "Brightspace download"
TAKE_FEEDBACK = (CANVAS, MOODLE, BRIGHTSPACE)

# The name of a file or folder in each download. The groups are named like Upload's fields.
_NAMES = {
    MOODLE: r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    # Here `name` is still the assignment's title and the username.
    BLACKBOARD: r"(?P<name>.+?_.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",
    BRIGHTSPACE: r"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- (?P<attempt>[^-]*\d{4},?\s\d[^-]*?)"
    r"(?: - (?P<file>.+))?",
}
# What follows the student's name. Typed text or a link has no attachment.
_CANVAS_ENDING = (
    r"(?:^|_)(?P<late>LATE_)?(?:(?P<user>\d+)|(?P<name>anon_[A-Za-z0-9]{5}))_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_BRIGHTSPACE_DATES = [
    f"{day} %Y {hour}"
    for day in ("%b %d", "%B %d", "%d %b", "%d %B")
    for hour in ("%I:%M %p", "%H:%M")
]


class Upload(NamedTuple):
    """What the name of one file or folder in a download says."""

    entry: str  # that whole name
    name: str  # the student's; a code under Canvas's anonymous grading
    user: str = ""  # the LMS's id for the student; empty under Canvas's anonymous grading
    file: str = ""  # as the student named it; empty for a folder of their files
    attempt: str = ""  # its date, if the download holds earlier attempts too
    late: bool = False
    attachment: int = 0  # Canvas's id for the file

    @property
    def time(self) -> datetime:
        # Brightspace writes 1:15 as 115, which strptime would read as 11:05.
        text = re.sub(r"\s(\d\d?)[:_]?(\d\d)(?!\d)(?=\D*$)", r" \1:\2 ", self.attempt)
        for form in ("%Y-%m-%d-%H-%M-%S", *_BRIGHTSPACE_DATES):
            with suppress(ValueError):
                return datetime.strptime(re.sub(r"[,.]|(?<=Sep)t\b", "", text).strip(), form)
        raise UserError(
            f"Cannot read the date in {self.entry!r}, so cannot tell which attempt is the latest. "
            "Download again with your language set to English, or delete the earlier attempts."
        )


Uploads = dict[str, Upload]  # by entry


def read_download(level: Mapping[str, Node]) -> tuple[str, Uploads]:
    """The layout that most of these names have, and the uploads that have it."""
    found: dict[str, Uploads] = {kind: {} for kind in _NAMES}
    for kind, entry in product(_NAMES, level):
        if match := re.fullmatch(_NAMES[kind], entry):
            fields: dict[str, Any] = match.groupdict("")
            found[kind][entry] = Upload(entry, **fields)
    found[CANVAS] = read_canvas_names(level)  # last, since it fits some of the others' names too
    kind = max(found, key=lambda kind: len(found[kind]))
    return kind, _with_usernames(found[kind], level) if kind == BLACKBOARD else found[kind]


def feedback_files(kind: str, upload: Upload, page: bytes) -> dict[str, bytes]:
    """What goes into feedback.zip, so that the LMS attaches the page to this upload."""
    if kind != CANVAS:
        start = upload.entry.removesuffix(upload.file) if upload.file else f"{upload.entry}/"
        return {f"{start}feedback.html": page}
    # Canvas reads the first two numbers between underscores as ids, and "anon" as anonymous.
    name = re.sub(r"[\W_]", "", upload.name)
    if name.isdecimal() or name in ("", "anon"):
        name = f"student{name}"
    start = f"{name}_{upload.user}" if upload.user else upload.name
    # Canvas gives the page the name of the student's upload, so that must be a zip or text.
    if is_zip(upload.file):
        return {f"{start}_{upload.attachment}_feedback.zip": zipped({"feedback.html": page})}
    is_text = unmarked(upload.file).is_python or is_notebook(upload.file)
    return {f"{start}_{upload.attachment}_feedback.html": page} if is_text else {}


def _with_usernames(uploads: Uploads, level: Mapping[str, Node]) -> Uploads:
    """A title and a username may both hold underscores. An attempt's .txt tells them apart."""
    starts = {upload.name for upload in uploads.values()}
    columns = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    title = "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    names = {}
    for upload in uploads.values():
        if not upload.file:
            first_line = (first_bytes(level[upload.entry]) + b"\n").splitlines()[0]
            said = re.search(r": (.+) \((.+)\)\s*$", first_line.decode(errors="replace"))
            if said and upload.name.endswith(f"_{said[2]}"):
                names[upload.name] = said[1], said[2]
                title = upload.name.removesuffix(f"_{said[2]}")
    for start in starts - names.keys():
        names[start] = (start.removeprefix(f"{title}_"),) * 2
    return {
        entry: upload._replace(name=names[upload.name][0], user=names[upload.name][1])
        for entry, upload in uploads.items()
    }


def read_canvas_names(entries: Iterable[str]) -> Uploads:
    """In `team_2_1234_5678_rtdp.py` and `smith_1234_5678_2_rtdp.py` the ids could be either pair
    of numbers, so the rest of the download decides.
    """
    readings = {entry: found for entry in entries if (found := _canvas_readings(entry))}
    claims = Counter((one.name, one.attachment) for found in readings.values() for one in found)
    certain = [found[0] for found in readings.values() if len(found) == 1 and found[0].attachment]
    typical = [median(sizes) for sizes in zip(*map(_id_sizes, certain), strict=True)]

    def doubt(upload: Upload) -> tuple[bool, float, bool]:
        sizes = _id_sizes(upload)
        return (
            claims[upload.name, upload.attachment] > 1,  # a student's files have different ids
            sum(abs(size - usual) for size, usual in zip(sizes, typical, strict=False)),
            min(sizes) < 2,  # a number under 100 is seldom an id
        )

    return {entry: min(found, key=doubt) for entry, found in readings.items()}


def _canvas_readings(entry: str) -> list[Upload]:
    readings = []
    for match in re.finditer(f"(?={_CANVAS_ENDING})", entry):
        name, late = match["name"] or entry[: match.start()], bool(match["late"])
        attachment = int(match["attachment"] or 0)
        upload = Upload(entry, name, match["user"] or "", match["file"], "", late, attachment)
        if late:  # Canvas writes names in lower case, so this marks the name's end
            return [upload]
        if name:
            readings.append(upload)
    return readings


def _id_sizes(upload: Upload) -> tuple[float, float]:
    return math.log10(int(upload.user or 0) + 1), math.log10(upload.attachment + 1)


def why_not_canvas(uploads: Uploads, level: Mapping[str, Node]) -> str:
    """Why Canvas cannot have written these names, or "". A group's members may share a file."""
    first_of_user: dict[str, str] = {}
    first_of_attachment: dict[int, str] = {}
    for entry, upload in uploads.items():
        other = first_of_user.setdefault(upload.user or upload.name, entry)
        if uploads[other].name != upload.name:
            return f"{other} and {entry} would be two students with one Canvas id"
        other = first_of_attachment.setdefault(upload.attachment, entry)
        is_shared = upload.attachment and uploads[other].name != upload.name
        if is_shared and (
            is_folder(level[entry]) or first_bytes(level[entry]) != first_bytes(level[other])
        ):
            return f"{other} and {entry} would be two files with one Canvas id"
    return ""
