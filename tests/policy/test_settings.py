import math
import re
from pathlib import Path

import msgspec
import pytest
import tomli

from bellmark.policy import Late, Policy


def test_everything_is_off_by_default():
    assert msgspec.convert({}, Policy) == Policy("after_published", None, None)


def test_the_documented_example_survives_the_bundle():
    page = (Path(__file__).parents[2] / "docs/policy.md").read_text(encoding="utf-8")
    table = tomli.loads(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[0])["policy"]
    stored = msgspec.json.encode(msgspec.convert(table, Policy))
    assert msgspec.json.decode(stored, type=Policy) == Policy("after_due_date", Late(10, 15, 50), 5)


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ({"hiden_results": "visible"}, "hiden_results"),
        ({"hidden_results": "never"}, "hidden_results"),
        *(({"submissions_per_day": bad}, "submissions_per_day") for bad in (0, 1.5, "3", True)),
        ({"late": {}}, "percent_per_day"),
        ({"late": {"percent_per_day": 5, "grace": 1}}, "grace"),
        *(
            ({"late": {"percent_per_day": 5, key: bad}}, key)
            for key in ("percent_per_day", "grace_minutes", "max_percent")
            for bad in (-1, 10**9, math.nan, math.inf)
        ),
    ],
)
def test_a_bad_key_or_value_is_named(table, name):
    with pytest.raises(msgspec.ValidationError, match=name):
        msgspec.convert(table, Policy)
