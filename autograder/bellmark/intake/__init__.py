"""Turn whatever a student uploaded into one clean folder, without running any of it."""

from bellmark.intake.assemble import SubmittedFiles, take_in
from bellmark.intake.limits import Refused

__all__ = ["Refused", "SubmittedFiles", "take_in"]
