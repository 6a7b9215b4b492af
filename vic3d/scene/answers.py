"""What a step's queries come to: their rows, and their solids as glass. This runs on a worker's thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vic3d.core.mesh import Mesh
from vic3d.core.solids import Solid
from vic3d.errors import UserError
from vic3d.pipeline.queries import Selector
from vic3d.recipe import Interval, Query
from vic3d.scene.actors import DIMMED, MARKED, PLAIN
from vic3d.scene.box import Box
from vic3d.scene.colouring import channels
from vic3d.scene.solids import Glass
from vic3d.scene.surface import Surface

COLOUR = "#8b5cf6"
"""Of the query in hand."""

_OTHER = -1
_AT_REST, _IN_A_DRAG = 0.3, 0.08
_ROWS_LIT_IN_A_DRAG = 100_000


@dataclass(frozen=True, eq=False)
class Answer:
    box: Box
    glass: Glass
    count: int | None
    """Of the query in hand, if there is one."""
    rough: bool
    """Whether the count is scaled up from a sample."""
    rows: np.ndarray | None
    """None during a drag over a large table."""
    counts: dict[str, int]
    """Of the other queries that have a meaning."""


@dataclass(frozen=True, eq=False)
class Answerer:
    """For one result. It remembers the queries that are not in hand, so that a drag costs only the one that moves."""

    selector: Selector
    box: Box
    scale: float
    """The rows that each of the table's stands for, which is more than 1 if the table is a sample."""
    _others: dict[Query, tuple[int, Mesh | None] | None] = field(default_factory=dict)

    def answer(
        self, solid: Solid | None, interval: Interval | None, part: Solid | None, others: Sequence[Query], moving: bool
    ) -> Answer:
        """`part` is drawn faintly, so that a shape can be seen where it adds nothing to the whole."""
        known = {query: found for query in others if (found := self._other(query))}
        pieces = [(mesh, _OTHER, DIMMED) for query, (_, mesh) in known.items() if not query.hidden]
        count, rows = None, None
        if solid:
            if moving and len(self.selector.result.table) > _ROWS_LIT_IN_A_DRAG:
                count = self.selector.count(solid, interval, rough=True)
            else:
                count = len(rows := np.flatnonzero(self.selector.rows(solid, interval)))
            count, detail = round(count * self.scale), _IN_A_DRAG if moving else _AT_REST
            if part and part is not solid:
                pieces.append((self._mesh(part, detail), _OTHER, PLAIN))
            pieces.append((self._mesh(solid, detail), 0, MARKED))
        counts = {query.name: found for query, (found, _) in known.items()}
        return Answer(self.box, self._glass(pieces), count, rows is None or self.scale > 1, rows, counts)

    def _other(self, query: Query) -> tuple[int, Mesh | None] | None:
        if query not in self._others:
            self._others[query] = None
            if query.axes in (None, self.box.axes):
                try:
                    solid = self.selector.gates.solid(query.expression)
                    count = round(self.selector.count(solid, query.interval) * self.scale)
                    self._others[query] = count, self._mesh(solid, _IN_A_DRAG)
                except UserError:
                    pass
        return self._others[query]

    def _mesh(self, solid: Solid, detail: float) -> Mesh | None:
        return solid.meshed(detail) if self.selector.gates.in_first_axes(solid) else None

    def _glass(self, pieces: list[tuple[Mesh | None, int, int]]) -> Glass:
        drawn = [(mesh, [*channels([COLOUR])[colour], role]) for mesh, colour, role in pieces if mesh]
        surface = Surface.of([mesh for mesh, _ in drawn], range(len(drawn)), self.box)
        paints = np.array([paint for _, paint in drawn], np.uint8).reshape(-1, 4)
        return Glass(surface.vertices, surface.faces, surface.normals, paints[surface.owners])
