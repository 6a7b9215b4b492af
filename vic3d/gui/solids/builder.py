"""Building a query with buttons: its parts, how they are joined, and their values."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QMenu, QSizePolicy, QToolButton

from vic3d.core.query_solid import Primitive
from vic3d.core.solids import ClusterSolid, Solid
from vic3d.errors import UserError
from vic3d.gui.panel import Panel
from vic3d.gui.solids.forms import IntervalForm, ValuesForm
from vic3d.gui.theme import icon
from vic3d.gui.widgets.basic import button, column, heading, label, row, swatch, tip, tool_button
from vic3d.scene.placing import Placer
from vic3d.workspace.querying import Querying
from vic3d.workspace.terms import Join, Term

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_FORMS = {
    "cluster": "One of the clusters",
    "box": "All between two corners",
    "sphere": "All within a distance of a point",
    "ellipsoid": "With a radius of its own along each axis",
    "cylinder": "All within a distance of a line, between two ends",
    "cone": "From a tip to a round base",
    "half_space": "All on one side of a plane",
    "lasso": "Draw an outline in the view, and take all that lies behind or before it",
}
_JOINS: dict[Join, tuple[str, str]] = {
    "or": ("Union", "The rows that are in this part, or in those above"),
    "and": ("Intersection", "The rows that are in this part, and also in those above"),
    "without": ("Difference", "The rows of the parts above, without those in this one"),
}
_MOST_CLUSTERS = 30


class Builder(Panel):
    follows = ()

    def __init__(self, main: "Window", querying: Querying, draw_lasso: Callable[[], None]) -> None:
        super().__init__(main)
        self._querying, self._listed = querying, list[tuple[int, int, str, str]]()
        self.adders, grid = dict[str, QToolButton](), QGridLayout()
        for index, (form, hint) in enumerate(_FORMS.items()):
            adding = {"lasso": draw_lasso, "cluster": self._offer_clusters}.get(form, partial(self._add, form))
            made = self.adders[form] = tool_button(_title(form), hint, adding, _title(form).capitalize())
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setIconSize(QSize(22, 22))
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            grid.addWidget(made, *divmod(index, 4))
        grid.setSpacing(0)
        self.cluster_menu = QMenu(self)
        self.parts = QListWidget()
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.parts.setSpacing(1)
        self.parts.setFixedHeight(144)
        self.parts.currentRowChanged.connect(lambda index: querying.choose(*self._listed[index][:2]))
        self._remove = tool_button("delete", "Remove the chosen part", partial(self.attempt, querying.remove_term))
        self.joins = {
            join: button(title, partial(self.attempt, querying.join_by, join), hint)
            for join, (title, hint) in _JOINS.items()
        }
        for joining in self.joins.values():
            joining.setCheckable(True)
        self._whole = [
            button("Complement", partial(self.attempt, querying.complement), "The rows that are outside all this"),
            button("Grow", self._grow, "Take in all within a distance; a negative one shrinks"),
        ]
        self._hint = label("Add a cluster or a solid, and drag it into place. Add more to combine them.", "muted", True)
        self.values, self.interval = ValuesForm(querying, self.attempt), IntervalForm(querying, self.attempt)
        self.set_scrolling(
            column(
                heading("Add"),
                grid,
                heading("Parts", self._remove),
                self.parts,
                row(*self.joins.values(), spacing=4),
                row(*self._whole, spacing=4),
                6,
                self._hint,
                self.values,
                6,
                self.interval,
                None,
            )
        )

    def attempt(self, change: Callable[..., None], *arguments: Any) -> None:
        try:
            change(*arguments)
        except UserError as error:
            self.workspace.complain(error)
            self._querying.let_go()

    def refresh(self) -> None:
        querying, term = self._querying, self._querying.term
        model = querying.selector.result.model if querying.selector else None
        for form, made in self.adders.items():
            least = {"cluster": 1, "box": 1, "half_space": 1}.get(form, 2)
            possible = model and model.projection.dimensions >= least and (form != "cluster" or model.clusters)
            made.setEnabled(bool(possible) and not querying.problem)
        for join, joining in self.joins.items():
            joining.setEnabled(bool(term and term.action in _JOINS))
            joining.setChecked(bool(term and term.action == join))
        for acting in (*self._whole, self._remove):
            acting.setEnabled(term is not None)
        self._hint.setVisible(querying.query is None)
        self._list_parts()
        self.values.refresh()
        if not querying.dragging:
            self.interval.refresh()

    def _list_parts(self) -> None:
        listed = [(index, *line) for index, term in enumerate(self._querying.terms) for line in self._lines(term)]
        self.parts.blockSignals(True)
        if listed != self._listed:
            self._listed = listed
            self.parts.clear()
            for _, _, text, picture in listed:
                item = QListWidgetItem(swatch(picture) if picture[0] == "#" else icon(picture), text, self.parts)
                item.setToolTip(tip(text))
        places = [line[:2] for line in listed]
        self.parts.setCurrentRow(places.index(self._querying.part) if self._querying.part in places else -1)
        self.parts.blockSignals(False)

    def _lines(self, term: Term) -> list[tuple[int, str, str]]:
        """Which of its shapes each line stands for, its text, and an icon or a colour."""
        if term.solid is None:
            grown = f"{'grown' if term.distance >= 0 else 'shrunk'} by {abs(term.distance):g}"
            return [(0, grown if term.action == "grow" else "and then all outside that", term.action)]
        word, (text, picture) = "" if term.action == "start" else f"{term.action} ", self._named(term.solid)
        if isinstance(term.solid, Primitive) or not term.shapes:
            return [(0, word + text, picture)]
        inner = [(index, f"      {_title(one.form)}", _title(one.form)) for index, one in enumerate(term.shapes)]
        return [(len(inner), word + text, picture), *inner]

    def _named(self, solid: Solid) -> tuple[str, str]:
        assert self._querying.selector
        clusters = self._querying.selector.result.model.clusters
        if isinstance(solid, ClusterSolid) and solid.solids is clusters.solids:
            cluster = clusters[clusters.of_solid[solid.members[0]]]
            return cluster.name, cluster.colour
        if isinstance(solid, Primitive):
            return _title(solid.form), _title(solid.form)
        return f"({solid!r:.200})", _title("cluster")

    def _add(self, form: str) -> None:
        """At the middle of the part in hand if that is a cluster, since it is what the new one is likely meant for."""
        if drawing := self.main.view.scene.drawing:
            solid = self._querying.term and self._querying.term.solid
            near = isinstance(solid, ClusterSolid) and solid.space and solid.space.axes == drawing.box.axes
            at = np.mean(solid.bounds, axis=0) if solid and near else None
            self.attempt(self._querying.add, Placer(drawing.box).new(form, at))

    def _offer_clusters(self) -> None:
        """The largest, after any that are chosen in the view."""
        assert self._querying.selector
        gates = self._querying.selector.gates
        self.cluster_menu.clear()
        for number in dict.fromkeys([*self.workspace.look.chosen, *range(len(gates.model.clusters))[:_MOST_CLUSTERS]]):
            cluster = gates.model.clusters[number]
            action = self.cluster_menu.addAction(swatch(cluster.colour), cluster.name.replace("&", "&&"))
            action.triggered.connect(lambda _=False, n=number: self.attempt(self._querying.add, gates.at_peak(n)))
        if len(gates.model.clusters) > _MOST_CLUSTERS:
            self.cluster_menu.addAction("For another, first click it in the view").setEnabled(False)
        made = self.adders["cluster"]
        self.cluster_menu.popup(made.mapToGlobal(made.rect().bottomLeft()))

    def _grow(self) -> None:
        """By about a bandwidth, at first."""
        assert self._querying.selector
        space = self._querying.selector.gates.spaces[()]
        self.attempt(self._querying.grow, float(f"{(space.field.grid.bandwidth / space.unit).mean():.1g}"))


def _title(form: str) -> str:
    return form.replace("_", "-")
