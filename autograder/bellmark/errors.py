"""The one error that commands report without a traceback."""


class UserError(Exception):
    """Its text says what is wrong and what to do next."""
