"""`bellmark upgrade`."""


def upgrade() -> list[str]:
    raise NotImplementedError
