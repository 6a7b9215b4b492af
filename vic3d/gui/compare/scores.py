"""The table of each method's scores."""

from functools import partial
from typing import Any

from vic3d.comparison import tables
from vic3d.comparison.catalogue import title_of
from vic3d.comparison.compared import Comparison
from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.wording import SCORES
from vic3d.gui.panel import MARGIN
from vic3d.gui.widgets.basic import column
from vic3d.gui.widgets.table import DataTable
from vic3d.recipe.comparison import SOLIDS

_LIKE_SOLIDS = "ARI to solids"
_HINTS = dict(SCORES.values()) | {_LIKE_SOLIDS: "Adjusted Rand index against the solids: 1 is the same"}


class ScoresTab(Part):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.table, self._names = DataTable(_HINTS), list[str]()
        self.columns: dict[str, list[Any]] = {}
        self._asked: Comparison | None = None
        self.table.setSelectionMode(DataTable.SelectionMode.SingleSelection)
        self.table.chosen.connect(self._chosen)
        self.setLayout(column(self.table, margin=MARGIN))

    def refresh(self) -> None:
        if (comparison := self.desk.comparing.comparison) and comparison is not self._asked:
            self._asked = comparison
            self.workspace.study("scores", partial(_columns, comparison), partial(self._fill, comparison))
        self._select()

    def _fill(self, comparison: Comparison, columns: dict[str, list[Any]]) -> None:
        self._names, self.columns = [entry.name for entry in comparison.settings.entries], columns
        self.table.fill(columns, faint=[name not in comparison.outcomes for name in self._names])
        self.table.resizeColumnsToContents()
        self._select()

    def _select(self) -> None:
        self.table.select(index for index, name in enumerate(self._names) if name == self.desk.showing.current)

    def _chosen(self, rows: list[int]) -> None:
        if rows and self._names[rows[0]] in self.desk.showing.known:
            self.desk.show(current=self._names[rows[0]])


def _columns(comparison: Comparison) -> dict[str, list[Any]]:
    scores, entries, done = tables.scores(comparison), comparison.settings.entries, comparison.outcomes
    columns: dict[str, list[Any]] = {"Method": [title_of(entry.name, entry.method) for entry in entries]}
    for name, (title, _) in SCORES.items():
        if name == "silhouette" and SOLIDS in done:
            likeness = {one: comparison.agreement(SOLIDS, one).adjusted_rand for one in done if one != SOLIDS}
            columns[_LIKE_SOLIDS] = [likeness.get(entry.name) for entry in entries]
        if name in scores:
            columns[title] = list(scores[name])
    return {
        title: [round(cell, 3) if isinstance(cell, float) else cell for cell in cells]
        for title, cells in columns.items()
    }
