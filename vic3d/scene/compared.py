"""The methods of a comparison as drawings: one box and one set of walls, with each method's colours and solids."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vic3d import palette
from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.comparison.own_fields import OwnFields
from vic3d.comparison.proposing import enclosing_level
from vic3d.pipeline import NOISE
from vic3d.pipeline.stages import Memo
from vic3d.recipe.comparison import SOLIDS
from vic3d.scene.actors import MARKED, NOISY, PLAIN
from vic3d.scene.box import Box
from vic3d.scene.centres import Centre, centres_of
from vic3d.scene.colouring import Colouring, Legend, channels
from vic3d.scene.layer import Subject
from vic3d.scene.points import Points
from vic3d.scene.scene import LAYERS, Drawing
from vic3d.scene.shading import shading_of
from vic3d.scene.solids import Glass
from vic3d.scene.surface import Surface
from vic3d.workspace.frame import Frame, Look

_POINTS_AT_REST = 180_000
"""A pane has no pixels for more."""
_MOST_SOLIDS = 300
"""A careless radius can make tens of thousands of clusters, each of which would cost a field."""
_POINTS, _TRIANGLES, _ROWS_OF_SOLIDS = 30_000, 20_000, 20_000
"""While something moves. The first two are for a `detail` of 1."""


@dataclass(frozen=True, eq=False)
class Pane:
    drawing: Drawing
    centres: Sequence[Centre]
    rough: Drawing | None = None
    """The same with less detail, for while the camera moves."""


class Panes:
    """Makes the panes of one moment. With a `memo` that lasts, a pane's unchanged parts stay the same objects."""

    def __init__(
        self,
        comparison: Comparison,
        frame: Frame,
        look: Look,
        *,
        taken: np.ndarray | None = None,
        detail: float | None = None,
        memo: Memo | None = None,
    ) -> None:
        """The frame may be newer than the comparison. If its table is a sample, `taken` says of which rows."""
        self.comparison, self._taken = comparison, taken
        look = replace(look, chosen=(), shells=False, volume=False, slice_axis=None)
        memo = memo or Memo()
        box = memo.get("box", frame, lambda: Box.around(frame))
        self._subject = subject = Subject(frame, look, box, detail, memo)
        self._drawn = frame.order[: min(subject.allowance(_POINTS) or _POINTS_AT_REST, _POINTS_AT_REST) * look.points]
        self._rows = self._drawn if taken is None else taken[self._drawn]
        given = comparison.settings.threshold
        self._threshold = memo.get("level", frame, lambda: enclosing_level(frame.result)) if given == "auto" else given

    def pane(self, name: str, lit: np.ndarray | None = None, shaded: bool = False, step: int | None = None) -> Pane:
        """`lit` says of every row whether it is ringed. At a `step` of the iterations, those that changed sides are."""
        subject, outcome = self._subject, self.comparison[name]
        own = outcome.entry.method == SOLIDS
        colours = [cluster.colour for cluster in subject.frame.clusters.items] if own else self.comparison.colours[name]
        if outcome.fit.centres is not None:
            colours = [*colours, *[palette.NOISE] * (len(outcome.fit.centres) - len(colours))]
        layers = {key: layer.prepare(subject) for key, layer in LAYERS.items() if key not in ("points", "solids")}
        layers["points"] = self._points(outcome, colours, lit, shaded, step)
        if own:
            layers["solids"] = LAYERS["solids"].prepare(subject)
        else:
            # Coloured glass would tint the shades.
            layers["solids"] = None if shaded else self._glass(outcome, colours, step)
        centres = centres_of(outcome, colours, subject.frame.result.model, subject.box, step)
        return Pane(Drawing(subject.look, subject.box, layers, subject.detail is not None), centres)

    def _points(
        self, outcome: Outcome, colours: list[str], lit: np.ndarray | None, shaded: bool, step: int | None
    ) -> Points:
        subject, drawn, rows = self._subject, self._drawn, self._rows
        frame, look = subject.frame, subject.look
        if step is not None:
            labels = outcome.labels_at(step, rows)
            ringed = labels != outcome.labels_at(max(step - 1, 0), rows)
        else:
            labels = frame.result.step_labels[drawn] if outcome.entry.method == SOLIDS else outcome.labels[rows]
            ringed = np.zeros(len(rows), bool) if lit is None else lit[rows]
        if shaded:
            colouring = shading_of(outcome, rows)
        elif look.colour_by and step is None:
            colouring = Colouring.of(frame, look.colour_by, drawn)
        else:
            colouring = Colouring(np.maximum(labels, -1), channels(colours), Legend("", ()))
        faint = colouring.codes < 0
        if not shaded and outcome.entry.method != SOLIDS:
            # A method that labels every row would otherwise bury its solids in them.
            faint |= frame.result.reading.density[drawn] < self._threshold
        roles = np.where(ringed, MARKED, np.where(faint, NOISY, PLAIN))
        paint = np.column_stack([colouring.colours[colouring.codes], roles]).astype(np.uint8)
        positions = subject.reuse("positions", (frame, len(drawn)), lambda: subject.box.rows_in_scene(frame, drawn))
        shown = slice(None) if look.noise else (labels >= 0) | ringed
        return Points(rows[shown], positions[shown], paint[shown], colouring.legend)

    def _glass(self, outcome: Outcome, colours: list[str], step: int | None) -> Glass | None:
        subject, name = self._subject, outcome.name
        if not subject.look.solids:
            return None
        result, quick = subject.frame.result, step is not None or not subject.frame.settled
        field_tree = result.model.field_tree
        made_from = outcome.fit, step, field_tree.grid, field_tree.field.kernel
        # A field of all rows that is at hand serves a dragged threshold better than a new one of a sample.
        held = subject.memo.get(f"fields held for {name}", made_from, dict[bool, OwnFields])
        if not (fields := held.get(False) or held.get(quick)):
            fields = held[quick] = self._fields(outcome, step, quick)
        cut = subject.box, fields, self._threshold
        whole = subject.memo.get(f"surface of {name}", cut, lambda: self._surface(fields))
        made = partial(_painted, whole, subject.allowance(_TRIANGLES), colours)
        return subject.reuse(f"glass of {name}", made.args, made)

    def _fields(self, outcome: Outcome, step: int | None, quick: bool) -> OwnFields:
        frame = self._subject.frame
        rows = frame.order[:_ROWS_OF_SOLIDS] if quick else np.flatnonzero(frame.result.used)
        of_table = rows if self._taken is None else self._taken[rows]
        if step is not None:
            return OwnFields(frame.result, rows, outcome.labels_at(step, of_table))
        shares = None if outcome.memberships is None else outcome.memberships[of_table]
        labels, sizes = outcome.labels[of_table], outcome.fit.sizes[1:]
        if len(sizes) > _MOST_SOLIDS:
            labels = np.where(np.isin(labels, np.argsort(-sizes, kind="stable")[:_MOST_SOLIDS]), labels, NOISE)
        return OwnFields(frame.result, rows, labels, shares)

    def _surface(self, fields: OwnFields) -> Surface:
        solids = {number: solid for number, solid in enumerate(fields.solids(self._threshold)) if solid}
        return Surface.of([solid.mesh for solid in solids.values()], list(solids), self._subject.box)


def _painted(whole: Surface, triangles: int | None, colours: list[str]) -> Glass | None:
    surface = whole.within(triangles)
    paint = np.column_stack([channels(colours), np.full(len(colours) + 1, PLAIN)]).astype(np.uint8)[surface.owners]
    return Glass(surface.vertices, surface.faces, surface.normals, paint) if len(surface.faces) else None
