"""Draws accuracy against speed. It runs with the peers, as the project needs no Matplotlib."""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter


def main() -> None:
    points, path = json.loads(sys.argv[1]), Path(sys.argv[2])
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "natcat"})
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, rate, accuracy, is_peer in points:
        colour, marker = ("#666666", "s") if is_peer else ("#c2410c", "o")
        axes.scatter(rate, accuracy, color=colour, marker=marker, zorder=2)
        offset = (0, -13 if is_peer else 7)
        axes.annotate(
            name, (rate, accuracy), offset, textcoords="offset points", ha="center", color=colour
        )
    axes.set(xscale="log", xlabel="Texts a second (DBpedia, 14 labels)")
    axes.set(ylabel="CatEval-10 (100 texts a task)")
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.margins(0.13)
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else {})
    print(json.dumps(str(path)))


if __name__ == "__main__":
    main()
