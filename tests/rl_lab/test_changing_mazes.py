import pytest
from gymnasium.utils.env_checker import check_env

from rl_lab.changing_mazes import BLOCKING_MAZE, SHORTCUT_MAZE
from rl_lab.tools import discrete

UP, RIGHT, DOWN, LEFT = range(4)
BY_THE_RIGHT = [RIGHT] * 5 + [UP] * 5
BY_THE_LEFT = [LEFT] * 3 + [UP] * 5 + [RIGHT] * 8


def arrives(env, path):
    env.reset()
    return [env.step(a) for a in path][-1][1:3] == (1.0, True)


def wait_until(env, clock):
    env.reset()
    while env.clock < clock:
        env.step(DOWN)


@pytest.mark.parametrize("maze", [BLOCKING_MAZE, SHORTCUT_MAZE])
def test_a_changing_maze_is_a_gymnasium_environment_before_and_after(maze):
    env = maze.env()
    check_env(env, skip_render_check=True)
    wait_until(env, maze.change_after)
    check_env(env, skip_render_check=True)
    assert maze.shape == (54, 4)


@pytest.mark.parametrize(
    ("maze", "step", "before", "after"),
    [
        (BLOCKING_MAZE, 1000, [False, True], [True, False]),
        (SHORTCUT_MAZE, 3000, [True, False], [True, True]),
    ],
)
def test_the_walls_move_once_and_a_seed_puts_them_back(maze, step, before, after):
    env = maze.env(0)

    def open_paths():
        return [arrives(env, path) for path in (BY_THE_LEFT, BY_THE_RIGHT)]

    assert open_paths() == before
    wait_until(env, step - 1)
    assert maze.before.mdp().model == env.P
    env.step(DOWN)
    assert maze.after.mdp().model == env.P
    assert open_paths() == after
    env.reset(seed=0)
    assert open_paths() == before


def test_an_agent_can_walk_off_a_wall_that_appears_under_it():
    env = BLOCKING_MAZE.env(0)
    wait_until(env, 993)
    assert [env.step(a)[0] for a in BY_THE_RIGHT[:7]][-1] == 3 * 9 + 8
    assert [env.step(a)[0] for a in (UP, DOWN)] == [2 * 9 + 8] * 2


def test_run_offers_the_changing_mazes():
    assert arrives(discrete.make("BlockingMaze", None, {}), BY_THE_RIGHT)
    assert arrives(discrete.make("ShortcutMaze", None, {}), BY_THE_LEFT)
