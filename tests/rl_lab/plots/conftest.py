import json

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from rl_lab import plots
from rl_lab.tools import style
from rl_lab.tools.lab import Lab

PHONE_PIXELS = 390


@pytest.fixture
def measured():
    """A plot's data from the reference. It must be JSON, and draw with and without curves."""

    def measure(name, runs=None):
        plot = plots.load(name)
        runs = runs or plot.RUNS  # as in the handout's figure
        given = plot.given() if hasattr(plot, "given") else {}
        lab = Lab(given)
        data = json.loads(json.dumps(plot.measure(lab, runs), allow_nan=False))
        assert not lab.left_out, lab.report()
        unwritten = Lab(given)
        unwritten.compare = lambda *args, **kwargs: {}
        with style.house_style():
            for yours in (data, plot.measure(unwritten, runs)):
                figure = Figure()
                plot.draw(figure, yours, data)
                with_curves = [axes for axes in figure.axes if axes.lines]
                assert with_curves
                assert all(axes.get_xlabel() for axes in with_curves)
                assert with_curves[0].get_ylabel()
                smallest = min(text.get_size() for text in figure.findobj(Text) if text.get_text())
                assert smallest / 72 / figure.get_figwidth() * PHONE_PIXELS >= 9.5
        return data

    return measure
