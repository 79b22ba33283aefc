"""How much a submission may hold. docs/submissions.md states the same numbers."""

from msgspec import Struct

from bellmark.errors import UserError
from bellmark.kit.worker.uploads import MB


class Refused(UserError):
    """The submission is past a limit. The text is one line for the student."""


class Limit(Struct, frozen=True):
    most: int
    what: str
    unit: int = 1

    def enforce(self, amount: int) -> None:
        if amount > self.most * self.unit:
            raise Refused(
                f"The submission is past the limit of {self.most:,} {self.what}. "
                "Upload just your .py files."
            )


# Virtual environments, caches and hidden folders count against none of these...
FILES = Limit(10_000, "files and folders")
TOTAL_BYTES = Limit(1_000, "MB when unpacked", MB)
FOLDER_DEPTH = Limit(32, "folders inside one another")
ZIPS = Limit(50, "zips")
ZIP_DEPTH = Limit(5, "zips inside one another")
SOURCE_BYTES = Limit(20, "MB of Python source", MB)
NOTEBOOK_CODE_BYTES = Limit(20, "MB in its notebooks' %%writefile cells", MB)
# ...but a zip's index has to be read whole before anything in it can be skipped.
ZIP_INDEX_ENTRIES = Limit(100_000, "entries in its zips, virtual environments included")
ZIP_INDEX_BYTES = Limit(32, "MB of file names in its zips", MB)


class Tally:
    """Running totals for one submission."""

    def __init__(self) -> None:
        self._spent: dict[Limit, int] = {}

    def add(self, limit: Limit, amount: int = 1) -> None:
        self._spent[limit] = self._spent.get(limit, 0) + amount
        limit.enforce(self._spent[limit])
