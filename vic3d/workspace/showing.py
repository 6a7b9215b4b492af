"""How a comparison is looked at: the choices that change its panes and no label, and so are no part of a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.methods.result import MethodResult
from vic3d.recipe.comparison import SOLIDS

MOST_PANES = 4


@dataclass(frozen=True)
class Showing:
    known: tuple[str, ...] = ()
    """All entries."""
    names: tuple[str, ...] = ()
    """Those that have a pane; the one asked for last comes last."""
    current: str = ""
    """The one whose parameters are shown."""
    disputes: bool = True
    count_noise: bool = False
    """Whether a row that only some methods call noise is disputed."""
    centres: bool = True
    shaded: frozenset[str] = frozenset()
    step: tuple[MethodResult, int] | None = None
    """A fit, and which of its iterations is shown."""
    cut: tuple[Outcome, float] | None = None
    """An outcome, and the distance to which its dendrogram's cut is being dragged."""
    placed: tuple[tuple[float, ...], ...] | None = None
    """While starting centres are being placed, those so far, in the axes' units."""

    def among(self, entries: Sequence[str]) -> "Showing":
        """Kept up with a recipe: one more entry gets a pane and becomes current, and of several, those that fit."""
        new = [name for name in entries if name not in self.known]
        kept = [name for name in self.names if name in entries]
        others = [name for name in entries if name != SOLIDS] or [*entries, ""]
        current = self.current if self.current in entries else others[0]
        showing = replace(self, known=tuple(entries), names=(*kept, *new)[:MOST_PANES], current=current)
        if len(new) == 1:
            return replace(showing.with_pane(new[0]), current=new[0])
        return showing if showing.names else replace(showing, names=tuple(entries[:MOST_PANES]))

    def with_pane(self, name: str) -> "Showing":
        """If there is no room, the other method that has been shown longest gives way."""
        names = [one for one in self.names if one != name]
        if len(names) == MOST_PANES:
            names.remove(next(one for one in names if one != SOLIDS))
        return replace(self, names=(*names, name))

    def without_pane(self, name: str) -> "Showing":
        """The last pane stays."""
        return replace(self, names=tuple(one for one in self.names if one != name) or self.names)

    def step_of(self, outcome: Outcome) -> int | None:
        return self.step[1] if self.step and self.step[0] is outcome.fit else None

    def with_cut(self, comparison: Comparison) -> Comparison:
        if self.cut and self.cut[0].name in comparison.outcomes:
            return comparison.with_outcome(self.cut[0].cut(distance=self.cut[1]))
        return comparison
