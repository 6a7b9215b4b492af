"""The clusters' solids, and shells nested within them."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.vtkRenderingCore import vtkRenderer

from vic3d.core.cut import Cut
from vic3d.core.surfaces import meshes_of
from vic3d.scene.actors import DIMMED, MARKED, PLAIN, add_actor, fill, set_uniforms
from vic3d.scene.colouring import channels
from vic3d.scene.layer import Bulky, Subject, span
from vic3d.scene.surface import Surface
from vic3d.scene.themes import THEMES, fractions
from vic3d.workspace.frame import Look

_WHILE_MOVING = 20_000
_SHELLS = (0.55, 0.2)
"""How far each lies from a solid's threshold towards its peak; innermost first, which is the order to blend them in."""


@dataclass(frozen=True, eq=False)
class Glass:
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    paint: np.ndarray

    def over(self, other: "Glass | None") -> "Glass":
        if other is None:
            return self
        own = self.vertices, self.faces + len(other.vertices), self.normals, self.paint
        return Glass(
            *map(np.concatenate, zip((other.vertices, other.faces, other.normals, other.paint), own, strict=True))
        )


class SolidsLayer(Bulky):
    def __init__(self, renderer: vtkRenderer) -> None:
        super().__init__(renderer)
        self.actor = add_actor(renderer, "glass")
        self.actor.ForceTranslucentOn()
        self.actor.GetProperty().LightingOn()
        self.actor.GetProperty().BackfaceCullingOn()

    @staticmethod
    def prepare(subject: Subject) -> Glass | None:
        clusters, look, most = subject.frame.clusters, subject.look, subject.allowance(_WHILE_MOVING)
        if not look.solids:
            return None
        whole = subject.memo.get("surface", (subject.box, clusters.solids, look.shells), lambda: _surface(subject))
        surface = subject.reuse("joined surface", (whole, most), lambda: whole.within(most))
        made_from = surface, clusters.items, look.chosen, look.colour_by is None
        return subject.reuse("glass", made_from, lambda: _glass(subject, surface))

    @staticmethod
    def load_of(prepared: Glass | None) -> float:
        return len(prepared.faces) / _WHILE_MOVING if prepared else 0

    def load_part(self, prepared: Glass, part: int, parts: int) -> None:
        faces = prepared.faces[span(len(prepared.faces), part, parts)]
        own = slice(faces.min(initial=len(prepared.vertices)), faces.max(initial=0) + 1)
        self.load(Glass(prepared.vertices[own], faces - own.start, prepared.normals[own], prepared.paint[own]))

    def load(self, prepared: Glass | None) -> None:
        if prepared:
            fill(self.actor, prepared.vertices, prepared.faces, normals=prepared.normals, paint=prepared.paint)
        else:
            self.actor.VisibilityOff()

    def style(self, look: Look, pixel: float) -> None:
        body = look.opacity * (0.55 if look.shells or look.colour_by else 1)
        set_uniforms(self.actor, "fragment", body=body, highlight=fractions(THEMES[look.theme].text))


def _surface(subject: Subject) -> Surface:
    clusters, meshes, owners = subject.frame.clusters, [], []
    for share in _SHELLS if subject.look.shells and len(clusters) else ():
        shell, solids = _shell(clusters.cut, share)
        meshes += meshes_of(clusters.solids.field_tree, shell)
        owners += clusters.of_solid[solids].tolist()
    return Surface.of([*meshes, *clusters.solids.meshes], [*owners, *clusters.of_solid[:-1]], subject.box)


def _shell(cut: Cut, share: float) -> tuple[Cut, np.ndarray]:
    """A higher cut within each solid, and the solid that each of its pieces lies in."""
    tree, solids = cut.tree, cut.tree.owners(cut.branches)
    levels = (cut.thresholds + share * (tree.peak[cut.branches] - cut.thresholds))[solids]
    branches = np.flatnonzero((solids >= 0) & (tree.bottom < levels) & (levels <= tree.level))
    return Cut(tree, branches, levels[branches]), solids[branches]


def _glass(subject: Subject, surface: Surface) -> Glass:
    clusters, look = subject.frame.clusters.items, subject.look
    colours = channels([cluster.colour for cluster in clusters])
    if look.colour_by:
        colours[:] = colours[-1]
    roles = np.where(np.isin(np.arange(len(colours)), look.chosen), MARKED, DIMMED if look.chosen else PLAIN)
    shown = np.array([not cluster.hidden for cluster in clusters], bool)[surface.owners[surface.faces[:, 0]]]
    paint = np.column_stack([colours, roles]).astype(np.uint8)[surface.owners]
    return Glass(surface.vertices, surface.faces[shown], surface.normals, paint)
