"""What a replay buffer holds."""

from typing import TypeAlias

Transition: TypeAlias = tuple[int, int, int, float, bool]  # (s, a, s_next, r, terminated)
