import pytest

from bellmark.kit.checking.hints import about, recognise


def known(**outcomess):
    mistakes = [{"id": k, "says": "", "see": "", "outcomes": s} for k, s in outcomess.items()]
    return {"correct": [1.0, about(0.5, 0.1)], "mistakes": mistakes}


CATALOGUE = known(
    doubles=[2.0, about(0.5, 0.1)],
    biased=[1.0, about(0.9, 0.1)],
    twin=[3.0, about(0.5, 0.1)],
    other_twin=[3.0, about(0.5, 0.1)],
    crashes=[None, about(0.5, 0.1)],
)


@pytest.mark.parametrize(
    ("outcomes", "named"),
    [
        ([2.0 + 1e-13, about(0.55, 0.1)], "doubles"),
        ([1.0, about(0.85, 0.1)], "biased"),
        ([1.0, about(0.5, 0.1)], None),  # correct
        ([2.0, about(0.9, 0.1)], None),  # two mistakes at once
        ([3.0, about(0.5, 0.1)], None),  # matches two
        ([None, about(0.5, 0.1)], None),  # any crash looks like this
        ([7.0, "<set object>"], None),
    ],
)
def test_only_a_unique_match_of_a_wrong_answer_is_named(outcomes, named):
    hint = next(recognise(outcomes, CATALOGUE), None)
    assert (hint and hint.id) == named
