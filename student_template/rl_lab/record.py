"""Store a plot's data and figure. The release runs this on the reference solutions."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from rl_lab import plots
from rl_lab.tools import style
from rl_lab.tools.lab import Lab


def rounded(data: Any) -> Any:
    """Six digits keep the file small, and the same where arithmetic differs in the last bit."""
    if isinstance(data, dict):
        return {key: rounded(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [rounded(value) for value in data]
    return float(f"{data:.6g}") if isinstance(data, float) else data


def record(name: str, out: Path, runs: int | None = None) -> None:
    plot = plots.load(name)
    lab = Lab(rounded(plot.given()) if hasattr(plot, "given") else {})
    measured = rounded(plot.measure(lab, runs or plot.RUNS))
    if lab.left_out:
        sys.exit("\n".join([f"The plot {name} needs working solutions.", *lab.report()]))
    picture = out / f"{name}.png"
    with style.house_style():
        figure = Figure()
        plot.draw(figure, measured, {})
        style.save(figure, picture)
    # A palette makes the file, which goes into the handout, a third of the size.
    with Image.open(picture) as full:
        small = full.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    small.save(picture, optimize=True)
    text = json.dumps({"given": lab.given, "reference": measured}, allow_nan=False)
    (out / f"{name}.json").write_bytes(text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m rl_lab.record",
        description=__doc__,
        epilog="example: PYTHONPATH=reference:student_template %(prog)s dyna-maze build",
    )
    parser.add_argument("name", choices=plots.names())
    parser.add_argument("out", type=Path, help="the folder for NAME.json and NAME.png")
    parser.add_argument("--runs", type=int, help="seeds to average over")
    args = parser.parse_args()
    # `python -m` puts the current folder ahead of PYTHONPATH, and it may hold the stubs.
    if sys.path[0] == str(Path.cwd()):
        sys.path.append(sys.path.pop(0))
    record(args.name, args.out, args.runs)


if __name__ == "__main__":
    main()
