"""A comparison's flat charts, as PNG: the count curves, and the heat map of a co-clustering."""

import io

from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vic3d.comparison.blocks import Blocks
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
    blocks, figure = Blocks.of(outcome), Figure((8, 5.5), layout="constrained")
    axes, ends = figure.subplots(), Normalize(-blocks.reach, blocks.reach)
    figure.colorbar(axes.imshow(blocks.values, "RdBu_r", ends, aspect="auto", interpolation="nearest"))
    for draw, edges in ((axes.axhline, blocks.row_edges), (axes.axvline, blocks.column_edges)):
        for edge in edges:
            draw(edge - 0.5, color=_THEME.text, linewidth=1)
    named = range(0, len(blocks.names), 1 + (len(blocks.names) - 1) // _MOST_NAMED)
    names = [blocks.names[at][:24] for at in named]
    axes.set_xticks(named, names, rotation=90, fontsize=8, parse_math=False)
    axes.set(yticks=[], ylabel="rows, by cluster")
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()
