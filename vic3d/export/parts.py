"""A model's solids as named, coloured meshes, grouped by the axes that they live in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vic3d.core.mesh import Mesh
from vic3d.pipeline import Model
from vic3d.recipe import StepPath


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    colour: str
    mesh: Mesh
    number: int
    """In the final labels; -1 for a cluster that a drill-down takes further."""


@dataclass(frozen=True, eq=False)
class Space:
    """One step's axes, and a part for each of its clusters."""

    path: StepPath
    title: str
    """The clusters that the step drills into; empty for the root."""
    model: Model
    parts: list[Part]

    def offset(self, parts: Sequence[Part]) -> np.ndarray:
        """What to take off some parts' vertices for float32 to hold them to a thousandth of a cell; mostly nothing."""
        offset, cell = np.zeros(3), self.model.field_tree.grid.cell
        if parts:
            vertices = np.concatenate([part.mesh.vertices[:, : len(cell)] for part in parts])
            unit = 10 ** np.ceil(np.log10(cell))
            middle = np.rint((vertices.min(axis=0) + vertices.max(axis=0)) / 2 / unit) * unit
            offset[: len(cell)] = np.where(np.abs(middle) * 2.0**-24 > cell / 1000, middle, 0)
        return offset


def spaces_of(model: Model) -> list[Space]:
    """The root step first, then each drill-down."""
    leaves = {(leaf.step, leaf.number): (number, leaf.cluster) for number, leaf in enumerate(model.leaves)}

    def spaces(step: Model, path: StepPath, title: str) -> Iterator[Space]:
        parts = []
        for own, cluster in enumerate(step.clusters.items):
            number, styled = leaves.get((path, own), (-1, cluster))
            parts.append(Part(styled.name, styled.colour, step.clusters.solid(own).mesh, number))
        yield Space(path, title, step, parts)
        for index, (child, taken) in enumerate(zip(step.children, step.drilled, strict=True)):
            if child:
                yield from spaces(child, (*path, index), " / ".join(filter(None, [title, step.path_name(taken)])))

    return list(spaces(model, (), ""))
