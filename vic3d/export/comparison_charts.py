"""A comparison's flat charts, as PNG: the count curves, and the heat map of a co-clustering."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vic3d.comparison.compared import Curves
from vic3d.comparison.outcome import Outcome
from vic3d.scene.themes import THEMES

_THEME = THEMES["light"]
_MOST_NAMED = 60


def count_chart(curves: Curves) -> bytes:
    figure = Figure((3.1 * len(curves), 2.5), layout="constrained")
    for axes, curve in zip(figure.subplots(1, len(curves), squeeze=False)[0], curves.values(), strict=True):
        axes.plot(curve.x, curve.y, ".-", color=_THEME.accent)
        if curve.marked is not None:
            axes.plot(curve.x[curve.marked], curve.y[curve.marked], "o", color=_THEME.warning, fillstyle="none", ms=11)
        axes.set_title(f"{curve.choice}, by {curve.title}", fontsize=9)
        axes.set_xlabel(curve.x_label, fontsize=8)
        axes.set_ylabel(curve.y_label, fontsize=8)
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        if curve.x_label == "bandwidth":
            axes.set_xscale("log")
            axes.minorticks_off()
            marks = curve.x[:: max(len(curve.x) // 4, 1)]
            axes.set_xticks(marks, [f"{mark:.2g}" for mark in marks])
        (axes.yaxis if curve.x_label == "bandwidth" else axes.xaxis).set_major_locator(MaxNLocator(6, integer=True))
    return _png(figure)


def heat_map(outcome: Outcome) -> bytes:
    values, rows, columns = outcome.blocks()
    values = values - np.median(values, axis=0)
    reach = float(np.percentile(np.abs(values), 98)) or 1.0
    figure = Figure((8, 5.5), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(values, "RdBu_r", vmin=-reach, vmax=reach, aspect="auto", interpolation="nearest"))
    assert outcome.fit.column_labels is not None
    for draw, labels in ((axes.axhline, outcome.labels[rows]), (axes.axvline, outcome.fit.column_labels[columns])):
        for edge in np.flatnonzero(np.diff(labels)):
            draw(edge + 0.5, color=_THEME.text, linewidth=1)
    named = range(0, len(columns), 1 + (len(columns) - 1) // _MOST_NAMED)
    names = [outcome.space.projection.axes[columns[at]][:24] for at in named]
    axes.set_xticks(named, names, rotation=90, fontsize=8, parse_math=False)
    axes.set(yticks=[], ylabel="rows, by cluster")
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()
