"""For each question, a check that the answer is well formed. It cannot tell whether it is right."""

from ..shared.questions import form_checks
from . import questions

globals().update(form_checks(questions))
