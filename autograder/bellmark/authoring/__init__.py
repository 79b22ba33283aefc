"""Making the course your own: `bellmark init` and `bellmark new-part`."""

from bellmark.authoring.copying import copy_course
from bellmark.authoring.scaffold import start_part

__all__ = ["copy_course", "start_part"]
