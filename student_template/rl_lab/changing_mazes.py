"""Mazes whose walls move once, part of the way through a run, without telling the agent."""

from dataclasses import dataclass
from typing import Any

from rl_lab.mazes import Maze
from rl_lab.mdp import MDPEnv


@dataclass(frozen=True)
class ChangingMaze:
    before: Maze
    after: Maze
    change_after: int  # steps, counted across episodes

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a Q table for this maze."""
        return self.before.mdp().shape

    def env(self, seed: int | None = None) -> "ChangingMazeEnv":
        return ChangingMazeEnv(self, seed)


class ChangingMazeEnv(MDPEnv):
    """`P` is the model of the moment. An agent on whose cell a wall appears can still walk off."""

    def __init__(self, maze: ChangingMaze, seed: int | None = None) -> None:
        super().__init__(maze.before.mdp(), seed)
        self.maze = maze
        self.clock = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """A seed starts the whole run again, since Gymnasium expects equal seeds to repeat."""
        if seed is not None:
            self.clock, self.P = 0, self.mdp.model
        return super().reset(seed=seed, options=options)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        result = super().step(action)
        self.clock += 1
        if self.clock == self.maze.change_after:
            self.P = self.maze.after.mdp().model
        return result


def _with_barrier(barrier: str) -> Maze:
    return Maze.from_text(f"""
        ........G
        .........
        .........
        {barrier}
        .........
        ...S.....
    """)


# Sutton and Barto (2nd edition), Figures 8.4 and 8.5.
BLOCKING_MAZE = ChangingMaze(_with_barrier("########."), _with_barrier(".########"), 1000)
SHORTCUT_MAZE = ChangingMaze(_with_barrier(".########"), _with_barrier(".#######."), 3000)
