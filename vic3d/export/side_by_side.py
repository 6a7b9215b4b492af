"""One picture of all the methods of a comparison, from one viewpoint."""

import io
import math

from PIL import Image

from vic3d.comparison.child import Child
from vic3d.comparison.compared import Comparison
from vic3d.export.pictures import rendered
from vic3d.scene.colouring import Legend
from vic3d.scene.compared import drawing_of
from vic3d.scene.scene import Drawing
from vic3d.scene.themes import THEMES
from vic3d.workspace.frame import Frame, Look

_PANEL = (800, 620)
_DETAIL = 6
"""A panel has no pixels for more points than this allows."""


def side_by_side(comparison: Comparison, look: Look | None = None) -> bytes:
    """A PNG. In each panel but the first, the rows that it puts in another cluster than the first does are ringed."""
    look, names = look or Look(), list(comparison.outcomes)
    across = len(names) if len(names) <= 3 else math.ceil(math.sqrt(len(names)))
    size = across * _PANEL[0], math.ceil(len(names) / across) * _PANEL[1]
    picture = Image.new("RGB", size, THEMES[look.theme].background)
    base = Drawing.of(Frame.of(comparison.result), look, _DETAIL)
    with Child() as child:
        for index, name in enumerate(names):
            panel = rendered(child, _panel(comparison, name, names[0], base), _PANEL)
            picture.paste(Image.open(io.BytesIO(panel)), (index % across * _PANEL[0], index // across * _PANEL[1]))
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _panel(comparison: Comparison, name: str, first: str, base: Drawing) -> Drawing:
    outcome, theme = comparison[name], THEMES[base.look.theme]
    disputed = comparison.disputed([first, name], count_noise=False)
    lines = [(theme.background, f"{outcome.fit.n_clusters:,} cluster{'s' * (outcome.fit.n_clusters != 1)}")]
    if truth := comparison.against_truth.get(name):
        lines.append((theme.background, f"adjusted Rand {truth.adjusted_rand:.3f}"))
    if disputed.any():
        lines.append((theme.text, f"{disputed.sum():,} differ from {first}"))
    return drawing_of(comparison, name, base, disputed, legend=Legend(outcome.title, tuple(lines)))
