"""A racetrack after Sutton and Barto (2nd edition), Exercise 5.12 and Example 8.6.

The car moves up and to the right. An action changes each of its two speeds by -1, 0 or 1, except
that with probability 0.1 nothing changes. Leaving the track sends it back to the start line, at
rest. Every step costs 1 until it crosses the finish line.
"""

from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from rl_lab.mazes import Maze
from rl_lab.mdp import MDP, Outcome

Car: TypeAlias = tuple[int, int, int, int]  # row, column, speed upwards, speed to the right
PUSHES = tuple(product((-1, 0, 1), (-1, 0, 1)))
SLIP = 0.1


@dataclass(frozen=True)
class Racetrack:
    track: Maze  # S is the start line, G the finish line and # the verge
    top_speed: int

    def cars(self) -> list[Car]:
        """The car in each state: those that some policy can reach, the start line first."""
        cars = self._start_line()
        seen = set(cars)
        for car in cars:  # grows as it goes
            for push in PUSHES:
                for moved in self._drive(car, push):
                    if moved not in seen:
                        seen.add(moved)
                        cars.append(moved)
        return cars

    def mdp(self, time_limit: int | None = None) -> MDP:
        states = {car: s for s, car in enumerate(self.cars())}

        def outcomes(car: Car, push: tuple[int, int]) -> list[Outcome]:
            chances: dict[tuple[int, bool], float] = {}
            for chance, actual in ((1 - SLIP, push), (SLIP, (0, 0))):
                ends = [(states[moved], False) for moved in self._drive(car, actual)]
                for end in ends or [(states[car], True)]:
                    chances[end] = chances.get(end, 0) + chance / max(1, len(ends))
            return [(p, s_next, -1.0, finished) for (s_next, finished), p in chances.items()]

        model = {
            s: {a: outcomes(car, push) for a, push in enumerate(PUSHES)}
            for car, s in states.items()
        }
        return MDP(
            model,
            [states[car] for car in self._start_line()],
            [f"({row}, {column}) at speed ({up}, {right})" for row, column, up, right in states],
            [f"up {up:+d}, right {right:+d}" for up, right in PUSHES],
            time_limit,
        )

    def _start_line(self) -> list[Car]:
        return [(*divmod(s, self.track.width), 0, 0) for s in self.track.states("S")]

    def _drive(self, car: Car, push: tuple[int, int]) -> list[Car]:
        """Where the car may be next, each equally likely. Nowhere, once it has finished."""
        row, column, up, right = car
        up = min(max(up + push[0], 0), self.top_speed)
        right = min(max(right + push[1], 0), self.top_speed)
        ticks = max(up, right)
        for tick in range(1, ticks + 1):
            y, x = row - round(up * tick / ticks), column + round(right * tick / ticks)
            if y < 0 or x >= self.track.width or self.track.rows[y][x] == "#":
                return self._start_line()
            if self.track.rows[y][x] == "G":
                return []
        return [(row - up, column + right, up, right)]


RACETRACK = Racetrack(
    Maze.from_text("""
        ##..........G
        #...........G
        ............G
        ............G
        ............G
        ............G
        ............G
        ............G
        ......#######
        .....########
        .....########
        .....########
        .....########
        SSSSS########
    """),
    top_speed=4,
)
