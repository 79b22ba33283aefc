"""Grid mazes drawn as text: S is a start, G a goal, # a wall and . a free cell."""

from collections.abc import Sequence
from dataclasses import dataclass

from rl_lab.mdp import MDP, Outcome

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


@dataclass(frozen=True)
class Maze:
    """The cell (row, column) is state `row * width + column`, walls included."""

    rows: Sequence[str]

    @classmethod
    def from_text(cls, text: str) -> "Maze":
        rows = tuple(text.split())
        cells = set("".join(rows))
        if len(set(map(len, rows))) != 1 or not {"S", "G"} <= cells <= set("SG#."):
            raise ValueError("A maze is a rectangle of S, G, # and . with a start and a goal.")
        return cls(rows)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def states(self, mark: str) -> list[int]:
        """The states whose cell is drawn as `mark`."""
        return [s for s, cell in enumerate("".join(self.rows)) if cell == mark]

    def mdp(self, time_limit: int | None = None) -> MDP:
        """Moves are certain. Reaching a goal pays 1 and terminates; a wall leaves you in place."""
        states = range(self.height * self.width)
        model = {
            s: {a: [self._move(s, *move)] for a, move in enumerate(MOVES.values())} for s in states
        }
        names = [str(divmod(s, self.width)) for s in states]
        return MDP(model, self.states("S"), names, tuple(MOVES), time_limit)

    def _move(self, s: int, down: int, right: int) -> Outcome:
        row, column = divmod(s, self.width)
        if self.rows[row][column] == "G":
            return 1.0, s, 0.0, True
        row, column = row + down, column + right
        inside = 0 <= row < self.height and 0 <= column < self.width
        if not inside or self.rows[row][column] == "#":
            return 1.0, s, 0.0, False
        at_goal = self.rows[row][column] == "G"
        return 1.0, row * self.width + column, float(at_goal), at_goal

    def __str__(self) -> str:
        return "\n".join(self.rows)


# Sutton and Barto (2nd edition), Figure 8.2.
DYNA_MAZE = Maze.from_text("""
    .......#G
    ..#....#.
    S.#....#.
    ..#......
    .....#...
    .........
""")
