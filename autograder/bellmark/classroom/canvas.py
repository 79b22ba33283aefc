"""Goes once records.py imports Upload from layouts.py."""

from bellmark.classroom.layouts import Upload

__all__ = ["Upload"]
