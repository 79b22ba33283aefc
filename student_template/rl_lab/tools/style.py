"""How every figure looks: colours, curves with error bands, the legend and saving."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from rl_lab.tools.lab import Data

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, BLACK = "#CC79A7", "#56B4E9", "#F0E442", "#000000"

WIDTH = 5  # inches, so that an 11-point label is still 11 pixels high on a phone


class Pen(NamedTuple):
    """Dashes differ as well as colours, so that curves can be told apart in print."""

    colour: str
    dashes: str = "-"
    marker: str = ""


PENS = {
    "Q-learning": Pen(ORANGE, "--"),
    "Dyna-Q": Pen(BLUE),
    "Prioritized sweeping": Pen(GREEN, "-."),
    "RTDP": Pen(VERMILION, ":"),
    "Value iteration": Pen(BLACK),
}


def pens_for(yours: Iterable[str], known: Mapping[str, Pen]) -> dict[str, Pen]:
    """The known pens, and spare ones for the values that a student has chosen."""
    spare = [Pen(colour, dashes) for dashes in ("-", ":") for colour in (PURPLE, SKY, BLACK)]
    return dict(zip([label for label in yours if label not in known], cycle(spare))) | dict(known)


class Frames(NamedTuple):
    """What an animated plot's `draw` returns. `show(i)` changes the figure to frame i."""

    total: int
    show: Callable[[int], None]
    moving: Sequence[Artist] = ()  # if given, only these are drawn again for each frame


def house_style() -> AbstractContextManager[None]:
    """Also sets aside any matplotlibrc, so that a figure is the same on every machine."""
    settings = {
        "figure.constrained_layout.use": True,
        "figure.figsize": (WIDTH, 4.4),
        "figure.dpi": 100,
        "savefig.dpi": 150,
        "font.size": 11,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 11,
        "legend.fontsize": 10,
        "legend.title_fontsize": 10,
        "legend.columnspacing": 1,
        "legend.frameon": False,
    }
    return matplotlib.style.context(["default", settings])


def panels(figure: Figure, count: int, height: float = 2.8) -> list[Axes]:
    """One above another, each `height` inches high, with room for the legend below."""
    figure.set_size_inches(WIDTH, count * height + 0.9)
    return list(figure.subplots(count, squeeze=False).flat)


def curves(axes: Axes, yours: Data, reference: Data, pens: Mapping[str, Pen] = PENS) -> None:
    """Draw `{label: band(...)}`, with the reference's curves wide and faint behind."""
    pens = pens_for(yours, pens)
    for label, curve in reference.items():
        axes.plot(curve["x"], curve["mean"], color=pens[label].colour, lw=5, alpha=0.2, zorder=1)
    for label, curve in yours.items():
        colour, dashes, marker = pens[label]
        x, mean, error = (np.array(curve[key]) for key in ("x", "mean", "error"))
        axes.fill_between(x, mean - error, mean + error, color=colour, alpha=0.25, lw=0)
        axes.plot(x, mean, color=colour, linestyle=dashes, marker=marker, lw=1.8)
    axes.grid(alpha=0.2)


def legend(figure: Figure, yours: Data, reference: Data, pens: Mapping[str, Pen] = PENS) -> None:
    """One legend below the figure, where it covers nothing. Takes what `curves` took."""
    lines, pens = [], pens_for(yours, pens)
    for label in {**reference, **yours}:
        colour, dashes, marker = pens[label]
        name, alpha = (label, 1.0) if label in yours else (f"{label} (left out)", 0.3)
        lines.append(Line2D([], [], c=colour, ls=dashes, marker=marker, alpha=alpha, label=name))
    if reference:
        lines.append(Line2D([], [], c=BLACK, lw=5, alpha=0.2, label="Faint: the reference"))
    runs = max((curve["runs"] for curve in yours.values()), default=1)
    title = f"Mean of {runs} runs, with a band of one standard error" if runs > 1 else None
    columns = 2 if all(len(str(line.get_label())) <= 26 for line in lines) else 1
    figure.legend(handles=lines, loc="outside lower center", ncols=columns, title=title)


def left_out(axes: Axes, title: str) -> None:
    """Fill a panel for which there is no data."""
    axes.set_title(title)
    axes.text(0.5, 0.5, "left out", ha="center", color="grey", transform=axes.transAxes)
    axes.set_axis_off()


def save(figure: Figure, file: Path, frames: Frames | None = None) -> None:
    """An animation goes into a .gif. In any other format it is the still that `draw` left."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if frames and file.suffix.lower() == ".gif":
        first, *others = _pictures(figure, frames)
        first.save(file, save_all=True, append_images=others, duration=250, loop=0)
    else:
        figure.savefig(file)


def _pictures(figure: Figure, frames: Frames) -> list[Image.Image]:
    own_canvas = figure.canvas  # perhaps that of a window
    canvas: Any = FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # laid out once, the panels keep still
    for artist in frames.moving:
        artist.set_visible(False)
    canvas.draw()
    still = canvas.copy_from_bbox(figure.bbox)
    for artist in frames.moving:
        artist.set_visible(True)
    pictures = []
    for frame in range(frames.total):
        frames.show(frame)
        canvas.restore_region(still)
        for artist in frames.moving or [figure]:
            figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pictures.append(picture.quantize(method=Image.Quantize.FASTOCTREE))
    figure.set_canvas(own_canvas)
    return pictures
