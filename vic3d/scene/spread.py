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
    disputed: np.ndarray | None
    """For every row, among the panes' methods if there are several."""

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
        judged = [comparison[name].fit for name in names], comparison.result.table, showing.count_noise
        disputed = memo.get("disputed", judged, lambda: comparison.disputed(names, showing.count_noise))
        lit = disputed if showing.disputes and not showing.step and showing.placed is None else None
        if len(look.picked):
            lit = np.zeros(len(disputed), bool)
            lit[look.picked] = True

        def pane(name: str, detail: float | None) -> Pane:
            panes = Panes(comparison, frame, look, taken=taken, detail=detail, memo=memo)
            shaded = name in showing.shaded and shading_name(comparison[name]) is not None
            ringed = None if shaded and lit is disputed else lit
            return panes.pane(name, ringed, shaded, showing.step_of(comparison[name]))

        share, moving = detail / max(len(names), 1), not frame.settled or showing.cut
        panes = {name: pane(name, share if moving else None) for name in names}
        for name, made in panes.items():
            if not moving and made.drawing.load > share:
                panes[name] = replace(made, rough=pane(name, share).drawing)
        return cls(comparison, panes, disputed if len(names) > 1 else None)
