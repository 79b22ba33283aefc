"""Turn whatever a student uploaded into one folder of source files, without running any of it."""

from bellmark.intake.choose import Intake, take_in
from bellmark.intake.limits import Refused

__all__ = ["Intake", "Refused", "take_in"]
