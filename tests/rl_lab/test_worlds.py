import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from rl_lab import Maze, marshmallows, random_mdp, timed_marshmallows
from rl_lab.mazes import DYNA_MAZE
from rl_lab.racetrack import PUSHES, RACETRACK, Racetrack

WORLDS = {
    "marshmallows": marshmallows,
    "random starts": lambda: marshmallows(random_starts=True),
    "timed": timed_marshmallows,
    "maze": DYNA_MAZE.mdp,
    "generated": lambda: random_mdp(7, 3, seed=1, branching=4),
    "racetrack": RACETRACK.mdp,
}


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_is_a_gymnasium_environment_and_a_model(name):
    mdp = WORLDS[name]()
    check_env(mdp.env(), skip_render_check=True)
    n_states, n_actions = mdp.shape
    assert len(set(mdp.state_names)) == len(mdp.model) == n_states
    for actions in mdp.model.values():
        assert list(actions) == list(range(n_actions))
        for outcomes in actions.values():
            assert abs(sum(outcome[0] for outcome in outcomes) - 1) < 1e-12
            assert all(0 <= outcome[1] < n_states for outcome in outcomes)


@pytest.mark.parametrize(
    ("world", "flags"), [(marshmallows, (False, True)), (timed_marshmallows, (True, False))]
)
def test_the_fourth_step_of_marshmallows_ends_the_episode(world, flags):
    env = world().env(0)
    env.reset()
    assert [env.step(1)[2:4] for _ in range(4)] == [(False, False)] * 3 + [flags]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(1)


@pytest.mark.parametrize("text", ["S.. .G", "S.. ...", "S.x ..G"])
def test_a_malformed_maze_is_refused(text):
    with pytest.raises(ValueError, match="rectangle"):
        Maze.from_text(text)


def test_a_car_slips_crashes_and_finishes():
    track = Racetrack(Maze.from_text("..G .## S##"), top_speed=2)
    model, state = track.mdp().model, track.cars().index

    def outcomes(car, push):
        return sorted(model[state(car)][PUSHES.index(push)])

    start, rising = (2, 0, 0, 0), (1, 0, 1, 0)
    assert outcomes(start, (1, 0)) == [(0.1, 0, -1, False), (0.9, state(rising), -1, False)]
    assert outcomes(start, (0, 1)) == [(1.0, 0, -1, False)]
    assert [outcome[3] for outcome in outcomes((0, 1, 1, 1), (-1, 0))] == [False, True]
