from pathlib import Path

import pytest

SOLUTIONS = sorted(Path(__file__).parents[3].glob("reference/**/mcts.py"))


@pytest.fixture
def tree(homework):
    homework.add("mcts")
    return lambda *options: homework.run("tree", "--gamma", "0.5", *options)


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda file: file.parent.name)
def test_every_correct_search_agrees_with_its_picture(homework, tree, solution):
    homework.write("mcts.py", solution.read_text(encoding="utf-8"))
    status, output = tree("--simulations", "30", "--depth", "4")
    assert status == 0, output
    assert output.count("\nSimulation ") == 30
    assert f"The tree has {output.count('new node') + 1} nodes" in output


def test_the_first_simulation_adds_one_node_below_the_root(tree):
    output = tree("--simulations", "1", "--depth", "2")[1]
    rows = [line.split() for line in output.splitlines() if "untried" in line]
    assert "rollout   0F, wait -> 1F, reward -1" in output
    assert rows == [
        ["0T,", "2", "left", "[1", "x", "-0.50]", "untried"],
        ["`-", "eat", "->", "0F,", "1", "left", "untried", "untried"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("counts[a] += 1", "counts[a] += 2", "Simulation 1 is the first that goes wrong"),
        ("r + gamma * simulate", "r + simulate", "WRONG"),
        ("s, r, terminated = simulator", "_, r, terminated = simulator", "Your next call samples"),
        ("tree[s, left] = new_node()", "pass", "That node should be in the tree by now"),
        (
            "return rollout(simulator, s, depth=left, gamma=gamma, rng=rng)",
            "",
            "should start there",
        ),
        ("(result - values[a])", "(result + (left < depth) - values[a])", "gives ucb_action"),
        ("range(simulations)", "range(0)", "but your mcts made 0"),
        ("    return tree[s, depth]", "    return None", "should return the root's values"),
    ],
)
def test_a_wrong_search_is_told_where(homework, tree, old, new, expected):
    homework.edit("mcts.py", old, new)
    status, output = tree("--simulations", "30", "--depth", "4")
    assert status == 1
    assert expected in output


@pytest.mark.parametrize("stop", ["left == 0", "left == 0 and path in tree"])
def test_a_tree_that_shares_no_nodes_is_drawn_as_it_is(homework, tree, stop):
    homework.edit("mcts.py", "left == 0", stop)
    for old, new in [
        ("left: int)", "left: int, path=(s, depth))"),
        ("(s, left) not in", "path not in"),
        ("tree[s, left]", "tree[path]"),
        ("left - 1)", "left - 1, (path, a, s_next))"),
        ("    return tree[s, depth]", "    print('size', len(tree))\n    return tree[s, depth]"),
    ]:
        homework.edit("mcts.py", old, new)
    status, output = tree()
    size = int(output.split()[1])
    assert status == 1
    assert f"your tree has {size} nodes" in output
    assert output.partition("Simulation 12")[2].count(" left ") >= size > 8
