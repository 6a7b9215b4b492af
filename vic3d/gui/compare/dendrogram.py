"""A hierarchical method's dendrogram, with a cut to drag and branches to look into."""

from vic3d.comparison.catalogue import Method
from vic3d.comparison.dendrogram import Dendrogram
from vic3d.comparison.outcome import Outcome
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.tab import MethodTab
from vic3d.gui.compare.tree_chart import TreeChart
from vic3d.gui.widgets.basic import label
from vic3d.gui.widgets.numbers import number_text
from vic3d.readers.names import counted
from vic3d.recipe.methods import HierarchySettings
from vic3d.workspace.frame import Look

_TIPS, _MOST_TIPS = 80, 400
_ROWS_NAMED = 12
_HOW = "Drag the line to cut the tree. Point at a branch for its distance, and click it to pick its rows."


class DendrogramTab(MethodTab):
    lacking, usual = "Only the linkages and the divisive method build a dendrogram.", "ward"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.chart, self.about = TreeChart(), label(_HOW, "muted", True)
        self._outcome: Outcome | None = None
        self._members = ""
        self.chart.dragged.connect(self._drag)
        self.chart.dropped.connect(self._drop)
        self.chart.pointed.connect(self._point)
        self.chart.clicked.connect(self._select)
        desk.drawn.connect(self._changed)
        self.lay_out(self.chart, self.about, None)

    def suits(self, method: Method) -> bool:
        return issubclass(method.parameters, HierarchySettings)

    def fill(self, outcome: Outcome) -> None:
        chart, linkage, spread = self.chart, outcome.fit.linkage, self.desk.spread
        assert linkage
        before, self._outcome = self._outcome, outcome
        if chart.tree is None or before is None or before.fit is not outcome.fit:
            clusters, given = outcome.fit.n_clusters, outcome.entry.parameters.get("cut_distance")
            chart.tree = Dendrogram.of(linkage, min(max(_TIPS, clusters + _TIPS // 4), _MOST_TIPS))
            if not chart.dragging:
                chart.distance = float(given) if isinstance(given, int | float) else chart.tree.distance_for(clusters)
        # The colours are those that the panes have been given, which may lag a drag.
        drawn = spread.comparison.outcomes.get(outcome.name) if spread else None
        if spread and drawn and drawn.fit.linkage is linkage:
            colours = spread.comparison.colours[outcome.name]
            chart.colours = [colours[label] for label in drawn.fit.labels[chart.tree.points]]
        else:
            chart.colours = [None] * len(chart.tree.x)
        if not len(self.workspace.look.picked):
            self._members = ""
        self._point(chart.branch if chart.branch < len(chart.tree.x) else -1)
        chart.update()

    def _drag(self, distance: float) -> None:
        if self._outcome:
            self.desk.show(self.desk.showing.with_pane(self.name), cut=(self._outcome, distance))

    def _drop(self, distance: float) -> None:
        if self._outcome and self._outcome.entry.parameters.get("cut_distance") == distance:
            self.desk.show(cut=None)
        else:
            self.desk.set_parameters(self.name, cut_distance=distance)

    def _point(self, branch: int) -> None:
        self.about.setText(self._described(branch) if branch >= 0 else self._members or _HOW)

    def _select(self, branch: int) -> None:
        rows, self._members = Look().picked, ""
        if branch >= 0 and self._outcome and self.chart.tree:
            rows = self._outcome.rows_under(int(self.chart.tree.nodes[branch]))
        self.workspace.set_look(picked=rows)
        if len(rows):
            self._members = "Picked: " + self._described(branch)

    def _described(self, branch: int) -> str:
        tree, outcome = self.chart.tree, self._outcome
        assert tree
        assert outcome
        node, size = int(tree.nodes[branch]), int(tree.sizes[branch])
        within = f", all merged by {number_text(height)}" if (height := tree.linkage.height(node)) else ""
        joins = f" It joins the next at {number_text(tree.top[branch])}." if branch else ""
        rows = ", ".join(str(row + 1) for row in outcome.space.rows[tree.first_members(branch, _ROWS_NAMED)])
        return f"{counted(size, 'row')}{within}.{joins}\n{'Among them' if size > _ROWS_NAMED else 'Rows'}: {rows}"
