"""One picture of all the methods of a comparison, from one viewpoint."""

import math
from dataclasses import replace

from vic3d.comparison.child import Child
from vic3d.comparison.compared import Comparison
from vic3d.export.pictures import rendered, tiled
from vic3d.readers.names import counted
from vic3d.scene.colouring import Legend
from vic3d.scene.compared import Panes
from vic3d.scene.scene import Drawing
from vic3d.scene.themes import THEMES, Theme
from vic3d.workspace.frame import Frame, Look

_PANEL = (800, 620)


def side_by_side(comparison: Comparison, look: Look | None = None) -> bytes:
    """A PNG. In each panel but the first, the rows that it puts in another cluster than the first does are ringed."""
    look, names = look or Look(), list(comparison.outcomes)
    across = len(names) if len(names) <= 3 else math.ceil(math.sqrt(len(names)))
    panes, theme = Panes(comparison, Frame.of(comparison.result), look), THEMES[look.theme]
    with Child() as child:
        return tiled((rendered(child, _panel(panes, name, names[0], theme), _PANEL) for name in names), across)


def _panel(panes: Panes, name: str, first: str, theme: Theme) -> Drawing:
    comparison, outcome = panes.comparison, panes.comparison[name]
    disputed = comparison.disputed([first, name], count_noise=False)
    lines = [(theme.background, counted(outcome.fit.n_clusters, "cluster"))]
    if truth := comparison.against_truth.get(name):
        lines.append((theme.background, f"adjusted Rand {truth.adjusted_rand:.3f}"))
    if disputed.any():
        lines.append((theme.text, f"{disputed.sum():,} differ from {first}"))
    drawing = panes.pane(name, disputed).drawing
    points = replace(drawing.points, legend=Legend(outcome.title, tuple(lines)))
    return replace(drawing, layers=drawing.layers | {"points": points})
