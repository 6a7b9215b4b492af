"""All that the window shows of a comparison at one moment."""

from dataclasses import dataclass, replace

import numpy as np

from vic3d.comparison.compared import Comparison
from vic3d.pipeline.stages import Memo
from vic3d.scene.compared import Pane, Panes
from vic3d.scene.shading import shading_name
from vic3d.workspace.frame import Frame, Look
from vic3d.workspace.showing import Showing


@dataclass(frozen=True, eq=False)
class Spread:
    comparison: Comparison
    """With any cut that is being dragged, and with its colours worked out."""
    panes: dict[str, Pane]
    disputed: dict[str, np.ndarray]
    """Whether each pane disagrees with the first on each row; for the first, whether any does. Empty for one pane."""

    @classmethod
    def of(
        cls,
        comparison: Comparison,
        showing: Showing,
        frame: Frame,
        look: Look,
        taken: np.ndarray | None,
        detail: float,
        memo: Memo,
    ) -> "Spread":
        """`detail` is what the panes have between them while something moves. `taken` is as for `Panes`."""
        comparison = showing.with_cut(comparison)
        names = [name for name in comparison.colours if name in showing.names]
        judged = [comparison[name].fit for name in names], showing.count_noise
        disputed = memo.get("disputed", judged, lambda: _disputed(comparison, names, showing.count_noise))
        picked = np.zeros(len(comparison.result.used) if len(look.picked) else 0, bool)
        picked[look.picked] = True

        def pane(name: str, detail: float | None) -> Pane:
            step = showing.step_of(comparison[name])
            shaded = name in showing.shaded and step is None and shading_name(comparison[name]) is not None
            quiet = shaded or showing.step or showing.placed is not None or not showing.disputes
            lit = picked if len(picked) else None if quiet else disputed.get(name)
            return Panes(comparison, frame, look, taken=taken, detail=detail, memo=memo).pane(name, lit, shaded, step)

        share, moving = detail / max(len(names), 1), not frame.settled or showing.cut
        panes = {name: pane(name, share if moving else None) for name in names}
        for name, made in panes.items():
            if not moving and made.drawing.load > share:
                panes[name] = replace(made, rough=pane(name, share).drawing)
        return cls(comparison, panes, disputed)


def _disputed(comparison: Comparison, names: list[str], count_noise: bool) -> dict[str, np.ndarray]:
    others = {name: comparison.disputed([names[0], name], count_noise) for name in names[1:]}
    return {names[0]: np.any(list(others.values()), axis=0), **others} if others else {}
